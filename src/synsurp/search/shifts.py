"""Scoring SHIFT candidates with the next piece, paying for few full softmaxes."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from synsurp.models import softmax
from synsurp.models.batch import on_device, on_host
from synsurp.models.language_model import LanguageModel

_LOOSE_PIECES = 192  # the first bound sums over so many
_TIGHT_SHARE = 8  # the second sums over one piece in so many
# Nats by which each bound seldom exceeds the exact score. They only decide the order of work.
_LOOSE_GAP, _TIGHT_GAP = 3.5, 0.2
_SLACK = 1e-4  # nats; keeps a bound above the exact score despite rounding


def kth_best(scores: np.ndarray, k: int) -> np.ndarray:
    """[rows, 1] the k-th highest of each row, or -inf."""
    if scores.shape[1] < k:
        return np.full((len(scores), 1), -np.inf, scores.dtype)
    return np.partition(scores, -k)[:, -k, None]


class Commonest(NamedTuple):
    """The output layer of the commonest pieces."""

    weight: Tensor
    bias: Tensor
    includes: np.ndarray  # [pieces]

    @classmethod
    def of(cls, model: LanguageModel, count: int) -> "Commonest":
        includes = np.zeros(len(model.piece_bias), bool)
        chosen = model.piece_bias.topk(min(count, len(includes))).indices
        includes[on_host(chosen)] = True
        return cls(model.piece_vectors[chosen], model.piece_bias[chosen], includes)


class ShiftScorer:
    def __init__(self, model: LanguageModel) -> None:
        self.weight, self.bias = model.piece_vectors, model.piece_bias
        self.loose = Commonest.of(model, _LOOSE_PIECES)
        self.tight = Commonest.of(model, max(_LOOSE_PIECES, len(self.bias) // _TIGHT_SHARE))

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

        def inputs(cells: np.ndarray) -> Tensor:
            return features.index_select(0, on_device(hypothesis[cells], features))

        def set_bound(cells: np.ndarray, common: Commonest) -> None:
            """A sum over some of the pieces is at most the sum over all, so this is from above."""
            chosen, target = inputs(cells), piece[hypothesis[cells]]
            logits = softmax.logit(chosen, self.weight, self.bias, on_device(target, features))
            totals = softmax.log_normaliser(chosen, common.weight, common.bias)
            logit, total = on_host(torch.stack([logits, totals]))
            total = np.where(common.includes[target], total, np.logaddexp(total, logit))
            unnormalised[cells] = before[cells] + logit
            bound[cells] = unnormalised[cells] - total + _SLACK

        def could_be_kept(known: np.ndarray) -> np.ndarray:
            """The candidates whose bound would finish and be kept, were the scores `known`."""
            kept = kth_best(np.hstack([finished, known]), finished.shape[1])
            floor = np.maximum(kept, np.minimum(rival, kth_best(known, fast_track)))
            return (bound >= floor) & (bound > threshold)

        set_bound(cells, self.loose)
        if (cells := could_be_kept(bound - _LOOSE_GAP)).any():
            set_bound(cells, self.tight)
        # First the candidates that are likely to matter, then whichever still can.
        for known in (bound - _TIGHT_GAP, exact):
            if (cells := could_be_kept(known)).any():
                total = softmax.log_normaliser(inputs(cells), self.weight, self.bias)
                exact[cells] = unnormalised[cells] - on_host(total)
                bound[cells] = -np.inf
        return exact
