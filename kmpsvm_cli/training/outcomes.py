"""What a table's model says of other rows of its data set, in the form that metrics take."""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_softmax

from ..core.arrays import Floats, Indices
from ..core.problem import LogOdds
from ..core.table_model import TableModel
from ..datasets.dataset import Dataset
from ..evaluation.metrics import Outcome

IMPOSSIBLE = -1e3  # the log-probability of a class that a model never saw


def outcome_on(model: TableModel, dataset: Dataset, rows: Indices) -> Outcome:
    """Return the model's answers for these rows, beside their labels. It may lack some of the data set's classes."""
    outputs = model.of_statistics.scores(dataset.model_table.iloc[rows])
    if not dataset.classes:
        return Outcome(dataset.labels[rows], outputs)
    places = np.array([dataset.classes.index(name) for name in model.classes])
    scores = class_scores(outputs, places, len(dataset.classes))
    return Outcome(dataset.labels[rows], places[outputs.argmax(axis=1), None], scores)


def class_scores(log_odds: Floats, places: Sequence[int] | Indices, n_classes: int) -> Floats:
    """Return log-odds as the scores of an `Outcome`. `places` says which of all the classes the model knows."""
    scores = np.full((len(log_odds), n_classes), IMPOSSIBLE)
    scores[:, places] = log_softmax(log_odds, axis=1)
    return LogOdds(n_classes).scores(np.diff(scores) if n_classes == 2 else scores)[:, None]
