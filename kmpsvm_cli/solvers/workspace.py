"""Cholesky solves of many systems that are cut from one larger matrix, in memory that they all share."""

import numpy as np
from scipy.linalg.blas import dtrsv, strsv
from scipy.linalg.lapack import dpotrf, dpotrs, spotrf, spotrs

from ..core.arrays import Floats, Indices
from .compiled import compiled, unsigned
from .triangular import empty_panels, factorise, solve_factorised

NO_RIDGE = np.zeros(0)
LAPACK_FROM = 512  # From this many unknowns, LAPACK's factorisation is as quick as ours.


class Workspace:
    """Holds one system at a time, since fresh memory would be paged in for each.

    A system is matrix[places][:, places] + diag(ridge), of which only the upper triangle is used.
    """

    def __init__(self, largest: int) -> None:
        self._memory = np.zeros(largest * largest)
        self._panels = empty_panels(min(largest, LAPACK_FROM))

    def block(self, matrix: Floats, places: Indices, ridge: Floats = NO_RIDGE, dtype: type = np.float64) -> Floats:
        """Return the system. What lies below its diagonal is left over from earlier ones."""
        block = self._square(len(places), dtype)
        _gather(matrix, places, ridge, block)
        return block

    def factor(
        self, matrix: Floats, places: Indices, ridge: Floats = NO_RIDGE, dtype: type = np.float64
    ) -> Floats | None:
        """Return the system's lower Cholesky factor, with waste above it, or None if it is not positive definite."""
        if dtype is np.float64 and len(places) < LAPACK_FROM:
            upper = self._square(len(places), dtype)
            return upper.T if factorise(matrix, places, ridge, self._panels, upper) else None
        by_lapack = dpotrf if dtype is np.float64 else spotrf
        factor, failed = by_lapack(self.block(matrix, places, ridge, dtype).T, lower=1, clean=0, overwrite_a=1)
        return None if failed else factor

    def solve(self, matrix: Floats, places: Indices, ridge: Floats, right_sides: Floats) -> Floats | None:
        """Solve the system for each column of right_sides[places], or return None if it is not positive definite."""
        factor = self.factor(matrix, places, ridge)
        return None if factor is None else solve_factorised(factor.T, right_sides, places)

    def _square(self, size: int, dtype: type) -> Floats:
        return np.ndarray((size, size), dtype, self._memory)


@compiled
def _gather(matrix: Floats, places: Indices, ridge: Floats, block: Floats) -> None:
    for i in range(len(places)):
        source, target, later = matrix[places[i]], block[i, i:], places[i:]
        for j in range(len(later)):
            target[j] = source[unsigned(later[j])]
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
