"""spSVM (Keerthi, Chapelle and DeCoste): a squared-hinge SVM on a greedily grown basis.

The objective is a'K_BB a / 2 + (C/2) sum max(0, 1 - y f)^2. Rows with y f < 1 are called active.
"""

from collections.abc import Sequence
from math import log2

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, Stop
from ..candidates import candidate_rows
from ..compiled import compiled
from ..ties import TIE
from .newton import NewtonSystem

DRAWS = 10
NEWTON_STEPS = 100
HALVINGS = 30


class GrowingSVM:
    """The model on a growing basis. Position 0 of its columns and weights is the bias."""

    def __init__(self, matrix: Floats, y: Floats, C: float, rows: Indices) -> None:
        """`rows` is the basis. Each entry is needed only once `retrain` reaches it."""
        self.matrix, self.y, self.C, self.rows = matrix, y, C, rows
        self.columns = np.ones((len(rows) + 1, len(y)))
        self.penalty = np.zeros((len(rows) + 1, len(rows) + 1))
        self.weights = np.zeros(len(rows) + 1)
        self.fitted = np.zeros(len(y))
        self.active = np.ones(len(y), dtype=bool)
        self._system = NewtonSystem(self.columns)
        self._system.extend(np.zeros((1, 1)))
        self.retrain(0)

    def retrain(self, vectors: int) -> None:
        """Newton's method with step halving, until a full step leaves the active rows as they were."""
        size, known = vectors + 1, self._system.size
        columns, weights = self.columns[:size], self.weights[:size]
        if size > known:
            _take_in(self.matrix, self.rows, known, columns, self.penalty)
            self._system.extend(self.penalty[:size, known:size] / self.C)
        model = (self.y, self.C, columns, self.penalty, weights, self.fitted)
        pull = np.empty(size)
        for _ in range(NEWTON_STEPS):
            self.active, gradient = _downhill(*model, pull)
            if not _descend(*model, pull, self._system.step(self.active, gradient)):
                break
        self.active = self.y * self.fitted < 1


@compiled
def _take_in(matrix: Floats, rows: Indices, known: int, columns: Floats, penalty: Floats) -> None:
    """Fills in the columns from `known` on, and their part of K_BB."""
    for new in range(known, len(columns)):
        source = matrix[rows[new - 1]]
        for i in range(len(source)):
            columns[new, i] = source[i]
        for other in range(1, new + 1):
            penalty[new, other] = penalty[other, new] = source[rows[other - 1]]


@compiled
def _products(matrix: Floats, vector: Floats, products: Floats) -> None:
    """Of the matrix's leading square, which BLAS could not take without a copy."""
    for i in range(len(products)):
        row, total = matrix[i], 0.0
        for j in range(len(vector)):
            total += row[j] * vector[j]
        products[i] = total


@compiled
def _downhill(
    y: Floats, C: float, columns: Floats, penalty: Floats, weights: Floats, fitted: Floats, pull: Floats
) -> tuple[np.ndarray, Floats]:
    """The active rows, and the objective's downward slope over C. Sets `pull` to K_BB a."""
    active, residual = np.empty(len(y), dtype=np.bool_), np.empty(len(y))
    for i in range(len(y)):
        active[i] = y[i] * fitted[i] < 1
        residual[i] = y[i] - fitted[i] if active[i] else 0.0
    _products(penalty, weights, pull)
    gradient = np.dot(columns, residual)
    for j in range(len(weights)):
        gradient[j] -= pull[j] / C
    return active, gradient


@compiled
def _descend(
    y: Floats, C: float, columns: Floats, penalty: Floats, weights: Floats, fitted: Floats, pull: Floats, step: Floats
) -> bool:
    """Halve the step until the objective does not rise, and take it. Could another step still gain?"""
    pull_step, moved = np.empty(len(step)), np.dot(step, columns)
    _products(penalty, step, pull_step)
    objective = 0.0
    for halvings in range(-1, HALVINGS):
        share = 0.5**halvings if halvings >= 0 else 0.0  # The first turn measures the starting point.
        size = loss = 0.0
        for j in range(len(weights)):
            size += (weights[j] + share * step[j]) * (pull[j] + share * pull_step[j])
        for i in range(len(y)):
            loss += max(1 - y[i] * (fitted[i] + share * moved[i]), 0.0) ** 2
        trial = size + C * loss
        if halvings < 0:
            objective = trial
        elif trial <= objective:
            for j in range(len(weights)):
                weights[j] += share * step[j]
            crossings = 0
            for i in range(len(y)):
                was_active = y[i] * fitted[i] < 1
                fitted[i] += share * moved[i]
                crossings += was_active != (y[i] * fitted[i] < 1)
            return objective - trial > 1e-12 * trial and (halvings > 0 or crossings > 0)
    return False


