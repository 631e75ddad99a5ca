"""What the descent minimises, and its gradient.

With k(x, z) = exp(-sum_d s_d^2 (x_d - z_d)^2), log scales t_d = log s_d of mean m, and weights A, the objective is

    sum_i w_i loss(f(x_i), y_i) + (norm trace(A'(K_ZZ + RIDGE I) A) + spread |t - m|^2 + level (m - anchor)^2) / 2.

The first penalty is an SVM's. The others hold each feature's scale near the common one, and that near an anchor.

The loss is computed in single precision, a block of rows at a time. There, outputs and targets are (outputs, rows), and
each loss returns its weighted sum and overwrites the outputs with its slopes.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ..compiled import compiled
from .parameters import Parameters, Singles, WeightedRows

RIDGE = 2e-3  # stops near-equal centres from taking huge weights that cancel, which rounding in an export would spoil
LOG_SCALE_LIMIT = 12.0  # A line search may try absurd steps.
single = np.float32
LOWEST_EXPONENT = -30.0  # Products of smaller values would turn subnormal, which is very slow.
LOG_2 = np.log(2.0)


class Penalty(NamedTuple):
    """The numbers of the objective's last three terms, by the names that the formula gives them."""

    norm: float
    spread: float
    level: float
    anchor: float


class Objective:
    """A function of flat parameters, in the shapes of `like`, that returns the value and the gradient."""

    def __init__(self, rows: WeightedRows, like: Parameters, penalty: Penalty, cutoff: float = np.inf) -> None:
        self._point, self._gradient = like.flat(), like.flat()
        self._at, self._slopes = like.viewing(self._point), like.viewing(self._gradient)
        self._rows, self._penalty, self._cutoff = rows, penalty, cutoff

    def __call__(self, point: Floats) -> tuple[float, Floats]:
        self._point[:], self._gradient[:] = point, 0.0
        at, slopes = self._at, self._slopes
        gradients = slopes.log_scales, slopes.centres, slopes.weights
        metric = np.exp(2 * np.minimum(at.log_scales, LOG_SCALE_LIMIT))
        data = *self._rows.blocks, self._rows.numeric, self._cutoff
        value = _add_loss(*data, metric, at.centres, at.weights, at.biases, *gradients, slopes.biases)
        value += _add_penalty(*self._penalty, metric, at.log_scales, at.centres, at.weights, *gradients)
        return value, self._gradient.copy()


@compiled
def _add_loss(
    blocks: Singles,
    targets: Singles,
    row_weights: Singles,
    numeric: bool,
    cutoff: float,
    metric: Floats,
    centres: Floats,
    weights: Floats,
    biases: Floats,
    for_scales: Floats,
    for_centres: Floats,
    for_weights: Floats,
    for_biases: Floats,
) -> float:
    """Return the weighted loss, and add its gradient to the last four arguments.

    With pulls p_ji = k_ji * d loss / d k_ji, the gradient for centre j is 2 s^2 sum_i p_ji (x_i - z_j), and that for
    the log scales is -2 s^2 sum_ji p_ji (x_i - z_j)^2. Squares are expanded, so that matrix products do the work.
    """
    (size, outputs), (_, features, rows) = weights.shape, blocks.shape
    stretched, norms = np.empty((size, features), single), np.empty((size, 1), single)
    by_vector, by_output = np.empty((size, outputs), single), np.empty((outputs, size), single)
    for j in range(size):
        norms[j, 0] = 0
        for d in range(features):
            stretched[j, d] = 2 * metric[d] * centres[j, d]
            norms[j, 0] += metric[d] * centres[j, d] * centres[j, d]
        for k in range(outputs):
            by_vector[j, k] = by_output[k, j] = weights[j, k]
    kernel, pulls = np.empty((size, rows), single), np.empty((size, rows), single)
    values, for_rows = np.empty((outputs, rows), single), np.empty((1, rows), single)[0]
    pulled, block_for_weights = np.empty((size, features), single), np.empty((size, outputs), single)
    loss = 0.0
    for block in range(len(blocks)):
        X = blocks[block]
        _fill_kernel(X, metric, stretched, norms, for_rows, kernel)
        np.dot(by_output, kernel, values)
        for k in range(outputs):
            bias = single(biases[k])
            for i in range(rows):
                values[k, i] += bias
        if numeric:
            loss += huber_loss(values, targets[block], row_weights[block, 0], single(cutoff))
        elif outputs == 1:
            loss += logistic_loss(values, targets[block], row_weights[block, 0])
        else:
            loss += softmax_loss(values, targets[block], row_weights[block, 0])
        np.dot(kernel, values.T, block_for_weights)
        for k in range(outputs):
            total = single(0)
            for i in range(rows):
                total += values[k, i]
            for_biases[k] += total
            for j in range(size):
                for_weights[j, k] += block_for_weights[j, k]
        np.dot(by_vector, values, pulls)
        for j in range(size):
            for i in range(rows):
                pulls[j, i] *= kernel[j, i]
        np.dot(pulls, X.T, pulled)
        _add_pulls(X, metric, centres, pulls, pulled, for_rows, for_scales, for_centres)
    return loss


