"""Scoring SHIFT candidates with the next piece, paying for few full softmaxes."""

import numpy as np
from torch import Tensor

from synsurp.models.batch import on_host
from synsurp.models.fused import Rows
from synsurp.models.stepping import Stepper

_SLACK = 1e-4  # nats; keeps a bound above the exact score despite rounding


def kth_best(scores: np.ndarray, k: int) -> np.ndarray:
    """[rows, 1] the k-th highest of each row, or -inf."""
    if scores.shape[1] < k:
        return np.full((len(scores), 1), -np.inf, scores.dtype)
    return np.partition(scores, -k)[:, -k, None]


def first_estimate(stepper: Stepper, features: Tensor, piece: np.ndarray) -> Tensor:
    """[rows] the loosest bound on each piece, or its exact score if the stepper has no bounds."""
    compute = stepper.bounds[0].compute if stepper.bounds else stepper.piece_log_probs
    return compute(features, piece)


def score_shifts(
    stepper: Stepper,
    before: np.ndarray,
    loosest: np.ndarray,
    hypothesis: np.ndarray,
    features: Tensor,
    piece: np.ndarray,
    finished: np.ndarray,
    rival: np.ndarray,
    fast_track: int,
) -> np.ndarray:
    """Add the piece to `before`, or give -inf where that cannot change the beam.

    before, hypothesis: [prefixes, most] scores without the piece; rows of `features`, `piece`
    loosest: [prefixes, most] the `first_estimate` of the piece
    finished: [prefixes, word beam] scores of the finished hypotheses, best first
    rival: [prefixes, 1] what a candidate must beat to be in the action beam
    """
    if not stepper.bounds:
        return before + loosest
    threshold = finished[:, -1:]
    exact, bound = np.full_like(before, -np.inf), before + loosest + _SLACK

    def inputs(cells: np.ndarray) -> tuple[Tensor, np.ndarray]:
        rows = hypothesis[cells]
        return Rows(features, rows).gather(), piece[rows]

    def could_be_kept(known: np.ndarray) -> np.ndarray:
        """The candidates whose bound would finish and be kept, were the scores `known`."""
        kept = kth_best(np.hstack([finished, known]), finished.shape[1])
        floor = np.maximum(kept, np.minimum(rival, kth_best(known, fast_track)))
        return (bound >= floor) & (bound > threshold)

    cells = could_be_kept(bound - stepper.bounds[0].usual_gap)
    for compute, usual_gap in stepper.bounds[1:]:
        if cells.any():
            bound[cells] = before[cells] + on_host(compute(*inputs(cells))) + _SLACK
        cells = could_be_kept(bound - usual_gap)
    # First the candidates that are likely to matter, then whichever still can.
    for _ in range(2):
        if cells.any():
            exact[cells] = before[cells] + on_host(stepper.piece_log_probs(*inputs(cells)))
            bound[cells] = -np.inf
        cells = could_be_kept(exact)
    return exact
