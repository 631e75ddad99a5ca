"""Cross-validation: what the whole fit, with its encoding, tuning and choices, says of rows that it never saw."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.table_model import TableModel
from ..core.wild_values import is_missed, unlearnable_rows
from ..datasets.dataset import Dataset
from ..evaluation.cross_validation import HeldOut, cross_validate
from ..evaluation.holdout import Fold, Holdout, strata_of
from ..evaluation.metrics import METRICS, Outcome
from ..evaluation.score_error import error_percentiles
from ..training.outcomes import class_scores, outcome_on
from ..training.table_fit import fit_table, holdout_of
from ..training.trainer import FitSettings, row_weights
from .importance import losses_without
from .scores import Confusion, OperatingPoint, Score, metric_values, operating_points
from .stream_estimate import StreamEstimate, StreamTally, spot_held_out

MANY_ROWS = 5000  # Above this, fewer folds are enough.


@dataclass(frozen=True)
class DoubtfulLabels:
    """Numeric labels that lie far from the rest, and that the other rows did not foretell. They may be mistyped."""

    places: list[str]  # where each stands in the file
    score_without: Score


@dataclass(frozen=True)
class Validation:
    """What a cross-validation found."""

    folds: int
    metric: str  # the one that leads the report
    scores: dict[str, Score]  # by metric
    guessing: dict[str, float]  # the metrics of always answering the largest class, or the mean
    importance: dict[str, float]  # the accuracy or R² that is lost when an input is scrambled, largest first
    confusion: Confusion | None
    thresholds: list[OperatingPoint]
    error_percentiles: list[float]  # for a quantity
    doubtful_labels: DoubtfulLabels | None
    stream: StreamEstimate | None  # for a model of clips

    @property
    def score(self) -> Score:
        return self.scores[self.metric]

    @property
    def beats_guessing(self) -> bool:
        """Whether the model is clearly better than a guess, if only in finding or ranking a rare class."""
        if self.doubtful_labels and self.doubtful_labels.score_without.interval[0] > 0:
            return True
        telling = [name for name in (self.metric, "balanced_accuracy", "auc") if name in self.scores]
        return any(self.scores[name].interval[0] > self.guessing[name] for name in telling)


def grouped(dataset: Dataset, scheme: str = "auto") -> tuple[Dataset, Holdout]:
    """Return the data set with all the groups that folds must keep whole, and how they were found."""
    holdout = holdout_of(dataset, scheme)
    if dataset.groups is not None:
        units = "files" if _are_files(dataset) else "groups"
        units = f"groups of {dataset.group!r}" if dataset.group else units
        holdout = replace(holdout, description=f"whole {units}; there are {holdout.n_groups:,}")
    return replace(dataset, groups=holdout.groups), holdout


def _are_files(dataset: Dataset) -> bool:
    """Return whether each group is one file."""
    if dataset.files is None or dataset.groups is None:
        return False
    return len(np.unique(dataset.groups)) == len(np.unique(dataset.files.codes))


def plan_folds(dataset: Dataset, holdout: Holdout, count: int | None, seed: int) -> list[Fold]:
    """Return the folds of the estimate. There are none if no class could be both trained on and held out."""
    count = count or (5 if len(dataset.labels) <= MANY_ROWS else 3)
    if dataset.classes and len(lone_classes(dataset, holdout)) == len(dataset.classes):
        return []
    return holdout.folds(strata_of(dataset.labels, not dataset.classes), count, seed)


def lone_classes(dataset: Dataset, holdout: Holdout) -> list[str]:
    """Return the classes that have only one group, or one row."""
    return [name for label, name in enumerate(dataset.classes) if np.ptp(holdout.groups[dataset.labels == label]) == 0]


def validate(
    dataset: Dataset,
    holdout: Holdout,
    settings: FitSettings,
    folds: list[Fold],
    advance: Callable[[], None] = lambda: None,
) -> Validation:
    """Fit afresh in each fold, tuned with `holdout` as the final model is. `advance` is called after each fold."""
    weights = row_weights(dataset)
    lost = np.zeros(len(dataset.input_names))  # the weighted sum, over folds, of what scrambling an input costs
    tallies: list[StreamTally] = []
    wild = np.arange(0) if dataset.classes else unlearnable_rows(dataset.labels)  # They would drown the importance.

    def answer(training: Indices, rows: Indices) -> Outcome:
        part = dataset.take(training)
        if len(part.classes) == 1:
            outcome = _always(dataset.labels[training[0]], dataset, rows)
        else:
            model = fit_table(part, holdout.take(training), settings).model
            outcome = outcome_on(model, dataset, rows)
            if len(sound := np.setdiff1d(rows, wild)):
                lost[:] += losses_without(model, dataset, (training, sound), settings.seed) * weights[sound].sum()
            tallies.extend(_spotted(model, dataset, rows, settings.seed))
        advance()
        return replace(outcome, weights=None if dataset.weights is None else weights[rows])

    held = cross_validate(answer, folds)
    outcome, numeric = held.outcome, not dataset.classes
    groups = holdout.groups[held.rows]
    return Validation(
        folds=len(folds),
        metric=leading_metric(dataset),
        scores={name: Score.of(outcome, METRICS[name], groups) for name in metric_values(outcome, numeric)},
        guessing=metric_values(_guess(outcome, len(dataset.classes)), numeric),
        importance=_importance(dataset, lost, weights, wild),
        confusion=None if numeric else Confusion.of(outcome, dataset.classes),
        thresholds=[] if numeric else operating_points(outcome, dataset.classes),
        error_percentiles=error_percentiles(outcome.predicted[:, 0] - outcome.truth, outcome.shares) if numeric else [],
        doubtful_labels=_doubtful_labels(dataset, held, groups),
        stream=StreamEstimate.of(tallies),
    )


def _importance(dataset: Dataset, lost: Floats, weights: Floats, wild: Indices) -> dict[str, float]:
    """Return the accuracy or R² that each input is worth, largest first, from its summed losses on the sound rows."""
    sound_labels, sound_weights = np.delete(dataset.labels, wild), np.delete(weights, wild)
    mean_lost = lost / sound_weights.sum()
    if not dataset.classes:
        mean_lost /= np.cov(sound_labels, aweights=sound_weights, ddof=0) or 1.0
    by_input = zip(dataset.input_names, mean_lost.tolist(), strict=True)
    return dict(sorted(by_input, key=lambda pair: -pair[1]))


def leading_metric(dataset: Dataset) -> str:
    return "accuracy" if dataset.classes else "r2"


def _always(label: int, dataset: Dataset, rows: Indices) -> Outcome:
    """Return the outcome of a fold whose training rows hold only one class."""
    scores = class_scores(np.zeros((len(rows), 1)), [label], len(dataset.classes))
    return Outcome(dataset.labels[rows], np.full((len(rows), 1), label), scores)


def _spotted(model: TableModel, dataset: Dataset, rows: Indices, seed: int) -> list[StreamTally]:
    """Return what a model of clips finds in a stream of these held-out clips. Any other model gives an empty list."""
    if not dataset.classes or dataset.windows is None or dataset.windows.clips is None:
        return []
    class_names = [dataset.classes[label] for label in dataset.labels[rows]]
    return [spot_held_out(model, dataset.windows.clips.take(rows), class_names, seed)]


def _guess(outcome: Outcome, n_classes: int) -> Outcome:
    """Return the outcome of a model that ignores its inputs."""
    if not n_classes:
        return replace(outcome, predicted=np.full(outcome.predicted.shape, outcome.mean(outcome.truth)))
    shares = np.tile(np.bincount(outcome.truth, outcome.shares, n_classes), (len(outcome.truth), 1))
    scores = class_scores(np.log(shares + np.finfo(float).tiny), np.arange(n_classes), n_classes)
    return replace(outcome, predicted=shares.argmax(axis=1)[:, None], scores=scores)


def _doubtful_labels(dataset: Dataset, held: HeldOut, groups: Indices) -> DoubtfulLabels | None:
    """Return the far labels that their held-out predictions missed, if there are any."""
    if not dataset.far_labels:
        return None
    outcome, row_names = held.outcome, dataset.features.index[held.rows]
    is_doubtful = row_names.isin(list(dataset.far_labels)) & is_missed(outcome.truth, outcome.predicted[:, 0])
    if not is_doubtful.any():
        return None
    sound = ~is_doubtful
    weights = None if outcome.weights is None else outcome.weights[sound]
    rest = Outcome(outcome.truth[sound], outcome.predicted[sound], weights=weights)
    places = [dataset.far_labels[name] for name in sorted(row_names[is_doubtful])]
    return DoubtfulLabels(places, Score.of(rest, METRICS["r2"], groups[sound]))
