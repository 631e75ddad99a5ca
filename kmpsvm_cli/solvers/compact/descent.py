"""Letting the vectors move, as in reduced-set methods: L-BFGS on scales, centres, weights and biases together.

The descents are many and short, so SciPy's L-BFGS would spend as long on its own steps as on a small table's objective.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ..compiled import compiled
from .calibration import probabilities
from .objective import RIDGE, Objective, Penalty
from .parameters import Parameters, WeightedRows

MEMORY = 10  # past steps
FIRST_STEP = 0.3  # The curvature leaves out how parameters act together, so a whole step would overshoot.
SHORTER_STEPS = 0.3 ** np.arange(12)
# The descent ends when five iterations gain less than a share of the objective plus a small log loss.
TOLERANCE, NEGLIGIBLE = 2e-4, 0.03
SUFFICIENT_FALL = 1e-4  # Armijo's rule: a step must gain this share of what its slope promises.
SAMPLE_ROWS = 500
DAMPING = 0.02  # keeps a vector that has little effect from leaping away
LEAST_BEND = 2e-3  # of a row's loss, so that rows which are far on the right side still count a little


class Preconditioner(NamedTuple):
    """An estimate of the objective's inverse curvature."""

    geometry: Floats  # a diagonal, for the log scales and centres
    linear: Floats  # (vectors + 1, vectors + 1), for each output's weights and bias


def descend(
    rows: WeightedRows, start: Parameters, penalty: Penalty, iterations: int, unit: float = 1.0, cutoff: float = np.inf
) -> Parameters:
    """Lower the objective from `start`, for at most this many iterations.

    The curvature is measured once, at the start, so a long descent is best made of several calls. `unit` is what a log
    loss of 1 comes to in the objective. `cutoff` is that of a numeric target's Huber loss.
    """
    objective, preconditioner = Objective(rows, start, penalty, cutoff), _preconditioner(rows, start, penalty)
    point = start.flat()
    value, gradient = objective(point)
    values = [value]
    moves, changes = np.empty((2, MEMORY, len(point)))  # the latest steps, and what each did to the gradient
    stored, direction, scratch = 0, np.empty(len(point)), np.empty(len(point))
    for _ in range(iterations):
        slope = _fill_direction(gradient, moves, changes, stored, *preconditioner, scratch, direction)
        for length in SHORTER_STEPS:
            move = length * direction
            next_point = point + move
            value, next_gradient = objective(next_point)
            if value <= values[-1] + SUFFICIENT_FALL * length * slope:
                break
        else:
            break
        change = next_gradient - gradient
        if move @ change > 1e-10:
            moves[stored % MEMORY], changes[stored % MEMORY] = move, change
            stored += 1
        point, gradient = next_point, next_gradient
        values.append(value)
        recent_gain = values[-6] - value if len(values) > 5 else np.inf
        if recent_gain < TOLERANCE * value + NEGLIGIBLE * unit:
            break
    return start.viewing(point)


def _preconditioner(rows: WeightedRows, at: Parameters, penalty: Penalty) -> Preconditioner:
    """Estimate the curvature by Gauss-Newton blocks, as the objective bends far more along some parameters."""
    rows = rows.thinned(max(SAMPLE_ROWS, 4 * len(at.centres)))
    size, outputs = at.weights.shape
    both = at.kernel(np.concatenate([rows.X, at.centres]))
    kernel, between = both[:-size], both[-size:]
    values = kernel @ at.weights + at.biases
    bends = rows.weights
    if not rows.numeric:
        chances = probabilities(values)
        bends = bends * ((chances * (1 - chances)).sum(axis=1) + LEAST_BEND)

    design = np.column_stack([kernel, np.ones(len(rows))])
    linear = design.T * (bends / outputs) @ design
    linear[:-1, :-1] += penalty.norm * (between + RIDGE * np.eye(size))
    linear += 1e-6 * linear.diagonal().mean() * np.eye(size + 1)

    terms = margin_terms(kernel, at.weights, values) * np.sqrt(bends)[:, None]
    X, Z = rows.X * at.scales, at.centres * at.scales
    moved_by_scales = terms.sum(axis=1)[:, None] * X**2 - 2 * X * (terms @ Z) + terms @ Z**2
    for_scales = 4 * (moved_by_scales**2).sum(axis=0) + penalty.spread + penalty.level / X.shape[1] + 0.1
    squares = terms**2
    for_centres = 4 * (squares.T @ X**2 - 2 * Z * (squares.T @ X) + squares.sum(axis=0)[:, None] * Z**2)
    for_centres += 2 * penalty.norm * (at.weights**2).sum(axis=1)[:, None]
    for_centres += DAMPING * for_centres.mean() + 1e-6
    return Preconditioner(1 / np.append(for_scales, for_centres * at.scales**2), np.linalg.inv(linear))


def margin_terms(kernel: Floats, weights: Floats, values: Floats) -> Floats:
    """Return each vector's part in the one output, or in the best class's lead over the next, as (rows, vectors)."""
    if weights.shape[1] == 1:
        return kernel * weights.T
    ranked = values.argsort(axis=1)
    return kernel * (weights.T[ranked[:, -1]] - weights.T[ranked[:, -2]]) / np.sqrt(2)


@compiled
def _fill_direction(
    gradient: Floats,
    moves: Floats,
    changes: Floats,
    stored: int,
    geometry: Floats,
    linear: Floats,
    scratch: Floats,
    direction: Floats,
) -> float:
    """Run L-BFGS's two loops around the preconditioner, and return the objective's slope along the direction."""
    oldest, shares, bends = max(0, stored - MEMORY), np.empty(MEMORY), np.empty(MEMORY)
    length = FIRST_STEP
    if stored:
        newest = (stored - 1) % MEMORY
        _fill_step(changes[newest], geometry, linear, scratch)
        length = _dot(moves[newest], changes[newest]) / _dot(changes[newest], scratch)
    for i in range(len(gradient)):
        scratch[i] = -gradient[i]
    for age in range(stored - 1, oldest - 1, -1):
        slot = age % MEMORY
        bends[slot] = _dot(moves[slot], changes[slot])
        share = shares[slot] = _dot(moves[slot], scratch) / bends[slot]
        for i in range(len(gradient)):
            scratch[i] -= share * changes[slot, i]
    _fill_step(scratch, geometry, linear, direction)
    for i in range(len(gradient)):
        direction[i] *= length
    for age in range(oldest, stored):
        slot = age % MEMORY
        share = shares[slot] - _dot(changes[slot], direction) / bends[slot]
        for i in range(len(gradient)):
            direction[i] += share * moves[slot, i]
    return _dot(gradient, direction)


@compiled
def _fill_step(gradient: Floats, geometry: Floats, linear: Floats, step: Floats) -> None:
    """Multiply a gradient by the preconditioner."""
    first = len(geometry)
    outputs = (len(gradient) - first) // len(linear)
    for i in range(first):
        step[i] = geometry[i] * gradient[i]
    for j in range(len(linear)):
        for k in range(outputs):
            total = 0.0
            for other in range(len(linear)):
                total += linear[j, other] * gradient[first + other * outputs + k]
            step[first + j * outputs + k] = total


@compiled
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total
