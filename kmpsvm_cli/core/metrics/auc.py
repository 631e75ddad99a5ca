"""The area under the ROC curve."""

import numpy as np
from scipy.stats import rankdata

from ..arrays import Floats
from .metric import Metric, Outcome


class AreaUnderCurve(Metric):
    """With more than two classes, the mean over those that occur of each one's area against the rest."""

    title = "AUC"
    limits = (0, 1)
    needs_scores = True

    def row_scores(self, outcome: Outcome) -> Floats:
        present, scores = np.unique(outcome.truth), outcome.scores
        if scores is None or len(present) < 2:
            return np.full(outcome.predicted.shape, np.nan)
        if scores.shape[2] == 2:
            return _against_the_rest(outcome.truth == 1, scores[:, :, 1])
        return np.mean([_against_the_rest(outcome.truth == own, scores[:, :, own]) for own in present], axis=0)


def _against_the_rest(positive: np.ndarray, scores: Floats) -> Floats:
    """A row's effect follows from the share of the other side that it is rightly ordered against."""
    ranks, n_rows = rankdata(scores, axis=0), len(scores)
    n_positive, n_negative = positive.sum(), (~positive).sum()
    above = (ranks[positive] - rankdata(scores[positive], axis=0)) / n_negative
    below = 1 - (ranks[~positive] - rankdata(scores[~positive], axis=0)) / n_positive
    area = above.mean(axis=0)
    row_scores = np.empty(scores.shape)
    row_scores[positive] = area + (above - area) * n_rows / n_positive
    row_scores[~positive] = area + (below - area) * n_rows / n_negative
    return row_scores
