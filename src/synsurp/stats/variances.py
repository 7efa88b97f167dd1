"""The best variances of uncorrelated random effects, found from cross-products.

lme4 passes over every row for each value that it tries. Here the rows are summed once, and lme4
then fits the model at the optimum, and confirms its deviance.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize, sparse

_MOST_COLUMNS, _MOST_CELLS = 800, 30_000_000  # beyond these, lme4's sparse algebra is the faster


class Effect(NamedTuple):
    level: np.ndarray  # [rows] from 0
    slope: np.ndarray | None  # [rows], or None for an intercept


class Optimum(NamedTuple):
    theta: np.ndarray  # each effect's standard deviation over the residual one
    deviance: float


def find_optimum(y: np.ndarray, fixed: np.ndarray, effects: Sequence[Effect]) -> Optimum | None:
    """By maximum likelihood. `fixed` is [rows, predictors]. None if the model does not suit."""
    rows, sizes = len(y), np.array([effect.level.max() + 1 for effect in effects])
    intercepts = [n for n, effect in enumerate(effects) if effect.slope is None]
    if not intercepts:
        return None
    # The largest intercept is solved for in closed form: its levels differ only in their counts.
    largest = max(intercepts, key=lambda n: sizes[n])
    others = [n for n in range(len(effects)) if n != largest]
    random_columns = int(sizes[others].sum())
    counts, kind, levels = np.unique(
        np.bincount(effects[largest].level), return_inverse=True, return_counts=True
    )
    width = random_columns + fixed.shape[1] + 2
    if width > _MOST_COLUMNS or max(len(counts) * width, sizes[largest]) * width > _MOST_CELLS:
        return None

    def indicators(effect: Effect) -> sparse.csr_array:
        values = np.ones(rows) if effect.slope is None else effect.slope
        return sparse.csr_array((values, effect.level, np.arange(rows + 1)))

    dense = np.column_stack([np.ones(rows), fixed, y - y.mean()])
    random = sparse.hstack([sparse.csr_array((rows, 0)), *(indicators(effects[n]) for n in others)])
    across, grouping = random.T @ dense, indicators(effects[largest]).T
    products = np.block([[(random.T @ random).toarray(), across], [across.T, dense.T @ dense]])
    sums = np.hstack([(grouping @ random).toarray(), grouping @ dense])  # [levels, width]
    by_count = np.stack([sums[kind == k].T @ sums[kind == k] for k in range(len(counts))])
    identity = np.diag(np.arange(width) < random_columns)

    def deviance(variances: np.ndarray) -> float:
        inflation = 1 + variances[largest] * counts
        left = products - np.tensordot(variances[largest] / inflation, by_count, axes=1)
        theta = np.ones(width)
        theta[:random_columns] = np.sqrt(variances[others]).repeat(sizes[others])
        pivots = linalg.cholesky(left * np.outer(theta, theta) + identity).diagonal()
        log_determinant = levels @ np.log(inflation) + 2 * np.log(pivots[:random_columns]).sum()
        return float(log_determinant + rows * (1 + np.log(2 * np.pi * pivots[-1] ** 2 / rows)))

    # Along these axes the deviance is nearly a sphere, and its slope at zero variance is not zero.
    weights = np.array([rows if e.slope is None else e.slope @ e.slope for e in effects]) / sizes

    def variances_at(point: np.ndarray) -> np.ndarray:
        return np.asarray(np.expm1(point / np.sqrt(sizes)) / np.maximum(weights, 1e-12))

    try:
        at_start = deviance(variances_at(np.sqrt(sizes)))
        found = optimize.minimize(
            lambda point: deviance(variances_at(point)) - at_start,
            np.sqrt(sizes),
            method="L-BFGS-B",
            jac="3-point",
            bounds=[(0, 25 * np.sqrt(size)) for size in sizes],
            options={"gtol": 1e-4, "ftol": 1e-11, "finite_diff_rel_step": 1e-4},
        )
    except linalg.LinAlgError:  # nothing is left to explain
        return None
    if np.abs(np.where(found.x > 0, found.jac, np.minimum(found.jac, 0))).max() > 0.01:
        return None
    return Optimum(np.sqrt(variances_at(found.x)), found.fun + at_start)
