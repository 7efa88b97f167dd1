"""The papers' models, which learn their own vocabulary of pieces."""

from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from synsurp.models import softmax
from synsurp.models.architectures import Architecture, LegalActions
from synsurp.models.batch import on_device, on_host, padded
from synsurp.models.gold import GoldActions
from synsurp.models.kernels import Linear
from synsurp.models.stack_model import StackModel
from synsurp.models.stepping import Bound, Stepper
from synsurp.text.vocabulary import Vocabulary

_LOOSE_PIECES = 192  # the first bound sums over so many
_TIGHT_SHARE = 8  # the second sums over one piece in so many
_LOOSE_GAP, _TIGHT_GAP = 3.5, 0.2


class LanguageModel(StackModel):
    def __init__(
        self,
        architecture: Architecture,
        vocabulary: Vocabulary,
        legal_actions: LegalActions = "prefix",
        dropout: float = 0.0,
    ) -> None:
        super().__init__(architecture, vocabulary.labels, legal_actions, dropout)
        self.vocabulary = vocabulary
        width, pieces = architecture.width, len(vocabulary.pieces)
        # The same vectors take pieces in and give them out.
        self.piece_vectors = nn.Parameter(torch.randn(pieces, width) * width**-0.5)
        self.piece_bias = nn.Parameter(torch.zeros(pieces))
        self.projection = Linear(width, width, "relu") if architecture.composition else None
        self.unfinished = np.append(vocabulary.pieces.unfinished, False)

    def embed(self, gold: GoldActions) -> tuple[Tensor, None]:
        pushed = on_device(padded(gold.pushed_piece).clip(min=0), self.piece_vectors)
        return F.embedding(pushed, self.piece_vectors), None

    def read_out(self, states: Tensor, context: Tensor | None = None) -> Tensor:
        states = self.dropout(states)
        return states if self.projection is None else self.projection(states)

    def piece_log_probs(self, features: Tensor, piece: np.ndarray) -> Tensor:
        output = features, self.piece_vectors, self.piece_bias
        return softmax.logit(*output, on_device(piece, features)) - softmax.log_normaliser(*output)

    def piece_loss(self, features: Tensor, piece: np.ndarray) -> Tensor:
        output = features, self.piece_vectors, self.piece_bias
        return softmax.cross_entropy(*output, on_device(piece, features))

    def stepper(self, pieces: np.ndarray) -> Stepper:
        return _VocabularyStepper(self)


class _VocabularyStepper(Stepper):
    _model: LanguageModel

    def __init__(self, model: LanguageModel) -> None:
        super().__init__(model)
        size, self.bounds = len(model.piece_bias), []
        for count, gap in (_LOOSE_PIECES, _LOOSE_GAP), (size // _TIGHT_SHARE, _TIGHT_GAP):
            commonest = model.piece_bias.topk(min(size, max(count, _LOOSE_PIECES))).indices
            is_common = np.isin(np.arange(size), on_host(commonest))
            layer = model.piece_vectors[commonest], model.piece_bias[commonest]
            self.bounds.append(Bound(partial(self._among_commonest, *layer, is_common), gap))

    def _among_commonest(
        self,
        weight: Tensor,
        bias: Tensor,
        is_common: np.ndarray,
        features: Tensor,
        piece: np.ndarray,
    ) -> Tensor:
        """A sum over some of the pieces is at most the sum over all, so this is from above."""
        model = self._model
        own = softmax.logit(features, model.piece_vectors, model.piece_bias, on_device(piece, bias))
        unless_counted = own.masked_fill(on_device(is_common[piece], bias), -torch.inf)
        return own - softmax.log_normaliser(features, weight, bias).logaddexp(unless_counted)

    def features(self, outputs: Tensor, last_piece: np.ndarray, piece: np.ndarray) -> Tensor:
        return self._model.read_out(outputs)

    def _piece_vectors(self, pieces: np.ndarray) -> Tensor:
        return self._model.piece_vectors[on_device(pieces, self._model.piece_vectors)]