@compiled
def _fill_kernel(
    X: Singles, metric: Floats, stretched: Singles, norms: Singles, row_norms: Singles, kernel: Singles
) -> None:
    for i in range(X.shape[1]):
        row_norms[i] = 0
    for d in range(X.shape[0]):
        factor = single(metric[d])
        for i in range(X.shape[1]):
            row_norms[i] += factor * X[d, i] * X[d, i]
    np.dot(stretched, X, kernel)
    for j in range(len(kernel)):
        norm = norms[j, 0]
        for i in range(X.shape[1]):
            kernel[j, i] -= row_norms[i] + norm
    exponentiate(kernel)


@compiled
def _add_pulls(
    X: Singles,
    metric: Floats,
    centres: Floats,
    pulls: Singles,
    pulled: Singles,
    on_rows: Singles,
    for_scales: Floats,
    for_centres: Floats,
) -> None:
    """Add one block's part of the gradient for the centres and the log scales."""
    features, rows = X.shape
    for i in range(rows):
        on_rows[i] = 0
    for j in range(len(centres)):
        total = single(0)
        for i in range(rows):
            total += pulls[j, i]
            on_rows[i] += pulls[j, i]
        for d in range(features):
            for_centres[j, d] += 2 * metric[d] * (pulled[j, d] - total * centres[j, d])
            for_scales[d] += 2 * metric[d] * centres[j, d] * (2 * pulled[j, d] - total * centres[j, d])
    for d in range(features):
        total = single(0)
        for i in range(rows):
            total += on_rows[i] * X[d, i] * X[d, i]
        for_scales[d] -= 2 * metric[d] * total


@compiled
def _add_penalty(
    norm: float,
    spread: float,
    level: float,
    anchor: float,
    metric: Floats,
    log_scales: Floats,
    centres: Floats,
    weights: Floats,
    for_scales: Floats,
    for_centres: Floats,
    for_weights: Floats,
) -> float:
    """Return the objective's last three terms, and add their gradient to the last three arguments."""
    (size, outputs), features = weights.shape, len(metric)
    mean = 0.0
    for d in range(features):
        mean += log_scales[d] / features
    value = level * (mean - anchor) * (mean - anchor) / 2
    for d in range(features):
        value += spread * (log_scales[d] - mean) * (log_scales[d] - mean) / 2
        for_scales[d] += spread * (log_scales[d] - mean) + level * (mean - anchor) / features
    for j in range(size):
        for k in range(outputs):
            value += norm * (1 + RIDGE) * weights[j, k] * weights[j, k] / 2
            for_weights[j, k] += norm * (1 + RIDGE) * weights[j, k]
        for other in range(j):
            distance, pull = 0.0, 0.0
            for d in range(features):
                gap = centres[j, d] - centres[other, d]
                distance += metric[d] * gap * gap
            closeness = norm * np.exp(-distance)
            for k in range(outputs):
                pull += closeness * weights[j, k] * weights[other, k]
                for_weights[j, k] += closeness * weights[other, k]
                for_weights[other, k] += closeness * weights[j, k]
            value += pull
            for d in range(features):
                gap = centres[j, d] - centres[other, d]
                for_centres[j, d] -= 2 * pull * metric[d] * gap
                for_centres[other, d] += 2 * pull * metric[d] * gap
                for_scales[d] -= 2 * pull * metric[d] * gap * gap
    return value


