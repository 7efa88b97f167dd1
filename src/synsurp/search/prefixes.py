"""The sentences of a batch as a trie, so that a beginning which they share is searched once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from synsurp.text.alignment import Aligned

ROOT = 0
_NO_PIECE = -1


class Upcoming(NamedTuple):
    """Columns of what is to be read next."""

    position: np.ndarray  # pieces read so far
    last_piece: np.ndarray
    piece: np.ndarray
    at_end: np.ndarray  # there is no piece
    continues: np.ndarray  # it belongs to the token before it
    unfinished: np.ndarray  # the last piece showed as much


class Prefixes:
    """Each prefix but the root is its parent and one more piece, or the end of the sentence."""

    def __init__(
        self, sentences: Sequence[Aligned], unfinished: np.ndarray, apart: Sequence[int]
    ) -> None:
        """The sentences numbered in `apart` share nothing. `unfinished` is by piece."""
        rows = [(-1, -1, _NO_PIECE, False)]  # parent, position, piece, continues
        shared: dict[tuple[int, int, int, bool], int] = {}
        longest = max(len(sentence.pieces) for sentence in sentences)
        self.paths = np.full((longest + 1, len(sentences)), ROOT)  # [positions, sentences]
        for number, sentence in enumerate(sentences):
            known, prefix = {} if number in apart else shared, ROOT
            steps = zip([*sentence.pieces, _NO_PIECE], [True, *sentence.ends_token], strict=True)
            for position, (piece, after_token) in enumerate(steps):
                row = prefix, position, piece, not after_token
                if (prefix := known.setdefault(row, len(rows))) == len(rows):
                    rows.append(row)
                self.paths[position, number] = prefix
        parent, positions, pieces, continues = np.array(rows).T
        self._upcoming = Upcoming(
            positions,
            pieces[parent],
            pieces,
            pieces == _NO_PIECE,
            continues > 0,
            unfinished[pieces[parent]],
        )
        self._by_parent = np.argsort(parent, kind="stable")
        self._first_child = np.searchsorted(parent[self._by_parent], np.arange(len(rows) + 1))

    def __len__(self) -> int:
        return len(self._by_parent)

    def __getitem__(self, prefixes: np.ndarray) -> Upcoming:
        return Upcoming(*(column[prefixes] for column in self._upcoming))

    def branch(self, prefixes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every child of each of `prefixes`, equal ones together, and whose child it is."""
        first = self._first_child[prefixes]
        count = self._first_child[prefixes + 1] - first
        source, rank = (np.arange(count.max(initial=0)) < count[:, None]).nonzero()
        children = self._by_parent[first[source] + rank]
        order = np.argsort(children, kind="stable")
        return children[order], source[order]
