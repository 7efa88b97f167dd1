"""The error that filler fits give a contrast of the times that they predict.

Fits to the same readings err together. So that error does not average out over seeds, and only
part of it cancels between beams.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.linalg import norm

from synsurp.stats.significance import StandardError

# By a fit's number, and then by grouping, [levels, predictors]: how far each reader, or each
# sentence, moves each coefficient.
Shifts = Sequence[Mapping[str, np.ndarray]]


def fit_errors(contrasted: Mapping[int, np.ndarray], shifts: Shifts) -> list[StandardError]:
    """For each region, from each fit's [predictors, regions] part in the contrast of predictors."""
    moved: dict[str, np.ndarray] = {}  # [regions, levels]
    for fit, predictors in contrasted.items():
        for grouping, by_level in shifts[fit].items():
            own = predictors[: by_level.shape[1]]  # it has fewer if some were redundant
            moved[grouping] = moved.get(grouping, 0) + (by_level @ own).T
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
