"""The measures of a prediction's quality. `METRICS`, at the foot, has the names that configs and tables use.

To add one, write a `Metric` with a `title` and `row_scores`, and list it there. Where it is not defined it gives NaN,
never a stand-in.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar

import numpy as np

from ..core.arrays import Floats
from ..core.ties import first_largest


@dataclass(frozen=True)
class Outcome:
    """What several models said about the same rows."""

    truth: np.ndarray  # (rows,) class numbers from 0, or a numeric target
    predicted: np.ndarray  # (rows, models)
    scores: Floats | None = None  # (rows, models, classes), if they order the rows by how likely each class is
    weights: Floats | None = None  # (rows,)
    losses: Floats | None = None  # (rows, models) a finer measure, which decides between models that tie

    @property
    def shares(self) -> Floats:
        """The rows' weights, scaled so that they sum to 1."""
        if self.weights is None:
            return np.full(len(self.truth), 1 / len(self.truth))
        return self.weights / self.weights.sum()

    def mean(self, values: np.ndarray) -> Floats:
        """Return the weighted mean of the values over the rows."""
        return np.average(values, axis=0, weights=self.weights)

    @property
    def hits(self) -> np.ndarray:
        """Whether each model gave each row its true class, as an array of (rows, models)."""
        return self.predicted == self.truth[:, None]

    @classmethod
    def of_more_rows(cls, parts: Sequence["Outcome"]) -> "Outcome":
        """Return one outcome from several that have different rows, such as those of a cross-validation's folds."""
        return cls(*(_joined([getattr(part, field.name) for part in parts], 0) for field in fields(cls)))

    @classmethod
    def of_more_models(cls, parts: Sequence["Outcome"]) -> "Outcome":
        """Return one outcome from several that have the same rows and different models."""
        columns = {name: _joined([getattr(part, name) for part in parts], 1) for name in _BY_MODEL}
        return replace(parts[0], **columns)


_BY_MODEL = ("predicted", "scores", "losses")


def _joined(arrays: list[Any], axis: int) -> Any:
    """Return the arrays end to end, or None if any of them is None."""
    return None if any(array is None for array in arrays) else np.concatenate(arrays, axis)


class Metric(ABC):
    """A measure of how good predictions are. Its class variables say how the rest of the program may use it."""

    title: ClassVar[str]
    numeric: ClassVar[bool] = False  # for a numeric target
    higher_is_better: ClassVar[bool] = True
    needs_scores: ClassVar[bool] = False
    is_mean: ClassVar[bool] = False  # of a score that each row has by itself, so that any few rows can be scored
    in_target_units: ClassVar[bool] = False  # so that it has no scale of its own
    limits: ClassVar[tuple[float, float]] = (-np.inf, np.inf)  # A stored value outside these is a mistake.

    @abstractmethod
    def row_scores(self, outcome: Outcome) -> Floats:
        """Return a score for each row and model. A model's mean score is the metric, and their spread gives its error.

        Where the metric is no mean over rows, a row's score is the metric plus that row's first-order effect on it.
        """

    def values(self, outcome: Outcome) -> Floats:
        """Return the metric of each model, or NaN where it is not defined."""
        return outcome.mean(self.row_scores(outcome))

    def suits(self, truth: np.ndarray, n_classes: int) -> bool:
        """Return whether these rows can be scored by themselves.

        If one fold's cannot, all held-out rows are scored as one.
        """
        if self.is_mean:
            return True
        return len(np.unique(truth)) >= (2 if self.numeric else max(2, n_classes))

    @property
    def sign(self) -> int:
        """The factor, 1 or -1, that makes a higher value of this metric a better one."""
        return 1 if self.higher_is_better else -1

    def best(self, values: Floats) -> int:
        """Return the position of the best value, or of the first of several equally good ones. NaN is the worst."""
        return first_largest(np.nan_to_num(self.sign * np.asarray(values, dtype=float), nan=-np.inf))

    def error_ends(self, mean: Any, error: Any) -> Floats:
        """Return the low and the high ends of bars or a band, cut off at what this metric can be."""
        reach = np.nan_to_num(np.asarray(error, dtype=float))
        return np.clip([mean - reach, mean + reach], *self.limits)


