"""LIBSVM as scikit-learn wraps it, without the estimators' checks, which take longer than a small fit.

The wrapper's name is private. A test holds its results to those of `SVC` and `SVR`.
"""

import numpy as np
from sklearn.svm import _libsvm

from ...core.arrays import Floats
from ...core.path import RowModel, Stop

ITERATIONS = 10**7  # Without a limit, a polynomial kernel at a corner of the grid can run for hours.
C_SVC, EPSILON_SVR = 0, 3  # LIBSVM's numbers for its kinds of machine


def solve(matrix: Floats, y: Floats, C: float, epsilon: float | None) -> tuple[RowModel, Stop]:
    """For a finite kernel matrix, and labels of two kinds or, with `epsilon`, a numeric target."""
    _libsvm.set_verbosity_wrap(0)
    support, _, _, weights, biases, _, _, unfinished, _ = _libsvm.fit(
        np.ascontiguousarray(matrix),
        np.ascontiguousarray(y, dtype=float),
        svm_type=C_SVC if epsilon is None else EPSILON_SVR,
        kernel="precomputed",
        C=C,
        epsilon=epsilon or 0.0,
        cache_size=200,
        max_iter=ITERATIONS,
    )
    sign = -1.0 if epsilon is None else 1.0  # LIBSVM is positive for the lower label.
    return (support, sign * weights[0], sign * biases[0]), Stop.ROUNDS if unfinished else Stop.SIZE
