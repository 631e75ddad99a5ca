"""From each realisation's scores on its test rows to an `Estimate`, whose module gives the formula."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from ..core.arrays import Floats, Indices
from .estimate import Estimate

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
        rows, places, times = np.unique(np.concatenate(tested), return_inverse=True, return_counts=True)
        units = np.arange(len(rows)) if groups is None else np.unique(groups[rows], return_inverse=True)[1]
        self.n_rows, self.population = len(rows), population
        self._shares = np.bincount(units) / len(rows)
        self._repeats = max(1.0, len(self._shares) / (most_units or len(self._shares)))
        # This takes the rows' summed scores to the units' shares of the mean of e.
        self._to_units = sparse.csr_array((1 / (times * len(rows)), (units, np.arange(len(rows)))))
        self._count_type = np.min_scalar_type(times.max())  # Hits are summed in as few bytes as hold them.
        self._spreaders = []  # Each takes one realisation's row scores to their places among all the rows.
        self._batchers = []  # Each takes them to the sums of its batches.
        generator = np.random.default_rng(0)
        for own in np.split(places, np.cumsum([len(each) for each in tested])[:-1]):
            ones, columns = np.ones(len(own), self._count_type), np.arange(len(own))
            self._spreaders.append(sparse.csr_array((ones, (own, columns)), shape=(len(rows), len(own))))
            members = np.unique(units[own], return_inverse=True)[1]
            batches = generator.permutation(members.max() + 1)[members] % BATCHES
            self._batchers.append(sparse.csr_array((ones.astype(np.float32), (batches, columns))))

        training_sets = [np.unique(each if groups is None else groups[each]) for each in trained or tested]
        overlap = _overlap(training_sets)
        self.one_training_set = overlap == 1
        self._fixed_test_set = trained is not None and bool(np.all(times == len(tested)))
        share = max(overlap, np.mean([len(each) for each in training_sets]) / (most_units or np.inf))
        hidden = 0.0 if self.one_training_set else share / max(1 - share, 1 / len(rows))
        # Where the test rows change too, their noise is in `train`, and a factor above 1 would only magnify it.
        self._shared_training = hidden if self._fixed_test_set else min(hidden, 1.0)

    def estimates(self, values: Floats, row_scores: Iterable[np.ndarray | None], counted: bool) -> Estimate:
        """From each realisation's values (quantities,) and row scores (rows, quantities). `counted` if of classes."""
        if self.population:
            return replace(Estimate.of_splits(values), one_training_set=self.one_training_set)
        n_units, batch_sums = len(self._shares), []
        sums = np.zeros((self.n_rows, values.shape[1]), self._count_type)
        for spreader, batcher, scores in zip(self._spreaders, self._batchers, row_scores, strict=True):
            known = scores is not None and n_units > 1
            sums = sums + (spreader @ scores if known else np.nan)
            batch_sums.append(batcher @ scores if known else np.full((batcher.shape[0], values.shape[1]), np.nan))
        totals = self._to_units @ sums
        totals -= self._shares[:, None] * totals.sum(axis=0)
        totals *= np.sqrt(self._repeats * n_units / max(n_units - 1, 1))
        # Counts of classes are of a known scale, which float32 holds in half the memory.
        precision = np.float32 if counted else np.float64
        return Estimate(
            values,
            totals.astype(precision, copy=False),
            self._batch_effects(np.concatenate(batch_sums, dtype=float)).astype(precision, copy=False),
            floor=self._repeats / self.n_rows if counted else 0.0,
            shared_training=self._shared_training,
            fixed_test_set=self._fixed_test_set,
            one_training_set=self.one_training_set,
        )

    def _batch_effects(self, sums: Floats) -> Floats:
        """About the mean of all realisations, so that one that tests a single row or group has a spread too."""
        sizes = np.concatenate([np.diff(batcher.indptr) for batcher in self._batchers])
        n_tested = np.concatenate([np.full(*batcher.shape) for batcher in self._batchers])
        sums -= np.outer(sizes / sizes.sum(), sums.sum(axis=0))
        untested = np.maximum(0, 1 - n_tested * self._repeats / self.n_rows)
        return sums * (np.sqrt(untested / len(self._batchers) * len(sums) / max(len(sums) - 1, 1)) / n_tested)[:, None]


def _overlap(training_sets: Sequence[Indices]) -> float:
    """The mean share of one set's members that another has too."""
    if len(training_sets) == 1:
        return 1.0
    times = np.unique(np.concatenate(training_sets), return_counts=True)[1]
    return float(times @ (times - 1) / (times.sum() * (len(training_sets) - 1)))
