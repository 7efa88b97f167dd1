"""Constraints on partial parses, and the three that force a garden path."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from synsurp.search.derivations import Derivations, States
from synsurp.syntax.transitions import OPEN, REDUCE, SHIFT
from synsurp.text.alignment import Aligned

CLAUSES = ("S", "SBAR", "SBARQ", "SINV", "SQ")


class Brackets(NamedTuple):
    """Each candidate's open constituents, and the one it has just closed: [candidates, most].

    Every constituent passes through here as it grows, so a test on these covers the whole tree.
    Positions count shown words, and a word's punctuation is part of it.
    """

    label: np.ndarray  # index into `names`, or -1 for padding
    first_word: np.ndarray
    last_word: np.ndarray  # so far; less than `first_word` while the constituent is empty
    closed: np.ndarray
    names: Sequence[str]

    def labelled(self, *names: str) -> np.ndarray:
        wanted = [name in names for name in self.names]
        return np.array([*wanted, False])[self.label]

    def dominating(self, word: int) -> np.ndarray:
        return (self.first_word <= word) & (word <= self.last_word)


class Constraint(NamedTuple):
    forbids: Callable[[Brackets], np.ndarray]  # -> [candidates] true for those to drop
    through_word: int  # it holds up to and including the shift of this word


def force_garden_path(construction: str, verb: int, disambiguating: int) -> Constraint:
    """Drop the parses that commit to the correct reading. The noun phrase follows the verb."""

    def reduced_relative(brackets: Brackets) -> np.ndarray:
        return (brackets.labelled("NP") & brackets.dominating(verb)).any(1)

    def sentential_complement(brackets: Brackets) -> np.ndarray:
        clause = brackets.labelled(*CLAUSES) & (brackets.first_word == verb + 1)
        return clause.any(1) & (brackets.labelled("VP") & brackets.dominating(verb)).any(1)

    def early_closure(brackets: Brackets) -> np.ndarray:
        return (brackets.closed & (brackets.first_word == 0) & (brackets.last_word == verb)).any(1)

    correct = {"MVRR": reduced_relative, "NPS": sentential_complement, "NPZ": early_closure}
    return Constraint(correct[construction], disambiguating)


def word_of_piece(sentence: Aligned) -> np.ndarray:
    """With a spare -1 at the end, for the piece before the first."""
    words = np.searchsorted(sentence.word_ends, np.arange(len(sentence.pieces)), side="right")
    return np.append(words, -1)


def brackets_after(
    derivations: Derivations,
    state: States,
    position: np.ndarray,
    words: np.ndarray,
    names: Sequence[str],
) -> Brackets:
    """Describe states that `Derivations.after` gave. `words` is from `word_of_piece`."""
    labels, firsts = [state.action], [state.first_piece]
    rows = state.outer  # the brackets that were open before the action, innermost first
    while True:
        bracket = derivations[rows]
        labels.append(bracket.action)
        firsts.append(bracket.first_piece)
        rows = bracket.outer
        if not rows.any():
            break
    label = np.maximum(np.column_stack(labels) - OPEN, -1)
    closed = np.zeros_like(label, dtype=bool)
    closed[:, 1] = state.action == REDUCE
    last_word = np.broadcast_to(words[position - (state.action != SHIFT)][:, None], label.shape)
    return Brackets(label, words[np.column_stack(firsts)], last_word, closed, names)
