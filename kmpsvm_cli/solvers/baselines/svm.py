"""The SVM and support vector regression, by LIBSVM."""

import warnings
from dataclasses import replace

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC, SVR

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, ModelPath, RowModel, Stop
from ...core.problem import Problem
from .reduced_lssvm import paths_on_one_pool

ITERATIONS = 10**7  # Without a limit, a polynomial kernel at a corner of the grid can run for hours.


def _machine(matrix: Floats, y: Floats, C: float, epsilon: float | None) -> tuple[RowModel, Stop]:
    machine = SVC() if epsilon is None else SVR(epsilon=epsilon)
    machine.kernel, machine.C, machine.max_iter = "precomputed", C, ITERATIONS
    with (
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        machine.fit(matrix, y)
    model = machine.support_, machine.dual_coef_[0], machine.intercept_[0]
    return model, Stop.ROUNDS if machine.fit_status_ else Stop.SIZE


def _machines(matrix: Floats, y: Floats, Cs: Floats, epsilon: float | None = None) -> list[tuple[RowModel, Stop]]:
    """Return a machine for each C. Once all weights stay well within their bound, a larger C gives the same one."""
    if not max(matrix.max(), -matrix.min()) <= np.finfo(np.float32).max:  # LIBSVM keeps them in float32. NaN fails too.
        raise ValueError("the kernel's values overflow; scale the features, or lower gamma or the degree")
    if epsilon is None and np.ptp(y) == 0:
        raise ValueError("an SVM needs rows of both classes")
    machines: dict[float, tuple[RowModel, Stop]] = {}
    bounded = True
    for C in sorted(Cs):
        if bounded:
            machine, stop = _machine(matrix, y, C, epsilon)
            bounded = np.abs(machine[1]).max(initial=0.0) >= C / 2
        machines[C] = machine, stop
    return [machines[C] for C in Cs]


def fit_svm(X: Floats, y: Floats, kernel: Kernel, Cs: Floats, epsilon: float | None = None) -> list[KernelPath]:
    """Return a path for each C. With `epsilon`, the models are support vector regressions."""
    machines, stops = zip(*_machines(kernel.square(X), y, Cs, epsilon), strict=True)
    return paths_on_one_pool(X, [[machine] for machine in machines], kernel, stops)


def fit_committee(X: Floats, classes: Indices, problem: Problem, kernel: Kernel, Cs: Floats) -> list[ModelPath]:
    """Fit an SVM for each of the problem's outputs. They share, and are charged for, one pool of vectors."""
    matrix = kernel.square(X)
    members: list[list[RowModel]] = [[] for _ in Cs]
    stops = [Stop.SIZE for _ in Cs]
    for rows, targets in problem.parts(classes):
        part_matrix = matrix if len(rows) == len(X) else matrix[np.ix_(rows, rows)]
        for position, ((support, weights, bias), stop) in enumerate(_machines(part_matrix, targets, Cs)):
            members[position].append((rows[support], weights, bias))
            if stop == Stop.ROUNDS:
                stops[position] = stop
    pooled = paths_on_one_pool(X, members, kernel, stops)
    shared = pooled[0].models[0]
    models = [replace(shared, weights=path.weights, biases=path.biases) for path in pooled]
    return [
        ModelPath([model], np.array([model.weights.any(axis=1).sum()]), stop, problem)
        for model, stop in zip(models, stops, strict=True)
    ]
