"""spSVM (Keerthi, Chapelle and DeCoste): a squared-hinge SVM on a greedily grown basis.

The objective is a'K_BB a / 2 + (C/2) sum max(0, 1 - y f)^2. Rows with y f < 1 are called active.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.lapack import dposv

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, Stop
from ..candidates import candidate_rows
from ..ties import first_largest

DRAWS = 10
NEWTON_STEPS = 100
HALVINGS = 30


class GrowingSVM:
    """The model on a growing basis. Position 0 of its columns and weights is the bias."""

    def __init__(self, matrix: Floats, y: Floats, C: float, capacity: int) -> None:
        self.matrix, self.y, self.C = matrix, y, C
        self.rows: list[int] = []
        self.columns = np.ones((capacity + 1, len(y)))
        self.penalty = np.zeros((capacity + 1, capacity + 1))
        self.weights = np.zeros(capacity + 1)
        self.fitted = np.zeros(len(y))
        self.active = np.ones(len(y), dtype=bool)
        self._gram = np.zeros((0, 0))  # of the columns over the active rows; brought up to date by `retrain`
        self.retrain()

    def add(self, row: int, weight: float = 0.0) -> None:
        self.rows.append(row)
        last = len(self.rows)
        self.columns[last], self.weights[last] = self.matrix[row], weight
        self.penalty[last, 1 : last + 1] = self.penalty[1 : last + 1, last] = self.matrix[row, self.rows]
        self.fitted += weight * self.matrix[row]

    def best_of(self, candidates: Indices) -> tuple[int, float]:
        """The candidate whose own weight, with all else fixed, lowers the objective most; and that weight."""
        columns = self.matrix[candidates]
        gradient = columns[:, self.rows] @ self.weights[1 : len(self.rows) + 1]
        columns *= self.active
        gradient -= self.C * (columns @ (self.y - self.fitted))
        curvature = self.matrix[candidates, candidates] + self.C * np.einsum("ij,ij->i", columns, columns)
        curvature[curvature == 0] = 1.0  # A column of zeros has no gradient either.
        best = first_largest(gradient**2 / curvature)
        return int(candidates[best]), -gradient[best] / curvature[best]

    def retrain(self) -> None:
        """Newton's method with step halving, until a full step leaves the active rows as they were."""
        size, known = len(self.rows) + 1, len(self._gram)
        columns, penalty, weights = self.columns[:size], self.penalty[:size, :size], self.weights[:size]
        gram = np.empty((size, size))
        gram[:known, :known] = self._gram
        gram[known:] = (columns[known:] * self.active) @ columns.T
        gram[:known, known:] = gram[known:, :known].T
        self._gram = gram
        self.fitted = weights @ columns
        self._update_active()
        pull = penalty @ weights
        objective = self._objective(weights, pull, self.fitted)
        for _ in range(NEWTON_STEPS):
            gradient = columns @ (self.active * (self.y - self.fitted)) - pull / self.C
            step = _damped_solve(gram + penalty / self.C, gradient)
            moves = (step, penalty @ step, step @ columns)
            for halving in range(HALVINGS):
                trial = [now + move / 2**halving for now, move in zip((weights, pull, self.fitted), moves, strict=True)]
                if (lower := self._objective(*trial)) <= objective:
                    break
            else:
                return
            weights[:], pull, self.fitted = trial
            objective, gain = lower, objective - lower
            if (not self._update_active() and not halving) or gain <= 1e-12 * objective:
                return

    def _objective(self, weights: Floats, pull: Floats, fitted: Floats) -> float:
        shortfall = np.maximum(1 - self.y * fitted, 0)
        return float(weights @ pull + self.C * (shortfall @ shortfall)) / 2

    def _update_active(self) -> bool:
        """Follow the fitted values, correcting the Gram matrix for the rows that came or went. Did any?"""
        active = self.y * self.fitted < 1
        changed = np.flatnonzero(active != self.active)
        if len(changed):
            block = self.columns[: len(self._gram), changed]
            self._gram += (block * np.where(active[changed], 1.0, -1.0)) @ block.T
        self.active = active
        return bool(len(changed))


def _damped_solve(hessian: Floats, gradient: Floats) -> Floats:
    """A Newton step with the least damping that makes a numerically singular Hessian definite."""
    damping = 1e-14 * max(hessian.diagonal().max(), 1.0)
    while True:
        hessian.flat[:: len(hessian) + 1] += damping
        _, step, failed = dposv(hessian.T, gradient, lower=True)
        if not failed:
            return step
        damping *= 100


def select_basis(matrix: Floats, y: Floats, C: float, pool: Indices, size: int, draws: int, seed: int) -> GrowingSVM:
    """Add the best of `draws` random rows at each step, and retrain whenever floor(4 log2 size) changes."""
    generator = np.random.default_rng(seed)
    machine = GrowingSVM(matrix, y, C, size)
    for grown in range(1, size + 1):
        row, weight = machine.best_of(pool[generator.choice(len(pool), min(draws, len(pool)), replace=False)])
        machine.add(row, weight)
        pool = pool[pool != row]
        if grown in (1, size) or int(4 * np.log2(grown)) != int(4 * np.log2(grown - 1)):
            machine.retrain()
    return machine


def fit_spsvm(
    X: Floats, y: Floats, kernel: Kernel, Cs: Floats, sizes: Sequence[int], seed: int, draws: int = DRAWS
) -> list[KernelPath]:
    """One path for each C. The model at each size is the one that a run stopped there would give."""
    matrix, pool = kernel.square(X), candidate_rows(X)
    used = np.minimum(sizes, len(pool))
    stop = Stop.SIZE if used[-1] == sizes[-1] else Stop.ROWS

    def path(C: float) -> KernelPath:
        final = select_basis(matrix, y, C, pool, used[-1], draws, seed)
        weights = np.tile(final.weights[:, None], len(sizes))
        # A second machine retrains the smaller bases, so that asking for them cannot change the selection.
        smaller = GrowingSVM(matrix, y, C, used[-1])
        for position, size in enumerate(used[used < used[-1]]):
            for row in final.rows[len(smaller.rows) : size]:
                smaller.add(row)
            smaller.retrain()
            weights[:, position] = smaller.weights
        return KernelPath(X[final.rows], weights[1:], weights[0], kernel, stop, used)

    return [path(C) for C in Cs]
