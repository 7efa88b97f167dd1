"""Texts as rows of a batch: in windows, or several to a row with their beginnings shared."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np


class Row(NamedTuple):
    tokens: list[int]
    parents: list[int]  # the cell that each one follows, or -1
    # Each is a text, its first position that this row scores, and the cells from there on.
    uses: list[tuple[int, int, list[int]]]


def windows(texts: Sequence[list[int]], numbers: Sequence[int], window: int) -> Iterator[Row]:
    """After a text's first window, each token sees at least half a window before it."""
    for number in numbers:
        done = 0
        while done < len(texts[number]):
            start = max(0, done - window // 2)
            tokens = texts[number][start : start + window]
            cells = list(range(done - start, len(tokens)))
            yield Row(tokens, list(range(-1, len(tokens) - 1)), [(number, done, cells)])
            done += len(cells)


def tries(texts: Sequence[list[int]], numbers: Sequence[int], cells: int) -> Iterator[Row]:
    """Each row is a trie of at most `cells` tokens. No text may be longer."""
    row = Row([], [], [])
    last: list[int] = []  # the text before
    path: list[int] = []  # its cells
    for number in sorted(numbers, key=texts.__getitem__):
        text = texts[number]
        shared = next(
            n for n, (a, b) in enumerate(zip([*last, -1], [*text, -2], strict=False)) if a != b
        )
        if len(row.tokens) + len(text) - shared > cells:
            yield row
            row, shared = Row([], [], []), 0
        last, path = text, path[:shared]
        for token in text[shared:]:
            row.parents.append(path[-1] if path else -1)
            path.append(len(row.tokens))
            row.tokens.append(token)
        row.uses.append((number, 0, path))
    if row.tokens:
        yield row


def ancestors(rows: Sequence[Row], cells: int) -> np.ndarray:
    """[rows, cells, cells] what each cell attends to. Padding attends to itself."""
    seen = np.tile(np.eye(cells, dtype=bool), (len(rows), 1, 1))
    for own, row in zip(seen, rows, strict=True):
        for cell, parent in enumerate(row.parents):
            if parent >= 0:
                own[cell] |= own[parent]
    return seen
