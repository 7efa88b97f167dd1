"""Which actions a prefix allows. Training and search normalise over the same ones."""

import numpy as np
import torch
from torch import Tensor

from synsurp.models.gold import START
from synsurp.syntax.transitions import OPEN, REDUCE, System


def allowed_by_prefix(
    system: System, pushed_by: np.ndarray, open_brackets: np.ndarray, unfinished: np.ndarray
) -> np.ndarray:
    """[rows, 4] for SHIFT, REDUCE, FINISH and OPEN.

    `unfinished` is true where the last piece itself shows that its token goes on.
    """
    started, inside = pushed_by != START, open_brackets > 0
    never, at_boundary = np.zeros_like(started), ~unfinished
    after_child = started & (pushed_by < OPEN) & at_boundary
    if system == "words":
        kinds = ~never, never, after_child, never
    elif system == "top-down":
        kinds = inside, inside & after_child, never, at_boundary
    else:
        whole_tree = ~inside & (pushed_by == REDUCE)
        kinds = ~whole_tree, inside & at_boundary, whole_tree, after_child
    return np.column_stack(kinds)


def per_action(kinds: Tensor, actions: int) -> Tensor:
    """[rows, 4] -> [rows, actions], every label taking OPEN's column."""
    return torch.cat([kinds[:, :OPEN], kinds[:, OPEN:].expand(-1, actions - OPEN)], dim=1)
