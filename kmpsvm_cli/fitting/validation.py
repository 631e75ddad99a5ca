"""Cross-validation: what the whole fit, with its encoding, tuning and choices, says of rows that it never saw."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.kernels.kernel import DecayingKernel
from ..core.table_model import TableModel
from ..datasets.dataset import Dataset
from ..evaluation.copies import coded
from ..evaluation.cross_validation import HeldOut, cross_validate
from ..evaluation.estimate import error_percentiles
from ..evaluation.holdout import Fold, Holdout, find_holdout, strata_of
from ..evaluation.metrics import METRICS, Outcome
from .budget import fit_table
from .scores import Confusion, OperatingPoint, Score, class_scores, metric_values, operating_points
from .trainer import FitSettings, row_weights

IMPORTANCE_PAIRS = 1000  # of a held-out row and a training row that lends its value


@dataclass(frozen=True)
class Validation:
    folds: int
    metric: str  # the one that leads the report
    scores: dict[str, Score]  # by metric
    guessing: dict[str, float]  # the metrics of always answering the largest class, or the mean
    importance: dict[str, float]  # the accuracy or R² that is lost when a column is scrambled, largest first
    confusion: Confusion | None
    thresholds: list[OperatingPoint]
    error_percentiles: list[float]  # for a quantity

    @property
    def score(self) -> Score:
        return self.scores[self.metric]

    @property
    def beats_guessing(self) -> bool:
        """A model that finds a rare class, or ranks it well, is of use even with a guess's accuracy."""
        telling = [name for name in (self.metric, "balanced_accuracy", "auc") if name in self.scores]
        return any(self.scores[name].interval[0] > self.guessing[name] for name in telling)


def grouped(dataset: Dataset, scheme: str = "auto") -> tuple[Dataset, Holdout]:
    """The data set with all the groups that folds must keep whole, and how they were found."""
    holdout = find_holdout(coded(dataset.features), dataset.labels, not dataset.classes, scheme, dataset.groups)
    if dataset.groups is not None:
        units = f"groups of {dataset.group!r}" if dataset.group else "files"
        holdout = replace(holdout, description=f"whole {units}; there are {holdout.n_groups:,}")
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


def validate(
    dataset: Dataset, holdout: Holdout, settings: FitSettings, folds: list[Fold], advance: Callable[[], None]
) -> Validation:
    labels, weights, lost = dataset.labels, row_weights(dataset), np.zeros(dataset.features.shape[1])

    def answer(training: Indices, rows: Indices) -> Outcome:
        part = dataset.take(training)
        if len(part.classes) == 1:
            outputs = np.zeros((len(rows), 1))
        else:
            model = fit_table(part, holdout.take(training), settings).model.of_statistics
            outputs = model.scores(dataset.features.iloc[rows])
            lost[:] += _losses_without(model, dataset, (training, rows), settings.seed) * weights[rows].sum()
        advance()
        own_weights = None if dataset.weights is None else weights[rows]
        if not dataset.classes:
            return Outcome(labels[rows], outputs, weights=own_weights)
        present = np.unique(labels[training])
        scores = class_scores(outputs, present, len(dataset.classes))
        return Outcome(labels[rows], present[outputs.argmax(axis=1), None], scores, own_weights)

    held = cross_validate(answer, folds)
    lost /= weights.sum()
    if not dataset.classes:
        lost /= np.cov(labels, aweights=weights, ddof=0) or 1.0
    return _summary(dataset, holdout, held, lost, len(folds))


def _summary(dataset: Dataset, holdout: Holdout, held: HeldOut, lost: Floats, folds: int) -> Validation:
    outcome, groups, numeric = held.outcome, holdout.groups[held.rows], not dataset.classes
    return Validation(
        folds=folds,
        metric=leading_metric(dataset),
        scores={name: Score.of(outcome, METRICS[name], groups) for name in metric_values(outcome, numeric)},
        guessing=metric_values(_guess(outcome, len(dataset.classes)), numeric),
        importance=dict(sorted(zip(dataset.features, lost.tolist(), strict=True), key=lambda pair: -pair[1])),
        confusion=None if numeric else Confusion.of(outcome, dataset.classes),
        thresholds=[] if numeric else operating_points(outcome, dataset.classes),
        error_percentiles=error_percentiles(outcome.predicted[:, 0] - outcome.truth, outcome.shares) if numeric else [],
    )


def leading_metric(dataset: Dataset) -> str:
    return "accuracy" if dataset.classes else "r2"


def _guess(outcome: Outcome, n_classes: int) -> Outcome:
    """Of a model that ignores its inputs."""
    if not n_classes:
        return replace(outcome, predicted=np.full(outcome.predicted.shape, outcome.mean(outcome.truth)))
    shares = np.tile(np.bincount(outcome.truth, outcome.shares, n_classes), (len(outcome.truth), 1))
    scores = class_scores(np.log(shares + np.finfo(float).tiny), np.arange(n_classes), n_classes)
    return replace(outcome, predicted=shares.argmax(axis=1)[:, None], scores=scores)


def _losses_without(model: TableModel, dataset: Dataset, fold: Fold, seed: int) -> Floats:
    """(columns,) the rise in errors, or in the mean squared error, when a column holds another row's value."""
    random, (training, held_out) = np.random.default_rng(seed), fold
    rows = np.resize(random.permutation(held_out), IMPORTANCE_PAIRS)
    fitted, truth, weights = model.model, dataset.labels[rows], row_weights(dataset)[rows]
    own, lent = (
        fitted.transform.apply(model.encoding.apply(dataset.features.iloc[chosen]))
        for chosen in (rows, random.choice(training, IMPORTANCE_PAIRS))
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
