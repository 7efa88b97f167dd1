"""Treebank trees over the backbone's pieces of their sentences, in ordinary spelling."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np

from synsurp.models.gold import CLOSE, OPEN_SYMBOL
from synsurp.pretrained.encoding import tokenise
from synsurp.pretrained.loading import Pretrained
from synsurp.syntax.trees import Tree
from synsurp.text.spacing import as_shown

_CONTINUES = -1  # the place of a piece that is not its token's first


class Leaves(NamedTuple):
    """One tree. Tokens that are left with no piece are gone from it."""

    text: list[int]  # the backbone's ids
    symbols: np.ndarray  # as `models.gold` defines them, with pieces numbered from 0 in `text`
    places: list[int]  # for each piece: its parent's label, and whether it is first or last there
    owners: np.ndarray  # for each piece: its token


def over_pieces(
    trees: Iterable[Tree], backbone: Pretrained, labels: Sequence[str]
) -> Iterator[Leaves]:
    number_of = {label: number for number, label in enumerate(labels)}
    for batch in batched(trees, 1024):
        texts = [as_shown(tree.words(), are_tokens=True) for tree in batch]
        encoded = tokenise(backbone, [shown.text for shown in texts])
        for tree, shown, tokens in zip(batch, texts, encoded, strict=True):
            owners = np.searchsorted(shown.ends[:-1], [start for _, start, _ in tokens], "right")
            places: list[int] = []
            sizes = iter(np.bincount(owners, minlength=len(shown.ends)).tolist())
            symbols = _symbols(tree, sizes, number_of, places)
            yield Leaves(
                [token for token, *_ in tokens], np.array(symbols, np.int64), places, owners
            )


def _symbols(
    tree: Tree, sizes: Iterator[int], labels: dict[str, int], places: list[int]
) -> list[int]:
    """`sizes` gives each token's count of pieces. Adds to `places`."""
    label, inner = labels[tree.label], []
    for index, child in enumerate(tree.children):
        if isinstance(child, Tree):
            inner += _symbols(child, sizes, labels, places)
        elif size := next(sizes):
            inner += range(2 * len(places), 2 * (len(places) + size), 2)
            inner[-1] += 1
            place = 4 * label + 2 * (index == 0) + (index == len(tree.children) - 1)
            places += [place, *[_CONTINUES] * (size - 1)]
    return [OPEN_SYMBOL - label, *inner, CLOSE] if inner else []
