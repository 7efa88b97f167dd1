"""Sharing a CPU's cores between batches.

One batch cannot keep several cores busy: its products are small, and between them only one works.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import torch

# Each holds the interpreter between its kernels, so many would wait for each other.
_MOST_WORKERS = 4

Map = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]


def worker_count(device: torch.device, most: int) -> int:
    """How many batches go at once, of at most `most`: a number that leaves fewest threads idle."""
    threads = torch.get_num_threads() if device.type == "cpu" else 1
    counts = range(1, 1 + max(1, min(most, threads, _MOST_WORKERS)))
    return max(counts, key=lambda count: (threads // count * count, count))


@contextmanager
def workers(count: int) -> Iterator[Map]:
    """Yield a `map` on `count` threads, which divide torch's own between them."""
    if count == 1:
        yield map
        return
    threads = torch.get_num_threads()
    share = threads // count or 1
    pool = ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(share,))
    # The caller's too, or its idle threads would spin on the workers' cores.
    torch.set_num_threads(1)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
