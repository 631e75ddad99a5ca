"""Target leakage: finding a column that alone gives the label away, as one that was filled in afterwards would."""

import numpy as np
from scipy.stats import rankdata

from ..core.arrays import Floats, Indices
from ..datasets.dataset import Dataset
from ..evaluation.copies import coded

SAMPLE_ROWS = 3000
FEWEST_CHANGES = 8  # that chance would give; with fewer, a column could do as well by luck
FEWEST_FOR_MEASUREMENT = 45  # A good honest measurement often parts a small table's classes without an error.
# The share of chance's disagreements that may remain. With two classes, 0.04 is about one label in 100 wrong.
LEFT_BY_CODE = 0.1  # for a column with no more values than there are classes
LEFT_BY_CATEGORY = 0.04
LEFT_BY_MEASUREMENT = 0.025
LEFT_OF_QUANTITY = 0.003


def leaking_columns(dataset: Dataset) -> list[str]:
    """Return the columns that each give the label away, or none if most do, since the task is then simply easy."""
    rows = np.random.default_rng(0).permutation(len(dataset.labels))[:SAMPLE_ROWS]
    groups = rows if dataset.groups is None else dataset.groups[rows]
    labels = dataset.labels[rows] if dataset.classes else rankdata(dataset.labels[rows])
    columns = zip(dataset.features, coded(dataset.features.iloc[rows]).T, strict=True)
    found = [name for name, values in columns if _gives_away(values, labels, groups, len(dataset.classes))]
    most_do = len(found) > dataset.features.shape[1] / 2
    return [] if most_do else found


def _gives_away(values: Floats, labels: np.ndarray, groups: Indices, n_classes: int) -> bool:
    """Return whether, once the rows are sorted by these values, nearly every row has the label of the next.

    Neighbours from one group would agree anyway, so they are not compared.
    """
    order = np.argsort(values, kind="stable")
    is_compared = np.diff(groups[order]) != 0
    if n_classes:
        return _gives_class_away(values[order], labels[order], is_compared, n_classes)
    return _gives_quantity_away(labels[order], is_compared)


def _gives_quantity_away(ranks: Floats, is_compared: np.ndarray) -> bool:
    """Return whether neighbours' ranks hardly differ, by von Neumann's (1941) ratio of successive differences.

    By chance, the mean squared difference of neighbours would be twice the variance.
    """
    n_pairs = is_compared.sum()
    if n_pairs < 2 * FEWEST_CHANGES:
        return False
    squared_differences = np.sum(np.diff(ranks)[is_compared] ** 2)
    return bool(squared_differences < LEFT_OF_QUANTITY * 2 * ranks.var() * n_pairs)


def _gives_class_away(values: Floats, labels: Indices, is_compared: np.ndarray, n_classes: int) -> bool:
    """Return whether the class changes between sorted neighbours far less often than it would by chance.

    Two random rows differ in class with probability 1 - Σ share², the Gini impurity.
    """
    is_tied = np.diff(values) == 0
    n_values = 1 + np.count_nonzero(~is_tied)
    is_discrete = n_values <= len(values) / 4
    if is_discrete:  # The order of categories means nothing.
        is_compared = is_compared & is_tied
    shares = np.bincount(labels) / len(labels)
    changes_by_chance = is_compared.sum() * (1 - shares @ shares)
    changes = np.count_nonzero(np.diff(labels)[is_compared])
    if changes_by_chance < max(FEWEST_CHANGES, 2 * n_classes):
        return False
    if is_discrete:
        allowed_share = LEFT_BY_CODE if n_values <= n_classes else LEFT_BY_CATEGORY
        return bool(changes <= allowed_share * changes_by_chance)
    unavoidable_changes = n_classes - 1
    if changes - unavoidable_changes > LEFT_BY_MEASUREMENT * changes_by_chance:
        return False
    return bool(changes_by_chance >= FEWEST_FOR_MEASUREMENT) or _classes_lie_far_apart(values, labels)


def _classes_lie_far_apart(values: Floats, labels: Indices) -> bool:
    """Return whether under 5% of the variance lies within classes. Two are then about nine deviations apart."""
    values = values / np.abs(values).max()
    means = np.bincount(labels, values) / np.maximum(1, np.bincount(labels))
    return bool(np.var(values - means[labels]) < 0.05 * np.var(values))
