"""FVS-LSSVM (Cawley and Talbot): a reduced LS-SVM on the rows that best reconstruct all others in feature space.

It follows the KMP paper's description of the method, since we do not have the original.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.blas import dgemm, dsymv

from ...core.arrays import Floats, Indices, row_blocks
from ...core.kernels import Kernel
from ...core.path import KernelPath, Stop
from ...core.ties import TIE, first_largest
from ..candidates import candidate_rows
from .p_lssvm import paths_on_a_factor

DEPENDENT = 1e-9  # a row is no candidate once the chosen ones explain all but this share of its k(x, x)
ROUNDING = 1e-13  # the error in what is left of an entry, as a share of the entry
SHRINKAGE = 1e3  # running sums are taken anew once they have lost this factor, and so three digits


def fit_fvs_lssvm(X: Floats, y: Floats, kernel: Kernel, Cs: Floats, sizes: Sequence[int]) -> list[KernelPath]:
    """Return a path for each C."""
    pivots, features = feature_vectors(X, kernel, sizes[-1])
    stop = Stop.SIZE if len(pivots) == sizes[-1] else Stop.RANK
    return paths_on_a_factor(X, y, kernel, pivots, features, Cs, sizes, stop)


def feature_vectors(X: Floats, kernel: Kernel, size: int) -> tuple[Indices, Floats]:
    """Return the pivots and the factor P (rows, pivots) of a Cholesky factorisation K ~ P P'.

    With R = K - P P', the next pivot is the row j with the largest sum_i R_ij^2 / (K_ii R_jj). A step updates those
    sums by one product with R.
    """
    rest = kernel.square(X)  # R as it was after `taken` steps
    first_diagonal, candidates, taken = rest.diagonal().copy(), candidate_rows(X), 0
    shares = np.divide(1.0, first_diagonal, out=np.zeros(len(X)), where=first_diagonal > 0)
    factor, diagonal = np.empty((min(size, len(X)), len(X))), first_diagonal.copy()
    sums = exact_sums = _weighted_squares(rest, shares)
    pivots: list[int] = []
    for step in range(len(factor)):
        candidates = candidates[diagonal[candidates] > DEPENDENT * first_diagonal[candidates]]
        if not len(candidates):
            break
        left = diagonal[candidates]
        sums_are_stale = np.max(exact_sums[candidates] / left) > SHRINKAGE * np.max(sums[candidates] / left)
        if sums_are_stale:
            dgemm(-1.0, factor[taken:step].T, factor[taken:step].T, 1.0, rest.T, trans_b=True, overwrite_c=True)
            sums = exact_sums = _weighted_squares(rest, shares)
            taken = step
        gains = sums[candidates] / left
        errors = gains * (TIE + ROUNDING * first_diagonal[candidates] / left)
        pivot = candidates[first_largest(gains, errors.max())]
        pivots.append(pivot)

        since = factor[taken:step]
        column = factor[step] = (rest[pivot] - since[:, pivot] @ since) / np.sqrt(diagonal[pivot])
        weighted = shares * column
        product = dsymv(1.0, rest.T, weighted, lower=True) - (since @ weighted) @ since
        sums = sums - column * (2 * product - column * (column @ weighted))
        diagonal -= column**2
    return np.array(pivots, dtype=np.intp), factor[: len(pivots)].T


def _weighted_squares(matrix: Floats, shares: Floats) -> Floats:
    return np.concatenate([matrix[rows] ** 2 @ shares for rows in row_blocks(*matrix.shape)])
