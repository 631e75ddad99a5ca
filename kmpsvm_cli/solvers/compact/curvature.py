"""How strongly the objective bends along each parameter, and how much the outputs move with each feature."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from .calibration import probabilities
from .objective import RIDGE, Penalty
from .rows import Parameters, Rows

SAMPLE_ROWS = 500
DAMPING = 0.02  # keeps a vector that has little effect from leaping away
LEAST_BEND = 2e-3  # of a row's loss, so that rows which are far on the right side still count a little


class Steps(NamedTuple):
    """An estimate of the objective's inverse curvature."""

    geometry: Floats  # a diagonal, for the log scales and centres
    linear: Floats  # (vectors + 1, vectors + 1), for each output's weights and bias


def step_sizes(rows: Rows, at: Parameters, penalty: Penalty) -> Steps:
    """From Gauss-Newton blocks. Without them, L-BFGS needs many times the iterations."""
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

    terms = _margin_terms(kernel, at.weights, values) * np.sqrt(bends)[:, None]
    X, Z = rows.X * at.scales, at.centres * at.scales
    moved_by_scales = terms.sum(axis=1)[:, None] * X**2 - 2 * X * (terms @ Z) + terms @ Z**2
    for_scales = 4 * (moved_by_scales**2).sum(axis=0) + penalty.spread + penalty.level / X.shape[1] + 0.1
    squares = terms**2
    for_centres = 4 * (squares.T @ X**2 - 2 * Z * (squares.T @ X) + squares.sum(axis=0)[:, None] * Z**2)
    for_centres += 2 * penalty.norm * (at.weights**2).sum(axis=1)[:, None]
    for_centres += DAMPING * for_centres.mean() + 1e-6
    return Steps(1 / np.append(for_scales, for_centres * at.scales**2), np.linalg.inv(linear))


def feature_effects(rows: Rows, at: Parameters) -> Floats:
    """For each feature, its variance times the mean square of the margin's slope along it."""
    sample = rows.thinned(4 * SAMPLE_ROWS)
    kernel = at.kernel(sample.X)
    terms = _margin_terms(kernel, at.weights, kernel @ at.weights + at.biases)
    slopes = 2 * at.scales**2 * (terms @ at.centres - terms.sum(axis=1)[:, None] * sample.X)
    return rows.variances * np.average(slopes**2, axis=0, weights=sample.weights)


def _margin_terms(kernel: Floats, weights: Floats, values: Floats) -> Floats:
    """(rows, vectors): each vector's part in the single output, or in the lead of the best class over the next."""
    if weights.shape[1] == 1:
        return kernel * weights.T
    ranked = values.argsort(axis=1)
    return kernel * (weights.T[ranked[:, -1]] - weights.T[ranked[:, -2]]) / np.sqrt(2)
