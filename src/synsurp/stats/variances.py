"""The best variances of uncorrelated random effects, found from cross-products.

lme4 passes over every row for each value that it tries. Here the rows are summed once, and lme4
then fits the model at the optimum, and confirms its deviance.
"""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg, optimize, sparse

from synsurp.stats.absorbing import one_group, several_groups

_FEW_LEVELS = 100  # a group with no more is cheaper as dense columns than in a sparse factor
_FEW_PARTNERS = 20  # levels of another group that a level meets, on average
# Beyond these, lme4's own search is the faster. Several crossed groups slow that down more.
_MOST_COLUMNS, _MOST_COLUMNS_BESIDE_SEVERAL, _MOST_CELLS = 800, 3200, 30_000_000
_FLAT = 0.02  # a slope this small leaves about 0.001 of deviance at most


class Effect(NamedTuple):
    level: np.ndarray  # [rows] from 0
    slope: np.ndarray | None  # [rows], or None for an intercept
    guess: float | None = None  # its variance over the residual one, in a similar fit

    @property
    def size(self) -> int:
        return int(self.level.max()) + 1


class Optimum(NamedTuple):
    theta: np.ndarray  # each effect's standard deviation over the residual one
    deviance: float


def find_optimum(y: np.ndarray, fixed: np.ndarray, effects: Sequence[Effect]) -> Optimum | None:
    """By maximum likelihood. `fixed` is [rows, predictors]. None if the model does not suit."""
    absorbed = _to_absorb(effects)
    if not absorbed or not (deviance := _deviance(y, fixed, effects, absorbed)):
        return None
    # Along these axes the deviance is nearly a sphere, and its slope at zero variance is not zero.
    sizes = np.array([effect.size for effect in effects])
    weights = np.array([len(y) if e.slope is None else e.slope @ e.slope for e in effects]) / sizes
    weights, unit = np.maximum(weights, 1e-12), np.sqrt(sizes)
    guesses = np.array([effect.guess for effect in effects], dtype=float)
    point = np.nan_to_num(np.log1p(guesses * weights), nan=1) * unit

    def variances_at(point: np.ndarray) -> np.ndarray:
        return np.asarray(np.expm1(point / unit) / weights)

    def descend(start: np.ndarray, is_fixed: np.ndarray) -> optimize.OptimizeResult:
        return optimize.minimize(
            lambda point: deviance(variances_at(point)) - at_start,
            start,
            method="L-BFGS-B",
            bounds=optimize.Bounds(start * is_fixed, np.where(is_fixed, start, 25 * unit)),
            options={"gtol": _FLAT / 4, "ftol": 1e-11, "eps": 1e-4},
        )

    try:
        at_start = deviance(variances_at(point))
        is_absorbed = np.isin(np.arange(len(effects)), absorbed)
        if len(absorbed) > 1:  # the other variances can be settled with one sparse factor
            point = descend(point, is_fixed=is_absorbed).x
        found = descend(point, is_fixed=np.zeros_like(is_absorbed))
    except linalg.LinAlgError:  # nothing is left to explain
        return None
    if np.abs(np.where(found.x > 0, found.jac, np.minimum(found.jac, 0))).max() > _FLAT:
        return None
    return Optimum(np.sqrt(variances_at(found.x)), found.fun + at_start)


def _to_absorb(effects: Sequence[Effect]) -> list[int]:
    """The most large intercepts that a sparse factor suits, or else the largest alone.

    Places and word types meet few of each other. Readers meet them all, and would fill the factor.
    """

    def meet_seldom(a: Effect, b: Effect) -> bool:
        pairs = pd.unique(a.level * b.size + b.level)
        return len(pairs) <= _FEW_PARTNERS * max(a.size, b.size)

    intercepts = [n for n, effect in enumerate(effects) if effect.slope is None]
    intercepts.sort(key=lambda n: -effects[n].size)
    large = [n for n in intercepts if effects[n].size > _FEW_LEVELS]
    often = [{n, m} for n, m in combinations(large, 2) if not meet_seldom(effects[n], effects[m])]
    together = [[m for m in large if {n, m} not in often] for n in large]
    return max([intercepts[:1], *together], key=len)


def _deviance(
    y: np.ndarray, fixed: np.ndarray, effects: Sequence[Effect], absorbed: list[int]
) -> Callable[[np.ndarray], float] | None:
    """As a function of each effect's variance over the residual one. None if it is too wide."""
    rows, sizes = len(y), np.array([effect.size for effect in effects])
    others = [n for n in range(len(effects)) if n not in absorbed]
    random_columns = int(sizes[others].sum())
    width = random_columns + fixed.shape[1] + 2
    if len(absorbed) > 1:
        is_too_wide = width > _MOST_COLUMNS_BESIDE_SEVERAL
    else:
        counts = np.unique(np.bincount(effects[absorbed[0]].level))
        is_too_wide = width > _MOST_COLUMNS or len(counts) * width**2 > _MOST_CELLS
    if is_too_wide or sizes[absorbed].sum() * width > _MOST_CELLS:
        return None

    dense = np.column_stack([np.ones(rows), fixed, y - y.mean()])
    random, groups = (indicators([effects[n] for n in each], rows) for each in (others, absorbed))
    across = random.T @ dense
    products = np.block([[(random.T @ random).toarray(), across], [across.T, dense.T @ dense]])
    sums = np.hstack([(groups.T @ random).toarray(), groups.T @ dense])  # [levels, width]
    if len(absorbed) > 1:
        absorb = several_groups(groups, sums, sizes[absorbed].tolist())
    else:
        absorb = one_group(groups, sums)
    identity = np.diag(np.arange(width) < random_columns)

    def deviance(variances: np.ndarray) -> float:
        log_determinant, explained = absorb(tuple(variances[absorbed]))
        theta = np.ones(width)
        theta[:random_columns] = np.sqrt(variances[others]).repeat(sizes[others])
        left = (products - explained) * np.outer(theta, theta) + identity
        pivots = linalg.cholesky(left).diagonal()
        log_determinant += 2 * np.log(pivots[:random_columns]).sum()
        return float(log_determinant + rows * (1 + np.log(2 * np.pi * pivots[-1] ** 2 / rows)))

    return deviance


def indicators(effects: Sequence[Effect], rows: int) -> sparse.csr_array:
    """[rows, levels of each effect in turn]"""
    blocks = [
        sparse.csr_array((np.ones(rows) if slope is None else slope, level, np.arange(rows + 1)))
        for level, slope, _ in effects
    ]
    return sparse.hstack([sparse.csr_array((rows, 0)), *blocks])
