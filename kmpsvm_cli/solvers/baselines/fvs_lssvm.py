"""FVS-LSSVM (Cawley and Talbot): a reduced LS-SVM on the rows that best reconstruct all others in feature space."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, Stop
from ..candidates import candidate_rows
from ..compiled import compiled
from ..ties import TIE, first_largest
from .p_lssvm import paths_on_a_factor

DEPENDENT = 1e-9  # a row is no candidate once the chosen ones explain all but this share of its k(x, x)
ROUNDING = 1e-13  # the error in what is left of an entry, as a share of the entry


def fit_fvs_lssvm(X: Floats, y: Floats, kernel: Kernel, Cs: Floats, sizes: Sequence[int]) -> list[KernelPath]:
    """One path for each C."""
    pivots, features = feature_vectors(X, kernel, sizes[-1])
    stop = Stop.SIZE if len(pivots) == sizes[-1] else Stop.RANK
    return paths_on_a_factor(X, y, kernel, pivots, features, Cs, sizes, stop)


def feature_vectors(X: Floats, kernel: Kernel, size: int) -> tuple[Indices, Floats]:
    """Pivots and P (rows, pivots) of a Cholesky factorisation K ~ P P'.

    With R = K - P P', the next pivot is the row j with the largest sum_i R_ij^2 / (K_ii R_jj). R itself is kept up to
    date, because running sums would lose all their digits as it shrinks.
    """
    rest = kernel.square(X)
    own, candidates = rest.diagonal().copy(), candidate_rows(X)
    shares = np.divide(1.0, own, out=np.zeros(len(X)), where=own > 0)
    factor, column = np.empty((min(size, len(X)), len(X))), np.zeros(len(X))
    pivots: list[int] = []
    for step in range(len(factor)):
        sums = _take_off(rest, column, shares)
        candidates = candidates[rest.diagonal()[candidates] > DEPENDENT * own[candidates]]
        if not len(candidates):
            break
        left = rest.diagonal()[candidates]
        gains = sums[candidates] / left
        pivot = candidates[first_largest(gains, np.max(gains * (TIE + ROUNDING * own[candidates] / left)))]
        column = factor[step] = np.concatenate([rest[:pivot, pivot], rest[pivot, pivot:]]) / np.sqrt(rest[pivot, pivot])
        pivots.append(pivot)
    return np.array(pivots, dtype=np.intp), factor[: len(pivots)].T


@compiled
def _take_off(rest: Floats, column: Floats, shares: Floats) -> Floats:
    """Takes column column' off the upper triangle of `rest`. In the same pass, sums shares_i rest_ij^2 for each j."""
    sums = np.zeros(len(rest))
    for i in range(len(rest)):
        row, entries, later_shares, later_sums = rest[i, i:], column[i:], shares[i:], sums[i:]
        entry, share, total = column[i], shares[i], 0.0
        before = sums[i]
        for j in range(len(row)):
            left = row[j] - entry * entries[j]
            row[j] = left
            total += later_shares[j] * left**2
            later_sums[j] += share * left**2
        sums[i] = before + total
    return sums
