"""A vertical axis that gives most of its height to the scores at which methods differ, and still shows all the rest."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ...core.arrays import Floats

FINE_HEIGHT = 0.7  # of the panel
WORTH_IT = 0.45  # The axis stays plain unless the scores of interest take less than this share of it.
CAPTION = "The shaded part of the main panel has a coarser scale."


def stretch_axis(axes: Axes, knee: float, sign: int) -> bool:
    """Stretch the scores that are better than `knee`, shade the others, and return whether that was worth doing.

    `sign` is 1 if higher scores are better, and otherwise -1. The axes must already hold their curves.
    """
    worst, best = axes.dataLim.intervaly[::sign]
    fine, coarse = sign * (best - knee), sign * (knee - worst)
    if not 0 < fine < WORTH_IT * (fine + coarse):
        return False
    worst, best = worst - sign * 0.06 * coarse, best + sign * 0.06 * fine
    squeeze = (fine / FINE_HEIGHT) / (coarse / (1 - FINE_HEIGHT))

    def rescaled(scores: Floats, factor: float) -> Floats:
        return np.where(sign * (scores - knee) < 0, knee + factor * (scores - knee), scores)

    functions = (lambda scores: rescaled(scores, squeeze), lambda heights: rescaled(heights, 1 / squeeze))
    axes.set_yscale("function", functions=functions)
    axes.set_yticks([*_ticks(worst, knee - sign * 0.15 * coarse, 3), *_ticks(knee, best, 6)])
    axes.set_ylim(min(worst, best), max(worst, best))
    axes.axhspan(worst, knee, color="0.94", linewidth=0, zorder=0)
    height, edge = (0.02, "bottom") if sign > 0 else (0.98, "top")
    axes.text(0.99, height, "coarser scale", ha="right", va=edge, transform=axes.transAxes, color="0.4", size="small")
    return True


def _ticks(one_end: float, other_end: float, most: int) -> list[float]:
    low, high = sorted([one_end, other_end])
    return [tick for tick in MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high) if low <= tick <= high]
