"""The symbolic side of search: the parser's state after each action taken so far."""

from typing import NamedTuple

import numpy as np

from synsurp.models.architectures import Architecture
from synsurp.models.gold import START
from synsurp.syntax.transitions import OPEN, REDUCE, SHIFT


class States(NamedTuple):
    """Columns of parser states. The "item" is the newest token, constituent or open bracket."""

    previous: np.ndarray  # the row of the state before the action
    action: np.ndarray
    depth: np.ndarray  # of the node that the action pushed
    open_brackets: np.ndarray
    opened_in_a_row: np.ndarray
    unaries: np.ndarray  # stacked in the item
    first_piece: np.ndarray  # of the item
    base: np.ndarray  # the depth at which the item starts
    bracket: np.ndarray  # the row that opened the innermost open constituent, or 0
    outer: np.ndarray  # the row that opened the one around it, if this action opened one

    def take(self, chosen: np.ndarray) -> "States":
        return States(*(column[chosen] for column in self))


class Derivations:
    """A table that only grows. Row 0 is the start; a row and its predecessors are a derivation."""

    BYTES_PER_ROW = 4 * len(States._fields)

    def __init__(self, architecture: Architecture) -> None:
        self.left_corner = architecture.system == "left-corner"
        self.composition = architecture.composition
        self.table = np.zeros((1024, len(States._fields)), np.int32)
        States(*self.table.T).action[0] = START
        self.size = 1

    def __getitem__(self, rows: np.ndarray) -> States:
        return States(*self.table.take(rows, axis=0).T.astype(np.int64, order="C"))

    def after(
        self, rows: np.ndarray, action: np.ndarray, position: np.ndarray, continues: np.ndarray
    ) -> States:
        """The states that `action` leads to, before piece `position` is read or by reading it.

        `continues` tells whether that piece belongs to the same token as the one before.
        """
        old = self[rows]
        bracket = self[old.bracket]
        shifts, reduces, opens = action == SHIFT, action == REDUCE, action >= OPEN
        new_item = shifts & ~continues
        if not self.left_corner:
            new_item |= opens
        first_piece = np.where(reduces, bracket.first_piece, old.first_piece)
        base = np.where(reduces, bracket.base, old.base)
        is_unary = reduces & (bracket.first_piece == old.first_piece)
        # A left-corner parser opens "in a row" by projecting unary after unary.
        run_goes_on = opens | (is_unary & self.left_corner)
        new_row = np.arange(self.size, self.size + len(rows))
        return States(
            previous=rows,
            action=action,
            depth=np.where(reduces & self.composition, base, old.depth + 1),
            open_brackets=old.open_brackets + opens - reduces,
            opened_in_a_row=(old.opened_in_a_row + opens) * run_goes_on,
            unaries=(old.unaries + is_unary) * (is_unary | (opens & self.left_corner)),
            first_piece=np.where(new_item, position, first_piece),
            base=np.where(new_item, old.depth + 1, base),
            bracket=np.where(opens, new_row, np.where(reduces, bracket.outer, old.bracket)),
            outer=old.bracket,
        )

    def append(self, states: States) -> np.ndarray:
        """Keep what `after` has just returned, and give its rows."""
        start, self.size = self.size, self.size + len(states.action)
        if self.size > len(self.table):
            self.table = np.pad(self.table, ((0, self.size), (0, 0)))
        self.table[start : self.size] = np.transpose(states)
        return np.arange(start, self.size)

    def actions(self, rows: np.ndarray) -> list[list[int]]:
        """The actions that lead from the start to each row."""
        backwards = [np.full(len(rows), -1, np.int32)]
        columns = States(*self.table.T)
        while rows.any():
            backwards.append(np.where(rows == 0, -1, columns.action[rows]))
            rows = columns.previous[rows]
        return [row[row >= 0].tolist() for row in np.column_stack(backwards[::-1])]
