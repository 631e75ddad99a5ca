"""The SVM and support vector regression, by LIBSVM."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC, SVR

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, Path, RowModel, Stop, pooled_path
from ...core.problem import Problem
from .pooled import paths_on_one_pool

ITERATIONS = 10**7  # Without a limit, a polynomial kernel at a corner of the grid can run for hours.


def _machines(matrix: Floats, y: Floats, Cs: Floats, solver: Callable[..., Any] = SVC) -> list[tuple[RowModel, Stop]]:
    """One for each of the rising Cs. Once no weight is at its bound, a larger C has the same solution."""
    machines: list[tuple[RowModel, Stop]] = []
    bounded = True
    for C in Cs:
        if bounded:
            # scikit-learn's checks take longer than a small fit, and the first fit has passed them.
            with (
                warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
                config_context(assume_finite=bool(machines), skip_parameter_validation=bool(machines)),
            ):
                fitted = solver(kernel="precomputed", C=C, max_iter=ITERATIONS).fit(matrix, y)
            bounded = np.abs(fitted.dual_coef_).max(initial=0.0) >= C
        stop = Stop.ROUNDS if fitted.fit_status_ else Stop.SIZE
        machines.append(((fitted.support_, fitted.dual_coef_[0], fitted.intercept_[0]), stop))
    return machines


def fit_svm(X: Floats, y: Floats, kernel: Kernel, Cs: Floats, solver: Callable[..., Any] = SVC) -> list[KernelPath]:
    machines, stops = zip(*_machines(kernel.square(X), y, Cs, solver), strict=True)
    return paths_on_one_pool(X, [[machine] for machine in machines], kernel, stops)


def fit_svr(X: Floats, y: Floats, kernel: Kernel, Cs: Floats, epsilon: float) -> list[KernelPath]:
    return fit_svm(X, y, kernel, Cs, partial(SVR, epsilon=epsilon))


def fit_committee(X: Floats, classes: Indices, problem: Problem, kernel: Kernel, Cs: Floats) -> list[Path]:
    """An SVM for each of the problem's outputs. They share, and are charged for, one pool of vectors."""
    matrix = kernel.square(X)
    members: list[list[RowModel]] = [[] for _ in Cs]
    stops = [Stop.SIZE for _ in Cs]
    for rows, targets in problem.parts(classes):
        own_matrix = matrix if len(rows) == len(X) else matrix[np.ix_(rows, rows)]
        for position, ((support, weights, bias), stop) in enumerate(_machines(own_matrix, targets, Cs)):
            members[position].append((rows[support], weights, bias))
            if stop == Stop.ROUNDS:
                stops[position] = stop
    pooled = [pooled_path(X, machines, kernel, stop) for machines, stop in zip(members, stops, strict=True)]
    return [Path(each.models, np.array([len(each.centres)]), each.stop, problem) for each in pooled]
