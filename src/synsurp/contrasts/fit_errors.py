"""The error that filler fits give a contrast of the times that they predict.

Fits to the same readings err together. So that error does not average out over seeds, and only
part of it cancels between beams.
"""

from collections.abc import Mapping

import numpy as np
from numpy.linalg import norm

from synsurp.stats.significance import StandardError

# By a predictor's column in a table of predicted times, and then by grouping: how far each
# reader, or each sentence, moves that predictor's coefficient.
Shifts = Mapping[str, Mapping[str, np.ndarray]]
NO_FIT: Shifts = {}


def fit_errors(predictors: Mapping[str, np.ndarray], shifts: Shifts) -> list[StandardError]:
    """For each region, from the same contrast of each predictor."""
    moved: dict[str, np.ndarray] = {}  # [regions, levels]
    for column, by_region in predictors.items():
        for grouping, by_level in shifts[column].items():
            moved[grouping] = moved.get(grouping, 0) + np.outer(by_region, by_level)
    return [
        StandardError.combined(*(StandardError(norm(each), len(each) - 1) for each in groupings))
        for groupings in zip(*moved.values(), strict=True)
    ]


def allowing_for_fit(
    estimate: float, error: StandardError, p_as_fitted: float, of_fit: StandardError
) -> float:
    """The p at which the two margins, added in quadrature as the interval's are, reach zero."""
    from scipy.optimize import brentq

    def overshoot(p: float) -> float:
        return np.hypot(error.margin(p), of_fit.margin(p)) - abs(estimate)

    return brentq(overshoot, p_as_fitted, 1) if overshoot(p_as_fitted) > 0 else p_as_fitted