@compiled
def _add_best(
    matrix: Floats,
    y: Floats,
    C: float,
    active: np.ndarray,
    fitted: Floats,
    rows: Indices,
    weights: Floats,
    pool: Indices,
    drawn: Indices,
) -> None:
    """Fill the last row and weight with the drawn candidate whose own weight, with all else fixed, gains most.

    The row then leaves `pool`, and those after it move up.
    """
    own_weights, gains, largest = np.empty(len(drawn)), np.empty(len(drawn)), 0.0
    for draw in range(len(drawn)):
        column, pull, push, squares = matrix[pool[drawn[draw]]], 0.0, 0.0, 0.0
        for j in range(len(rows) - 1):
            pull += column[rows[j]] * weights[j]
        for i in range(len(y)):
            entry = column[i]
            if not active[i]:
                entry = 0.0
            push += entry * (y[i] - fitted[i])
            squares += entry**2
        curvature = column[pool[drawn[draw]]] + C * squares
        own_weights[draw] = (C * push - pull) / curvature if curvature else 0.0
        gains[draw] = own_weights[draw] * (C * push - pull)
        largest = max(largest, gains[draw])
    best = 0
    while gains[best] < largest - TIE * largest and best < len(drawn) - 1:
        best += 1
    rows[-1], weights[-1] = pool[drawn[best]], own_weights[best]
    for i in range(len(y)):
        fitted[i] += own_weights[best] * matrix[rows[-1], i]
    for place in range(drawn[best], len(pool) - 1):
        pool[place] = pool[place + 1]


def select_basis(matrix: Floats, y: Floats, C: float, pool: Indices, drawn: Sequence[Indices]) -> GrowingSVM:
    """Add the best of the rows drawn for each step, and retrain whenever floor(4 log2 size) changes."""
    svm, pool = GrowingSVM(matrix, y, C, np.zeros(len(drawn), dtype=np.intp)), pool.copy()
    for size, places in enumerate(drawn, 1):
        _add_best(matrix, y, C, svm.active, svm.fitted, svm.rows[:size], svm.weights[1 : size + 1], pool, places)
        if size in (1, len(drawn)) or int(4 * log2(size)) != int(4 * log2(size - 1)):
            svm.retrain(size)
    return svm


def fit_spsvm(
    X: Floats, y: Floats, kernel: Kernel, Cs: Floats, sizes: Sequence[int], seed: int, draws: int = DRAWS
) -> list[KernelPath]:
    """One path for each C. The model at each size is the one that a run stopped there would give."""
    matrix, pool, generator = kernel.square(X), candidate_rows(X), np.random.default_rng(seed)
    used = np.minimum(sizes, len(pool))
    stop = Stop.SIZE if used[-1] == sizes[-1] else Stop.ROWS
    # Places among the rows that are left at each step, which serve every C.
    drawn = [generator.choice(left, min(draws, left), replace=False) for left in len(pool) - np.arange(used[-1])]

    def path(C: float) -> KernelPath:
        final = select_basis(matrix, y, C, pool, drawn)
        rows, weights = final.rows, np.tile(final.weights[:, None], len(sizes))
        del final
        if used[0] < used[-1]:
            # A second machine retrains the smaller bases, so that asking for them cannot change the selection.
            smaller = GrowingSVM(matrix, y, C, rows)
            for position, size in enumerate(used[used < used[-1]]):
                smaller.retrain(size)
                weights[:, position] = smaller.weights
        return KernelPath(X[rows], weights[1:], weights[0], kernel, stop, used)

    return [path(float(C)) for C in Cs]
