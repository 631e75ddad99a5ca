"""Judging held-out outputs, after one slope has corrected their confidence.

The slope stretches the outputs about those of a guess that ignores the features. On noise it falls towards zero, and
leaves that guess.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.arrays import Floats, Indices
from ...evaluation.metrics import METRICS, Metric, Outcome
from ...evaluation.score_error import ScoreError
from .parameters import WeightedRows

SLOPES = 0.01, 4.0
FLOOR = 0.01  # is added to probabilities, so that a few mislabelled rows cannot decide between two models
NEGLIGIBLE_LOG_LOSS, NEGLIGIBLE_SQUARED_ERROR = 1e-3, 5e-5
FIRMNESS = 2.0  # of the belief that the slope is 1, which keeps it finite when a few rows separate perfectly


@dataclass(frozen=True)
class HeldOutScore:
    """How well an attempt's models did on their held-out rows."""

    slope: float
    losses: Floats  # each row's log loss or squared error, times its share of the weight
    outcome: Outcome
    metric: Metric  # accuracy or R²
    negligible: float  # a difference in loss that no user would notice

    @property
    def loss(self) -> float:
        return float(self.losses.sum())

    @cached_property
    def score(self) -> float:
        return float(np.nan_to_num(self.metric.values(self.outcome)[0], nan=1.0))  # A constant target has no R².

    def error_on_new_rows(self, groups: Indices) -> float:
        """Return the score's standard error as a user is shown it. `groups` has a number for each held-out row."""
        return float(np.nan_to_num(ScoreError.of_held_out(self.outcome, self.metric, groups).standard_error[0]))

    @cached_property
    def margin(self) -> float:
        """The error from single rows alone, by which sizes are told apart. All sizes share the luck of the groups."""
        rows = np.arange(len(self.losses))
        error = ScoreError.of_held_out(self.outcome, self.metric, rows, training_share=0.0)
        return float(np.nan_to_num(error.standard_error[0]))


def probabilities(log_odds: Floats) -> Floats:
    """Return the second class's probability from one column of log-odds, or every class's from a column for each."""
    if log_odds.shape[1] == 1:
        return (1 + np.tanh(log_odds / 2)) / 2
    odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def guess(rows: WeightedRows) -> Floats:
    """Return the outputs of the best model that ignores the features."""
    means = np.average(rows.targets, axis=0, weights=rows.weights)
    if rows.numeric:
        return means
    means = means.clip(1e-9, 1 - 1e-9)
    if len(means) == 1:  # Two classes have one output, the log-odds.
        return np.log(means / (1 - means))
    return np.log(means * len(means))


def judge(outputs: Floats, rows: WeightedRows, constant: Floats) -> HeldOutScore:
    """Score the outputs for these rows, after stretching them about the `constant` ones of a guess."""
    leads, shares = outputs - constant, rows.weights / rows.weights.sum()
    if rows.numeric:
        return _judge_numbers(leads[:, 0], (rows.targets - constant)[:, 0], shares)
    slope = _likeliest_slope(leads, rows, constant)
    chances, truth = probabilities(constant + slope * leads), rows.targets
    if truth.shape[1] == 1:
        chances, truth = np.hstack([1 - chances, chances]), np.hstack([1 - truth, truth])
    losses = np.log((1 + FLOOR) / ((chances * truth).sum(axis=1) + FLOOR))
    outcome = Outcome(truth.argmax(axis=1), chances.argmax(axis=1)[:, None], weights=shares)
    return HeldOutScore(slope, shares * losses, outcome, METRICS["accuracy"], NEGLIGIBLE_LOG_LOSS)


def _judge_numbers(leads: Floats, truth: Floats, shares: Floats) -> HeldOutScore:
    """Score numeric outputs at the least-squares slope, pulled towards 1 as if by `FIRMNESS` more rows."""
    belief = FIRMNESS * (shares @ (truth - leads) ** 2) / len(truth) + 1e-12
    slope = float(np.clip((shares @ (leads * truth) + belief) / (shares @ leads**2 + belief), *SLOPES))
    squared_errors = (truth - slope * leads) ** 2
    outcome = Outcome(truth, slope * leads[:, None], weights=shares)
    return HeldOutScore(slope, shares * squared_errors, outcome, METRICS["r2"], NEGLIGIBLE_SQUARED_ERROR)


def _likeliest_slope(leads: Floats, rows: WeightedRows, constant: Floats) -> float:
    """Return the slope with the least log loss, by Newton's method.

    The loss is convex in the slope. A step at most halves or doubles the slope.
    """
    slope = 1.0
    for _ in range(12):
        chances = probabilities(constant + slope * leads)
        expected = (chances * leads).sum(axis=1)
        rise = rows.weights @ (expected - (rows.targets * leads).sum(axis=1)) + FIRMNESS * (slope - 1)
        bend = rows.weights @ ((chances * leads**2).sum(axis=1) - expected**2) + FIRMNESS
        before, slope = slope, min(max(slope - rise / bend, slope / 2, SLOPES[0]), 2 * slope, SLOPES[1])
        if abs(slope - before) < 0.01 * slope:
            break
    return float(slope)
