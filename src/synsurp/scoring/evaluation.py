"""Perplexity and bracket F1 on held-out trees."""

import math
from collections.abc import Sequence
from itertools import compress

import numpy as np

from synsurp.models.language_model import LanguageModel
from synsurp.models.stack_model import StackModel
from synsurp.progress import progress
from synsurp.search.sentences import WordBeams, search_sentences
from synsurp.search.settings import Beam
from synsurp.syntax.bracket_f1 import bracket_f1
from synsurp.syntax.transitions import replay
from synsurp.syntax.trees import Tree, read_trees
from synsurp.text.alignment import Aligned, align
from synsurp.training.prepared import PreparedTreebank

_UNREAD = WordBeams(np.full(2, -np.inf), parses=[[]])


def evaluate(
    model: StackModel, treebank: PreparedTreebank, split: str, beam: Beam, most: int
) -> dict[str, float]:
    """Scores on at most `most` trees, evenly spaced. Perplexity counts each sentence's end.

    All models are judged on the same sentences: one that overflows the stack has no probability
    and no brackets.
    """
    count = len(treebank.split(split).bounds)
    trees = list(treebank.trees(split, np.linspace(0, count - 1, min(most, count)).astype(int)))
    model, sentences = _aligned(model, trees)
    fits = [len(each.pieces) <= model.architecture.most_pieces for each in sentences]
    fitting = list(compress(sentences, fits))
    with progress("evaluating", len(fitting)) as advance:
        found = iter(search_sentences(model, fitting, beam, advance=advance))
    searched = [next(found) if fit else _UNREAD for fit in fits]
    of_words, nats = -np.sum([each.log_prefix[-2:] for each in searched], axis=0)
    tokens = sum(len(tree.words()) for tree in trees)
    pieces = sum(len(each.pieces) for each in sentences)
    scores = {
        "test_sentences": len(trees),
        "token_perplexity": math.exp(nats / (tokens + len(trees))),
        "piece_perplexity": math.exp(nats / (pieces + len(trees))),
        "perplexity_without_ends": math.exp(of_words / tokens),
    }
    if model.architecture.system == "words":
        return scores
    parses = [_best_tree(model, *pair) for pair in zip(sentences, searched, strict=True)]
    return scores | {"bracket_f1": bracket_f1(trees, parses)}


def _best_tree(model: StackModel, sentence: Aligned, beams: WordBeams) -> Tree:
    if not beams.parses[-1]:
        return Tree("", [])
    system, actions = model.architecture.system, beams.parses[-1][0].actions
    brackets = replay(actions, system, model.labels, sentence.token_ending_at).brackets
    return next(read_trees([brackets], "a parse"))[1]


def _aligned(model: StackModel, trees: Sequence[Tree]) -> tuple[StackModel, list[Aligned]]:
    if isinstance(model, LanguageModel):
        return model, align([tree.words() for tree in trees], model.vocabulary.pieces, None)
    from synsurp.backbone.alignment import align_trees

    return align_trees(model, trees)  # type: ignore[arg-type]
