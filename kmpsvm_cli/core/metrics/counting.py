"""Metrics that are made from counts of right and wrong classes."""

from abc import abstractmethod

import numpy as np

from ..arrays import Floats
from .metric import Metric, Outcome

STEP = 1e-4  # relative, for slopes by central differences


class Accuracy(Metric):
    title = "accuracy"
    limits = (0, 1)

    def row_scores(self, outcome: Outcome) -> Floats:
        return outcome.hits.astype(float)

    def values(self, outcome: Outcome) -> Floats:
        return outcome.hits.mean(axis=0)


class CountingMetric(Metric):
    @abstractmethod
    def of_counts(self, hits: Floats, actual: Floats, predicted: Floats) -> Floats:
        """From each class's rows that are rightly predicted, that it has, and that are predicted: (classes, models)."""

    def values(self, outcome: Outcome) -> Floats:
        return self.of_counts(*_counts(outcome))

    def row_scores(self, outcome: Outcome) -> Floats:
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
        return self.of_counts(*counts) + len(effects) * (effects - effects.mean(axis=0))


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
    """The correlation of the true with the predicted classes; 0 where either is always the same."""

    title = "MCC"
    limits = (-1, 1)

    def of_counts(self, hits: Floats, actual: Floats, predicted: Floats) -> Floats:
        covariance = hits.sum(axis=0) * actual.sum(axis=0) - (actual * predicted).sum(axis=0)
        spreads = [totals.sum(axis=0) ** 2 - (totals**2).sum(axis=0) for totals in (actual, predicted)]
        return ratio(covariance, np.sqrt(spreads[0] * spreads[1]))


def ratio(top: Floats, bottom: Floats) -> Floats:
    """0 where the bottom is 0."""
    return np.divide(top, bottom, out=np.zeros(top.shape), where=bottom != 0)


def _counts(outcome: Outcome) -> Floats:
    """Hits, actual and predicted, (3, classes, models)."""
    n_models = outcome.predicted.shape[1]
    n_classes = 1 + max(outcome.truth.max(), outcome.predicted.max())
    cells = outcome.predicted * n_models + np.arange(n_models)
    hits = np.bincount(cells[outcome.hits], minlength=n_classes * n_models)
    actual = np.repeat(np.bincount(outcome.truth, minlength=n_classes), n_models)
    predicted = np.bincount(cells.ravel(), minlength=n_classes * n_models)
    return np.array([hits, actual, predicted], dtype=float).reshape(3, n_classes, n_models)
