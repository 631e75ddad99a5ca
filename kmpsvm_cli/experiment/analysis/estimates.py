"""Means over an experiment, with errors that allow for the luck of the splits and of the rows.

Realisations resample one table, so their spread shrinks to nothing as more are run, while the luck of the table's own
rows stays. With d a quantity's value in each of J realisations, and e its mean on each of the N rows ever tested,

    SE^2 = var(d) / J + var(e) / N.

Rows of one group are summed first. Differences and averages of estimates are estimates, and so are paired.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, stats

from ...core.arrays import Floats, Indices, row_blocks
from ...core.metrics.metric import first_best

ONE_SIDE = stats.norm.sf(2)  # the chance of passing two standard errors
DRAWS = 1000


@dataclass(frozen=True)
class Estimates:
    splits: Floats  # (realisations, quantities)
    units: np.ndarray  # (rows or groups, quantities), whose squares sum to var(e) / N; NaN if that is unknown
    floor: float = 0.0  # one row's worth, under which no error is believed

    @classmethod
    def of_splits(cls, values: Floats) -> "Estimates":
        """Where the rows have no luck of their own."""
        return cls(values, np.zeros((0, values.shape[1])))

    def __getitem__(self, columns: Sequence[int] | Indices) -> "Estimates":
        part = Estimates(self.splits[:, columns], self.units.take(columns, axis=1), self.floor)
        if "luck" in vars(self):  # The draws are dear, and a part's are the whole's.
            vars(part)["luck"] = self.luck.take(columns, axis=1)
        return part

    def __sub__(self, other: "Estimates") -> "Estimates":
        return Estimates(self.splits - other.splits, self.units - other.units, self.floor)

    def times(self, factor: float) -> "Estimates":
        return self if factor == 1 else Estimates(factor * self.splits, factor * self.units, self.floor)

    def average(self) -> "Estimates":
        return Estimates(self.splits.mean(axis=1, keepdims=True), self.units.mean(axis=1, keepdims=True), self.floor)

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

    def joint_margin(self, families: int = 1) -> Floats:
        """Margins that all the quantities keep at once, also when this is one of several such families."""
        chance = ONE_SIDE
        if len(self.mean) > 1:
            spread = np.sqrt(sum(self._variances))
            worst = np.max(self.luck / np.where(spread > 0, spread, np.inf), axis=1)
            chance = np.clip(stats.norm.sf(np.quantile(worst, 1 - ONE_SIDE)), ONE_SIDE / len(self.mean), ONE_SIDE)
        return self.margin(chance / families)

    @cached_property
    def luck(self) -> Floats:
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
        return max(0.0, float(np.mean(self.luck[:, self.best] - self.luck.take(rivals, axis=1).min(axis=1))))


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

    def estimates(self, values: Floats, row_scores: Iterable[np.ndarray | None], counted: bool) -> Estimates:
        """From each realisation's values (quantities,) and row scores (rows, quantities). `counted` if of classes."""
        if self.population:
            return Estimates.of_splits(values)
        n_units = len(self._shares)
        sums = np.zeros((self.n_rows, values.shape[1]), self._count_type)
        for spreader, scores in zip(self._spreaders, row_scores, strict=True):
            sums = sums + (np.nan if scores is None or n_units < 2 else spreader @ scores)
        totals = self._to_units @ sums
        totals -= self._shares[:, None] * totals.sum(axis=0)
        totals *= np.sqrt(self._repeats * n_units / max(n_units - 1, 1))
        # Counts of classes are of a known scale, which float32 holds in half the memory.
        return (
            Estimates(values, totals.astype(np.float32), self._repeats / self.n_rows)
            if counted
            else Estimates(values, totals)
        )
