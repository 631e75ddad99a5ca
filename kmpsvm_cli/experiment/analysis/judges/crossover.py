"""The size after which a claimed lead changes hands, with its interval.

Noisy curves cross many times. So for each method and rival, we start at the far end of the claim's range, walk towards
the paper's crossover and on past it, and add up the lead at each size. The lead ends where that sum is greatest, and
the claim's lead ends where the first of these does. The interval comes from doing the same to draws of how the curves
might have come out.
"""

from dataclasses import dataclass

import numpy as np

from ....core.arrays import Floats
from ....evaluation.estimate import ONE_SIDE, Estimate
from .case import Case
from .verdict import central_range


@dataclass(frozen=True)
class Crossover:
    """The last size before the lead changes hands. NaN stands for a change that lies outside the swept sizes."""

    size: float = np.nan
    low: float = np.nan
    high: float = np.nan


def find_crossover(case: Case) -> Crossover:
    """Find ours at that end of the claim's range at which the paper has its crossover."""
    claimed, pairs = case.claim.sizes or (), case.pairs()
    sweeps = [set(sweep.entry.sizes) for pair in pairs for sweep in pair if sweep.entry.sizes]
    sizes = sorted(set.intersection(*sweeps)) if sweeps else []
    if not (case.claim.crossover and sizes):
        return Crossover()

    # places[k] is the crossover if the lead lasts for k steps of the walk.
    if case.claim.crossover >= claimed[-1]:
        walk = [size for size in sizes if size >= claimed[0]]
        places = np.array([np.nan, *walk[:-1], np.nan])
    else:
        walk = [size for size in reversed(sizes) if size <= claimed[-1]]
        places = np.array([np.nan, *walk[1:], np.nan])
    leads = [case.merits_at(subject, walk) - case.merits_at(rival, walk) for subject, rival in pairs]
    steps = [_steps_and_their_range(lead, case.tolerance(0.0), len(pairs)) for lead in leads]
    ours, soonest, latest = places[np.min(steps, axis=0)]
    return Crossover(ours, soonest, latest) if walk[0] <= walk[-1] else Crossover(ours, latest, soonest)


def _steps_and_their_range(lead: Estimate, least_lead: float, n_pairs: int) -> tuple[int, int, int]:
    """Return the steps for which one pair's lead lasts, and the fewest and the most that luck leaves possible.

    Any pair's luck can end the claim's lead too soon, so the most is a bound that all pairs keep at once.
    """
    (steps,) = _steps_in_the_lead(lead.mean[None] - least_lead)
    if np.isnan(lead.margin()).any():
        return steps, 0, len(lead.mean)
    drawn = _steps_in_the_lead(lead.mean - least_lead + lead.widening * lead.draws)
    fewest, most = central_range(drawn)[0], central_range(drawn, ONE_SIDE / n_pairs)[1]
    return steps, min(steps, int(fewest)), max(steps, int(most))


def _steps_in_the_lead(leads: Floats) -> np.ndarray:
    """For each row, count the steps after which the sum of its leads is greatest. A tie does not prolong a lead."""
    sums = np.round(np.cumsum(leads, axis=1), 12)
    last = sums.argmax(axis=1)
    ever_leads = (last > 0) | (sums[:, 0] > 0)
    return np.where(ever_leads, last + 1, 0)
