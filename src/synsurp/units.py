"""Models work in nats, and tables are in bits."""

import math

BITS_PER_NAT = 1 / math.log(2)
