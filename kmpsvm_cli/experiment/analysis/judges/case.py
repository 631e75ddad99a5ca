"""What a judge is given: a claim, the sweeps that it names, and the question that its verdict must answer.

To ask whether a claim would hold on new data, the error must allow for the luck of the table's rows, as every
`Estimate` of a sweep does. To ask whether the same protocol on the same table gives the same finding, only the splits
are luck, and the error of a paired difference d over J realisations is sd(d) / sqrt(J).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ....evaluation.claims import NEW_DATA, THIS_TABLE
from ....evaluation.estimate import Estimate
from ....evaluation.metrics import METRICS, Metric
from ...config.claim import Claim
from ..selection import ScoredGrid
from ..sweeps import Sweep
from .verdict import Range


class Skipped(Exception):
    """The run lacks something that the claim is about. The message says what."""


@dataclass(frozen=True)
class Case:
    """One claim, under one interpretation of its methods, with the results that bear on it."""

    claim: Claim
    subjects: list[Sweep]
    rivals: list[Sweep]
    sweeps: Sequence[Sweep] = ()  # all of the run's
    grids: Sequence[ScoredGrid] = ()
    about: str = NEW_DATA  # or THIS_TABLE: whether the claim must hold on new rows, or only on new splits of these
    verdict_only: bool = False  # Then a judge may leave out what does not bear on the verdict.

    @property
    def metric(self) -> Metric:
        return METRICS[self.subjects[0].plan.metrics[0]]

    @property
    def lead_limits(self) -> Range:
        """The least and the most by which one model can lead another."""
        least, most = self.metric.limits
        return least - most, most - least

    def tolerance(self, default: float) -> float:
        return default if self.claim.tolerance is None else self.claim.tolerance

    def metric_tolerance(self, default: float, typical: float) -> float:
        """Return the claim's tolerance in the first metric, or the default one.

        An error in the target's units has no scale of its own, so there the default is a share of `typical`.
        """
        return self.tolerance(default * abs(typical) if self.metric.in_target_units else default)

    def merits(self, scores: Estimate) -> Estimate:
        """Return the scores signed so that higher is better, with the errors that this case's question calls for."""
        if self.about == THIS_TABLE:
            scores = on_this_table(scores)
        return scores.times(self.metric.sign)

    def merits_at(self, sweep: Sweep, sizes: Sequence[int]) -> Estimate:
        return self.merits(sweep.curve)[positions(sweep, sizes)]

    def pairs(self) -> list[tuple[Sweep, Sweep]]:
        """Pair each method with each rival, on the realisations that both have.

        A claim may name a method on both sides, and it is then paired with itself only if there is no other pair.
        """
        named = list(product(self.subjects, self.rivals))
        distinct = [(subject, rival) for subject, rival in named if subject.entry is not rival.entry]
        return [self._on_shared_realizations(subject, rival) for subject, rival in distinct or named]

    def _on_shared_realizations(self, subject: Sweep, rival: Sweep) -> tuple[Sweep, Sweep]:
        shared = sorted(set(subject.numbers) & set(rival.numbers))
        if not shared:
            raise Skipped(f"{subject.entry.label} and {rival.entry.label} have no realisation in common")
        return self._cut(subject, shared), self._cut(rival, shared)

    def _cut(self, sweep: Sweep, numbers: list[int]) -> Sweep:
        """Return the sweep on these realisations: the run's own if it has one, as its estimates are already made."""
        for other in self.sweeps:
            is_same_method = other.entry is sweep.entry and other.setting == sweep.setting
            if is_same_method and other.varied == sweep.varied and other.numbers == numbers:
                return other
        return sweep.on(numbers)


def on_this_table(scores: Estimate) -> Estimate:
    """Return the same scores with the error of the splits alone.

    An estimate's `floor` is its least standard error, which is one row's worth. It shrinks here with the number of
    splits.
    """
    floor = scores.floor / np.sqrt(len(scores.splits))
    return replace(Estimate.of_splits(scores.splits), floor=floor, one_training_set=scores.one_training_set)


def positions(sweep: Sweep, sizes: Sequence[int]) -> np.ndarray:
    """Return where these sizes lie along a sweep's curve. A method without a size has position 0 at every size."""
    if sweep.entry.sizes and (missing := sorted(set(sizes) - set(sweep.entry.sizes))):
        raise Skipped(f"{sweep.entry.label} is not swept at {missing[0]} vectors")
    return np.searchsorted(sweep.entry.sizes, sizes)


def shared_sizes(wanted: Sequence[int], *sweeps: Sweep) -> list[int]:
    """Return the wanted sizes that all these sweeps have. Each must span the range, though it may be thinned."""
    shared = set(wanted)
    for sweep in sweeps:
        if sizes := sweep.entry.sizes:
            shared &= set(sizes)
            if not shared or sizes[0] > wanted[0] or sizes[-1] < wanted[-1]:
                raise Skipped(f"{sweep.entry.label} is not swept from {wanted[0]} to {wanted[-1]} vectors")
    return sorted(shared)
