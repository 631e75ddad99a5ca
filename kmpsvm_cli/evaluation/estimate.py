"""Means over an experiment, with errors that allow for the luck of the splits and of the rows.

Realisations resample one table, so their spread shrinks to nothing as more are run, while the luck of the table's own
rows stays. With d a quantity's value in each of J realisations, and e its mean on each of the N rows ever tested,

    SE^2 = var(d) / J + var(e) / N.

Rows of one group are summed first. Differences and averages of estimates are estimates, and so are paired.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse, stats

from ..core.arrays import Floats, Indices, row_blocks
from .metrics import Metric, Outcome, first_best, ratio

ONE_SIDE = stats.norm.sf(2)  # the chance of passing two standard errors
DRAWS = 1000
# The folds' models share most of their training rows, so their errors vary together. Without this allowance in the
# variance, intervals on simulated tables of a few dozen groups covered the truth only 87% of the time.
SHARED_TRAINING = 1.3
NORMAL_REACH = 1.96


@dataclass(frozen=True)
class Estimate:
    splits: Floats  # (realisations, quantities)
    units: np.ndarray  # (rows or groups, quantities), whose squares sum to var(e) / N; NaN if that is unknown
    floor: float = 0.0  # one row's worth, under which no error is believed
    n_independent: float = np.inf  # rows or groups of equal weight that would be worth as much as these

    @classmethod
    def of_held_out(cls, outcome: Outcome, metric: Metric, groups: Indices) -> "Estimate":
        """From one cross-validation, in which each row was held out once. `groups` are those rows' own."""
        shares, values, groups = outcome.shares, metric.values(outcome), np.unique(groups, return_inverse=True)[1]
        effects, group_shares = shares[:, None] * (metric.row_scores(outcome) - values), np.bincount(groups, shares)
        totals = np.column_stack([np.bincount(groups, column) for column in effects.T])
        totals *= np.sqrt(len(totals) / max(1, len(totals) - 1))
        # How much the groups widen the spread. One more error, shared by a whole group, decides it where there are few.
        of_rows, of_groups = float(shares @ shares), float(group_shares @ group_shares)
        widening = (np.sum(totals**2) + of_groups / len(shares)) / (np.sum(effects**2) + of_rows / len(shares))
        one_row = SHARED_TRAINING * max(of_rows, min(of_rows * float(widening), of_groups))
        return cls(values[None], np.sqrt(SHARED_TRAINING) * totals, 0.0 if metric.numeric else one_row, 1 / of_groups)

    @classmethod
    def of_splits(cls, values: Floats) -> "Estimate":
        """Where the rows have no luck of their own."""
        return cls(values, np.zeros((0, values.shape[1])))

    def __getitem__(self, columns: Sequence[int] | Indices) -> "Estimate":
        part = replace(self, splits=self.splits[:, columns], units=self.units.take(columns, axis=1))
        if "draws" in vars(self):  # The draws are dear, and a part's are the whole's.
            vars(part)["draws"] = self.draws.take(columns, axis=1)
        return part

    def __sub__(self, other: "Estimate") -> "Estimate":
        return replace(self, splits=self.splits - other.splits, units=self.units - other.units)

    def times(self, factor: float) -> "Estimate":
        return self if factor == 1 else replace(self, splits=factor * self.splits, units=factor * self.units)

    def average(self) -> "Estimate":
        return replace(
            self, splits=self.splits.mean(axis=1, keepdims=True), units=self.units.mean(axis=1, keepdims=True)
        )

    @cached_property
    def mean(self) -> Floats:
        return self.splits.mean(axis=0)

    @cached_property
    def _from_splits(self) -> Floats:
        """Like `units`: their squares sum to var(d) / J."""
        count = len(self.splits)
        return (self.splits - self.mean) / np.sqrt(count * max(count - 1, 1))

    @cached_property
    def _variances(self) -> tuple[Floats, Floats]:
        return np.sum(self._from_splits**2, axis=0), np.einsum("ij,ij->j", self.units, self.units, dtype=float)

    @cached_property
    def error(self) -> Floats:
        """The standard error, or NaN where there is nothing to estimate it from."""
        if len(self.splits) < 2 and not len(self.units):
            return np.full(len(self.mean), np.nan)
        return np.maximum(np.sqrt(sum(self._variances)), self.floor)

    @cached_property
    def _freedom(self) -> Floats:
        """Degrees of freedom, by Satterthwaite's rule. A few rows that carry all the difference count as few."""
        of_splits, of_rows = self._variances
        tiny = np.finfo(float).tiny
        squared_shares = np.zeros(len(of_rows))
        for rows in row_blocks(*self.units.shape):
            shares = np.square(self.units[rows], dtype=float) / (of_rows + tiny)
            squared_shares += np.einsum("ij,ij->j", shares, shares)
        telling_rows = np.clip(3 / (squared_shares + 1e-12), 1, max(len(self.units) - 1, 1))
        split_share = of_splits / (of_splits + of_rows + tiny)
        return 1 / (split_share**2 / max(len(self.splits) - 1, 1) + (1 - split_share) ** 2 / telling_rows)

    def margin(self, chance: float = ONE_SIDE) -> Floats:
        """How far luck moves each mean in one direction with this chance: by default two errors, more on few data."""
        return self.error * stats.t.isf(chance, self._freedom)

    def interval(self, limits: tuple[float, float]) -> tuple[Floats, Floats]:
        """The 95% interval of a metric itself, which stays within the metric's limits."""
        reach = stats.t.ppf(0.975, max(1.0, self.n_independent - 1))  # Few groups tell their own spread poorly.
        least, most = limits
        if np.isfinite(least) and np.isfinite(most):
            return self._wilson(least, most, reach)
        if not np.isfinite(least) and not np.isfinite(most):
            return self.mean - reach * self.error, self.mean + reach * self.error
        # Symmetric in the logarithm of the distance from the one limit, as for 1 - R² or RMSE.
        limit = least if np.isfinite(least) else most
        distance = self.mean - limit
        spread = np.maximum(ratio(self.error, np.abs(distance)), 1 / self.n_independent)
        factor = np.exp(np.minimum(5.0, reach * spread))
        ends = limit + distance * factor, limit + distance / factor
        return np.minimum(*ends), np.maximum(*ends)

    def _wilson(self, least: float, most: float, reach: float) -> tuple[Floats, Floats]:
        """For the number of independent rows that would be as informative as these."""
        span = most - least
        share = np.clip((self.mean - least) / span, 0, 1)
        one_row = np.maximum(self.floor, ratio(np.add(*self._variances) / span**2, share * (1 - share)))
        # It need never be wider than if each group were a single row.
        widest = np.maximum(NORMAL_REACH**2 * one_row, NORMAL_REACH**2 * SHARED_TRAINING / self.n_independent)
        pull = np.minimum(reach**2 * one_row, widest)
        middle = (share + pull / 2) / (1 + pull)
        half = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
        return least + span * np.maximum(0, middle - half), least + span * np.minimum(1, middle + half)

    def joint_margin(self, families: int = 1) -> Floats:
        """Margins that all the quantities keep at once, also when this is one of several such families."""
        chance = ONE_SIDE
        if len(self.mean) > 1:
            spread = np.sqrt(sum(self._variances))
            worst = np.max(self.draws / np.where(spread > 0, spread, np.inf), axis=1)
            chance = np.clip(stats.norm.sf(np.quantile(worst, 1 - ONE_SIDE)), ONE_SIDE / len(self.mean), ONE_SIDE)
        return self.margin(chance / families)

    @cached_property
    def draws(self) -> Floats:
        """Seeded draws of how the means might have come out, less what they are: (DRAWS, quantities)."""
        generator = np.random.default_rng(0)
        draws = generator.standard_normal((DRAWS, len(self.splits))) @ self._from_splits
        for rows in row_blocks(len(self.units), DRAWS, 2**21):
            block = self.units[rows]
            signs = 2 * generator.integers(2, size=(DRAWS, len(block)), dtype=np.int8) - 1
            draws += signs.astype(block.dtype) @ block
        return draws

    @cached_property
    def best(self) -> int:
        return first_best(self.mean)

    @cached_property
    def optimism(self) -> float:
        """How far the largest mean may be expected to exceed the largest true value.

        That is most when all the quantities that cannot be told from the best are truly equal, so this assumes it.
        """
        if len(self.mean) == 1:
            return 0.0
        shortfall = self[[self.best]] - self
        rivals = np.flatnonzero(~(shortfall.mean > 1.5 * shortfall.margin()))
        return max(0.0, float(np.mean(self.draws[:, self.best] - self.draws.take(rivals, axis=1).min(axis=1))))


