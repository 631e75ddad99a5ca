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
    """For each input, the rise in the share of errors, or in the mean squared error, when it is scrambled.

    The input of a model of windows is a channel, and all of that channel's statistics are exchanged together.
    """
    random, (training, held_out) = np.random.default_rng(seed), fold
    rows = np.resize(random.permutation(held_out), PAIRS)
    fitted, truth, weights = model.model, dataset.labels[rows], row_weights(dataset)[rows]
    true, lent = (
        fitted.transform.apply(model.of_statistics.encoding.apply(dataset.model_table.iloc[chosen]))
        for chosen in (rows, random.choice(training, PAIRS))
    )
    numbers = np.array([dataset.classes.index(name) for name in model.classes])

    def loss(exponents: Floats) -> float:
        predicted = model.problem.predictions(np.exp(np.minimum(exponents, 0)) @ fitted.weights + fitted.biases)
        losses = numbers[predicted] != truth if model.classes else (predicted - truth) ** 2
        return float(np.average(losses, weights=weights))

    # The kernel's exponent is a sum over features, so one input's part can be exchanged without redoing the rest.
    exponents = cast(DecayingKernel, fitted.kernel).exponents
    whole = exponents(true, fitted.centres)
    usual, rises = loss(whole), np.zeros(len(model.inputs))
    for position, column in enumerate(model.encoding.inputs):
        if not column.unused:
            features = _features_of(model, position)
            centres = fitted.centres[:, features]
            scrambled = whole - exponents(true[:, features], centres) + exponents(lent[:, features], centres)
            rises[position] = loss(scrambled) - usual
    return rises


def _features_of(model: TableModel, position: int) -> Indices:
    """The kernel's features that come from the input at this position."""
    if model.windowing:
        return np.flatnonzero([position in statistic.channels for statistic in model.windowing.layout])
    return np.flatnonzero(model.encoding.owners == position)
