"""Metrics for a numeric target."""

import numpy as np

from ..arrays import Floats
from .counting import ratio
from .metric import Metric, Outcome


class MeanAbsoluteError(Metric):
    title = "MAE"
    limits = (0, np.inf)
    numeric = True
    higher_is_better = False

    def row_scores(self, outcome: Outcome) -> Floats:
        return np.abs(outcome.predicted - outcome.truth[:, None])


class RootMeanSquaredError(Metric):
    title = "RMSE"
    limits = (0, np.inf)
    numeric = True
    higher_is_better = False

    def row_scores(self, outcome: Outcome) -> Floats:
        squares = (outcome.predicted - outcome.truth[:, None]) ** 2
        root = np.sqrt(squares.mean(axis=0))
        return root + ratio(squares - root**2, 2 * root)


class RSquared(Metric):
    """1 less the squared error over the target's variance. Of a constant target, 1 if exact and otherwise 0."""

    title = "R²"
    limits = (-np.inf, 1)
    numeric = True

    def row_scores(self, outcome: Outcome) -> Floats:
        squares = (outcome.predicted - outcome.truth[:, None]) ** 2
        deviations = (outcome.truth - outcome.truth.mean())[:, None] ** 2
        if len(squares) < 2:
            return np.full(squares.shape, np.nan)
        if not deviations.any():
            return np.where(squares.any(axis=0), 0.0, np.ones(squares.shape))
        unexplained = squares.mean(axis=0) / deviations.mean()
        return 1 - unexplained - (squares - unexplained * deviations) / deviations.mean()
