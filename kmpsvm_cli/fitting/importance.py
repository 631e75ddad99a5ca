"""How much each input matters: how much worse held-out rows are predicted when it holds another row's value."""

from typing import cast

import numpy as np

from ..core.arrays import Floats
from ..core.kernels.kernel import DecayingKernel
from ..core.table_model import TableModel
from ..datasets.dataset import Dataset
from ..evaluation.holdout import Fold
from .training import row_weights

PAIRS = 1000  # of a held-out row and a training row that lends its value


def losses_without(model: TableModel, dataset: Dataset, fold: Fold, seed: int) -> Floats:
    """(columns,) the rise in the share of errors, or in the mean squared error."""
    random, (training, held_out) = np.random.default_rng(seed), fold
    rows = np.resize(random.permutation(held_out), PAIRS)
    fitted, truth, weights = model.model, dataset.labels[rows], row_weights(dataset)[rows]
    own, lent = (
        fitted.transform.apply(model.encoding.apply(dataset.features.iloc[chosen]))
        for chosen in (rows, random.choice(training, PAIRS))
    )
    numbers = np.array([dataset.classes.index(name) for name in model.classes])

    def loss(exponents: Floats) -> float:
        predicted = model.problem.predictions(np.exp(np.minimum(exponents, 0)) @ fitted.weights + fitted.biases)
        losses = numbers[predicted] != truth if model.classes else (predicted - truth) ** 2
        return float(np.average(losses, weights=weights))

    # The kernel's exponent is a sum over features, so one column's part can be exchanged without redoing the rest.
    exponents = cast(DecayingKernel, fitted.kernel).exponents
    whole, owners = exponents(own, fitted.centres), model.encoding.owners
    usual, rises = loss(whole), np.zeros(len(model.columns))
    for column in np.unique(owners[fitted.transform.used]):
        features = np.flatnonzero(owners == column)
        centres = fitted.centres[:, features]
        rises[column] = (
            loss(whole - exponents(own[:, features], centres) + exponents(lent[:, features], centres)) - usual
        )
    return rises
