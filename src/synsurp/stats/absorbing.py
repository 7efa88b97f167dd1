"""Taking random intercepts with many levels out of the cross-products of the other columns."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse
from scipy.linalg import blas
from scipy.sparse.linalg import splu

# Without pivoting, the LU factors of a positive definite matrix are its Cholesky factor, rescaled.
# In symmetric mode, SuperLU keeps a natural order as it is.
factorise = partial(
    splu, diag_pivot_thresh=0, relax=1, panel_size=4, options={"SymmetricMode": True}
)


class Absorbed(NamedTuple):
    """For indicators Z, scaled by their standard deviations, and the other columns X."""

    log_determinant: float  # of Z'Z + I
    explained: np.ndarray  # X'Z (Z'Z + I)^-1 Z'X


type Absorber = Callable[[tuple[float, ...]], Absorbed]  # from each group's relative variance


def one_group(indicators: sparse.csr_array, sums: np.ndarray) -> Absorber:
    """In closed form, as its levels differ only in their counts. `sums` is Z'X, unscaled."""
    counts, kind, levels = np.unique(indicators.sum(0), return_inverse=True, return_counts=True)
    by_count = np.stack([sums[kind == k].T @ sums[kind == k] for k in range(len(counts))])

    def absorb(variances: tuple[float, ...]) -> Absorbed:
        inflation = 1 + variances[0] * counts
        explained = np.tensordot(variances[0] / inflation, by_count, axes=1)
        return Absorbed(levels @ np.log(inflation), explained)

    return absorb


def several_groups(
    indicators: sparse.csr_array, sums: np.ndarray, sizes: Sequence[int]
) -> Absorber:
    """By a sparse factor. Most word types are rare, so that even crossed ones fill in little."""
    gram = sparse.csc_array(indicators.T @ indicators)
    order = np.argsort(factorise(gram + sparse.eye_array(len(sums)), "MMD_AT_PLUS_A").perm_c)
    gram, sums = gram[order][:, order].sorted_indices(), sums[order]
    row, column = gram.tocoo().coords
    group = np.arange(len(sizes)).repeat(sizes)[order]

    @lru_cache(maxsize=2 * len(sizes) + 1)  # a gradient comes back to its centre
    def absorb(variances: tuple[float, ...]) -> Absorbed:
        theta = np.sqrt(variances)[group]
        cells = gram.data * theta[row] * theta[column] + (row == column)
        factor = factorise(sparse.csc_array((cells, gram.indices, gram.indptr)), "NATURAL")
        lower, pivots = factor.L, factor.U.diagonal()
        solved = sums * theta[:, None]
        _solve_forward(lower.indptr, lower.indices, lower.data, solved)
        solved /= np.sqrt(pivots)[:, None]
        # NumPy's product has a BLAS of its own, whose idle threads would spin against SciPy's.
        return Absorbed(np.log(pivots).sum(), blas.dgemm(1, solved.T, solved.T, trans_b=True))

    return absorb


@njit(cache=True)
def _solve_forward(
    starts: np.ndarray, rows: np.ndarray, cells: np.ndarray, right: np.ndarray
) -> None:
    """In place, for a unit lower triangle stored by columns.

    SciPy passes over the triangle once for each column of `right`, which takes ten times as long.
    """
    for column in range(len(right)):
        for cell in range(starts[column], starts[column + 1]):
            row = rows[cell]
            if row != column:
                for each in range(right.shape[1]):
                    right[row, each] -= cells[cell] * right[column, each]
