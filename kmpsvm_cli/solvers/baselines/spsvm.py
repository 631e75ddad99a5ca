"""spSVM (Keerthi, Chapelle and DeCoste): a squared-hinge SVM on a greedily grown basis.

The objective is a'K_BB a / 2 + (C/2) sum max(0, 1 - y f)^2. Rows with y f < 1 are called active. With a column of `y`
for each class, each has a machine of its own on one basis, and a candidate's gain is the sum of its gains.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import log2

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, Stop
from ...core.ties import TIE
from ..candidates import candidate_rows
from ..compiled import compiled
from ..workspace import Workspace
from .spsvm_hessian import Hessian, LeadingSystems, NewtonStep

DRAWS = 10
NEWTON_STEPS = 100
HALVINGS = 30


def fit_spsvm(
    X: Floats, y: Floats, kernel: Kernel, Cs: Floats, sizes: Sequence[int], seed: int, draws: int = DRAWS
) -> list[KernelPath]:
    """Return a path for each C. The model at each size is the one that a run stopped there would give."""
    candidates = candidate_rows(X)
    used = np.minimum(sizes, len(candidates))
    stop = Stop.SIZE if used[-1] == sizes[-1] else Stop.ROWS
    basis = DrawnBasis(X, kernel, candidates, _drawn_places(len(candidates), used[-1], draws, seed))
    targets = np.array(y.reshape(len(y), -1).T, dtype=float, order="C")
    paths = []
    for C in Cs:
        models = _grow(basis, targets, float(C), set(used.tolist()))
        weights = np.stack([models[size] for size in used], axis=1).reshape(-1, len(used), *y.shape[1:])
        paths.append(KernelPath(X[basis.rows], weights[1:], weights[0], kernel, stop, used, basis.rows.copy()))
    return paths


def _drawn_places(n_candidates: int, steps: int, draws: int, seed: int) -> Indices:
    """Draw places among the rows that are left at each step, as (steps, draws). With few rows left, some repeat."""
    generator, places = np.random.default_rng(seed), []
    for left in range(n_candidates, n_candidates - steps, -1):
        distinct = generator.choice(left, min(draws, left), replace=False)
        places.append(distinct[np.arange(draws) % left])
    return np.array(places)


class DrawnBasis:
    """Holds the chosen rows, their kernel columns, each stored as a row, and K_BB. Column 0 is the bias's.

    The last candidate takes the place of one that is chosen. So the rows that can ever be drawn are known beforehand,
    whatever C is, and only their kernel columns are computed.
    """

    def __init__(self, X: Floats, kernel: Kernel, candidates: Indices, drawn: Indices) -> None:
        largest = len(drawn)
        self.drawable = np.union1d(candidates[drawn], candidates[-largest:])
        self.drawable_columns = kernel.columns(X, self.drawable)
        self.drawn, self.first_pool = drawn, np.searchsorted(self.drawable, candidates)
        self.rows = np.zeros(largest, dtype=np.intp)
        self.columns, self.penalty = np.ones((largest + 1, len(X))), np.zeros((largest + 1, largest + 1))
        self.workspace = Workspace(largest + 1)

    def take_in(self, known: int, size: int) -> None:
        """Fill in the columns and the part of K_BB that the chosen rows from `known` to `size` add."""
        new = slice(known + 1, size + 1)
        self.columns[new] = self.drawable_columns[np.searchsorted(self.drawable, self.rows[known:size])]
        self.penalty[new, 1 : size + 1] = self.columns[new].take(self.rows[:size], axis=1)
        self.penalty[: size + 1, new] = self.penalty[new, : size + 1].T


def _is_retrained_at(size: int) -> bool:
    """Return whether floor(4 log2 size) changes at this size, which it does four times as the size doubles."""
    return size == 1 or int(4 * log2(size)) > int(4 * log2(size - 1))


def _grow(basis: DrawnBasis, targets: Floats, C: float, sizes: set[int]) -> dict[int, Floats]:
    """Choose the basis, and return the weights at each size, as (1 + largest size, outputs).

    The weights are retrained only at some sizes. For the sizes between, copies of them are.
    """

    def retrained(size: int, weights: Floats, fitted: Floats, steps: Sequence[NewtonStep]) -> Floats:
        for output, (y, step) in enumerate(zip(targets, steps, strict=True)):
            _newton(y, C, basis.columns[: size + 1], basis.penalty, weights[output, : size + 1], fitted[output], step)
        return weights.T.copy()

    largest, pool, models = len(basis.rows), basis.first_pool.copy(), {}
    weights, fitted = np.zeros((len(targets), largest + 1)), np.zeros(targets.shape)
    no_rows = np.zeros(targets.shape[1], dtype=bool)
    hessians = [
        Hessian(y, C, basis.columns, basis.penalty, basis.workspace, np.zeros((1, 1)), no_rows) for y in targets
    ]
    retrained(0, weights, fitted, [hessian.step for hessian in hessians])
    schedule = [size for size in range(1, largest + 1) if _is_retrained_at(size)]
    for known, size in pairwise(sorted({0, *schedule, largest})):
        model = targets, C, weights.copy(), fitted.copy()
        _add_rows(basis.drawable, basis.drawable_columns, pool, basis.drawn[known:size], basis.rows[:size], *model)
        basis.take_in(known, size)
        for hessian in hessians:
            hessian.extend(size + 1)
        if between := sizes.intersection(range(known + 1, size + 1)).difference(schedule):
            systems = [LeadingSystems(hessian) for hessian in hessians]
            for shorter in between:
                steps = [system.steps_for(shorter + 1) for system in systems]
                models[shorter] = retrained(shorter, weights.copy(), fitted.copy(), steps)
        if size in schedule:
            models[size] = retrained(size, weights, fitted, [hessian.step for hessian in hessians])
    return models


@compiled
def _add_rows(
    drawable: Indices,
    columns: Floats,
    pool: Indices,
    drawn: Indices,
    rows: Indices,
    targets: Floats,
    C: float,
    weights: Floats,
    fitted: Floats,
) -> None:
    """Fill each of the last `rows` with the drawn candidate whose weights gain most while all else is fixed.

    `pool` holds the candidates as places in `drawable`. The active rows stay as they are.
    """
    active, residual = np.empty(targets.shape), np.empty(targets.shape[1])
    for output, i in np.ndindex(targets.shape):
        active[output, i] = targets[output, i] * fitted[output, i] < 1
    for step, places in enumerate(drawn):
        size = len(rows) - len(drawn) + step
        draw_weights, gains = np.zeros((len(targets), len(places))), np.zeros(len(places))
        for output in range(len(targets)):
            counts = active[output]
            for i in range(len(residual)):
                residual[i] = counts[i] * (targets[output, i] - fitted[output, i])
            # With K_jB a folded into the residual, one pass over a column gives the whole slope.
            for j in range(size):
                residual[rows[j]] -= weights[output, j + 1] / C
            for draw, place in enumerate(places):
                column, slope, squares = columns[pool[place]], 0.0, 0.0
                for i in range(len(column)):
                    slope += column[i] * residual[i]
                    squares += column[i] * column[i] * counts[i]
                curvature = column[drawable[pool[place]]] / C + squares
                if curvature > 0:
                    draw_weights[output, draw] = slope / curvature
                    gains[draw] += slope**2 / curvature
        best = np.argmax(gains >= (1 - TIE) * gains.max())
        rows[size], column = drawable[pool[places[best]]], columns[pool[places[best]]]
        pool[places[best]] = pool[len(pool) - 1 - size]
        for output in range(len(targets)):
            weights[output, size + 1] = draw_weights[output, best]
            for i in range(len(column)):
                fitted[output, i] += draw_weights[output, best] * column[i]


def _newton(
    y: Floats, C: float, columns: Floats, penalty: Floats, weights: Floats, fitted: Floats, step: NewtonStep
) -> None:
    """Update the weights and the fitted values by Newton's method, until a full step leaves the same rows active."""
    for _ in range(NEWTON_STEPS):
        if not _descend(y, C, columns, penalty, weights, fitted, step(weights, fitted)):
            break


