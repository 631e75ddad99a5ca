"""From each realisation's scores on its test rows to the terms that errors are made of.

`estimate.py` gives the formula for a comparison, and `score_error.py` that for one score. The letters here are theirs.
A unit is what counts as independent: a row, or a group of rows.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from ..core.arrays import Floats, Indices
from .estimate import Estimate, column_squares
from .metrics import Metric
from .score_error import ScoredRows, ScoreError

BATCHES = 64  # A realisation's test rows are kept as this many sums, which is enough to tell w.


class Resampling:
    """Which rows each realisation was trained and scored on."""

    def __init__(
        self,
        tested: Sequence[Indices],
        groups: Indices | None,
        population: bool = False,
        most_units: int | None = None,
        trained: Sequence[Indices] | None = None,
    ) -> None:
        """If the rows are a whole `population`, they add no error of their own.

        No more than `most_units` rows or groups count as independent, however many seem distinct. Without `trained`,
        each realisation learnt from the rows that score it, as in a cross-validation.
        """
        rows, places, times_tested = np.unique(np.concatenate(tested), return_inverse=True, return_counts=True)
        self.n_rows, self.population = len(rows), population
        self._units = np.arange(len(rows)) if groups is None else np.unique(groups[rows], return_inverse=True)[1]
        self._unit_shares = np.bincount(self._units) / len(rows)
        n_units = len(self._unit_shares)
        # Published splits may hold one row several times, each time scaled differently.
        self._disguises = max(1.0, n_units / (most_units or n_units))
        # For each realisation, the places of its test rows among all the rows that are ever tested.
        self._places = np.split(places, np.cumsum([len(test) for test in tested])[:-1])

        self._count_type = np.min_scalar_type(times_tested.max())  # Hits are summed in as few bytes as hold them.
        self._to_units = sparse.csr_array((1 / (times_tested * len(rows)), (self._units, np.arange(len(rows)))))
        generator = np.random.default_rng(0)
        self._spreaders = [self._spreader(test) for test in self._places]
        self._batchers = [self._batcher(test, generator) for test in self._places]

        training_units = [np.unique(training if groups is None else groups[training]) for training in trained or tested]
        overlap = _overlap(training_units)
        self.one_training_set = overlap == 1
        self._fixed_test_set = trained is not None and bool(np.all(times_tested == len(tested)))
        mean_training_units = float(np.mean([len(units) for units in training_units]))
        self._training_share = max(overlap, mean_training_units / (most_units or np.inf))

    def estimates(self, values: Floats, row_scores: Iterable[np.ndarray | None], counted: bool) -> Estimate:
        """`values` is (realisations, quantities), and each realisation's row scores are (rows, quantities).

        `counted` says that the metric is one of classes.
        """
        if self.population:
            return replace(Estimate.of_splits(values), one_training_set=self.one_training_set)
        n_units, n_quantities = len(self._unit_shares), values.shape[1]
        row_sums = np.zeros((self.n_rows, n_quantities), self._count_type)
        batch_sums = []
        for spreader, batcher, scores in zip(self._spreaders, self._batchers, row_scores, strict=True):
            if scores is None or n_units == 1:
                row_sums = row_sums + np.nan
                batch_sums.append(np.full((batcher.shape[0], n_quantities), np.nan))
            else:
                row_sums = row_sums + spreader @ scores
                batch_sums.append(batcher @ scores)
        unit_effects = self._to_units @ row_sums
        unit_effects -= self._unit_shares[:, None] * unit_effects.sum(axis=0)
        unit_effects *= np.sqrt(self._disguises * n_units / max(n_units - 1, 1))
        batch_effects = self._batch_effects(np.concatenate(batch_sums, dtype=float))
        # Counts of classes are of a known scale, which float32 holds in half the memory.
        precision = np.float32 if counted else np.float64
        return Estimate(
            values,
            unit_effects.astype(precision, copy=False),
            batch_effects.astype(precision, copy=False),
            floor=self._disguises / self.n_rows if counted else 0.0,
            shared_training=self._hidden_spread(),
            fixed_test_set=self._fixed_test_set,
            one_training_set=self.one_training_set,
        )

    def score_error(self, estimate: Estimate, metric: Metric) -> ScoreError:
        """Return the error of each score by itself, from what `estimates` gave."""
        if self.population:
            exact = np.zeros(len(estimate.mean))
            return ScoreError(metric, estimate.mean, exact, estimate.error**2, ScoredRows(np.inf, np.inf, 0.0))
        rows_have_one_role = self._fixed_test_set or self.one_training_set
        scored = ScoredRows(
            n_rows=self.n_rows / self._disguises,
            n_groups=1 / float(self._unit_shares @ self._unit_shares) / self._disguises,
            training_share=0.0 if rows_have_one_role else self._training_share,
        )
        return ScoreError(metric, estimate.mean, column_squares(estimate.units), self._split_variance(estimate), scored)

    def _split_variance(self, estimate: Estimate) -> Floats:
        """max(0, var(r) - noise) / R, over the rounds."""
        rounds = self._rounds()
        if len(rounds) == 1:
            return np.zeros(len(estimate.mean))
        round_scores = np.array([estimate.splits[members].mean(axis=0) for members in rounds])
        # The noise of testing m of the N rows is w (1 / m - 1 / N), and the batches give it for one realisation.
        in_realisation = np.mean([len(test) for test in self._places])
        in_round = in_realisation * len(self._places) / len(rounds)
        of_realisation, of_round = 1 / np.array([in_realisation, in_round]) - self._disguises / self.n_rows
        noise = column_squares(estimate.batches) * of_round / of_realisation if of_round > 0 else 0.0
        return np.maximum(0, round_scores.var(axis=0, ddof=1) - noise) / len(rounds)

    def _rounds(self) -> list[list[int]]:
        """Return the realisations, cut into runs that test no row twice.

        The folds of one cross-validation are such a run.
        """
        rounds: list[list[int]] = [[]]
        tested = np.zeros(self.n_rows, dtype=bool)
        for position, test in enumerate(self._places):
            must_repeat_a_row = tested.sum() + len(test) > np.ceil(self.n_rows / self._disguises)
            if rounds[-1] and (must_repeat_a_row or tested[test].any()):
                rounds.append([])
                tested[:] = False
            rounds[-1].append(position)
            tested[test] = True
        return rounds

    def _hidden_spread(self) -> float:
        """Return the factor s: how many times the spread that the training sets show is hidden by their common rows."""
        if self.one_training_set:
            return 0.0
        hidden = self._training_share / max(1 - self._training_share, 1 / self.n_rows)
        # Where the test rows change too, their noise is in `train`, and a factor above 1 would only magnify it.
        return hidden if self._fixed_test_set else min(hidden, 1.0)

    def _spreader(self, test: Indices) -> sparse.csr_array:
        """Return the matrix that takes one realisation's row scores to their places among all the rows."""
        ones = np.ones(len(test), self._count_type)
        return sparse.csr_array((ones, (test, np.arange(len(test)))), shape=(self.n_rows, len(test)))

    def _batcher(self, test: Indices, generator: np.random.Generator) -> sparse.csr_array:
        """Return the matrix that takes one realisation's row scores to the sums of random batches of whole units."""
        units = np.unique(self._units[test], return_inverse=True)[1]
        batches = generator.permutation(units.max() + 1)[units] % BATCHES
        return sparse.csr_array((np.ones(len(test), np.float32), (batches, np.arange(len(test)))))

    def _batch_effects(self, sums: Floats) -> Floats:
        """Return the batches' deviations, scaled so that their squares sum to (w / m) (1 - m / N).

        They are taken about the mean of all realisations, so that one that tests a single unit has a spread too.
        """
        batch_sizes = np.concatenate([np.diff(batcher.indptr) for batcher in self._batchers])
        n_tested = np.concatenate([np.full(*batcher.shape) for batcher in self._batchers])
        sums -= np.outer(batch_sizes / batch_sizes.sum(), sums.sum(axis=0))
        untested_share = np.maximum(0, 1 - n_tested * self._disguises / self.n_rows)
        scales = np.sqrt(untested_share / len(self._batchers) * len(sums) / max(len(sums) - 1, 1)) / n_tested
        return sums * scales[:, None]


def _overlap(training_sets: Sequence[Indices]) -> float:
    """Return the mean share of one set's members that another has too."""
    if len(training_sets) == 1:
        return 1.0
    times = np.unique(np.concatenate(training_sets), return_counts=True)[1]
    return float(times @ (times - 1) / (times.sum() * (len(training_sets) - 1)))
