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
LEFT_BY_CODE, LEFT_BY_CATEGORY, LEFT_BY_MEASUREMENT, LEFT_OF_QUANTITY = 0.1, 0.04, 0.025, 0.003


def leaking_columns(dataset: Dataset) -> list[str]:
    """Empty if most columns do it, since the task is then simply easy."""
    rows = np.random.default_rng(0).permutation(len(dataset.labels))[:SAMPLE_ROWS]
    groups = rows if dataset.groups is None else dataset.groups[rows]
    labels = dataset.labels[rows] if dataset.classes else rankdata(dataset.labels[rows])
    columns = zip(dataset.features, coded(dataset.features.iloc[rows]).T, strict=True)
    found = [name for name, values in columns if _gives_away(values, labels, groups, len(dataset.classes))]
    most_do = len(found) > dataset.features.shape[1] / 2
    return [] if most_do else found


def _gives_away(values: Floats, labels: np.ndarray, groups: Indices, n_classes: int) -> bool:
    """Sorted by such a column, each row has the label of the next. Rows of one group would anyway, so are skipped."""
    order = np.argsort(values, kind="stable")
    values, labels = values[order], labels[order]
    tied, pairs = np.diff(values) == 0, np.diff(groups[order]) != 0
    if not n_classes:
        left = np.sum(np.diff(labels)[pairs] ** 2)
        return bool(pairs.sum() >= 2 * FEWEST_CHANGES and left < LEFT_OF_QUANTITY * 2 * labels.var() * pairs.sum())
    n_values = 1 + np.count_nonzero(~tied)
    discrete = n_values <= len(values) / 4
    if discrete:  # The order of categories means nothing.
        pairs &= tied
    shares = np.bincount(labels) / len(labels)
    by_chance = pairs.sum() * (1 - shares @ shares)
    changes = np.count_nonzero(np.diff(labels)[pairs])
    if by_chance < max(FEWEST_CHANGES, 2 * n_classes):
        return False
    if discrete:
        return bool(changes <= (LEFT_BY_CODE if n_values <= n_classes else LEFT_BY_CATEGORY) * by_chance)
    if changes - (n_classes - 1) > LEFT_BY_MEASUREMENT * by_chance:
        return False
    return bool(by_chance >= FEWEST_FOR_MEASUREMENT) or _classes_lie_far_apart(values, labels)


def _classes_lie_far_apart(values: Floats, labels: Indices) -> bool:
    """For two classes, by about nine standard deviations."""
    values = values / np.abs(values).max()
    means = np.bincount(labels, values) / np.maximum(1, np.bincount(labels))
    return bool(np.var(values - means[labels]) < 0.05 * np.var(values))
