"""Scoring SHIFT candidates with the next piece, paying for few full softmaxes."""

import numpy as np
import torch
from torch import Tensor

from synsurp.models import softmax
from synsurp.models.batch import on_device, on_host, padded
from synsurp.models.language_model import LanguageModel

_COMMON_SHARE = 32  # the bound sums over one piece in so many
_USUAL_GAP = 0.3  # nats between a bound and the exact score; it only decides the order of work
_SLACK = 1e-4  # nats; keeps a bound above the exact score despite rounding


def kth_best(scores: np.ndarray, k: int) -> np.ndarray:
    """[rows, 1] the k-th highest of each row, or -inf."""
    if scores.shape[1] < k:
        return np.full((len(scores), 1), -np.inf, scores.dtype)
    return np.partition(scores, -k)[:, -k, None]


class ShiftScorer:
    def __init__(self, model: LanguageModel) -> None:
        self.weight, self.bias = model.piece_vectors, model.piece_bias
        pieces = len(self.bias)
        common = self.bias.topk(min(pieces, max(256, pieces // _COMMON_SHARE))).indices
        self.common = self.weight[common], self.bias[common]
        self.is_common = np.zeros(pieces, bool)
        self.is_common[on_host(common)] = True

    def score(
        self,
        before: np.ndarray,
        hypothesis: np.ndarray,
        features: Tensor,
        piece: np.ndarray,
        finished: np.ndarray,
        rival: np.ndarray,
        fast_track: int,
    ) -> np.ndarray:
        """Add the piece to `before`, or give -inf where that cannot change the beam.

        before, hypothesis: [prefixes, most] scores without the piece; rows of `features`, `piece`
        finished: [prefixes, word beam] scores of the finished hypotheses, best first
        rival: [prefixes, 1] what a candidate must beat to be in the action beam
        """
        threshold = finished[:, -1:]
        exact, unnormalised, bound = np.full((3, *before.shape), -np.inf, np.float32)
        if not (cells := before > threshold).any():
            return exact

        def inputs(rows: np.ndarray) -> Tensor:
            return features.index_select(0, on_device(padded(rows), features))

        rows = hypothesis[cells]
        chosen, target = inputs(rows), on_device(padded(piece[rows]), features)
        logits = softmax.logit(chosen, self.weight, self.bias, target)
        both = torch.stack([logits, softmax.log_normaliser(chosen, *self.common)])
        logit, partial = on_host(both)[:, : len(rows)]
        # A sum over some of the pieces is at most the sum over all, so this bounds from above.
        partial = np.where(self.is_common[piece[rows]], partial, np.logaddexp(partial, logit))
        unnormalised[cells] = before[cells] + logit
        bound[cells] = unnormalised[cells] - partial + _SLACK

        def floor(known: np.ndarray) -> np.ndarray:
            """Below this, a candidate is either not finished or not among those kept."""
            kept = kth_best(np.hstack([finished, known]), finished.shape[1])
            return np.maximum(kept, np.minimum(rival, kth_best(known, fast_track)))

        # First the candidates that are likely to matter, then whichever still can.
        for known in (bound - _USUAL_GAP, exact):
            if (cells := (bound >= floor(known)) & (bound > threshold)).any():
                rows = hypothesis[cells]
                total = softmax.log_normaliser(inputs(rows), self.weight, self.bias)
                exact[cells] = unnormalised[cells] - on_host(total)[: len(rows)]
                bound[cells] = -np.inf
        return exact
