"""Scoring SHIFT candidates with the next piece, paying for few full softmaxes."""

import torch
from torch import Tensor

from synsurp.models import softmax
from synsurp.models.language_model import LanguageModel

_COMMON_SHARE = 32  # the bound sums over one piece in so many
_USUAL_GAP = 0.3  # nats between a bound and the exact score; it only decides the order of work
_SLACK = 1e-4  # nats; keeps a bound above the exact score despite rounding


def kth_best(scores: Tensor, k: int) -> Tensor:
    """[sentences, 1] the k-th highest of each row, or -inf."""
    if scores.shape[1] < k:
        return scores.new_full((len(scores), 1), -torch.inf)
    return scores.topk(k, dim=1, sorted=False).values.amin(1, keepdim=True)


class ShiftScorer:
    def __init__(self, model: LanguageModel) -> None:
        self.weight, self.bias = model.piece_vectors, model.piece_bias
        pieces = len(self.bias)
        common = self.bias.topk(min(pieces, max(256, pieces // _COMMON_SHARE))).indices
        self.common = self.weight[common], self.bias[common]
        self.is_common = torch.zeros_like(self.bias, dtype=torch.bool).index_fill_(0, common, True)

    def score(
        self,
        before: Tensor,
        hypothesis: Tensor,
        features: Tensor,
        piece: Tensor,
        finished: Tensor,
        rival: Tensor,
        fast_track: int,
    ) -> Tensor:
        """Add the piece to `before`, or give -inf where that cannot change the beam.

        before, hypothesis: [sentences, most] scores without the piece; rows of `features`, `piece`
        finished: [sentences, word beam] scores of the finished hypotheses
        rival: [sentences, 1] what a candidate must beat to be in the action beam
        """
        threshold = finished.amin(1, keepdim=True)
        cells = (before > threshold).flatten().nonzero()[:, 0]
        exact = torch.full_like(before, -torch.inf)
        if not len(cells):
            return exact
        rows = hypothesis.take(cells)
        inputs, target = features.index_select(0, rows), piece[rows]
        logit = softmax.logit(inputs, self.weight, self.bias, target)
        # A sum over some of the pieces is at most the sum over all, so this bounds from above.
        partial = softmax.log_normaliser(inputs, *self.common)
        partial = torch.where(self.is_common[target], partial, partial.logaddexp(logit))
        unnormalised = exact.put(cells, before.take(cells) + logit)
        bound = exact.put(cells, unnormalised.take(cells) - partial + _SLACK)

        def floor(known: Tensor) -> Tensor:
            """Below this, a candidate is either not finished or not among those kept."""
            kept = kth_best(torch.cat([finished, known], dim=1), finished.shape[1])
            return kept.maximum(rival.minimum(kth_best(known, fast_track)))

        # First the candidates that are likely to matter, then whichever still can.
        for known in (bound - _USUAL_GAP, exact):
            cells = ((bound >= floor(known)) & (bound > threshold)).flatten().nonzero()[:, 0]
            if len(cells):
                inputs = features.index_select(0, hypothesis.take(cells))
                total = softmax.log_normaliser(inputs, self.weight, self.bias)
                exact.put_(cells, unnormalised.take(cells) - total)
                bound.put_(cells, bound.new_full(cells.shape, -torch.inf))
        return exact
