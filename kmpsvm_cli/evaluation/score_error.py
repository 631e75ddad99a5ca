"""The standard error and the interval of one score. `fit`, `run` and the size curve all take theirs from here.

The error is for one quantity: the mean score that the fitted models would get on new rows from the same source. It is
not the error of a difference between two methods, which is paired, and which `estimate.py` gives.

Let e be a row's score, averaged over the models that were tested on it, for each of N tested rows. Rows of one group
are summed first. A round is one whole cross-validation or one split, and r is the score of each of R rounds. Then

    SE^2 = a var(e) / N + max(0, var(r) - noise) / R

The first term is the luck of the table's rows. The second is the luck of the splits, beyond the noise that comes from
testing other rows in each round; with one round it is 0.

The allowance a is 1 where no tested row trains any model. In a cross-validation each row also moves the models that
test the others, so it is 1.3. On pure noise a row moves them most, so it rises to 1.6 as a score falls from three
quarters of its range to the middle. With few rows or groups the error widens by Student's t, so that two errors on
each side always reach about as far as a 95% interval.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from ..core.arrays import Floats, Indices
from .metrics import Metric, Outcome, ratio

# Both allowances come from simulated tables, with other seeds than those of benchmarks/score_errors.py.
USUAL_ALLOWANCE = 1.3
NOISE_ALLOWANCE = 1.6
NEAR_THE_MIDDLE = 0.25  # of a metric's range
SHARE_IN_CROSS_VALIDATION = 0.5  # A row trains at least this share of the models, as it does with two folds.
NORMAL_REACH = 1.96  # standard errors on each side of a 95% interval
WIDEST_LOG_REACH = 5.0


@dataclass(frozen=True)
class ScoredRows:
    """How much the rows behind a score can tell. Unequal weights count as fewer equal ones (Kish, 1965)."""

    n_rows: float
    n_groups: float
    training_share: float  # the mean share of the models that a tested row helped to train

    @classmethod
    def of(cls, row_shares: Floats, groups: Indices, training_share: float) -> Self:
        """`row_shares` are weights that sum to 1, and `groups` are numbered from 0."""
        group_shares = np.bincount(groups, row_shares)
        return cls(1 / float(row_shares @ row_shares), 1 / float(group_shares @ group_shares), training_share)

    @property
    def widening(self) -> float:
        """Student's t over the normal's reach. Few groups tell their own spread poorly, so errors widen by this."""
        return float(stats.t.ppf(0.975, max(1.0, self.n_groups - 1)) / stats.norm.ppf(0.975))

    def effective_count(self, share: Floats, variance: Floats) -> Floats:
        """Return the number of independent rows that would give a share between 0 and 1 this variance.

        That is the rows over Kish's design effect. It lies between the number of groups and the number of rows.
        """
        if np.isinf(self.n_rows):  # The rows are a whole population.
            return np.full(len(share), np.inf)
        # A perfect score shows nothing of how errors cluster. One more error, shared by a whole group, decides it.
        variance_of_one_row = share * (1 - share) + 1 / self.n_rows
        variance_of_share = variance + 1 / (self.n_rows * self.n_groups)
        return np.clip(variance_of_one_row / variance_of_share, self.n_groups, self.n_rows)


@dataclass(frozen=True)
class ScoreError:
    """The scores of several models on the same rows, each with its own error. Every array has a value for each."""

    metric: Metric
    score: Floats
    row_variance: Floats  # var(e) / N
    split_variance: Floats  # the formula's second term
    rows: ScoredRows

    @classmethod
    def of_held_out(
        cls, outcome: Outcome, metric: Metric, groups: Indices, training_share: float = SHARE_IN_CROSS_VALIDATION
    ) -> Self:
        """Return the error from one round, by default a cross-validation. `groups` numbers the outcome's rows."""
        groups = np.unique(groups, return_inverse=True)[1]
        score = metric.values(outcome)
        row_effects = outcome.shares[:, None] * (metric.row_scores(outcome) - score)
        group_effects = np.column_stack([np.bincount(groups, column) for column in row_effects.T])
        n_groups = len(group_effects)
        row_variance = np.sum(group_effects**2, axis=0) * n_groups / max(1, n_groups - 1)
        rows = ScoredRows.of(outcome.shares, groups, training_share)
        return cls(metric, score, row_variance, np.zeros(len(score)), rows)

    @property
    def standard_error(self) -> Floats:
        """The standard error. For classes it includes one row's worth, since a perfect score is still uncertain."""
        error = self.rows.widening * np.sqrt(self._variance)
        if not self._is_share:
            return error
        one_row = self._span / self._effective_rows
        return np.minimum(np.hypot(error, one_row), self._span / 2)  # No share can vary by more than half its range.

    def interval(self) -> tuple[Floats, Floats]:
        """Return the low and the high ends of the 95% interval, which stays within the metric's limits."""
        if self._is_share:
            return self._interval_of_share()
        finite_limits = [limit for limit in self.metric.limits if np.isfinite(limit)]
        if finite_limits:
            return self._interval_beside_limit(finite_limits[0])
        reach = NORMAL_REACH * self.standard_error
        return self.score - reach, self.score + reach

    @property
    def _variance(self) -> Floats:
        return self._allowance * self.row_variance + self.split_variance

    @property
    def _allowance(self) -> Floats:
        """The factor a of the formula."""
        in_cross_validation = np.full(len(self.score), USUAL_ALLOWANCE)
        if self._is_share:
            from_middle = np.abs(self._share - 0.5)
            in_cross_validation = np.interp(from_middle, [0, NEAR_THE_MIDDLE], [NOISE_ALLOWANCE, USUAL_ALLOWANCE])
        part_in_training = min(1.0, self.rows.training_share / SHARE_IN_CROSS_VALIDATION)
        return 1 + (in_cross_validation - 1) * part_in_training

    @property
    def _is_share(self) -> bool:
        """Whether the metric has two limits, so that a score is a share of the way from one to the other."""
        return bool(np.isfinite(self.metric.limits).all())

    @property
    def _span(self) -> float:
        least, most = self.metric.limits
        return most - least

    @property
    def _share(self) -> Floats:
        return np.clip((self.score - self.metric.limits[0]) / self._span, 0, 1)

    @property
    def _effective_rows(self) -> Floats:
        return self.rows.effective_count(self._share, self.row_variance / self._span**2) / self._allowance

    def _interval_of_share(self) -> tuple[Floats, Floats]:
        """Wilson's interval for the rows that these are worth, adjusted for few groups (Korn and Graubard, 1998)."""
        share = self._share
        # A metric such as balanced accuracy can vary more than a plain share of as many rows does.
        variance_per_row = ratio(self._variance / self._span**2, share * (1 - share))
        rows = 1 / np.maximum(1 / self._effective_rows, variance_per_row)
        # The adjustment stops where each group would count as a single row.
        fewest_rows = np.minimum(rows, self.rows.n_groups / self._allowance)
        low, high = wilson(share, np.maximum(rows / self.rows.widening**2, fewest_rows))
        least = self.metric.limits[0]
        return least + self._span * low, least + self._span * high

    def _interval_beside_limit(self, limit: float) -> tuple[Floats, Floats]:
        """Return an interval that is symmetric in the log of the distance from the limit, as for RMSE or 1 - R²."""
        distance = self.score - limit
        one_group = self.rows.widening / self.rows.n_groups
        relative_error = np.maximum(ratio(self.standard_error, np.abs(distance)), one_group)
        factor = np.exp(np.minimum(WIDEST_LOG_REACH, NORMAL_REACH * relative_error))
        far_end, near_end = limit + distance * factor, limit + distance / factor
        return np.minimum(far_end, near_end), np.maximum(far_end, near_end)


def wilson(share: Floats, n_rows: Floats) -> tuple[Floats, Floats]:
    """Wilson's (1927) 95% interval for a share of so many independent rows."""
    pull = NORMAL_REACH**2 / n_rows
    middle = (share + pull / 2) / (1 + pull)
    half_width = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.clip(middle - half_width, 0, share), np.clip(middle + half_width, share, 1)


def error_percentiles(errors: Floats, weights: Floats) -> list[float]:
    """Return the absolute errors that a new row stays within 1%, 2%, ...

    of the time, as far as there are rows to tell.
    """
    order = np.argsort(np.abs(errors))
    covered = np.cumsum(weights[order]) / (weights.sum() + weights.mean())  # The new row counts as one more.
    places = np.searchsorted(covered, np.arange(1, 100) / 100 - 1e-12)
    return np.abs(errors)[order[places[places < len(errors)]]].tolist()
