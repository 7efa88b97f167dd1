"""The symbolic side of search: the parser's state after each action taken so far."""

from typing import NamedTuple

import torch
from torch import Tensor

from synsurp.models.architectures import Architecture
from synsurp.models.layout import START
from synsurp.syntax.transitions import OPEN, REDUCE, SHIFT


class States(NamedTuple):
    """Columns of parser states. The "item" is the newest token, constituent or open bracket."""

    previous: Tensor  # the row of the state before the action
    action: Tensor
    depth: Tensor  # of the node that the action pushed
    open_brackets: Tensor
    opened_in_a_row: Tensor
    unaries: Tensor  # stacked in the item
    first_piece: Tensor  # of the item
    base: Tensor  # the depth at which the item starts
    bracket: Tensor  # the row that opened the innermost open constituent, or 0
    outer: Tensor  # the row that opened the one around it, if this action opened one


class Derivations:
    """A table that only grows. Row 0 is the start; a row and its predecessors are a derivation."""

    def __init__(self, architecture: Architecture, device: torch.device) -> None:
        self.left_corner = architecture.system == "left-corner"
        self.composition = architecture.composition
        self.table = torch.zeros(1024, len(States._fields), dtype=torch.int64, device=device)
        self.table[0, States._fields.index("action")] = START
        self.size = 1

    def __getitem__(self, rows: Tensor) -> States:
        return States(*self.table.index_select(0, rows).T.contiguous())

    def after(self, rows: Tensor, action: Tensor, position: int, continues: Tensor) -> States:
        """The states that `action` leads to, before piece `position` is read or by reading it.

        `continues` tells whether that piece belongs to the same token as the one before.
        """
        old = self[rows]
        bracket = self[old.bracket]
        shifts, reduces, opens = action == SHIFT, action == REDUCE, action >= OPEN
        new_item = shifts & ~continues
        if not self.left_corner:
            new_item |= opens
        first_piece = torch.where(reduces, bracket.first_piece, old.first_piece)
        base = torch.where(reduces, bracket.base, old.base)
        is_unary = reduces & (bracket.first_piece == old.first_piece)
        # A left-corner parser opens "in a row" by projecting unary after unary.
        run_goes_on = opens | (is_unary & self.left_corner)
        new_row = torch.arange(self.size, self.size + len(rows), device=rows.device)
        return States(
            previous=rows,
            action=action,
            depth=torch.where(reduces & self.composition, base, old.depth + 1),
            open_brackets=old.open_brackets + opens - reduces.long(),
            opened_in_a_row=(old.opened_in_a_row + opens) * run_goes_on,
            unaries=(old.unaries + is_unary) * (is_unary | (opens & self.left_corner)),
            first_piece=first_piece.masked_fill(new_item, position),
            base=torch.where(new_item, old.depth + 1, base),
            bracket=torch.where(opens, new_row, torch.where(reduces, bracket.outer, old.bracket)),
            outer=old.bracket,
        )

    def append(self, states: States) -> Tensor:
        """Keep what `after` has just returned, and give its rows."""
        start, self.size = self.size, self.size + len(states.action)
        if self.size > len(self.table):
            self.table = torch.cat([self.table, self.table.new_empty(self.size, len(states))])
        torch.stack(states, dim=1, out=self.table[start : self.size])
        return torch.arange(start, self.size, device=self.table.device)

    def actions(self, rows: Tensor) -> list[list[int]]:
        """The actions that lead from the start to each row."""
        backwards = [torch.full_like(rows, -1)]
        while rows.any():
            rows, action = self.table[rows, 0], self.table[rows, 1].masked_fill(rows == 0, -1)
            backwards.append(action)
        matrix = torch.stack(backwards[::-1], dim=1).cpu().numpy()
        return [row[row >= 0].tolist() for row in matrix]
