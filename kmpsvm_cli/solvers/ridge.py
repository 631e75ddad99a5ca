"""Ridge regression with a free bias on a fixed set of features, and the Cholesky solves that it takes.

`y` is one target, or a column for each class. The results then have a last axis for the class.
"""

import numpy as np
from scipy.linalg import cholesky, solve_triangular, svd
from scipy.linalg.blas import dtrsv, strsv
from scipy.linalg.lapack import dpotrf, dpotrs, spotrf, spotrs

from ..core.arrays import Floats, Indices
from .compiled import compiled

NO_RIDGE = np.zeros(0)


def ridge_of(C: float | Floats, trace: float | Floats) -> Floats:
    """1 / C, but not so small that rounding in a Gram matrix of this trace drowns it, as with an unbounded kernel."""
    return np.maximum(1 / C, 4 * np.finfo(float).eps * trace)


def prefixes(values: Floats, lengths: Indices) -> Floats:
    """Column s has the first lengths[s] of the values, and zeros below them."""
    return np.einsum("i...,is->is...", values, np.arange(len(values))[:, None] < lengths)


def back_substitute(triangle: Floats, right_sides: Floats) -> Floats:
    """Solves an upper triangular system for right sides with any number of axes."""
    flat = right_sides.reshape(len(triangle), np.prod(right_sides.shape[1:], dtype=int))
    return solve_triangular(triangle, flat, check_finite=False).reshape(right_sides.shape)


def prefix_solutions(triangle: Floats, right_side: Floats, lengths: Indices) -> Floats:
    """Column s solves the leading lengths[s] equations of an upper triangular system, and is zero below them."""
    return back_substitute(triangle, prefixes(right_side, lengths))


def nested_cholesky(gram: Floats, C: float) -> Floats:
    """U with U'U = gram + I / C. No leading block of U depends on the rest of the matrix."""
    system = gram.copy()
    system[np.diag_indices_from(system)] += ridge_of(C, gram.diagonal().cumsum())
    return cholesky(system.T, lower=True, overwrite_a=True, check_finite=False).T


def nested_ridge(features: Floats, y: Floats, Cs: Floats, lengths: Indices) -> list[tuple[Floats, Floats]]:
    """For each C, the w (features, sizes) and b that minimise |w|^2 + C |y - F w - b|^2 on lengths[s] features."""
    means = features.mean(axis=0)
    centred = features - means
    gram, moments = centred.T @ centred, centred.T @ y
    fits = []
    for C in Cs:
        triangle = nested_cholesky(gram, C)
        weights = prefix_solutions(triangle, solve_triangular(triangle, moments, trans="T"), lengths)
        fits.append((weights, y.mean(axis=0) - np.tensordot(means, weights, 1)))
    return fits


def ridge_loo_residuals(features: Floats, y: Floats, Cs: Floats) -> Floats:
    """Exact left-out residuals (y - f) / (1 - h) on these features, (rows, len(Cs)), from one thin SVD."""
    left, singular, _ = svd(features - features.mean(axis=0), full_matrices=False, lapack_driver="gesvd")
    shrinkage = singular[:, None] ** 2 / (singular[:, None] ** 2 + 1 / Cs)
    explained = np.tensordot(left, np.einsum("jc,j...->jc...", shrinkage, left.T @ y), 1)
    leverages = 1 / len(y) + left**2 @ shrinkage
    return np.einsum("ic...,ic->ic...", (y - y.mean(axis=0))[:, None] - explained, 1 / (1 - leverages))


class Workspace:
    """Memory for systems that are cut from a larger matrix, one at a time. Fresh memory would be paged in for each."""

    def __init__(self, largest: int) -> None:
        self._memory = np.zeros(largest * largest)

    def block(self, matrix: Floats, places: Indices, ridge: Floats = NO_RIDGE, dtype: type = np.float64) -> Floats:
        """The upper triangle of matrix[places][:, places] + diag(ridge). What lies below it is left over."""
        block: Floats = self._memory.view(dtype)[: len(places) ** 2].reshape(len(places), len(places))
        _gather(matrix, places, ridge, block)
        return block

    def factor(
        self, matrix: Floats, places: Indices, ridge: Floats = NO_RIDGE, dtype: type = np.float64
    ) -> Floats | None:
        """The lower Cholesky factor of that block, with waste above it; or None if the block is not definite."""
        block, factorise = self.block(matrix, places, ridge, dtype), dpotrf if dtype is np.float64 else spotrf
        factor, failed = factorise(block.T, lower=True, clean=False, overwrite_a=True)
        return None if failed else factor


@compiled
def _gather(matrix: Floats, places: Indices, ridge: Floats, block: Floats) -> None:
    for i in range(len(places)):
        source, target, later = matrix[places[i]], block[i, i:], places[i:]
        for j in range(len(later)):
            target[j] = source[np.uint64(later[j])]  # An unsigned index needs no test for counting from the end.
        if len(ridge):
            target[0] += ridge[i]


def substitute(factor: Floats, right_side: Floats) -> Floats:
    """Solve L L' a = right_side. For a single vector, two triangular solves are about twice as fast as LAPACK's."""
    solve_many, solve_one = (dpotrs, dtrsv) if factor.dtype == np.float64 else (spotrs, strsv)
    if right_side.size > len(factor):
        solution = solve_many(factor, right_side, lower=True)[0]
    else:
        solution = solve_one(factor, solve_one(factor, right_side.ravel(), lower=True), lower=True, trans=True)
    return np.ascontiguousarray(solution, dtype=float).reshape(right_side.shape)
