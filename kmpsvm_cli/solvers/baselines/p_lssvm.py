"""P-LSSVM (Zhou): an LS-SVM on a pivoted Cholesky approximation K ~ P P' of the kernel matrix.

It is ridge regression on P with a free bias. The weights a of the pivots B then solve P[B]' a = its coefficients.
"""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, Stop
from ...core.ties import TIE, first_largest
from ..ridge import back_substitute, nested_ridge

TRACE_TOLERANCE = 0.1  # in units of the mean diagonal entry, which is 1 for the Gaussian
ROUNDING = 1e-12  # a diagonal entry this small beside the largest is noise
MOST_ROWS_HELD = 8000  # their kernel matrix takes half a gigabyte


def holds_whole_matrix(n_rows: int, rank: int) -> bool:
    """Return whether to compute all the kernel's columns at once, since one costs far more when it is alone."""
    return n_rows <= min(16 * rank, MOST_ROWS_HELD)


def pivoted_cholesky(
    X: Floats, kernel: Kernel, rank: int, tolerance: float = TRACE_TOLERANCE
) -> tuple[Indices, Floats]:
    """Return the pivots and P (rows, pivots). Each pivot is the first row with the largest remaining diagonal entry."""
    factor = np.empty((min(rank, len(X)), len(X)))
    diagonal = kernel.diagonal(X)
    largest, starts_exact = diagonal.max(), bool(np.all(diagonal == 1))
    enough, noise = tolerance * diagonal.mean(), ROUNDING * largest
    pivots: list[int] = []
    matrix = kernel.square(X) if holds_whole_matrix(len(X), rank) else None
    for step in range(len(factor)):
        pivot = first_largest(diagonal, _tie_tolerance(diagonal.max(), largest, starts_exact))
        is_close_enough = step > 0 and diagonal.sum() <= enough
        if is_close_enough or diagonal[pivot] <= noise:
            break
        column = kernel.training_matrix(X, X[[pivot]])[:, 0] if matrix is None else matrix[pivot]
        factor[step] = (column - factor[:step, pivot] @ factor[:step]) / np.sqrt(diagonal[pivot])
        diagonal -= factor[step] ** 2
        pivots.append(pivot)
    return np.array(pivots, dtype=np.intp), factor[: len(pivots)].T


def _tie_tolerance(remaining: float, original: float, starts_exact: bool) -> float:
    """Return how far below the largest remaining diagonal entry another still ties with it.

    Where every entry began as exactly 1, only the part taken off it carries errors. Rows far from all pivots are then
    told apart to the last digit, as in Zhou's code.
    """
    uncertain = original - remaining if starts_exact else original
    return min(TIE * uncertain, abs(remaining) / 2)


def fit_p_lssvm(
    X: Floats, y: Floats, kernel: Kernel, Cs: Floats, sizes: Sequence[int], tolerance: float = TRACE_TOLERANCE
) -> list[KernelPath]:
    """Return a path for each C."""
    pivots, features = pivoted_cholesky(X, kernel, sizes[-1], tolerance)
    stop = Stop.SIZE if len(pivots) == sizes[-1] else Stop.TRACE
    return paths_on_a_factor(X, y, kernel, pivots, features, Cs, sizes, stop)


def paths_on_a_factor(
    X: Floats, y: Floats, kernel: Kernel, pivots: Indices, features: Floats, Cs: Floats, sizes: Sequence[int], stop: str
) -> list[KernelPath]:
    """Fit the reduced LS-SVMs on the leading pivots of K ~ P P'. The factors are nested, so one gives every size."""
    used, centres, triangle = np.minimum(sizes, len(pivots)), X[pivots], features[pivots].T
    return [
        KernelPath(centres, back_substitute(triangle, coefficients), biases, kernel, stop, used, pivots)
        for coefficients, biases in nested_ridge(features, y, Cs, used)
    ]
