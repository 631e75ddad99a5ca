"""Predictions against the truth, as the records that both `fit` and `predict` print and write as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from ..core.arrays import Indices
from ..core.table_model import rare_class
from ..evaluation.metrics import METRICS, Metric, Outcome
from ..evaluation.score_error import ScoreError

THRESHOLDS = (0.9, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)
MOST_THRESHOLDS = 6


@dataclass(frozen=True)
class Score:
    """A metric's value on held-out rows, and how sure that is."""

    estimate: float
    standard_error: float
    interval: tuple[float, float]  # 95%

    @classmethod
    def of(cls, outcome: Outcome, metric: Metric, groups: Indices) -> Self:
        """Return the score of one model's cross-validation. `groups` has a number for each row of the outcome."""
        error = ScoreError.of_held_out(outcome, metric, groups)
        (low,), (high,) = error.interval()
        return cls(float(error.score[0]), float(error.standard_error[0]), (float(low), float(high)))


def metric_values(outcome: Outcome, numeric: bool) -> dict[str, float]:
    """Return the value of every metric that is defined for this outcome of one model, by the metric's name."""
    values = {
        name: float(metric.values(outcome)[0])
        for name, metric in METRICS.items()
        if metric.numeric == numeric and (outcome.scores is not None or not metric.needs_scores)
    }
    return {name: value for name, value in values.items() if np.isfinite(value)}


@dataclass(frozen=True)
class Confusion:
    """How often each class was taken for each other one."""

    confusion: list[list[float]]  # a row for each true class
    recall: dict[str, float | None]
    precision: dict[str, float | None]

    @classmethod
    def of(cls, outcome: Outcome, classes: Sequence[str]) -> Self:
        """Count an outcome's answers.

        A true class that the model lacks has the number after its last. Such rows count as errors.
        """
        n, weights = len(classes), outcome.weights
        counts = np.zeros((n + 1, n + 1), dtype=int if weights is None else float)
        np.add.at(counts, (outcome.truth, outcome.predicted[:, 0]), 1 if weights is None else weights)

        def shares_right(totals: np.ndarray) -> dict[str, float | None]:
            return {name: _share(counts[j, j], totals[j]) for j, name in enumerate(classes)}

        return cls(counts[:n, :n].tolist(), shares_right(counts.sum(axis=1)), shares_right(counts.sum(axis=0)))


@dataclass(frozen=True)
class OperatingPoint:
    """The recall and the precision that one choice of `--threshold` and `--positive` would give."""

    positive: str
    threshold: float
    recall: float | None
    precision: float | None


def operating_points(outcome: Outcome, classes: Sequence[str]) -> list[OperatingPoint]:
    """Return thresholds to try if one of two classes is rare. They go down to well under its mean probability."""
    rare = rare_class(outcome.truth, outcome.shares)
    if len(classes) != 2 or outcome.scores is None or rare is None:
        return []
    probabilities, actual = softmax(outcome.scores[:, 0], axis=1)[:, rare], outcome.truth == rare
    lowest = min(0.2, float(outcome.mean(probabilities)) / 5)
    points = []
    thresholds = [threshold for threshold in THRESHOLDS if threshold >= lowest]
    for threshold in thresholds[-MOST_THRESHOLDS:]:
        raised = probabilities >= threshold
        found = outcome.shares @ (raised & actual)
        recall, precision = _share(found, outcome.shares @ actual), _share(found, outcome.shares @ raised)
        points.append(OperatingPoint(classes[rare], threshold, recall, precision))
    return points


def _share(part: float, total: float) -> float | None:
    return float(part / total) if total else None
