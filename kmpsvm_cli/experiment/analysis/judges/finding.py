"""What a judge is given and gives back, and the one rule for verdicts.

A claim names the range of a quantity within which it is true. It holds if our interval for the quantity lies inside
that range, and does not hold if it lies outside. Otherwise, or if no error can be estimated, it is inconclusive.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ....evaluation.estimate import ONE_SIDE, Estimate
from ....evaluation.metrics import METRICS, Metric
from ...config.claim import Claim
from ..selection import ScoredGrid
from ..sweeps import Sweep

HOLDS, FAILS, INCONCLUSIVE = "holds", "does not hold", "inconclusive"
Range = tuple[float, float]
SIZE_TOLERANCE = 0.1  # of the paper's size, and at least one vector
ABOVE_ZERO = (np.finfo(float).tiny, np.inf)


class Skipped(Exception):
    """The run lacks something that the claim is about. The message says what."""


@dataclass(frozen=True)
class Case:
    claim: Claim
    subjects: list[Sweep]
    rivals: list[Sweep]
    sweeps: Sequence[Sweep]  # all of the run's
    grids: Sequence[ScoredGrid]

    @property
    def metric(self) -> Metric:
        return METRICS[self.subjects[0].plan.metrics[0]]

    def tolerance(self, default: float) -> float:
        return default if self.claim.tolerance is None else self.claim.tolerance

    def metric_tolerance(self, default: float, typical: float) -> float:
        """An error in the target's units has no scale of its own, so there the default is a share of it."""
        return self.tolerance(default if self.metric.higher_is_better else default * abs(typical))

    @property
    def around_size(self) -> Range:
        paper = self.claim.paper or 0
        tolerance = self.tolerance(max(1.0, SIZE_TOLERANCE * paper))
        return paper - tolerance, paper + tolerance


@dataclass(frozen=True)
class Finding:
    ours: float
    standard_error: float
    interval: Range
    verdict: str
    detail: str
    room: float = 0.0  # how far inside the claim's range our figure lies
    chosen_on_test: bool = False
    by_size: str = ""


def verdict_of(interval: Range, true_in: Range) -> str:
    if true_in[0] <= interval[0] and interval[1] <= true_in[1]:
        return HOLDS
    if interval[1] < true_in[0] or interval[0] > true_in[1]:
        return FAILS
    return INCONCLUSIVE


def finding(
    ours: float,
    error: float,
    margin: float,
    true_in: Range,
    detail: str,
    joint_margin: float | None = None,
    optimism: Range = (0.0, 0.0),
) -> Finding:
    """`optimism` is how far a choice on test rows may have raised, and lowered, our figure.

    A claim of many comparisons holds only if all do, which luck does not make easier. But one is enough to refute it,
    so that takes the wider `joint_margin`.
    """
    interval = ours - optimism[0] - margin, ours + optimism[1] + margin
    if joint_margin is not None and verdict_of(interval, true_in) != HOLDS:
        interval = ours - optimism[0] - joint_margin, ours + optimism[1] + joint_margin
    room = min(ours - true_in[0], true_in[1] - ours)
    return Finding(ours, error, interval, verdict_of(interval, true_in), detail, room)


def best_less_best(first: Estimate, second: Estimate, true_in: Range, detail: str, families: int = 1) -> Finding:
    """Each side's best is chosen on the rows that score it, and so may be too high."""
    lead = first[[first.best]] - second[[second.best]]
    margins = lead.margin()[0], lead.margin(ONE_SIDE / families)[0]
    return finding(
        lead.mean[0], lead.error[0], margins[0], true_in, detail, margins[1], (first.optimism, second.optimism)
    )


def weakest(findings: Iterable[Finding]) -> Finding:
    """The one that speaks most against the claim."""
    return min(findings, key=lambda each: ([FAILS, INCONCLUSIVE, HOLDS].index(each.verdict), each.room))


def positions(sweep: Sweep, sizes: Sequence[int]) -> np.ndarray:
    """Along its curve. A method without a size has the same model at all."""
    if sweep.entry.sizes and (missing := sorted(set(sizes) - set(sweep.entry.sizes))):
        raise Skipped(f"{sweep.entry.label} is not swept at {missing[0]} vectors")
    return np.searchsorted(sweep.entry.sizes, sizes)
