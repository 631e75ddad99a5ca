"""The loss of one block of rows, compiled, in single precision.

Outputs and targets are (outputs, rows). Each loss returns its weighted sum, and overwrites the outputs with its slopes.
"""

import numpy as np

from ..compiled import compiled
from .rows import Singles

single = np.float32
LOWEST_EXPONENT = -30.0  # Products of smaller values would turn subnormal, which is very slow.
LOG_2 = np.log(2.0)


@compiled
def exponentiate(values: Singles) -> None:
    """exp in place, of values up to 0, as 2^whole * exp(rest). Unlike a call to the C library, this is vectorised."""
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
def squared_loss(outputs: Singles, targets: Singles, weights: Singles) -> float:
    loss = 0.0
    for i in range(len(weights)):
        error = outputs[0, i] - targets[0, i]
        outputs[0, i] = weights[i] * error
        loss += weights[i] * error * error / 2
    return loss


@compiled
def logistic_loss(outputs: Singles, targets: Singles, weights: Singles) -> float:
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
