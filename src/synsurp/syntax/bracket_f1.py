"""How well parses agree with gold trees."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from synsurp.syntax.trees import Tree
from synsurp.text.tokens import normalise

_PUNCTUATION = frozenset([",", ":", ";", ".", "?", "!", '"', "'", "--", "-", "..."])


def bracket_f1(gold: Sequence[Tree], found: Sequence[Tree]) -> float:
    """Labelled F1 in percent over all sentences, with punctuation left out of the spans."""

    def brackets(trees: Sequence[Tree]) -> Counter[tuple[int, str, int, int]]:
        counted: Counter[tuple[int, str, int, int]] = Counter()
        for number, tree in enumerate(trees):
            before = np.cumsum([0] + [normalise(w) not in _PUNCTUATION for w in tree.words()])
            spans = ((label, before[start], before[end]) for label, start, end in tree.spans())
            counted.update((number, *span) for span in spans if span[1] < span[2])
        return counted

    right, guessed = brackets(gold), brackets(found)
    return 200 * (right & guessed).total() / (right.total() + guessed.total())
