"""Symmetric systems that are cut from a larger matrix, thousands of times in a row."""

from collections.abc import Callable

import numpy as np
from scipy.linalg.blas import dtrsv, strsv
from scipy.linalg.lapack import dpotrf, spotrf

from ...core.arrays import Floats, Indices
from ..compiled import compiled

SETTLED = 1e-10  # refinement ends when the error that it leaves is this share of each unknown's scale
SLOWEST = 0.1  # it is given up unless each correction is under this share of the one before
NO_RIDGE = np.zeros(0)


class Workspace:
    """Memory for one system at a time. Fresh memory for each would cost as much as factorising it."""

    def __init__(self, largest: int) -> None:
        self._memory = np.zeros(largest**2)

    def block(self, matrix: Floats, places: Indices, ridge: Floats = NO_RIDGE, dtype: type = np.float64) -> Floats:
        """matrix[places][:, places] + diag(ridge), but only its upper triangle, the lower one of its transpose."""
        block: Floats = self._memory.view(dtype)[: len(places) ** 2].reshape(len(places), -1)
        _gather(matrix, places, ridge, block)
        return block

    def factor(
        self, matrix: Floats, places: Indices, ridge: Floats = NO_RIDGE, dtype: type = np.float64
    ) -> Floats | None:
        """The lower Cholesky factor of that block, or None if it is not definite."""
        block = self.block(matrix, places, ridge, dtype)
        factorise = dpotrf if dtype is np.float64 else spotrf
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
    """Solve L L' a = right_side. For a single vector this is about twice as fast as `cho_solve`."""
    solve = dtrsv if factor.dtype == np.float64 else strsv
    return solve(factor, solve(factor, right_side, lower=True), lower=True, trans=True).astype(float, copy=False)


def refined(factor: Floats, right_side: Floats, residual: Callable[[Floats], Floats], scale: Floats) -> Floats | None:
    """The root of `residual`, by corrections from an inexact factor; None if they do not shrink quickly.

    An unknown's error is measured against its own size plus its `scale`.
    """
    solution, before = substitute(factor, right_side), 1.0
    while True:
        correction = substitute(factor, residual(solution))
        solution += correction
        size = np.max(np.abs(correction) / (np.abs(solution) + scale))
        if not size < SLOWEST * before:
            return None
        if size * (size / before) < SETTLED:
            return solution
        before = size
