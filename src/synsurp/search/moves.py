"""Which actions a hypothesis is normalised over, and which of those it may go on with."""

import numpy as np

from synsurp.models.architectures import Architecture
from synsurp.models.gold import START
from synsurp.models.legal import allowed_by_prefix
from synsurp.search.derivations import States
from synsurp.search.prefixes import Upcoming
from synsurp.search.settings import Caps
from synsurp.syntax.transitions import OPEN

_PUBLISHED_OPEN_BRACKETS = 100
_PUBLISHED_IN_A_ROW = {"top-down": 8, "left-corner": 3}


def moves(
    architecture: Architecture,
    caps: Caps,
    published: bool,
    state: States,
    bracket: States,
    upcoming: Upcoming,
) -> tuple[np.ndarray, np.ndarray]:
    """Two [rows, 4] masks over SHIFT, REDUCE, FINISH and OPEN: to normalise over, and to keep."""
    system, at_end, continues = architecture.system, upcoming.at_end, upcoming.continues
    allowed = allowed_by_prefix(system, state.action, state.open_brackets, upcoming.unfinished)
    shift, reduce, finish, opening = allowed.T

    shift = shift & ~at_end
    finish = finish & at_end
    reduce = reduce & ~continues
    opening = opening & ~continues
    if system == "top-down":
        reduce &= at_end | (state.open_brackets > 1)
        opening &= ~at_end
    else:
        shift &= continues | (state.open_brackets > 0) | (state.action == START)

    if published:
        crowded = state.open_brackets >= _PUBLISHED_OPEN_BRACKETS
        crowded |= state.opened_in_a_row >= _PUBLISHED_IN_A_ROW[system]
        if system == "top-down":
            opening &= ~crowded
        else:
            reduce &= at_end | ~crowded
            opening &= ~(at_end & crowded)
        allowed = np.column_stack([shift, reduce, finish, opening])
    else:
        opening &= state.open_brackets < caps.open_brackets
        stacked = state.unaries >= caps.stacked_unaries
        too_many = stacked & (bracket.first_piece == state.first_piece)
        crowded = state.opened_in_a_row >= caps.opened_in_a_row
        if system == "top-down":
            opening &= ~crowded
            reduce &= at_end | ~too_many  # at the end, nothing else is left to do
        else:
            # Drop the step that would strand a hypothesis: with input left, a closed constituent
            # has to be projected, and without, an opened one has to be closed.
            reduce &= ~too_many & (at_end | ~(crowded & (state.action >= OPEN)))
            opening &= ~crowded & ~(at_end & stacked)

    room = architecture.positions - 1 - state.depth
    if not architecture.composition:
        reduce &= room > 0
    return allowed, np.column_stack([shift & (room > 0), reduce, finish, opening & (room > 1)])
