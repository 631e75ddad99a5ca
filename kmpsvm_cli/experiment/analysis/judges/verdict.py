"""What a judge gives back, and the one rule for verdicts.

A claim names the range of a quantity within which it is true. It holds if our interval for the quantity lies inside
that range, and does not hold if it lies outside. Otherwise, or if no error can be estimated, it is inconclusive.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ....core.arrays import Floats
from ....evaluation.claims import FAILS, HOLDS, IN_PART, INCONCLUSIVE, VERDICTS
from ....evaluation.estimate import ONE_SIDE, Estimate
from ..sweeps import Sweep

Reason = Literal["inside", "outside", "too-wide", "no-error"]
Range = tuple[float, float]
ABOVE_ZERO = (np.finfo(float).tiny, np.inf)  # A tie is never a lead.


@dataclass(frozen=True)
class Measurement:
    """Our figure for a claim's quantity, set against the range in which the claim is true."""

    ours: float
    standard_error: float
    interval: Range
    true_in: Range

    @classmethod
    def unknown(cls, true_in: Range) -> "Measurement":
        return cls(np.nan, np.nan, (np.nan, np.nan), true_in)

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
        """How far inside the claim's range our figure lies. It is negative outside, and rounding leaves no trace."""
        return round(min(self.ours - self.true_in[0], self.true_in[1] - self.ours), 12)


@dataclass(frozen=True)
class BySize:
    """Where along a range of sizes a claim is borne out."""

    sizes: list[int]  # all that were compared
    agrees_at: list[int]  # by the means alone, and so perhaps by luck
    holds_at: list[int]
    fails_at: list[int]


@dataclass(frozen=True)
class Judgement:
    """A verdict, with the measurement that gives it and what that was made on."""

    decisive: Measurement
    detail: str  # what is measured, in words
    subject: Sweep
    rival: Sweep | None = None
    sizes: Sequence[int] = ()
    chosen_on_test: bool = False
    has_figure: bool = True  # False where the decisive figure is only a stand-in, which must not be shown
    by_size: BySize | None = None
    fails_in_places: bool = False  # The claim is about every size, and fails at some.
    realizations: Sequence[int] = ()  # if they are not the subject's
    paper_realizations: int | None = None  # behind a printed figure, whose luck is part of the error
    our_best: str = ""  # the size or the parameters that we would put in place of the paper's
    missing_fits: int = 0  # of a grid that the claim needs and the run lacks

    @property
    def verdict(self) -> str:
        verdict = self.decisive.verdict
        return IN_PART if verdict == HOLDS and self.fails_in_places else verdict

    @property
    def favour(self) -> tuple[int, float]:
        """A key that orders judgements from the one that speaks most against the claim."""
        return VERDICTS.index(self.verdict), np.nan_to_num(self.decisive.room)

    @property
    def shown(self) -> Measurement:
        return self.decisive if self.has_figure else Measurement.unknown(self.decisive.true_in)

    @property
    def numbers(self) -> Sequence[int]:
        """The realisations that it rests on."""
        return self.realizations or self.subject.numbers


def measured(
    ours: float,
    error: float,
    margins: Sequence[float],
    true_in: Range,
    limits: Range,
    optimism: Range = (0.0, 0.0),
) -> Measurement:
    """Put an interval round our figure. `optimism` is how far a choice on test rows may have raised, and lowered, it.

    A claim of many comparisons holds only if all do, which chance does not make easier. But one is enough to refute it,
    so `margins` may have a second, wider one, which applies unless the claim holds by the first.
    """
    for margin in margins:
        low, high = np.clip([ours - optimism[0] - margin, ours + optimism[1] + margin], *limits)
        found = Measurement(ours, error, (low, high), true_in)
        if found.verdict == HOLDS:
            break
    return found


def best_less_best(first: Estimate, second: Estimate, true_in: Range, limits: Range, families: int = 1) -> Measurement:
    """Measure the lead of one side's best over the other's. Each is chosen on the rows that score it, and so flatters.

    `families` is the number of such comparisons that the claim makes.
    """
    lead = first[[first.best]] - second[[second.best]]
    margins = lead.margin()[0], lead.margin(ONE_SIDE / families)[0]
    return measured(lead.mean[0], lead.error[0], margins, true_in, limits, (first.optimism, second.optimism))


def central_range(draws: Floats, chance: float = ONE_SIDE) -> Range:
    """Return the two draws that leave at most this share of the others below them, and above."""
    ordered = np.sort(draws)
    outside = int(chance * (len(ordered) - 1))
    return ordered[outside], ordered[-1 - outside]


def weakest(judgements: Iterable[Judgement]) -> Judgement:
    """Return the judgement that speaks most against the claim."""
    return min(judgements, key=lambda judgement: judgement.favour)
