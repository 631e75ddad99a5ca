"""FSA-LSSVM (Jiao, Bo and Wang): an LS-SVM on a growing set of rows, which takes in the row that it fits worst.

It follows the KMP paper's description of the method, since we do not have the original.
"""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath
from ...core.ties import TIE
from ..compiled import compiled
from ..ridge import ridge_of
from .lssvm import nested_lssvms


def fit_fsa_lssvm(X: Floats, y: Floats, kernel: Kernel, Cs: Floats, sizes: Sequence[int]) -> list[KernelPath]:
    """Return a path for each C."""
    matrix = kernel.square(X)
    targets = np.array(y.reshape(len(y), -1).T, dtype=float, order="C")
    factor = np.empty((min(sizes[-1], len(X)), len(X)))
    paths = []
    for C in Cs:
        order = _worst_fitted_first(matrix, targets, float(ridge_of(C, matrix.trace())), factor)
        paths.append(nested_lssvms(X, y, matrix, order, kernel, C, sizes))
    return paths


@compiled
def _worst_fitted_first(matrix: Floats, targets: Floats, ridge: float, factor: Floats) -> Indices:
    """Order the rows by adding the one with the largest r^2 / (K_ii + ridge) at each step.

    The squares are summed over the targets, which are stored as rows.
    """
    diagonal, order = np.diag(matrix) + ridge, np.empty(len(factor), dtype=np.intp)
    rest_of_y, rest_of_ones = targets.copy(), np.ones(len(matrix))
    label_sums, ones_sum, biases = np.zeros(len(targets)), 0.0, np.zeros(len(targets))
    for step in range(len(factor)):
        gains = np.zeros(len(matrix))
        for output in range(len(targets)):
            gains += (rest_of_y[output] - biases[output] * rest_of_ones) ** 2 / diagonal
        gains[order[:step]] = -1.0
        order[step] = row = np.argmax(gains >= (1 - TIE) * gains.max())

        column = matrix[row] - np.dot(factor[:step, row].copy(), factor[:step])
        root = np.sqrt(max(column[row], 0.0) + ridge)
        factor[step] = column / root
        from_ones = rest_of_ones[row] / root
        rest_of_ones -= from_ones * factor[step]
        ones_sum += from_ones**2
        for output in range(len(targets)):
            from_labels = rest_of_y[output, row] / root
            rest_of_y[output] -= from_labels * factor[step]
            label_sums[output] += from_labels * from_ones
            biases[output] = label_sums[output] / ones_sum
    return order
