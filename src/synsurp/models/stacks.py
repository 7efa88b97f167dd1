"""Stacks during search: each node points to the one beneath it, and the lowest to node 0."""

from typing import NamedTuple

import numpy as np
from numba import njit


class NewNodes(NamedTuple):
    """The nodes that a memory is to compute. The last may be repeated, as padding."""

    node: np.ndarray
    depth: np.ndarray
    beneath: np.ndarray  # of every node in the store, these included


@njit(cache=True, nogil=True)
def top_nodes(
    beneath: np.ndarray, tops: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """So many nodes of each stack, lowest first and end to end; and where each stack's start."""
    starts = np.zeros(len(tops) + 1, np.int64)
    for stack in range(len(tops)):
        starts[stack + 1] = starts[stack] + counts[stack]
    nodes = np.empty(starts[-1], np.int64)
    for stack, node in enumerate(tops):
        for place in range(starts[stack + 1] - 1, starts[stack] - 1, -1):
            nodes[place], node = node, beneath[node]
    return nodes, starts


@njit(cache=True, nogil=True)
def on_any_stack(beneath: np.ndarray, tops: np.ndarray) -> np.ndarray:
    """[nodes] true for node 0, for `tops`, and for all that is beneath them."""
    used = np.zeros(len(beneath), np.bool_)
    used[0] = True
    for node in tops:
        while not used[node]:
            used[node], node = True, beneath[node]
    return used
