"""All that search asks of a model: to take one step for many hypotheses at once.

Weights are fixed, and rows of tensors may be padded.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from torch import Tensor

from synsurp.models.composition import Composer
from synsurp.models.fused import Rows
from synsurp.models.stacks import NewNodes
from synsurp.syntax.transitions import OPEN

if TYPE_CHECKING:
    from synsurp.models.stack_model import StackModel


class Bound(NamedTuple):
    """A cheap upper bound on `Stepper.piece_log_probs`."""

    compute: Callable[[Tensor, np.ndarray], Tensor]
    usual_gap: float  # nats by which it seldom exceeds the truth; it only decides the order of work


class Stepper(ABC):
    # Loosest first; that one is taken for every hypothesis. None, if the exact score is cheap.
    bounds: Sequence[Bound] = ()

    def __init__(self, model: "StackModel") -> None:
        self._model = model
        if model.composition is not None:
            self._composer = Composer(model.composition, model.action_vectors[OPEN:])

    def vectors(self, pieces: np.ndarray) -> Tensor:
        """[actions + pieces, width] what each action pushes, and then each of `pieces`."""
        return torch.cat([self._model.action_vectors, self._piece_vectors(pieces)])

    def compose(
        self, label: np.ndarray, children: np.ndarray, count: np.ndarray, vectors: Tensor
    ) -> Tensor:
        """What REDUCE pushes. `children` is [constituents, most] rows of `vectors`."""
        return self._composer(label, children, count, vectors)

    def push(self, held: Rows, new: NewNodes, states: Tensor) -> Tensor:
        """Fill in the `states` of new nodes that hold these vectors; return their outputs."""
        return self._model.memory.push(held, new, states)

    @abstractmethod
    def features(self, outputs: Tensor, last_piece: np.ndarray, piece: np.ndarray) -> Tensor:
        """Of hypotheses that stand between these pieces of the text; -1 is none."""

    def action_log_probs(self, features: Tensor, allowed: np.ndarray) -> Tensor:
        """[rows, actions], normalised over the [rows, 4] kinds of action allowed."""
        return self._model.action_log_probs(features, allowed)

    def piece_log_probs(self, features: Tensor, piece: np.ndarray) -> Tensor:
        """[rows] of each row's own piece."""
        return self._model.piece_log_probs(features, piece)

    def ceiling(self, piece: np.ndarray) -> np.ndarray:
        """The most log-probability that any hypothesis can give each piece."""
        return np.zeros(len(piece), np.float32)

    @abstractmethod
    def _piece_vectors(self, pieces: np.ndarray) -> Tensor: ...
