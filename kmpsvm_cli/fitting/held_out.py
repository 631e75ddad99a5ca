"""Cross-validation: what the whole fit, with its encoding, tuning and choices, says of rows that it never saw."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats
from ..datasets.dataset import Dataset
from ..solvers.folds import Fold
from ..solvers.groups import Grouping, find_groups
from .budget import fit_table
from .importance import losses_without
from .training import FitSettings, coded, part_of, row_weights

NO_PREDICTION = -1  # for a class's only row, which cannot be held out and counts as an error


@dataclass(frozen=True)
class HeldOut:
    predicted: np.ndarray  # (rows,) class numbers or values
    importance: Floats  # (columns,) the accuracy or R² that is lost when a column is scrambled


def grouped(dataset: Dataset) -> tuple[Dataset, Grouping]:
    """The data set with all the groups that folds must keep whole, and how they were found."""
    grouping = find_groups(coded(dataset.features), dataset.labels, dataset.groups, numeric=not dataset.classes)
    return replace(dataset, groups=grouping.groups), grouping


def plan_folds(dataset: Dataset, grouping: Grouping, count: int | None, seed: int) -> list[Fold]:
    """Empty if no class could be both trained on and held out."""
    count = count or (5 if len(dataset.labels) <= 5000 else 3)
    if dataset.classes and len(lone_classes(dataset)) == len(dataset.classes):
        return []
    return grouping.folds(dataset.labels, count, seed, numeric=not dataset.classes)


def lone_classes(dataset: Dataset) -> list[str]:
    """The classes that have only one group, or one row."""
    groups = np.arange(len(dataset.labels)) if dataset.groups is None else dataset.groups
    return [name for label, name in enumerate(dataset.classes) if np.ptp(groups[dataset.labels == label]) == 0]


def cross_validate(
    dataset: Dataset, settings: FitSettings, folds: list[Fold], advance: Callable[[], None] = lambda: None
) -> HeldOut:
    labels, weights = dataset.labels, row_weights(dataset)
    predicted, lost = np.full(len(labels), NO_PREDICTION, dtype=labels.dtype), np.zeros(dataset.features.shape[1])
    numbers = {name: label for label, name in enumerate(dataset.classes)}
    for training, rows in folds:
        part = part_of(dataset, training)
        if len(part.classes) == 1:
            predicted[rows] = numbers[part.classes[0]]
        else:
            model = fit_table(part, settings).model
            said = model.predict(dataset.features.iloc[rows])
            predicted[rows] = [numbers[name] for name in said] if dataset.classes else said
            lost += losses_without(model, dataset, (training, rows), settings.seed) * weights[rows].sum()
        advance()
    lost /= weights.sum()
    if not dataset.classes:
        lost /= np.cov(labels, aweights=weights, ddof=0) or 1.0
    return HeldOut(predicted, lost)
