"""What it would take to decide a claim that is still open, if our figure stayed where it is.

The interval must shrink until it no longer straddles the edge of the claim's range. On this table, its reach is in
proportion to t(J - 1) sqrt(1/J + 1/J'), for J realisations of ours and J' behind a printed figure. On new data, no
number of realisations removes the luck of the rows, and the reach falls with the root of their number.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import stats

from ....evaluation.claims import INCONCLUSIVE, THIS_TABLE
from ....evaluation.estimate import ONE_SIDE
from .verdict import Judgement, Measurement

MOST_REALIZATIONS = 10_000
MOST_TIMES_THE_ROWS = 1000


@dataclass(frozen=True)
class Need:
    """What an open claim lacks. `amount` counts realisations, fits of a grid, or times the table's rows."""

    what: Literal["", "realizations", "rows", "grid", "training-sets", "paper-splits", "tie"] = ""
    amount: float = np.nan


def what_would_decide(judgement: Judgement, about: str) -> Need:
    if judgement.verdict != INCONCLUSIVE:
        return Need()
    if judgement.missing_fits:
        return Need("grid", judgement.missing_fits)
    found, count = judgement.decisive, len(judgement.numbers)
    if found.room == 0:
        return Need("tie")
    one_training_set = judgement.subject.plan.resampling(judgement.numbers).one_training_set
    if found.reason == "no-error" or one_training_set:
        return Need("training-sets")

    narrowing = _narrowing(found)
    if about != THIS_TABLE and not judgement.paper_realizations:
        times = np.ceil(narrowing**2)
        return Need("rows", times) if times <= MOST_TIMES_THE_ROWS else Need("tie")
    counts = np.arange(count, max(count, MOST_REALIZATIONS) + 1)
    theirs = judgement.paper_realizations or np.inf
    reaches = stats.t.isf(ONE_SIDE, counts - 1) * np.sqrt(1 / counts + 1 / theirs)
    enough = counts[reaches < reaches[0] / narrowing]
    if len(enough):
        return Need("realizations", enough[0])
    return Need("paper-splits" if judgement.paper_realizations else "tie")


def _narrowing(found: Measurement) -> float:
    """Return how many times narrower the interval must become to lie on one side of the claim's range."""
    (low, high), (least, most), ours = found.interval, found.true_in, found.ours
    if ours < least:
        return (high - ours) / (least - ours)
    if ours > most:
        return (ours - low) / (ours - most)
    return max((ours - low) / (ours - least), (high - ours) / (most - ours))
