"""Cholesky factors of symmetric systems that are cut from a larger matrix, thousands of times in a row."""

import numpy as np
from scipy.linalg.blas import dtrsv
from scipy.linalg.lapack import dpotrf, dpotrs

from ...core.arrays import Floats, Indices
from ..compiled import compiled

NO_RIDGE = np.zeros(0)


class Workspace:
    """Memory for one matrix at a time. A fresh array this large would be paged in anew for every system."""

    def __init__(self, largest: int) -> None:
        self._memory = np.zeros(largest * largest)

    def block(self, matrix: Floats, places: Indices, ridge: Floats = NO_RIDGE) -> Floats:
        """The upper triangle of matrix[places][:, places] + diag(ridge). What lies below it is left over."""
        block = self._memory[: len(places) ** 2].reshape(len(places), len(places))
        _gather(matrix, places, ridge, block)
        return block

    def factor(self, matrix: Floats, places: Indices, ridge: Floats = NO_RIDGE) -> Floats | None:
        """The lower Cholesky factor of that block, with waste above it; or None if the block is not definite."""
        factor, failed = dpotrf(self.block(matrix, places, ridge).T, lower=True, clean=False, overwrite_a=True)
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
    if right_side.size > len(factor):
        return np.ascontiguousarray(dpotrs(factor, right_side, lower=True)[0])
    return dtrsv(factor, dtrsv(factor, right_side.ravel(), lower=True), lower=True, trans=True).reshape(
        right_side.shape
    )
