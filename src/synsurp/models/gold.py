"""Everything about a batch of gold trees that does not depend on weights.

A tree is stored once, for all transition systems, as a sequence of symbols: CLOSE, an opening
bracket (OPEN_SYMBOL - label), or a piece (2 * piece, plus 1 if it ends its token).

Each sentence has one node per action. Node 0 is the start; node i is pushed by action i - 1 and
predicts action i. So the last action pushes nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from synsurp.models.architectures import Architecture
from synsurp.syntax.transitions import FINISH, OPEN, REDUCE, SHIFT

CLOSE, OPEN_SYMBOL = -1, -2
START = FINISH  # FINISH pushes nothing, so the start node takes its id
FORWARD, BACKWARD, MERGE = 0, 1, 2  # the units of composition


class GoldActions(NamedTuple):
    """One entry per node, sentence after sentence."""

    offsets: np.ndarray  # [sentences + 1] where each sentence's nodes start
    action: np.ndarray  # the action that the node predicts
    piece: np.ndarray  # the piece that it predicts, or -1
    pushed_by: np.ndarray  # the action that pushed it
    pushed_piece: np.ndarray  # the piece that it holds, or -1
    open_brackets: np.ndarray
    depth: np.ndarray  # nodes beneath it
    parent: np.ndarray  # the node beneath it, or -1
    popped_at: np.ndarray  # the first later node that does not have it on its stack
    # Composition, as a circuit whose inputs are the nodes and then the labels.
    vector_row: np.ndarray  # the row that holds the node's vector
    operations: np.ndarray  # [n, 4]


def lay_out(
    symbols: np.ndarray, bounds: np.ndarray, architecture: Architecture, labels: int
) -> GoldActions:
    """`bounds` is [sentences, 2]: where each tree starts and ends in `symbols`."""
    left_corner = architecture.system == "left-corner"
    offsets, action, symbol = _derive(symbols, bounds, architecture.system != "words", left_corner)
    piece = np.where(action == SHIFT, symbol >> 1, -1)
    pushed_by, pushed_piece = np.roll(action, 1), np.roll(piece, 1)
    pushed_by[offsets[:-1]] = START
    stacks = _trace(
        offsets, pushed_by, np.roll(symbol, 1), left_corner, architecture.composition, labels
    )
    return GoldActions(offsets, action, piece, pushed_by, pushed_piece, *stacks)


def piece_symbols(pieces: Sequence[int], ends_token: Sequence[bool]) -> list[int]:
    return [2 * piece + ends for piece, ends in zip(pieces, ends_token, strict=True)]


@njit(cache=True, nogil=True)
def _derive(
    symbols: np.ndarray, bounds: np.ndarray, brackets: bool, left_corner: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The gold actions of each tree, and the symbol that each comes from."""
    most = (bounds[:, 1] - bounds[:, 0] + 1).sum()
    action, origin = np.zeros(most, np.int64), np.zeros(most, np.int64)
    offsets = np.zeros(len(bounds) + 1, np.int64)
    waiting = np.zeros(most, np.int64)  # per open bracket: its action until it is taken, then 0
    count = level = 0
    for sentence, (start, end) in enumerate(bounds):
        for symbol in symbols[start:end]:
            if symbol < 0 and not brackets:
                continue
            if symbol <= OPEN_SYMBOL:
                taken = OPEN + OPEN_SYMBOL - symbol
                if left_corner:
                    level += 1
                    waiting[level] = taken
                    continue
            else:
                taken = REDUCE if symbol == CLOSE else SHIFT
            action[count], origin[count] = taken, symbol
            count += 1
            if left_corner:
                level -= symbol == CLOSE
                completes_child = symbol == CLOSE or symbol & 1
                if completes_child and waiting[level]:
                    action[count], waiting[level] = waiting[level], 0
                    count += 1
        if left_corner or not brackets:
            action[count] = FINISH
            count += 1
        offsets[sentence + 1] = count
    return offsets, action[:count], origin[:count]


@njit(cache=True, nogil=True)
def _trace(
    offsets: np.ndarray,
    pushed_by: np.ndarray,
    symbol: np.ndarray,
    left_corner: bool,
    composition: bool,
    labels: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Follow each sentence's stack, and list the LSTM steps that compose its constituents."""
    nodes = len(pushed_by)
    open_brackets, depth, parent, popped_at, stack, bracket_node, bracket_base = np.zeros(
        (7, nodes), np.int64
    )
    vector_row = np.arange(1, nodes + 1)
    first_row = 1 + nodes + labels
    operations = np.zeros((2 * labels + 3 * nodes, 4), np.int64)
    ready = np.zeros(first_row + len(operations), np.int64)  # the first wave that may read a row
    count = 0
    for label in range(labels):  # both directions read the label first, whatever follows
        for unit in (FORWARD, BACKWARD):
            operations[count] = unit, 0, 1 + nodes + label, 0
            ready[first_row + count] = 1
            count += 1
    last = np.zeros(2, np.int64)
    for sentence in range(len(offsets) - 1):
        size = level = base = 0  # base: where the newest token or constituent starts on the stack
        inside_token = False
        popped_at[offsets[sentence] : offsets[sentence + 1]] = offsets[sentence + 1]
        for node in range(offsets[sentence], offsets[sentence + 1]):
            if pushed_by[node] == SHIFT:
                base = base if inside_token else size
                inside_token = not symbol[node] & 1
            elif pushed_by[node] >= OPEN:
                bracket_node[level], bracket_base[level] = node, base if left_corner else size
                level += 1
            elif pushed_by[node] == REDUCE:
                level -= 1
                if composition:
                    base, bracket = bracket_base[level], bracket_node[level]
                    popped = stack[base:size]
                    children = vector_row[popped[popped != bracket]]
                    for unit in (FORWARD, BACKWARD):
                        state = first_row + 2 * (pushed_by[bracket] - OPEN) + unit
                        for child in children if unit == FORWARD else children[::-1]:
                            wave = max(ready[child], ready[state])
                            operations[count] = unit, wave, child, state
                            state = first_row + count
                            ready[state] = wave + 1
                            count += 1
                        last[unit] = state
                    wave = ready[last].max() - 1  # MERGE runs after the LSTM steps of its wave
                    operations[count] = MERGE, wave, last[FORWARD], last[BACKWARD]
                    vector_row[node] = first_row + count
                    ready[first_row + count] = wave + 1
                    count += 1
                    popped_at[popped] = node
                    size = base
            open_brackets[node], depth[node] = level, size
            parent[node] = stack[size - 1] if size else -1
            stack[size] = node
            size += 1
    return open_brackets, depth, parent, popped_at, vector_row, operations[:count]
