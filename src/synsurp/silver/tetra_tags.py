"""Trees as tags (Kitaev & Klein 2020), so that a tagger can parse.

Binarised to the right, a tree of n words has n leaves and n - 1 inner nodes, one at each gap
between words. A tag says whether its node is a right child, and which labels stand there.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from synsurp.syntax.trees import Tree

_MOST_UNFINISHED = 32  # subtrees on the stack; English needs about 8


class Tag(NamedTuple):
    is_right: bool
    chain: tuple[str, ...]  # unary labels, top first; none for a bare word or a binarising node


def tags_of(node: Tree | str, is_right: bool = False) -> list[Tag]:
    """The tags of words and gaps in turn: 2n - 1 in all."""
    chain: tuple[str, ...] = ()
    while isinstance(node, Tree) and len(node.children) == 1:
        chain, node = (*chain, node.label), node.children[0]
    if isinstance(node, str):
        return [Tag(is_right, chain)]
    tags, gap = [], Tag(is_right, (*chain, node.label))
    for child in node.children[:-1]:
        tags += [*tags_of(child), gap]
        gap = Tag(True, ())
    return tags + tags_of(node.children[-1], is_right=True)


def tree_of(tags: Sequence[Tag], words: Sequence[str], root: str) -> Tree:
    """Undo `tags_of`. If the tags leave the top without a label, it gets `root`."""
    # Each unfinished subtree: its top nodes, and the list that its next child joins.
    stack: list[tuple[list[Tree | str], list[Tree | str]]] = []
    for place, (is_right, chain) in enumerate(tags):
        children: list[Tree | str] = stack.pop()[0] if place % 2 else [words[place // 2]]
        nodes = children
        for label in reversed(chain):
            nodes = [Tree(label, nodes)]
        if not is_right:
            stack.append((nodes, children))
            continue
        tops, siblings = stack[-1]
        siblings.extend(nodes)
        stack[-1] = tops, children if chain else siblings
    ((tops, _),) = stack
    return tops[0] if len(tops) == 1 and isinstance(tops[0], Tree) else Tree(root, tops)


@njit(cache=True)
def best_sides(scores: np.ndarray) -> np.ndarray:
    """[2n - 1, left and right] -> [2n - 1], 1 for right: the best sides that form a tree.

    A left word adds a subtree to the stack and a right gap takes one off. One must always remain.
    """
    best = np.full((len(scores) + 1, _MOST_UNFINISHED + 2), -np.inf)
    side = np.zeros(best.shape, np.int64)
    best[0, 0] = 0
    for place in range(len(scores)):
        for depth in range(1, _MOST_UNFINISHED + 1):
            before = depth - 1 + place % 2  # if this node is a left child; otherwise one more
            left = best[place, before] + scores[place, 0]
            right = best[place, before + 1] + scores[place, 1]
            best[place + 1, depth], side[place + 1, depth] = max(left, right), right > left
    sides, depth = np.zeros(len(scores), np.int64), 1
    for place in range(len(scores) - 1, -1, -1):
        sides[place] = side[place + 1, depth]
        depth += place % 2 - 1 + sides[place]
    return sides
