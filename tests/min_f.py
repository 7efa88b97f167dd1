"""min F' in plain R, from an F over items and one over seeds."""

import numpy as np
import pandas as pd

# With d, each seed's value for each item: the error of min F', and its degrees of freedom.
MIN_F = """
d <- read.csv("cells.csv")
by <- lapply(list(d$item, d$seed), function(unit) t.test(tapply(d$value, unit, mean)))
f <- sapply(by, function(test) test$statistic^2); n <- sapply(by, function(test) test$parameter)
m <- mean(d$value); error <- abs(m) / sqrt(prod(f) / sum(f))
df <- sum(f)^2 / (f[1]^2 / n[2] + f[2]^2 / n[1])
options(digits = 12)
"""


def cells_of(values):
    """From [seed, item]."""
    rows = [(seed, str(item), value) for (seed, item), value in np.ndenumerate(values)]
    return pd.DataFrame(rows, columns=["seed", "item", "value"])