class Sample:
    """Which rows each realisation was scored on."""

    def __init__(
        self, tested: Sequence[Indices], groups: Indices | None, population: bool = False, most_units: int | None = None
    ) -> None:
        """If the rows are a whole `population`, they have no luck of their own.

        No more than `most_units` rows or groups count as independent, however many seem distinct.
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
        for own in np.split(places, np.cumsum([len(each) for each in tested])[:-1]):
            entries = np.ones(len(own), self._count_type), (own, np.arange(len(own)))
            self._spreaders.append(sparse.csr_array(entries, shape=(len(rows), len(own))))

    def estimates(self, values: Floats, row_scores: Iterable[np.ndarray | None], counted: bool) -> Estimate:
        """From each realisation's values (quantities,) and row scores (rows, quantities). `counted` if of classes."""
        if self.population:
            return Estimate.of_splits(values)
        n_units = len(self._shares)
        sums = np.zeros((self.n_rows, values.shape[1]), self._count_type)
        for spreader, scores in zip(self._spreaders, row_scores, strict=True):
            sums = sums + (np.nan if scores is None or n_units < 2 else spreader @ scores)
        totals = self._to_units @ sums
        totals -= self._shares[:, None] * totals.sum(axis=0)
        totals *= np.sqrt(self._repeats * n_units / max(n_units - 1, 1))
        # Counts of classes are of a known scale, which float32 holds in half the memory.
        return (
            Estimate(values, totals.astype(np.float32), self._repeats / self.n_rows)
            if counted
            else Estimate(values, totals)
        )


def error_percentiles(errors: Floats, weights: Floats) -> list[float]:
    """The absolute errors that a new row stays within 1%, 2%, ... of the time, as far as there are rows to tell."""
    order = np.argsort(np.abs(errors))
    covered = np.cumsum(weights[order]) / (weights.sum() + weights.mean())  # The new row counts as one more.
    places = np.searchsorted(covered, np.arange(1, 100) / 100 - 1e-12)
    return np.abs(errors)[order[places[places < len(errors)]]].tolist()
