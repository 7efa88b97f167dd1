"""The backbone's pieces as the leaves of trees.

A piece belongs to the token that holds its first visible character.
"""

from collections.abc import Sequence
from itertools import accumulate, groupby

import numpy as np

from synsurp.backbone.model import BackboneModel
from synsurp.backbone.trees import over_pieces
from synsurp.corpora.words import Stimuli
from synsurp.pretrained.encoding import encode, word_ends
from synsurp.syntax.trees import Tree
from synsurp.text.alignment import Aligned
from synsurp.text.spacing import Shown, as_shown
from synsurp.text.tokens import Convention, normalise


def align_stimuli(model: BackboneModel, stimuli: Stimuli) -> tuple[BackboneModel, list[Aligned]]:
    """The backbone reads each passage whole, and the stack starts again at each sentence."""
    passages = [as_shown(words) for words in stimuli.passages]
    encoded = encode(model.backbone, passages, stimuli.passage_places)
    texts = [tokens[:, 0].tolist() for tokens in encoded]
    lengths, sentences = iter(map(len, stimuli.sentences)), []
    for shown, tokens, rows in zip(passages, encoded, shared_rows(texts), strict=True):
        names, ends = _tokens_in(shown, model.convention)
        completed = tokens_completed(names, np.searchsorted(ends, tokens[:, 1], side="right"))
        word_end, word, start = word_ends(shown, tokens).tolist(), 0, 0
        while word < len(word_end):
            own = word_end[word : (word := word + next(lengths))]
            part = slice(start, own[-1])
            sentences.append(Aligned(rows[part], completed[part], [end - start for end in own]))
            start = own[-1]
    return model.for_texts(texts), sentences


def align_trees(model: BackboneModel, trees: Sequence[Tree]) -> tuple[BackboneModel, list[Aligned]]:
    """Their sentences, each as one word."""
    leaves = list(over_pieces(trees, model.backbone, model.labels))
    texts = [each.text for each in leaves]
    return model.for_texts(texts), [
        Aligned(rows, tokens_completed(tree.words(), each.owners), [len(rows)])
        for tree, each, rows in zip(trees, leaves, shared_rows(texts), strict=True)
    ]


def shared_rows(texts: Sequence[list[int]]) -> list[list[int]]:
    """Each piece's row of contexts: the first with its whole prefix, so that search shares it."""
    first: dict[tuple[int, int], int] = {}
    found, start = [], 0
    for text in texts:
        rows = [-1]
        for row, token in enumerate(text, start):
            rows.append(first.setdefault((rows[-1], token), row))
        found.append(rows[1:])
        start += len(text) + 1
    return found


def tokens_completed(names: Sequence[str], owners: np.ndarray) -> list[str | None]:
    """For each piece, the token that it completes; with any that follow and have no piece."""
    runs = [(owner, len(list(run))) for owner, run in groupby(owners.clip(max=len(names) - 1))]
    starts = [0, *(owner for owner, _ in runs[1:]), len(names)]
    completed: list[str | None] = []
    for number, (_, pieces) in enumerate(runs):
        completed += [*[None] * (pieces - 1), " ".join(names[starts[number] : starts[number + 1]])]
    return completed


def _tokens_in(shown: Shown, convention: Convention) -> tuple[list[str], list[int]]:
    """The treebank tokens of a text, and one past the last character of each."""
    names, ends = [], []
    for start, end in zip(shown.starts, shown.ends, strict=True):
        word = shown.text[start:end]
        names += (tokens := convention.split(word))
        within: Sequence[int] = list(accumulate(map(len, tokens)))
        if within[-1] != len(word):  # a dash or an accent is spelled otherwise in tokens
            spelled = [len(normalise(word[:size])) for size in range(1, len(word) + 1)]
            within = np.searchsorted(np.maximum.accumulate(spelled), within, side="right").tolist()
        ends += [start + size for size in within[:-1]] + [end]
    return names, ends