@compiled
def _descend(
    y: Floats, C: float, columns: Floats, penalty: Floats, weights: Floats, fitted: Floats, step: Floats
) -> bool:
    """Halve the step until the objective does not rise, and take it. Return whether another step could still gain."""
    moved, pull, pull_step = np.dot(step, columns), np.empty(len(step)), np.empty(len(step))
    for i in range(len(step)):  # K_BB times both, in one pass
        row, by_weights, by_step = penalty[i], 0.0, 0.0
        for j in range(len(step)):
            by_weights += row[j] * weights[j]
            by_step += row[j] * step[j]
        pull[i], pull_step[i] = by_weights, by_step
    objective = 0.0
    for halvings in range(-1, HALVINGS):
        share = 0.5**halvings if halvings >= 0 else 0.0  # The first turn measures the starting point.
        size = loss = 0.0
        for j in range(len(weights)):
            size += (weights[j] + share * step[j]) * (pull[j] + share * pull_step[j])
        for i in range(len(y)):
            loss += max(1 - y[i] * (fitted[i] + share * moved[i]), 0.0) ** 2
        lowered = size + C * loss
        if halvings < 0:
            objective = lowered
        elif lowered <= objective:
            for j in range(len(weights)):
                weights[j] += share * step[j]
            crossings = 0
            for i in range(len(y)):
                was_active = y[i] * fitted[i] < 1
                fitted[i] += share * moved[i]
                crossings += was_active != (y[i] * fitted[i] < 1)
            reached_minimum = halvings == 0 and crossings == 0
            return objective - lowered > 1e-12 * lowered and not reached_minimum
    return False
