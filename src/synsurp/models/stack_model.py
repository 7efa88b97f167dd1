"""What all models share: a stack of vectors, a memory that reads it, and a choice of action.

`predict` is the whole forward pass. A subclass says only how pieces go in and come out.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from synsurp.models.architectures import Architecture, LegalActions
from synsurp.models.batch import on_device, padded
from synsurp.models.composition import Composition
from synsurp.models.gold import GoldActions, lay_out
from synsurp.models.kernels import Dropout, Linear
from synsurp.models.legal import allowed_by_prefix, per_action
from synsurp.models.lstm import LstmMemory
from synsurp.models.stepping import Stepper
from synsurp.models.transformer import TransformerMemory
from synsurp.syntax.transitions import OPEN, SHIFT


class Prediction(NamedTuple):
    of_action: Tensor  # [nodes] the log-probability of each gold action
    shifts: Tensor  # the nodes whose action is SHIFT
    features: Tensor  # [shifts, width] from which their pieces are predicted
    piece: np.ndarray  # [shifts]


class StackModel(nn.Module, ABC):
    # [pieces + 1] whether a piece shows that its token goes on. The last entry is for -1, none.
    unfinished: np.ndarray

    def __init__(
        self,
        architecture: Architecture,
        labels: tuple[str, ...],
        legal_actions: LegalActions,
        dropout: float,
    ) -> None:
        super().__init__()
        self.architecture, self.labels, self.legal_actions = architecture, labels, legal_actions
        width = architecture.width
        self.actions = OPEN + (len(labels) if architecture.system != "words" else 0)
        # Actions embed what they push: a label, ")" or the start.
        self.action_vectors = nn.Parameter(torch.randn(self.actions, width) * width**-0.5)
        self.dropout = Dropout(dropout)
        self.composition = Composition(width, dropout) if architecture.composition else None
        self.memory: LstmMemory | TransformerMemory = (
            LstmMemory(architecture, dropout)
            if architecture.memory == "lstm"
            else TransformerMemory(architecture, dropout)
        )
        self.action_head = Linear(width, self.actions)

    def predict(self, gold: GoldActions) -> Prediction:
        """For every action of a batch of gold trees at once. Tensors are [nodes, ...], padded."""
        action, pushed_by = (
            on_device(padded(column), self.action_vectors)
            for column in (gold.action, gold.pushed_by)
        )
        # 1. Each node holds what an action pushed: a piece, a label, or a whole constituent.
        piece_vectors, context = self.embed(gold)
        action_vectors = F.embedding(pushed_by, self.action_vectors)
        vectors = self.dropout(
            torch.where((pushed_by == SHIFT)[:, None], piece_vectors, action_vectors)
        )
        if self.composition is not None:
            vectors = self.composition(vectors, self.action_vectors[OPEN:], gold)
        # 2. The memory reads each node with those beneath it on the stack.
        features = self.read_out(self.memory(vectors, gold), context)
        # 3. The next action is chosen among those that the prefix allows.
        allowed = None
        if self.legal_actions == "prefix":
            prefix = gold.pushed_by, gold.open_brackets, self.unfinished[gold.pushed_piece]
            allowed = padded(allowed_by_prefix(self.architecture.system, *prefix))
        of_action = self.action_log_probs(features, allowed).gather(1, action[:, None])
        # 4. A SHIFT goes on to predict its piece.
        shifts = on_device(np.flatnonzero(gold.action == SHIFT), action)
        nodes, piece = len(gold.action), gold.piece[gold.action == SHIFT]
        return Prediction(of_action[:nodes, 0], shifts, features.index_select(0, shifts), piece)

    def action_log_probs(self, features: Tensor, allowed: np.ndarray | None) -> Tensor:
        """[rows, actions], normalised over the [rows, 4] kinds of action allowed."""
        logits = self.action_head(features).float()
        if allowed is not None:
            banned = per_action(on_device(~allowed, logits), self.actions)
            logits = logits.masked_fill(banned, -torch.inf)
        return logits.log_softmax(1)

    def loss(self, gold: GoldActions) -> Tensor:
        """The summed negative log-probability of a batch of gold trees, in nats."""
        of_action, _, features, piece = self.predict(gold)
        return self.piece_loss(features, piece) - of_action.sum()

    @torch.inference_mode()
    def log_probs(self, gold: GoldActions) -> Tensor:
        """[nodes] the log-probability of each gold action, a SHIFT with its piece."""
        of_action, shifts, features, piece = self.predict(gold)
        return of_action.index_add_(0, shifts, self.piece_log_probs(features, piece))

    @abstractmethod
    def embed(self, gold: GoldActions) -> tuple[Tensor, Tensor | None]:
        """For each node, the vector of its piece if it has one; and what else `read_out` takes."""

    @abstractmethod
    def read_out(self, states: Tensor, context: Tensor | None) -> Tensor:
        """The features from which actions and pieces are predicted."""

    @abstractmethod
    def piece_log_probs(self, features: Tensor, piece: np.ndarray) -> Tensor:
        """[rows] of each row's own piece."""

    def piece_loss(self, features: Tensor, piece: np.ndarray) -> Tensor:
        return -self.piece_log_probs(features, piece).sum()

    @abstractmethod
    def stepper(self, pieces: np.ndarray) -> Stepper:
        """For the search of sentences that consist of `pieces`."""

    def lay_out(self, symbols: np.ndarray, bounds: np.ndarray) -> GoldActions:
        return lay_out(symbols, bounds, self.architecture, self.actions - OPEN)

    @property
    def device(self) -> torch.device:
        return self.action_vectors.device

    @property
    def size(self) -> int:
        return sum(parameter.numel() for parameter in self.parameters())
