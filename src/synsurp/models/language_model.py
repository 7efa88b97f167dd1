"""The model: embeddings, optional composition, a memory, and two softmaxes."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from synsurp.models import softmax
from synsurp.models.architectures import Architecture, LegalActions
from synsurp.models.batch import on_device, padded
from synsurp.models.composition import Composition
from synsurp.models.kernels import Dropout, Linear
from synsurp.models.layout import Layout, lay_out
from synsurp.models.legal import allowed_by_prefix, per_action
from synsurp.models.lstm import LstmMemory
from synsurp.models.transformer import TransformerMemory
from synsurp.syntax.transitions import OPEN, SHIFT
from synsurp.text.vocabulary import Vocabulary


class LanguageModel(nn.Module):
    def __init__(
        self,
        architecture: Architecture,
        vocabulary: Vocabulary,
        legal_actions: LegalActions = "prefix",
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.architecture, self.vocabulary = architecture, vocabulary
        self.legal_actions = legal_actions
        width, pieces = architecture.width, len(vocabulary.pieces)
        self.actions = OPEN + (len(vocabulary.labels) if architecture.system != "words" else 0)
        # Pieces are tied to the output. Actions embed what they push: a label, ")" or the start.
        self.piece_vectors = nn.Parameter(torch.randn(pieces, width) * width**-0.5)
        self.action_vectors = nn.Parameter(torch.randn(self.actions, width) * width**-0.5)
        self.piece_bias = nn.Parameter(torch.zeros(pieces))
        self.dropout = Dropout(dropout)
        self.composition = Composition(width, dropout) if architecture.composition else None
        self.projection = Linear(width, width, "relu") if architecture.composition else None
        self.memory: LstmMemory | TransformerMemory = (
            LstmMemory(architecture, dropout)
            if architecture.memory == "lstm"
            else TransformerMemory(architecture, dropout)
        )
        self.action_head = Linear(width, self.actions)
        # One more entry, so that the piece -1 (none) is finished.
        self.unfinished = np.append(vocabulary.pieces.unfinished, False)

    @property
    def device(self) -> torch.device:
        return self.piece_bias.device

    @property
    def size(self) -> int:
        return sum(parameter.numel() for parameter in self.parameters())

    def lay_out(self, symbols: np.ndarray, bounds: np.ndarray) -> Layout:
        return lay_out(symbols, bounds, self.architecture, self.actions - OPEN)

    def read_out(self, states: Tensor) -> Tensor:
        """The features that both softmaxes read, from the memory's top states."""
        states = self.dropout(states)
        return states if self.projection is None else self.projection(states)

    def action_log_probs(self, features: Tensor, allowed: np.ndarray | None) -> Tensor:
        """[rows, actions], normalised over the [rows, 4] kinds of action allowed."""
        logits = self.action_head(features).float()
        if allowed is not None:
            banned = per_action(on_device(~allowed, logits), self.actions)
            logits = logits.masked_fill(banned, -torch.inf)
        return logits.log_softmax(1)

    def loss(self, layout: Layout) -> Tensor:
        """The summed negative log-probability of a batch of gold trees, in nats."""
        of_action, _, features, piece = self._predict(layout)
        of_pieces = softmax.cross_entropy(features, self.piece_vectors, self.piece_bias, piece)
        return of_pieces - of_action.sum()

    @torch.inference_mode()
    def log_probs(self, layout: Layout) -> Tensor:
        """[nodes] the log-probability of each gold action, a SHIFT with its piece."""
        of_action, shifts, features, piece = self._predict(layout)
        output = features, self.piece_vectors, self.piece_bias
        of_piece = softmax.logit(*output, piece) - softmax.log_normaliser(*output)
        return of_action.index_add_(0, shifts, of_piece)

    def _predict(self, layout: Layout) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Gold actions' log-probabilities; then the nodes that shift, their features and pieces."""
        action, piece, pushed_by, pushed_piece = (
            on_device(padded(column), self.piece_bias)
            for column in (layout.action, layout.piece, layout.pushed_by, layout.pushed_piece)
        )
        vectors = torch.where(
            (pushed_by == SHIFT)[:, None],
            F.embedding(pushed_piece.clamp(min=0), self.piece_vectors),
            F.embedding(pushed_by, self.action_vectors),
        )
        vectors = self.dropout(vectors)
        if self.composition is not None:
            vectors = self.composition(vectors, self.action_vectors[OPEN:], layout)
        features = self.read_out(self.memory(vectors, layout))
        allowed = None
        if self.legal_actions == "prefix":
            prefix = layout.pushed_by, layout.open_brackets, self.unfinished[layout.pushed_piece]
            allowed = padded(allowed_by_prefix(self.architecture.system, *prefix))
        of_action = self.action_log_probs(features, allowed).gather(1, action[:, None])
        shifts = on_device(np.flatnonzero(layout.action == SHIFT), action)
        nodes = len(layout.action)
        return of_action[:nodes, 0], shifts, features.index_select(0, shifts), piece[shifts]
