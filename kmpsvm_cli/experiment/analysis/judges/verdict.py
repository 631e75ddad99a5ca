"""What a judge is given and gives back, and the one rule for verdicts.

A claim names the range of a quantity within which it is true. It holds if our interval for the quantity lies inside
that range, and does not hold if it lies outside. Otherwise, or if no error can be estimated, it is inconclusive.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Literal

import numpy as np

from ....core.arrays import Floats
from ....evaluation.estimate import ONE_SIDE, Estimate
from ....evaluation.metrics import METRICS, Metric
from ...config.claim import Claim
from ..selection import ScoredGrid
from ..sweeps import Sweep

FAILS, INCONCLUSIVE, HOLDS = VERDICTS = "does not hold", "inconclusive", "holds"
Reason = Literal["inside", "outside", "too-wide", "no-error"]
Range = tuple[float, float]
ABOVE_ZERO = (np.finfo(float).tiny, np.inf)
ACCURACY_TOLERANCE = 0.005
SIMILARITY_TOLERANCE = 0.01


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

    @property
    def lead_limits(self) -> Range:
        least, most = self.metric.limits
        return least - most, most - least

    def tolerance(self, default: float) -> float:
        return default if self.claim.tolerance is None else self.claim.tolerance

    def metric_tolerance(self, default: float, typical: float) -> float:
        """An error in the target's units has no scale of its own, so there the default is a share of it."""
        return self.tolerance(default * abs(typical) if self.metric.in_target_units else default)

    def pairs(self) -> list[tuple[Sweep, Sweep]]:
        """Each method with each rival, on the realisations that both have. A claim may name a method on both sides."""
        named = list(product(self.subjects, self.rivals))
        cut: dict[tuple[int, frozenset[int]], Sweep] = {}  # so that a sweep's estimates are made once
        pairs = []
        for pair in [(subject, rival) for subject, rival in named if subject.entry is not rival.entry] or named:
            if not (shared := frozenset(pair[0].numbers) & frozenset(pair[1].numbers)):
                raise Skipped(f"{pair[0].entry.label} and {pair[1].entry.label} have no realisation in common")
            subject, rival = (cut.setdefault((id(sweep), shared), sweep.on(shared)) for sweep in pair)
            pairs.append((subject, rival))
        return pairs


@dataclass(frozen=True)
class Measurement:
    """Our figure for a claim's quantity, set against the range in which the claim is true."""

    ours: float
    standard_error: float
    interval: Range
    true_in: Range

    @property
    def reason(self) -> Reason:
        (low, high), (least, most) = self.interval, self.true_in
        if np.isnan(low) or np.isnan(high):
            return "no-error"
        if least <= low and high <= most:
            return "inside"
        return "outside" if high < least or low > most else "too-wide"

    @property
    def verdict(self) -> str:
        return {"inside": HOLDS, "outside": FAILS}.get(self.reason, INCONCLUSIVE)

    @property
    def room(self) -> float:
        """How far inside the claim's range our figure lies."""
        return min(self.ours - self.true_in[0], self.true_in[1] - self.ours)


@dataclass(frozen=True)
class Judgement:
    decisive: Measurement  # that gives the verdict
    detail: str  # what is measured, in words
    subject: Sweep
    rival: Sweep | None = None
    sizes: Sequence[int] = ()
    chosen_on_test: bool = False
    instead: Measurement | None = None  # the one to show, where that is easier to read than the decisive one
    by_size: dict[str, str] = field(default_factory=dict)  # the columns of a claim over a range of sizes
    realizations: Sequence[int] = ()  # if they are not the subject's

    @property
    def verdict(self) -> str:
        return self.decisive.verdict

    @property
    def shown(self) -> Measurement:
        return self.instead or self.decisive

    @property
    def numbers(self) -> Sequence[int]:
        return self.realizations or self.subject.numbers


def measured(
    ours: float,
    error: float,
    margins: Sequence[float],
    true_in: Range,
    limits: Range,
    optimism: Range = (0.0, 0.0),
) -> Measurement:
    """`optimism` is how far a choice on test rows may have raised, and lowered, our figure.

    A claim of many comparisons holds only if all do, which chance does not make easier. But one is enough to refute it,
    so `margins` may have a second, wider one, which applies unless the claim holds by the first.
    """
    for margin in margins:
        low, high = np.clip([ours - optimism[0] - margin, ours + optimism[1] + margin], *limits)
        if (found := Measurement(ours, error, (low, high), true_in)).verdict == HOLDS:
            break
    return found


def best_less_best(first: Estimate, second: Estimate, true_in: Range, limits: Range, families: int = 1) -> Measurement:
    """Each side's best is chosen on the rows that score it, and so may be too high."""
    lead = first[[first.best]] - second[[second.best]]
    margins = lead.margin()[0], lead.margin(ONE_SIDE / families)[0]
    return measured(lead.mean[0], lead.error[0], margins, true_in, limits, (first.optimism, second.optimism))


def of_draws(ours: float, draws: Floats, true_in: Range, chance: float = ONE_SIDE, widen: float = 0.0) -> Measurement:
    """For a size, from draws of what it might have been. NaN among them stands for an unknown error."""
    low, high = np.quantile(draws, chance, method="lower"), np.quantile(draws, 1 - chance, method="higher")
    return Measurement(ours, float(np.std(draws, ddof=1)), (low - widen, high + widen), true_in)


def weakest(judgements: Iterable[Judgement]) -> Judgement:
    """The one that speaks most against the claim."""
    return min(judgements, key=lambda each: (VERDICTS.index(each.verdict), each.decisive.room))


def positions(sweep: Sweep, sizes: Sequence[int]) -> np.ndarray:
    """Along its curve. A method without a size has the same model at all."""
    if sweep.entry.sizes and (missing := sorted(set(sizes) - set(sweep.entry.sizes))):
        raise Skipped(f"{sweep.entry.label} is not swept at {missing[0]} vectors")
    return np.searchsorted(sweep.entry.sizes, sizes)
