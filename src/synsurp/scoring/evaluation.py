"""Perplexity and bracket F1 on held-out trees."""

import math
from collections.abc import Sequence

import numpy as np

from synsurp.models.language_model import LanguageModel
from synsurp.models.stack_model import StackModel
from synsurp.progress import progress
from synsurp.search.sentences import search_sentences
from synsurp.search.settings import Beam
from synsurp.syntax.bracket_f1 import bracket_f1
from synsurp.syntax.transitions import replay
from synsurp.syntax.trees import Tree, read_trees
from synsurp.text.alignment import Aligned, align
from synsurp.training.prepared import PreparedTreebank


def evaluate(
    model: StackModel, treebank: PreparedTreebank, split: str, beam: Beam, most: int
) -> dict[str, float]:
    """Scores on at most `most` trees, evenly spaced. Perplexity counts each sentence's end."""
    count = len(treebank.split(split).bounds)
    trees = list(treebank.trees(split, np.linspace(0, count - 1, min(most, count)).astype(int)))
    model, sentences = _aligned(model, trees)
    shape = model.architecture
    limit = math.inf if shape.composition else shape.positions - 1
    fitting = [number for number, each in enumerate(sentences) if len(each.pieces) <= limit]
    with progress("evaluating", len(fitting)) as advance:
        searched = search_sentences(
            model, [sentences[number] for number in fitting], beam, advance=advance
        )
    # The others overflowed the stack.
    kept = {
        n: each for n, each in zip(fitting, searched, strict=True) if each.log_prefix[-1] > -np.inf
    }
    nats = -sum(each.log_prefix[-1] for each in kept.values())
    of_words = -sum(each.log_prefix[-2] for each in kept.values())
    tokens = sum(len(trees[number].words()) + 1 for number in kept)
    pieces = sum(len(sentences[number].pieces) + 1 for number in kept)
    scores = {
        "test_sentences": len(kept),
        "token_perplexity": math.exp(nats / tokens),
        "piece_perplexity": math.exp(nats / pieces),
        "perplexity_without_ends": math.exp(of_words / (tokens - len(kept))),
    }
    if shape.system == "words":
        return scores
    parses = [
        replay(each.parses[-1][0].actions, shape.system, model.labels, sentences[n].token_ending_at)
        for n, each in kept.items()
    ]
    found = [tree for _, tree in read_trees((parse.brackets for parse in parses), "a parse")]
    return scores | {"bracket_f1": bracket_f1([trees[number] for number in kept], found)}


def _aligned(model: StackModel, trees: Sequence[Tree]) -> tuple[StackModel, list[Aligned]]:
    if isinstance(model, LanguageModel):
        return model, align([tree.words() for tree in trees], model.vocabulary.pieces, None)
    from synsurp.backbone.alignment import align_trees

    return align_trees(model, trees)  # type: ignore[arg-type]