STEP = 1e-4  # relative, for slopes by central differences


class Accuracy(Metric):
    title = "accuracy"
    is_mean = True
    limits = (0, 1)

    def row_scores(self, outcome: Outcome) -> Floats:
        return outcome.hits.astype(float)

    def values(self, outcome: Outcome) -> Floats:
        return outcome.mean(outcome.hits)


class CountingMetric(Metric):
    """A metric that is computed from counts for each class. It is not defined on rows of one class."""

    @abstractmethod
    def of_counts(self, hits: Floats, actual: Floats, predicted: Floats) -> Floats:
        """Return the metric from the counts of right, true and predicted rows, each shaped (classes, models)."""

    def values(self, outcome: Outcome) -> Floats:
        values = self.of_counts(*_counts(outcome))
        return values if np.ptp(outcome.truth) else np.full(len(values), np.nan)

    def row_scores(self, outcome: Outcome) -> Floats:
        """Return each row's effect on the metric.

        It adds to up to three counts, so that is the sum of the slopes in those.
        """
        counts = _counts(outcome)
        slopes = np.zeros(counts.shape)
        for place in np.ndindex(counts.shape[:2]):
            more, fewer = counts.copy(), counts.copy()
            more[place] *= 1 + STEP
            fewer[place] *= 1 - STEP
            slopes[place] = ratio(self.of_counts(*more) - self.of_counts(*fewer), more[place] - fewer[place])
        for_hit, for_actual, for_predicted = slopes
        effects = for_actual[outcome.truth] + np.take_along_axis(for_predicted, outcome.predicted, axis=0)
        effects += np.where(outcome.hits, for_hit[outcome.truth], 0.0)
        return self.values(outcome) + len(effects) * (effects - outcome.mean(effects))


class BalancedAccuracy(CountingMetric):
    """The mean recall of the classes that occur."""

    title = "balanced accuracy"
    limits = (0, 1)

    def of_counts(self, hits: Floats, actual: Floats, predicted: Floats) -> Floats:
        return ratio(hits, actual).sum(axis=0) / np.count_nonzero(actual, axis=0)


class MacroF1(CountingMetric):
    """The mean F1 of the classes that occur or are predicted."""

    title = "macro F1"
    limits = (0, 1)

    def of_counts(self, hits: Floats, actual: Floats, predicted: Floats) -> Floats:
        return ratio(2 * hits, actual + predicted).sum(axis=0) / np.count_nonzero(actual + predicted, axis=0)


class Matthews(CountingMetric):
    """The correlation of the true with the predicted classes. A model that always says the same has none: 0."""

    title = "MCC"
    limits = (-1, 1)

    def of_counts(self, hits: Floats, actual: Floats, predicted: Floats) -> Floats:
        covariance = hits.sum(axis=0) * actual.sum(axis=0) - (actual * predicted).sum(axis=0)
        spreads = [totals.sum(axis=0) ** 2 - (totals**2).sum(axis=0) for totals in (actual, predicted)]
        return ratio(covariance, np.sqrt(spreads[0] * spreads[1]))


def ratio(top: Floats, bottom: Floats) -> Floats:
    """Return the top divided by the bottom, or 0 where the bottom is 0."""
    return np.divide(top, bottom, out=np.zeros(top.shape), where=bottom != 0)


def _counts(outcome: Outcome) -> Floats:
    """Return each class's weighted counts of right, true and predicted rows, as an array of (3, classes, models)."""
    n_models = outcome.predicted.shape[1]
    n_classes = 1 + max(outcome.truth.max(), outcome.predicted.max())
    cells = outcome.predicted * n_models + np.arange(n_models)
    weights = np.ones(len(cells)) if outcome.weights is None else outcome.weights / outcome.weights.mean()
    of_cells = np.broadcast_to(weights[:, None], cells.shape)
    hits = np.bincount(cells[outcome.hits], of_cells[outcome.hits], n_classes * n_models)
    actual = np.repeat(np.bincount(outcome.truth, weights, n_classes), n_models)
    predicted = np.bincount(cells.ravel(), of_cells.ravel(), n_classes * n_models)
    return np.array([hits, actual, predicted], dtype=float).reshape(3, n_classes, n_models)


