"""A probabilistic grammar of a little English, with the three classic garden paths."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence

from synsurp.syntax.trees import Tree

# Symbol -> expansions and their weights. The label is the symbol up to its underscore.
# Each ambiguity has two classes of verb with opposite biases, so items differ, as real ones do.
# No rule is left-recursive, so prefix probabilities are finite sums.
RULES: dict[str, dict[str, float]] = {
    "S": {"NP VP stop": 75, "SBAR_when comma NP VP stop": 20, "SBAR_when NP VP stop": 5},
    "S_inner": {"NP VP": 1},
    "S_when": {"NP VP_when": 1},
    "S_relative": {"VP_passive": 1, "VP": 1},
    "SBAR_when": {"when S_when": 1},
    "SBAR_that": {"that S_inner": 3, "S_inner": 1},
    "SBAR_relative": {"WHNP S_relative": 1},
    "WHNP": {"who": 1},
    "NP": {
        "det noun": 55,
        "det adjective noun": 25,
        "NP_simple PP": 9,
        "NP_simple SBAR_relative": 8,
        "NP_simple VP_participle": 3,
    },
    "NP_simple": {"det noun": 2, "det adjective noun": 1},
    "PP": {"preposition NP_simple": 1},
    "VP": {
        "intransitive": 8,
        "intransitive PP": 20,
        "watching NP": 10,
        "studying NP": 5,
        "sending NP": 12,
        "sending NP NP": 6,
        "handing NP": 1,
        "handing NP NP": 3,
        "finding NP": 18,
        "finding SBAR_that": 3,
        "knowing NP": 2,
        "knowing SBAR_that": 12,
    },
    "VP_when": {
        "watching NP": 8,
        "watching": 1,
        "studying NP": 1,
        "studying": 6,
        "intransitive": 4,
    },
    "VP_passive": {"was VP_participle": 1},
    "VP_participle": {"sending NP_simple": 1, "handing NP_simple": 4},
}
# Each category's words, the nth with weight 1 / n.
WORDS = {
    category: words.split()
    for category, words in {
        "det": "the a every",
        "noun": "girl dog teacher letter horse doctor child book farmer painter sailor lamb "
        "neighbour garden river pilot engineer kitten librarian violinist",
        "adjective": "old young little tired clever curious famous enormous",
        "preposition": "near in behind beside",
        "intransitive": "slept fell laughed arrived vanished trembled",
        "watching": "watched visited",
        "studying": "studied hunted",
        "sending": "sent offered",
        "handing": "handed fed",
        "finding": "found noticed",
        "knowing": "knew believed",
        "when": "when while after because",
        "that": "that",
        "who": "who",
        "was": "was",
        "comma": ",",
        "stop": ".",
    }.items()
}
_LONGEST = 25  # tokens; longer draws are thrown away


def _normalised(weights: dict[str, float]) -> dict[str, float]:
    return {option: weight / sum(weights.values()) for option, weight in weights.items()}


_CHANCES = {symbol: _normalised(options) for symbol, options in RULES.items()} | {
    category: _normalised({word: 1 / rank for rank, word in enumerate(words, start=1)})
    for category, words in WORDS.items()
}


def draw_tree(chance: random.Random) -> Tree:
    """A tree with tags, as a treebank would have it."""

    def expand(symbol: str) -> Tree:
        options = _CHANCES[symbol]
        (choice,) = chance.choices(list(options), list(options.values()))
        if symbol in WORDS:
            return Tree(symbol.upper(), [choice])
        return Tree(symbol.split("_")[0], [expand(child) for child in choice.split()])

    while len((tree := expand("S")).words()) > _LONGEST:
        pass
    return tree


def shown(tokens: Sequence[str]) -> list[str]:
    """Words as a reader sees them, with their punctuation attached."""
    return " ".join(tokens).replace(" ,", ",").replace(" .", ".").split()


def surprisals(words: Sequence[str]) -> list[float]:
    """The exact surprisal of each shown word, in bits."""
    pending: dict[tuple[str, ...], float] = {("S",): 1.0}  # symbols still to derive -> probability
    bits = []
    for word in words:
        before = sum(pending.values())
        for token in word.replace(",", " ,").replace(".", " .").split():
            agenda, pending = list(pending.items()), defaultdict(float)
            while agenda:
                symbols, probability = agenda.pop()
                if not symbols:
                    continue
                options, rest = _CHANCES[symbols[0]], symbols[1:]
                if symbols[0] in RULES:
                    agenda += [((*o.split(), *rest), probability * p) for o, p in options.items()]
                elif token in options:
                    pending[rest] += probability * options[token]
        bits.append(math.log2(before / sum(pending.values())))
    return bits
