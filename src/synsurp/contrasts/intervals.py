"""95% intervals over items, and over seeds or readers if there are several."""

from collections.abc import Callable

import numpy as np
from scipy.special import betaincinv, ndtr, stdtrit  # beta's and t's quantiles; the normal's CDF

from synsurp.stats.significance import StandardError


def bootstrap_interval(resampled: np.ndarray, items: int) -> np.ndarray:
    """[resamples, estimates] -> [2, estimates]

    Plain percentiles are too close for few items. These lie as far out as Student's t would put
    them for normal data: the expanded percentile interval.
    """
    if items < 2:
        return np.full((2, resampled.shape[1]), np.nan)
    tail = ndtr(np.sqrt(items / (items - 1)) * stdtrit(items - 1, 0.025))
    return np.quantile(resampled, [tail, 1 - tail], axis=0)


def pseudo_values(estimate: Callable[[np.ndarray], np.ndarray], totals: np.ndarray) -> np.ndarray:
    """The jackknife's, from each unit's part of the totals that an estimate takes.

    With equal numbers in all cells, they are the units' own estimates. But they exist too where
    readings are missing, or where a reader sees only one condition.
    """
    whole, units = totals.sum(0), len(totals)
    return units * estimate(whole) - (units - 1) * estimate(whole - totals)


def error_of_min_f(of_items: np.ndarray, of_subjects: np.ndarray) -> StandardError:
    """From each item's mean over seeds or readers, and each of their means over items."""
    return StandardError.combined(
        *(StandardError.of_mean(means.std(ddof=1), len(means)) for means in (of_items, of_subjects))
    )


def accuracy_interval(held: np.ndarray) -> tuple[float, float]:
    """Clopper and Pearson's, from [seeds, items] outcomes. It has a width even if all agree.

    Where seeds differ, it takes as many fewer items as that error calls for (Korn and Graubard).
    """
    seeds, items = held.shape
    accuracy, effective = held.mean(), float(items)
    if seeds > 1 and items > 1:
        error = error_of_min_f(held.mean(0), held.mean(1))
        if error.size > 0:
            for_few_seeds = stdtrit(items - 1, 0.975) / stdtrit(error.df, 0.975)
            effective = min(items, accuracy * (1 - accuracy) * (for_few_seeds / error.size) ** 2)
    right, wrong = effective * accuracy, effective * (1 - accuracy)
    return (
        betaincinv(right, wrong + 1, 0.025) if right else 0.0,
        betaincinv(right + 1, wrong, 0.975) if wrong else 1.0,
    )
