"""A stack model whose words come from a backbone, re-weighted by class.

With q(t | w) the classes of piece w, Z(t) the backbone's probability of class t, and g(t) what a
hypothesis makes of that class:

    P(w | hypothesis) = P_backbone(w) * sum_t q(t | w) exp g(t) / sum_t Z(t) exp g(t)

To the stack model and to search, a "piece" is a row of `contexts`: one piece in its own context.
"""

import copy
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from synsurp.backbone.classes import CLASSES, PieceClasses
from synsurp.backbone.contexts import Contexts, fill, state_width
from synsurp.models.architectures import Architecture, LegalActions
from synsurp.models.batch import on_device, on_host, padded
from synsurp.models.fused import Rows
from synsurp.models.gold import GoldActions
from synsurp.models.kernels import Linear
from synsurp.models.stack_model import StackModel
from synsurp.models.stepping import Stepper
from synsurp.pretrained.loading import Pretrained
from synsurp.pretrained.running import Runner
from synsurp.progress import progress
from synsurp.syntax.transitions import SHIFT
from synsurp.text.tokens import Convention

_MOST_DEVIATIONS = 8  # of an input, since a text's first position has outliers


class BackboneModel(StackModel):
    contexts: Contexts
    input_mean: Tensor
    input_deviation: Tensor

    def __init__(
        self,
        architecture: Architecture,
        labels: tuple[str, ...],
        convention: Convention,
        backbone: Pretrained,
        legal_actions: LegalActions = "prefix",
        dropout: float = 0.0,
    ) -> None:
        super().__init__(architecture, labels, legal_actions, dropout)
        self.convention, self.backbone = convention, backbone  # no module, so never stored
        width, inputs = architecture.width, 2 * state_width(backbone) + CLASSES
        self.classes = PieceClasses(state_width(backbone)).requires_grad_(False)
        self.register_buffer("input_mean", torch.zeros(inputs))
        self.register_buffer("input_deviation", torch.ones(inputs))
        # From a context: the vector of the piece that has just ended, and a hint to the heads.
        self.from_context = Linear(inputs, 2 * width)
        self.from_stack = Linear(width, width)
        self.mix = Linear(width, width, "relu")
        self.class_head = Linear(width, CLASSES)
        for weights in self.class_head.parameters():
            torch.nn.init.zeros_(weights)  # so that it starts as the backbone

    @property
    def embeddings(self) -> Tensor:
        return self.backbone.model.get_output_embeddings().weight.float()

    @cached_property
    def shares(self) -> Tensor:
        """[the backbone's pieces, CLASSES] q(t | w)"""
        return self.classes(self.embeddings)

    def in_contexts(self, contexts: Contexts) -> Self:
        """The same weights, for other texts."""
        model = copy.copy(self)
        model.contexts, model.unfinished = contexts, np.zeros(len(contexts.piece) + 1, bool)
        return model

    def for_texts(self, texts: Sequence[list[int]]) -> Self:
        """Run the backbone. A text's rows follow those of the one before."""
        contexts, runner = Contexts.empty(self.backbone, texts), Runner(self.backbone, True)
        with progress("the backbone", len(contexts.piece)) as advance:
            for rows in fill(contexts, runner, self.shares, texts):
                advance(rows)
        return self.in_contexts(contexts)

    def inputs(self, rows: np.ndarray) -> Tensor:
        """[rows, inputs] the backbone's states and classes, as they come."""
        parts = self.contexts.states[rows], self.contexts.predictions[rows, 1:]
        return torch.cat([on_device(part, self.input_mean).float() for part in parts], dim=1)

    def project(self, rows: np.ndarray) -> Tensor:
        """[rows, 2 * width]"""
        scores = self.inputs(rows).sub_(self.input_mean).div_(self.input_deviation)
        return self.from_context(self.dropout(scores.clamp_(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)))

    def embed(self, gold: GoldActions) -> tuple[Tensor, Tensor]:
        # A node's context is its sentence's first, and one further for each piece shifted so far.
        sizes, firsts = np.diff(gold.offsets), gold.offsets[:-1]
        shifted = np.cumsum(gold.pushed_by == SHIFT)
        first_row = np.minimum.reduceat(np.where(gold.piece < 0, 2**62, gold.piece), firsts)
        rows, place = np.unique(
            shifted + (first_row - shifted[firsts]).repeat(sizes), return_inverse=True
        )
        projected = self.project(rows)
        piece_vectors, hint = F.embedding(on_device(padded(place), projected), projected).chunk(
            2, 1
        )
        return piece_vectors, hint

    def read_out(self, states: Tensor, context: Tensor | None) -> Tensor:
        joined = self.dropout((self.from_stack(self.dropout(states)) + context).relu())
        return joined + self.mix(joined)

    def piece_log_probs(self, features: Tensor, piece: np.ndarray) -> Tensor:
        return self.reweighted(features, *self.evidence(piece))

    def evidence(self, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        """[rows, CLASSES] twice: log P_backbone(w) q(t | w), and log Z(t)."""
        predictions = on_device(self.contexts.predictions[rows], self.input_mean)
        shares = self.shares[on_device(self.contexts.piece[rows], predictions)]
        return predictions[:, :1] + shares.log(), predictions[:, 1:]

    def reweighted(self, features: Tensor, of_piece: Tensor, of_class: Tensor) -> Tensor:
        weights = self.class_head(features).float()
        return (of_piece + weights).logsumexp(1) - (of_class + weights).logsumexp(1)

    def stepper(self, pieces: np.ndarray) -> Stepper:
        return _ContextStepper(self, np.union1d(pieces, pieces + 1))


class _ContextStepper(Stepper):
    _model: BackboneModel

    def __init__(self, model: BackboneModel, rows: np.ndarray) -> None:
        super().__init__(model)
        self.rows = rows
        self.pushed, self.hints = (part.contiguous() for part in model.project(rows).chunk(2, 1))
        self.evidence = model.evidence(rows)
        self.ceilings = on_host((self.evidence[0] - self.evidence[1]).amax(1))

    def _at(self, table: Tensor, rows: np.ndarray) -> Tensor:
        return Rows(table, np.searchsorted(self.rows, rows)).gather()

    def features(self, outputs: Tensor, last_piece: np.ndarray, piece: np.ndarray) -> Tensor:
        rows = padded(np.where(piece < 0, last_piece + 1, piece))
        return self._model.read_out(outputs, self._at(self.hints, rows))

    def piece_log_probs(self, features: Tensor, piece: np.ndarray) -> Tensor:
        of_piece, of_class = (self._at(table, piece) for table in self.evidence)
        return self._model.reweighted(features, of_piece, of_class)

    def ceiling(self, piece: np.ndarray) -> np.ndarray:
        return np.where(piece < 0, 0, self.ceilings[np.searchsorted(self.rows, piece)] + 1e-4)

    def _piece_vectors(self, pieces: np.ndarray) -> Tensor:
        return self._at(self.pushed, pieces + 1)
