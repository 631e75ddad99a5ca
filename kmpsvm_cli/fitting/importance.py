"""How much a model loses when one of its inputs holds another row's value."""

from typing import cast

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.kernels.kernel import DecayingKernel
from ..core.table_model import TableModel
from ..datasets.dataset import Dataset
from ..evaluation.holdout import Fold
from ..training.trainer import row_weights

PAIRS = 1000  # of a held-out row and a training row that lends its value


def losses_without(model: TableModel, dataset: Dataset, fold: Fold, seed: int) -> Floats:
    """Return, for each input, the rise in the share of errors or in the mean squared error when it is scrambled.

    This is Breiman's (2001) permutation importance. The input of a model of windows is a channel, and all of that
    channel's statistics are exchanged together.
    """
    training, held_out = fold
    random = np.random.default_rng(seed)
    rows = np.resize(random.permutation(held_out), PAIRS)
    lending_rows = random.choice(training, PAIRS)
    fitted = model.model
    truth, weights = dataset.labels[rows], row_weights(dataset)[rows]
    true = _kernel_inputs(model, dataset, rows)
    lent = _kernel_inputs(model, dataset, lending_rows)
    class_numbers = np.array([dataset.classes.index(name) for name in model.classes])

    def loss(exponents: Floats) -> float:
        kernel_values = np.exp(np.minimum(exponents, 0))
        predicted = model.problem.predictions(kernel_values @ fitted.weights + fitted.biases)
        losses = class_numbers[predicted] != truth if model.classes else (predicted - truth) ** 2
        return float(np.average(losses, weights=weights))

    # The kernel's exponent is a sum over features, so one input's part can be exchanged without redoing the rest.
    exponents = cast(DecayingKernel, fitted.kernel).exponents
    whole = exponents(true, fitted.centres)
    usual_loss = loss(whole)
    rises = np.zeros(len(model.inputs))
    for position, column in enumerate(model.encoding.inputs):
        if not column.unused:
            features = _features_of(model, position)
            centres = fitted.centres[:, features]
            scrambled = whole - exponents(true[:, features], centres) + exponents(lent[:, features], centres)
            rises[position] = loss(scrambled) - usual_loss
    return rises


def _kernel_inputs(model: TableModel, dataset: Dataset, rows: Indices) -> Floats:
    """Return these rows as the kernel sees them, encoded and transformed."""
    encoded = model.of_statistics.encoding.apply(dataset.model_table.iloc[rows])
    return model.model.transform.apply(encoded)


def _features_of(model: TableModel, position: int) -> Indices:
    """Return the kernel's features that come from the input at this position."""
    if model.windowing:
        return np.flatnonzero([position in statistic.channels for statistic in model.windowing.layout])
    return np.flatnonzero(model.encoding.owners == position)
