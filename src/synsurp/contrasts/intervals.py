"""95% intervals over items, and over seeds if a model has several."""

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


def error_over_items_and_seeds(of_items: np.ndarray, of_seeds: np.ndarray) -> StandardError:
    """That of min F', from each item's mean over seeds and each seed's mean over items."""
    return StandardError.combined(
        *(StandardError.of_mean(means.std(ddof=1), len(means)) for means in (of_items, of_seeds))
    )


def accuracy_interval(held: np.ndarray) -> tuple[float, float]:
    """Clopper and Pearson's, from [seeds, items] outcomes. It has a width even if all agree.

    Where seeds differ, it takes as many fewer items as that error calls for (Korn and Graubard).
    """
    seeds, items = held.shape
    accuracy, effective = held.mean(), float(items)
    if seeds > 1 and items > 1:
        error = error_over_items_and_seeds(held.mean(0), held.mean(1))
        if error.size > 0:
            for_few_seeds = stdtrit(items - 1, 0.975) / stdtrit(error.df, 0.975)
            effective = min(items, accuracy * (1 - accuracy) * (for_few_seeds / error.size) ** 2)
    right, wrong = effective * accuracy, effective * (1 - accuracy)
    return (
        betaincinv(right, wrong + 1, 0.025) if right else 0.0,
        betaincinv(right + 1, wrong, 0.975) if wrong else 1.0,
    )
