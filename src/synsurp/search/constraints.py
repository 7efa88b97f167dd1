"""Constraints on partial parses, and the three that force a garden path."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from synsurp.search.derivations import Derivations, States
from synsurp.syntax.transitions import OPEN, REDUCE, SHIFT

CLAUSES = ("S", "SBAR", "SBARQ", "SINV", "SQ")


class Brackets(NamedTuple):
    """Each candidate's open constituents, and the one it has just closed: [candidates, most].

    Every constituent passes through here as it grows, so a test on these covers the whole tree.
    Positions count shown words, and a word's punctuation is part of it.
    """

    label: Tensor  # index into `names`, or -1 for padding
    first_word: Tensor
    last_word: Tensor  # so far; less than `first_word` while the constituent is empty
    closed: Tensor
    names: Sequence[str]

    def labelled(self, *names: str) -> Tensor:
        wanted = [name in names for name in self.names]
        return torch.tensor([*wanted, False], device=self.label.device)[self.label]

    def dominating(self, word: int) -> Tensor:
        return (self.first_word <= word) & (word <= self.last_word)


class Constraint(NamedTuple):
    forbids: Callable[[Brackets], Tensor]  # -> [candidates] true for those to drop
    through_word: int  # it holds up to and including the shift of this word


def force_garden_path(construction: str, verb: int, disambiguating: int) -> Constraint:
    """Drop the parses that commit to the correct reading. The noun phrase follows the verb."""

    def reduced_relative(brackets: Brackets) -> Tensor:
        return (brackets.labelled("NP") & brackets.dominating(verb)).any(1)

    def sentential_complement(brackets: Brackets) -> Tensor:
        clause = brackets.labelled(*CLAUSES) & (brackets.first_word == verb + 1)
        return clause.any(1) & (brackets.labelled("VP") & brackets.dominating(verb)).any(1)

    def early_closure(brackets: Brackets) -> Tensor:
        return (brackets.closed & (brackets.first_word == 0) & (brackets.last_word == verb)).any(1)

    correct = {"MVRR": reduced_relative, "NPS": sentential_complement, "NPZ": early_closure}
    return Constraint(correct[construction], disambiguating)


def brackets_after(
    derivations: Derivations,
    state: States,
    position: int,
    word_of_piece: Tensor,
    names: Sequence[str],
) -> Brackets:
    """Describe states that `Derivations.after` gave. `word_of_piece` ends with a spare -1."""
    labels, firsts = [state.action.masked_fill(state.action < OPEN, 0)], [state.first_piece]
    rows = state.outer  # the brackets that were open before the action, innermost first
    while True:
        bracket = derivations[rows]
        labels.append(bracket.action)
        firsts.append(bracket.first_piece)
        rows = bracket.outer
        if not rows.any():
            break
    label = (torch.stack(labels, dim=1) - OPEN).clamp_(min=-1)
    closed = torch.zeros_like(label, dtype=torch.bool)
    closed[:, 1] = state.action == REDUCE
    last_word = word_of_piece[position - (state.action != SHIFT).long()][:, None].expand_as(label)
    return Brackets(label, word_of_piece[torch.stack(firsts, dim=1)], last_word, closed, names)