@compiled
def exponentiate(values: Singles) -> None:
    """Take exp in place, of values up to 0, as 2^whole * exp(rest). Unlike the C library's, this is vectorised."""
    for j in range(values.shape[0]):
        for i in range(values.shape[1]):
            value = values[j, i]
            value = value if value > single(LOWEST_EXPONENT) else single(LOWEST_EXPONENT)
            value = value if value < single(0) else single(0)
            whole = np.int32(value * single(1 / LOG_2) - single(0.5))
            rest = value - single(whole) * single(LOG_2)
            series = single(1 / 24) + rest * (single(1 / 120) + rest * single(1 / 720))
            series = single(1) + rest * (single(1) + rest * (single(1 / 2) + rest * (single(1 / 6) + rest * series)))
            values[j, i] = series * np.int32((whole + 127) << 23).view(np.float32)


@compiled
def huber_loss(outputs: Singles, targets: Singles, weights: Singles, cutoff: np.float32) -> float:
    """Huber's loss is half the squared error up to `cutoff`, and a straight line beyond it."""
    loss = 0.0
    for i in range(len(weights)):
        error = outputs[0, i] - targets[0, i]
        slope = error if error < cutoff else cutoff
        slope = slope if slope > -cutoff else -cutoff
        outputs[0, i] = weights[i] * slope
        loss += weights[i] * slope * (error - slope / 2)
    return loss


@compiled
def logistic_loss(outputs: Singles, targets: Singles, weights: Singles) -> float:
    """This is the log loss for two classes, where the one output is the second class's log-odds."""
    lesser_odds = np.empty(outputs.shape, single)
    for i in range(len(weights)):
        lesser_odds[0, i] = -abs(outputs[0, i])
    exponentiate(lesser_odds)
    loss = 0.0
    for i in range(len(weights)):
        output, total = outputs[0, i], single(1) + lesser_odds[0, i]
        loss += weights[i] * (max(output, single(0)) - targets[0, i] * output + np.log(total))
        probability = (single(1) if output > 0 else lesser_odds[0, i]) / total
        outputs[0, i] = weights[i] * (probability - targets[0, i])
    return loss


@compiled
def softmax_loss(outputs: Singles, targets: Singles, weights: Singles) -> float:
    """This is the log loss for several classes, whose probabilities are in the ratios of exp(outputs)."""
    classes, rows = outputs.shape
    largest, totals = np.empty((1, rows), single)[0], np.empty((1, rows), single)[0]
    for i in range(rows):
        largest[i], totals[i] = outputs[0, i], 0
    for k in range(1, classes):
        for i in range(rows):
            largest[i] = outputs[k, i] if outputs[k, i] > largest[i] else largest[i]
    loss = 0.0
    for k in range(classes):
        shortfall = single(0)
        for i in range(rows):
            outputs[k, i] -= largest[i]
            shortfall -= weights[i] * targets[k, i] * outputs[k, i]
        loss += float(shortfall)
    exponentiate(outputs)
    for k in range(classes):
        for i in range(rows):
            totals[i] += outputs[k, i]
    for i in range(rows):
        loss += weights[i] * np.log(totals[i])
        totals[i] = single(1) / totals[i]
    for k in range(classes):
        for i in range(rows):
            outputs[k, i] = weights[i] * (outputs[k, i] * totals[i] - targets[k, i])
    return loss
