"""Predictions against the truth, as the records that both `fit` and `predict` print and write as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import log_softmax, softmax

from ..core.arrays import Floats, Indices
from ..core.problem import LogOdds
from ..core.table_model import rare_class
from ..evaluation.metrics import METRICS, Metric, Outcome
from ..evaluation.score_error import ScoreError

IMPOSSIBLE = -1e3  # the log-probability of a class that a model never saw
THRESHOLDS = (0.9, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)
MOST_THRESHOLDS = 6


@dataclass(frozen=True)
class Score:
    """A metric on held-out rows."""

    estimate: float
    standard_error: float
    interval: tuple[float, float]  # 95%

    @classmethod
    def of(cls, outcome: Outcome, metric: Metric, groups: Indices) -> Self:
        """The score of one model's cross-validation. `groups` has a number for each row of the outcome."""
        error = ScoreError.of_held_out(outcome, metric, groups)
        (low,), (high,) = error.interval()
        return cls(float(error.score[0]), float(error.standard_error[0]), (float(low), float(high)))


def metric_values(outcome: Outcome, numeric: bool) -> dict[str, float]:
    """Every metric that this outcome of one model has."""
    values = {
        name: float(metric.values(outcome)[0])
        for name, metric in METRICS.items()
        if metric.numeric == numeric and (outcome.scores is not None or not metric.needs_scores)
    }
    return {name: value for name, value in values.items() if np.isfinite(value)}


def class_scores(log_odds: Floats, places: Sequence[int] | Indices, n_classes: int) -> Floats:
    """(rows, 1, classes) as an `Outcome` holds them, from a model whose own classes are at these places."""
    scores = np.full((len(log_odds), n_classes), IMPOSSIBLE)
    scores[:, places] = log_softmax(log_odds, axis=1)
    return LogOdds(n_classes).scores(np.diff(scores) if n_classes == 2 else scores)[:, None]


@dataclass(frozen=True)
class Confusion:
    confusion: list[list[float]]  # a row for each true class
    recall: dict[str, float | None]
    precision: dict[str, float | None]

    @classmethod
    def of(cls, outcome: Outcome, classes: Sequence[str]) -> Self:
        """A row whose class is one past the last is an error, but is not in the matrix."""
        n, weights = len(classes), outcome.weights
        counts = np.zeros((n + 1, n + 1), dtype=int if weights is None else float)
        np.add.at(counts, (outcome.truth, outcome.predicted[:, 0]), 1 if weights is None else weights)

        def shares_right(totals: np.ndarray) -> dict[str, float | None]:
            return {name: _share(counts[j, j], totals[j]) for j, name in enumerate(classes)}

        return cls(counts[:n, :n].tolist(), shares_right(counts.sum(axis=1)), shares_right(counts.sum(axis=0)))


@dataclass(frozen=True)
class OperatingPoint:
    """What `--threshold` and `--positive` would give."""

    positive: str
    threshold: float
    recall: float | None
    precision: float | None


def operating_points(outcome: Outcome, classes: Sequence[str]) -> list[OperatingPoint]:
    """If one of two classes is rare: thresholds that go down to well under its mean probability."""
    rare = rare_class(outcome.truth, outcome.shares)
    if len(classes) != 2 or outcome.scores is None or rare is None:
        return []
    probabilities, actual = softmax(outcome.scores[:, 0], axis=1)[:, rare], outcome.truth == rare
    lowest = min(0.2, float(outcome.mean(probabilities)) / 5)
    points = []
    for threshold in [one for one in THRESHOLDS if one >= lowest][-MOST_THRESHOLDS:]:
        raised = probabilities >= threshold
        found = outcome.shares @ (raised & actual)
        shares = _share(found, outcome.shares @ actual), _share(found, outcome.shares @ raised)
        points.append(OperatingPoint(classes[rare], threshold, *shares))
    return points


def _share(part: float, total: float) -> float | None:
    return float(part / total) if total else None
