"""Letting the vectors move, as in reduced-set methods: L-BFGS on scales, centres, weights and biases together."""

import numpy as np

from ...core.arrays import Floats
from ..compiled import compiled
from .curvature import step_sizes
from .objective import Objective, Penalty
from .rows import Parameters, Rows

MEMORY = 10  # past steps
FIRST_STEP = 0.3  # The curvature leaves out how parameters act together, so a whole step would overshoot.
SHORTER_STEPS = 0.3 ** np.arange(12)
# The descent ends when five iterations gain less than a share of the objective plus a small log loss.
TOLERANCE, NEGLIGIBLE = 2e-4, 0.03


def descend(rows: Rows, start: Parameters, penalty: Penalty, iterations: int, unit: float = 1.0) -> Parameters:
    """The curvature is measured once, at the start, so a long descent is best made of several calls.

    `unit` is what a log loss of 1 comes to in the objective.
    """
    objective, steps = Objective(rows, start, penalty), step_sizes(rows, start, penalty)
    point = start.flat()
    value, gradient = objective(point)
    values = [value]
    moves, changes = np.empty((2, MEMORY, len(point)))  # the latest steps, and what each did to the gradient
    stored, direction, scratch = 0, np.empty(len(point)), np.empty(len(point))
    for _ in range(iterations):
        slope = _fill_direction(gradient, moves, changes, stored, *steps, scratch, direction)
        for length in SHORTER_STEPS:
            move = length * direction
            next_point = point + move
            value, next_gradient = objective(next_point)
            if value <= values[-1] + 1e-4 * length * slope:
                break
        else:
            break
        change = next_gradient - gradient
        if move @ change > 1e-10:
            moves[stored % MEMORY], changes[stored % MEMORY] = move, change
            stored += 1
        point, gradient = next_point, next_gradient
        values.append(value)
        if len(values) > 5 and values[-6] - value < TOLERANCE * value + NEGLIGIBLE * unit:
            break
    return start.viewing(point)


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
    """L-BFGS's two loops around the estimated inverse curvature. Returns the objective's slope along the direction."""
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
