"""Perplexity and bracket F1 on held-out trees."""

import math
from collections.abc import Iterable

import numpy as np
from tokenizers.decoders import ByteLevel

from synsurp.models.language_model import LanguageModel
from synsurp.progress import progress
from synsurp.search.readings import read
from synsurp.search.settings import Beam
from synsurp.syntax.bracket_f1 import bracket_f1
from synsurp.syntax.transitions import replay
from synsurp.syntax.trees import Tree, read_trees
from synsurp.text.alignment import Aligned
from synsurp.training.corpus import Split


def evaluate(model: LanguageModel, split: Split, beam: Beam, most: int) -> dict[str, float]:
    """Scores on at most `most` trees, evenly spaced. Perplexity counts each sentence's end."""
    count = min(most, len(split.bounds))
    bounds = split.bounds[np.linspace(0, len(split.bounds) - 1, count).astype(int)]
    sentences = [_sentence(model, split.symbols[start:end]) for start, end in bounds]
    fits = [len(each.pieces) < model.architecture.positions for each in sentences]
    bounds, sentences = bounds[fits], [each for each, ok in zip(sentences, fits, strict=True) if ok]
    with progress("evaluating", len(sentences)) as advance:
        readings = read(model, sentences, beam, advance=advance)
    nats = -sum(reading.log_prefix[-1] for reading in readings)
    scores = {
        "test_sentences": len(sentences),
        "token_perplexity": math.exp(nats / sum(len(each.word_ends) + 1 for each in sentences)),
        "piece_perplexity": math.exp(nats / sum(len(each.pieces) + 1 for each in sentences)),
    }
    if model.architecture.system == "words":
        return scores

    def tree(actions: Iterable[int], sentence: Aligned) -> Tree:
        system, labels = model.architecture.system, model.vocabulary.labels
        text = replay(actions, system, labels, sentence.token_ending_at).brackets
        return next(read_trees([text], "a parse"))[1]

    layout = model.lay_out(split.symbols, bounds)
    gold = map(tree, np.split(layout.action, layout.offsets[1:-1]), sentences)
    found = [
        tree(reading.parses[-1][0].actions, sentence) if reading.parses[-1] else Tree("", [])
        for reading, sentence in zip(readings, sentences, strict=True)
    ]
    return scores | {"bracket_f1": bracket_f1(list(gold), found)}


def _sentence(model: LanguageModel, symbols: np.ndarray) -> Aligned:
    pieces, ends_token = np.divmod(symbols[symbols >= 0], 2)
    ends = (np.flatnonzero(ends_token) + 1).tolist()
    names = [str(model.vocabulary.pieces.tokenizer.id_to_token(piece)) for piece in pieces]
    tokens: list[str | None] = [None] * len(pieces)
    for start, end in zip([0, *ends], ends, strict=False):
        tokens[end - 1] = ByteLevel().decode(names[start:end]).strip()
    return Aligned(pieces.tolist(), tokens, ends)
