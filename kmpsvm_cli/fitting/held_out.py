"""Cross-validation: what the whole fit, with its encoding, tuning and choices, says of rows that it never saw."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..core.arrays import Floats, Indices
from ..datasets.dataset import Dataset
from ..evaluation.copies import coded
from ..evaluation.cross_validation import HeldOut, cross_validate
from ..evaluation.holdout import Fold, Holdout, find_holdout, strata_of
from ..evaluation.metrics import Outcome
from .budget import fit_table
from .importance import losses_without
from .training import FitSettings, part_of, row_weights


def grouped(dataset: Dataset, scheme: str = "auto") -> tuple[Dataset, Holdout]:
    """The data set with all the groups that folds must keep whole, and how they were found."""
    holdout = find_holdout(coded(dataset.features), dataset.labels, not dataset.classes, scheme, dataset.groups)
    return replace(dataset, groups=holdout.groups), holdout


def plan_folds(dataset: Dataset, holdout: Holdout, count: int | None, seed: int) -> list[Fold]:
    """Empty if no class could be both trained on and held out."""
    count = count or (5 if len(dataset.labels) <= 5000 else 3)
    if dataset.classes and len(lone_classes(dataset)) == len(dataset.classes):
        return []
    return holdout.folds(strata_of(dataset.labels, not dataset.classes), count, seed)


def lone_classes(dataset: Dataset) -> list[str]:
    """The classes that have only one group, or one row."""
    groups = np.arange(len(dataset.labels)) if dataset.groups is None else dataset.groups
    return [name for label, name in enumerate(dataset.classes) if np.ptp(groups[dataset.labels == label]) == 0]


def held_out_answers(
    dataset: Dataset, holdout: Holdout, settings: FitSettings, folds: list[Fold], advance: Callable[[], None]
) -> tuple[HeldOut, Floats]:
    """The outcome, and for each column the accuracy or R² that is lost when it is scrambled."""
    labels, weights, lost = dataset.labels, row_weights(dataset), np.zeros(dataset.features.shape[1])
    numbers = {name: label for label, name in enumerate(dataset.classes)}

    def answer(training: Indices, rows: Indices) -> Outcome:
        part = part_of(dataset, training)
        if len(part.classes) == 1:
            predicted = np.full(len(rows), numbers[part.classes[0]])
        else:
            model = fit_table(part, holdout.take(training), settings).model
            said = model.predict(dataset.features.iloc[rows])
            predicted = np.array([numbers[name] for name in said]) if dataset.classes else said
            lost[:] += losses_without(model, dataset, (training, rows), settings.seed) * weights[rows].sum()
        advance()
        return Outcome(labels[rows], predicted[:, None], weights=weights[rows])

    held = cross_validate(answer, folds)
    lost /= weights.sum()
    if not dataset.classes:
        lost /= np.cov(labels, aweights=weights, ddof=0) or 1.0
    return held, lost