class AreaUnderCurve(Metric):
    """With more than two classes, the mean over those that occur of each one's area against the rest."""

    title = "AUC"
    limits = (0, 1)
    needs_scores = True

    def row_scores(self, outcome: Outcome) -> Floats:
        present, scores = np.unique(outcome.truth), outcome.scores
        if scores is None or len(present) < 2:
            return np.full(outcome.predicted.shape, np.nan)
        positives = [1] if scores.shape[2] == 2 else present
        areas = [_area(outcome.truth == positive, scores[:, :, positive], outcome.shares) for positive in positives]
        return np.mean(areas, axis=0)


def _area(positive: np.ndarray, scores: Floats, shares: Floats) -> Floats:
    """Return the row scores of one class's area under the curve.

    A row's effect follows from the share of the other side that it is rightly ordered against.
    """
    above = _share_below(scores[positive], scores[~positive], shares[~positive])
    below = 1 - _share_below(scores[~positive], scores[positive], shares[positive])
    area = np.average(above, axis=0, weights=shares[positive])
    row_scores = np.empty(scores.shape)
    row_scores[positive] = area + (above - area) / shares[positive].sum()
    row_scores[~positive] = area + (below - area) / shares[~positive].sum()
    return row_scores


def _share_below(scores: Floats, others: Floats, weights: Floats) -> Floats:
    """For each score, the share of the others in its column that are lower. A tie counts half."""
    shares = np.empty(scores.shape)
    for model, order in enumerate(np.argsort(others, axis=0).T):
        ordered = others[order, model]
        totals = np.append(0.0, np.cumsum(weights[order]))
        lower = np.searchsorted(ordered, scores[:, model], "left")
        not_higher = np.searchsorted(ordered, scores[:, model], "right")
        shares[:, model] = (totals[lower] + totals[not_higher]) / (2 * totals[-1])
    return shares


class MeanAbsoluteError(Metric):
    title = "MAE"
    is_mean = True
    in_target_units = True
    limits = (0, np.inf)
    numeric = True
    higher_is_better = False

    def row_scores(self, outcome: Outcome) -> Floats:
        return np.abs(outcome.predicted - outcome.truth[:, None])


class RootMeanSquaredError(Metric):
    title = "RMSE"
    in_target_units = True
    limits = (0, np.inf)
    numeric = True
    higher_is_better = False

    def row_scores(self, outcome: Outcome) -> Floats:
        squares = (outcome.predicted - outcome.truth[:, None]) ** 2
        root = np.sqrt(outcome.mean(squares))
        return root + ratio(squares - root**2, 2 * root)


class RSquared(Metric):
    """The share of the target's variance that is explained. It is not defined for a constant target."""

    title = "R²"
    limits = (-np.inf, 1)
    numeric = True

    def row_scores(self, outcome: Outcome) -> Floats:
        squares = (outcome.predicted - outcome.truth[:, None]) ** 2
        deviations = (outcome.truth - outcome.mean(outcome.truth))[:, None] ** 2
        if not np.ptp(outcome.truth):
            return np.full(squares.shape, np.nan)
        unexplained = outcome.mean(squares) / outcome.mean(deviations)
        return 1 - unexplained - (squares - unexplained * deviations) / outcome.mean(deviations)


METRICS: dict[str, Metric] = {
    "accuracy": Accuracy(),
    "balanced_accuracy": BalancedAccuracy(),
    "macro_f1": MacroF1(),
    "mcc": Matthews(),
    "auc": AreaUnderCurve(),
    "rmse": RootMeanSquaredError(),
    "mae": MeanAbsoluteError(),
    "r2": RSquared(),
}
