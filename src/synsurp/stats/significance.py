"""Tests that need no regression: on paired differences, and for many p-values at once."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit  # Student's t; scipy.stats is slow to import

PREDICTOR = "predictor_"  # with a number, a column of `FillerFit.predict`
_FLIPS_AT_ONCE = 2**22


class StandardError(NamedTuple):
    """Of an estimate, from one source of chance or several."""

    size: float
    df: float

    @classmethod
    def of_mean(cls, deviation: float, count: int) -> Self:
        return cls(deviation / np.sqrt(count), count - 1)

    @classmethod
    def combined(cls, *errors: Self) -> Self:
        """With Satterthwaite's degrees of freedom."""
        sizes, dfs = np.array(errors).T
        if (variance := (sizes**2).sum()) == 0:
            return errors[0]
        return cls(np.sqrt(variance), variance**2 / (sizes**4 / dfs).sum())

    def margin(self, p: float = 0.05) -> float:
        """How far from zero an estimate with this two-sided p lies."""
        return stdtrit(self.df, 1 - p / 2) * self.size

    def interval(self, estimate: float) -> tuple[float, float]:
        """At 95%."""
        return estimate - (reach := self.margin()), estimate + reach

    def detectable(self) -> float:
        """The true difference that a two-sided test at .05 finds about four times in five."""
        return float(stdtrit(self.df, [0.975, 0.8]).sum() * self.size)


def allowing_for_seeds(
    estimate: float,
    over_items: StandardError,
    p_for_these_seeds: float,
    over_seeds: Sequence[StandardError],
) -> tuple[StandardError, float]:
    """The error and the two-sided p of min F', which are those over items if seeds are single."""
    error = StandardError.combined(over_items, *over_seeds)
    p = 2 * stdtr(error.df, -abs(estimate) / error.size) if over_seeds and error.size else 0.0
    return error, float(np.maximum(p, p_for_these_seeds))


def sign_flip_p(differences: np.ndarray, permutations: int) -> float:
    """Two-sided: how often random signs give a sum as far from zero as the observed one."""
    random, extreme = np.random.default_rng(0), 0
    observed = abs(differences.sum()) * (1 - 1e-12)
    block = max(1, _FLIPS_AT_ONCE // len(differences))
    for done in range(0, permutations, block):
        signs = random.choice([-1.0, 1.0], (min(block, permutations - done), len(differences)))
        extreme += int((np.abs(signs @ differences) >= observed).sum())
    return (extreme + 1) / (permutations + 1)


def holm(p: pd.Series) -> pd.Series:
    """Holm's correction for as many tests as have a p."""
    ordered = p.dropna().sort_values()
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1).reindex(p.index)
