"""The SVM, by LIBSVM, for two classes and for several."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from sklearn.svm import SVC

from .kernel import Floats, Indices, kernel_matrix
from .path import KernelPath, Stop, pooled_path

Machine = tuple[Indices, Floats, float]  # support rows, their weights, the bias


def _machines(kernel: Floats, y: Floats, Cs: Floats) -> list[Machine]:
    """One for each of the rising Cs. Once no weight is at its bound, a larger C has the same solution."""
    machines: list[Machine] = []
    bounded = True
    for C in Cs:
        if bounded:
            svc = SVC(kernel="precomputed", C=C).fit(kernel, y)
            bounded = np.abs(svc.dual_coef_).max() >= C
        machines.append((svc.support_, svc.dual_coef_[0], svc.intercept_[0]))
    return machines


def fit_svm(X: Floats, y: Floats, gamma: float, Cs: Floats) -> list[KernelPath]:
    return [pooled_path(X, [machine], gamma, Stop.SIZE) for machine in _machines(kernel_matrix(X, gamma), y, Cs)]


@dataclass(frozen=True)
class Committee:
    """Binary machines that together score several classes. They share, and are charged for, one pool of vectors."""

    machines: KernelPath
    sides: Floats  # (machines, classes): +1 or -1 for the class on that side of a machine
    voting: bool
    stop: str = Stop.SIZE

    @property
    def n_used(self) -> Indices:
        return np.array([len(self.machines.centres)])

    def decisions(self, X: Floats) -> Floats:
        """(len(X), 1, classes). Tied votes go to the first class, as in LIBSVM."""
        values = self.machines.decisions(X)
        return ((np.where(values > 0, 1.0, -1.0) if self.voting else values) @ self.sides)[:, None]


def fit_one_vs_rest(X: Floats, classes: Indices, gamma: float, Cs: Floats) -> list[Committee]:
    kernel, sides = kernel_matrix(X, gamma), np.eye(classes.max() + 1)
    members = [_machines(kernel, 2 * side[classes] - 1, Cs) for side in sides]
    return [Committee(pooled_path(X, each, gamma, Stop.SIZE), sides, False) for each in zip(*members, strict=True)]


def fit_one_vs_one(X: Floats, classes: Indices, gamma: float, Cs: Floats) -> list[Committee]:
    kernel = kernel_matrix(X, gamma)
    sides = np.array([first - second for first, second in combinations(np.eye(classes.max() + 1), 2)])
    members = []
    for side in sides:
        rows = np.flatnonzero(side[classes])
        machines = _machines(kernel[np.ix_(rows, rows)], side[classes[rows]], Cs)
        members.append([(rows[support], weights, bias) for support, weights, bias in machines])
    return [Committee(pooled_path(X, each, gamma, Stop.SIZE), sides, True) for each in zip(*members, strict=True)]
