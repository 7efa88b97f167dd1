"""95% intervals over items, and over seeds or readers if there are several."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.special import betaincinv, ndtr, stdtrit  # beta's and t's quantiles; the normal's CDF

from synsurp.stats.significance import StandardError

RESAMPLES = 10_000

# From [..., totals of each cell] to [..., estimates].
Contrast = Callable[[np.ndarray], np.ndarray]


def contrast_intervals(
    contrast: Contrast, of_items: np.ndarray, of_subjects: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The interval, the SD over subjects, and the interval over items alone; ends are the rows.

    The arguments are each item's totals, and each subject's.
    """
    estimate, over_items = contrast(of_items.sum(0)), _bootstrap_interval(contrast, of_items)
    if len(of_subjects) < 2:
        return over_items, np.full_like(estimate, np.nan), over_items
    items, subjects = (_pseudo_values(contrast, each).T for each in (of_items, of_subjects))
    interval = over_items
    if len(of_items) > 1:
        errors = map(_error_of_min_f, items, subjects)
        interval = np.transpose(list(map(StandardError.interval, errors, estimate)))
    return interval, subjects.std(1, ddof=1), over_items


def _bootstrap_interval(contrast: Contrast, of_items: np.ndarray) -> np.ndarray:
    """Plain percentiles are too close for few items.

    These lie as far out as Student's t would put them for normal data: the expanded percentile
    interval.
    """
    resampled = contrast(np.tensordot(_times_drawn(items := len(of_items)), of_items, axes=1))
    if items < 2:
        return np.full((2, resampled.shape[1]), np.nan)
    tail = ndtr(np.sqrt(items / (items - 1)) * stdtrit(items - 1, 0.025))
    return np.quantile(resampled, [tail, 1 - tail], axis=0)


@lru_cache(maxsize=4)  # the suites of a run have few sizes
def _times_drawn(items: int) -> np.ndarray:
    """[resamples, items]"""
    chances = np.full(items, 1 / items) if items else [1.0]
    return np.random.default_rng(0).multinomial(items, chances, RESAMPLES)[:, :items]


def _pseudo_values(contrast: Contrast, totals: np.ndarray) -> np.ndarray:
    """The jackknife's, from each unit's part of the totals.

    With equal numbers in all cells, they are the units' own estimates. But they exist too where
    readings are missing, or where a reader sees only one condition.
    """
    whole, units = totals.sum(0), len(totals)
    return units * contrast(whole) - (units - 1) * contrast(whole - totals)


def _error_of_min_f(of_items: np.ndarray, of_subjects: np.ndarray) -> StandardError:
    """From each item's mean over seeds or readers, and each of their means over items."""
    return StandardError.combined(
        *(StandardError.of_mean(means.std(ddof=1), len(means)) for means in (of_items, of_subjects))
    )


def widened(interval: np.ndarray, estimate: np.ndarray, margin: np.ndarray) -> np.ndarray:
    """[2, estimates], by an independent error: on each side, the two margins add in quadrature."""
    return estimate + np.array([[-1], [1]]) * np.hypot(interval - estimate, margin)


def accuracy_interval(held: np.ndarray) -> tuple[float, float]:
    """Clopper and Pearson's, from [seeds, items] outcomes. It has a width even if all agree.

    Where seeds differ, it takes as many fewer items as that error calls for (Korn and Graubard).
    """
    seeds, items = held.shape
    accuracy, effective = held.mean(), float(items)
    if seeds > 1 and items > 1:
        error = _error_of_min_f(held.mean(0), held.mean(1))
        if error.size > 0:
            for_few_seeds = stdtrit(items - 1, 0.975) / stdtrit(error.df, 0.975)
            effective = min(items, accuracy * (1 - accuracy) * (for_few_seeds / error.size) ** 2)
    right, wrong = effective * accuracy, effective * (1 - accuracy)
    return (
        betaincinv(right, wrong + 1, 0.025) if right else 0.0,
        betaincinv(right + 1, wrong, 0.975) if wrong else 1.0,
    )
