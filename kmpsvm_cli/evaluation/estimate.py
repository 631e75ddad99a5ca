"""Comparisons of methods on new data, with errors that allow for the luck of splits, test rows and training rows.

The error of one score by itself is a different question, which `score_error.py` answers.

Realisations resample one table, so their spread shrinks to nothing as more are run, while the error from the table's
own rows stays. Let d be a quantity's value in each of J realisations, which train on n rows and test on m; e its mean
on each of the N rows ever tested; and w its variance over the rows of one realisation. Then

    test  = var(e) / N
    train = s max(0, var(d) - 1.5 (w / m) (1 - m / N))
    SE^2  = var(d) / J + (sqrt(test) + sqrt(train))^2, and at least (1 + s) test

Training sets that share a part p of their rows, which is about n / N, hide s = p / (1 - p) times the spread that they
show; s is at most 1. The roots are added because a row acts in both roles at once. The test rows' noise can mask
`train`, so it counts only what clearly exceeds that noise, and the lower bound stands in for the rest.
With a fixed test set no row has both roles, and SE^2 = var(d) / J + test + train with no limit on s.

Rows of one group are summed first. Differences and averages of estimates are estimates, and so are paired.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import stats

from ..core.arrays import Floats, Indices, row_blocks
from ..core.ties import first_largest

ONE_SIDE = stats.norm.sf(2)  # the chance of passing two standard errors
DRAWS = 1000
NOISE_ALLOWANCE = 1.5  # the 1.5 of the formula
CLEARLY_WORSE = 1.5  # margins behind the best


@dataclass(frozen=True)
class Estimate:
    """Several quantities that were measured on the same realisations, in a form that can be subtracted."""

    splits: Floats  # (realisations, quantities)
    units: np.ndarray  # (rows or groups, quantities), whose squares sum to var(e) / N; NaN if that is unknown
    batches: np.ndarray  # (batches, quantities), whose squares sum to (w / m) (1 - m / N)
    floor: float = 0.0  # one row's worth, under which no error is believed
    shared_training: float = 0.0  # s
    fixed_test_set: bool = False
    one_training_set: bool = False  # Then the error is that of these fitted models, and says nothing of the methods.

    @classmethod
    def of_splits(cls, values: Floats) -> "Estimate":
        """Return an estimate whose only error comes from the splits. `values` is (realisations, quantities)."""
        return cls(values, values[:0], values[:0])

    def _mapped(self, change: Callable[[np.ndarray], np.ndarray]) -> "Estimate":
        return replace(self, splits=change(self.splits), units=change(self.units), batches=change(self.batches))

    def __getitem__(self, columns: Sequence[int] | Indices) -> "Estimate":
        part = self._mapped(lambda values: values.take(columns, axis=1))
        if "draws" in vars(self):  # The draws are dear, and a part's are the whole's.
            vars(part)["draws"] = self.draws.take(columns, axis=1)
        return part

    def __sub__(self, other: "Estimate") -> "Estimate":
        splits, units, batches = self.splits - other.splits, self.units - other.units, self.batches - other.batches
        return replace(self, splits=splits, units=units, batches=batches)

    def times(self, factor: float) -> "Estimate":
        return self if factor == 1 else self._mapped(lambda values: factor * values)

    def average(self) -> "Estimate":
        """Return the mean of the quantities, as one quantity."""
        return self._mapped(lambda values: values.mean(axis=1, keepdims=True))

    @cached_property
    def mean(self) -> Floats:
        return self.splits.mean(axis=0)

    @cached_property
    def _from_splits(self) -> Floats:
        """The realisations' deviations, scaled so that their squares sum to var(d) / J."""
        count = len(self.splits)
        return (self.splits - self.mean) / np.sqrt(count * max(count - 1, 1))

    @cached_property
    def _variances(self) -> tuple[Floats, Floats]:
        """The part of SE^2 that is told from the realisations' spread, and the part that is told from the rows'."""
        of_splits, test = column_squares(self._from_splits), column_squares(self.units)
        beyond_noise = len(self.splits) * of_splits - NOISE_ALLOWANCE * column_squares(self.batches)
        train = self.shared_training * np.maximum(0, beyond_noise)
        if self.fixed_test_set:
            return of_splits + train, test
        both = np.sqrt(test * train)
        of_spread = of_splits + train + both
        return of_spread, np.maximum(test + both, (1 + self.shared_training) * test - of_spread)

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
        """Return how far sampling moves each mean in one direction with this chance: by default two errors, more on few
        data.

        It is NaN for one training set, since nothing then tells what other training rows would give.
        """
        if self.one_training_set:
            return np.full(len(self.mean), np.nan)
        return self.error * stats.t.isf(chance, self._freedom)

    def joint_margin(self, families: int = 1) -> Floats:
        """Margins that all the quantities keep at once, also when this is one of several such families."""
        chance = ONE_SIDE
        if len(self.mean) > 1:
            spread = self._spread_of_draws
            largest_deviations = np.max(self.draws / np.where(spread > 0, spread, np.inf), axis=1)
            joint_reach = np.quantile(largest_deviations, 1 - ONE_SIDE)
            bonferroni = ONE_SIDE / len(self.mean)
            chance = np.clip(stats.norm.sf(joint_reach), bonferroni, ONE_SIDE)
        return self.margin(chance / families)

    @cached_property
    def draws(self) -> Floats:
        """Seeded draws of how the means might have come out, less what they are: (DRAWS, quantities).

        They hold the errors of the splits and of the test rows. Times `widening`, they allow for the rest.
        """
        generator = np.random.default_rng(0)
        draws = generator.standard_normal((DRAWS, len(self.splits))) @ self._from_splits
        for rows in row_blocks(len(self.units), DRAWS, 2**21):
            block = self.units[rows]
            signs = 2 * generator.integers(2, size=(DRAWS, len(block)), dtype=np.int8) - 1
            draws += signs.astype(block.dtype) @ block
        return draws

    @cached_property
    def _spread_of_draws(self) -> Floats:
        return np.sqrt(column_squares(self._from_splits) + column_squares(self.units))

    @property
    def widening(self) -> float:
        """How many times wider than two spreads of the draws a margin typically is."""
        varies = self._spread_of_draws > 0
        return float(np.median(self.margin()[varies] / (2 * self._spread_of_draws[varies]))) if varies.any() else 1.0

    @cached_property
    def best(self) -> int:
        """The position of the largest mean."""
        return first_largest(self.mean)

    @cached_property
    def optimism(self) -> float:
        """How far the largest mean may be expected to exceed the largest true value.

        That is most when all the quantities that cannot be told from the best are truly equal, so this assumes it.
        """
        if len(self.mean) == 1:
            return 0.0
        shortfall = self[[self.best]] - self
        clearly_worse = shortfall.mean > CLEARLY_WORSE * shortfall.margin()
        rivals = np.flatnonzero(~clearly_worse)
        rise = np.mean(self.draws[:, self.best] - self.draws.take(rivals, axis=1).min(axis=1))
        return float(rise) * shortfall[rivals].widening


def column_squares(values: np.ndarray) -> Floats:
    """Return the sum of the squares in each column."""
    return np.einsum("ij,ij->j", values, values, dtype=float)
