"""Claims about a method's parameters: that its fixed values are the best, or that one of them sets its size."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from scipy.stats import spearmanr

from ....methods.fields import described
from ..selection import grid_estimates
from .finding import FAILS, HOLDS, INCONCLUSIVE, Case, Finding, Skipped, best_less_best
from .sizes import of_whole_fits

LEAST_CORRELATION = 0.5


def judge_optimum(case: Case) -> Finding:
    """The fixed values agree with our grid unless its best cell beats them beyond error."""
    entry = case.subjects[0].entry
    grids = [grid for grid in case.grids if grid.entry is entry and grid.chooses]
    if not entry.fixed or not grids:
        raise Skipped(f"{entry.label} needs both `fixed` values and a grid")
    cells = grids[0].cells
    theirs = np.flatnonzero(
        [all(cell.get(key, value) == value for key, value in entry.fixed.items()) for cell in cells]
    )
    if not len(theirs):
        raise Skipped(f"the grid of {entry.label} has no cell at {described(entry.fixed)}")
    if (scores := grid_estimates(grids)) is None:
        raise Skipped(f"the grid of {entry.label} held no rows out")
    scores = scores.times(case.metric.sign)
    best = cells[grids[0].best if len(grids) == 1 else scores.best]
    ours = described({key: best[key] for key in entry.parameters if key in best})
    detail = f"lead in {grids[0].search.criterion} of our best cell ({ours}) over {described(entry.fixed)}"
    found = best_less_best(scores, scores[theirs], (-np.inf, 0.0), detail)
    if not np.isfinite(found.interval[0]):
        return replace(found, verdict=INCONCLUSIVE)
    return replace(found, verdict=FAILS if found.interval[0] > case.tolerance(0.0) else HOLDS)


def judge_adjustment(case: Case) -> Finding:
    """Along every line of `vary` on which only the parameter changes, the size should follow it, up or down."""
    entry, parameter = case.subjects[0].entry, case.claim.parameter or ""
    values = entry.vary.get(parameter, ())
    if len(values) < 3 or not all(isinstance(value, int | float) for value in values):
        raise Skipped(f"{entry.label} does not `vary` {parameter} over three or more numbers")
    lines = defaultdict(list)
    for sweep in case.sweeps:
        if sweep.entry is entry and sweep.role == "variation":
            others = described({key: value for key, value in sweep.varied.items() if key != parameter})
            lines[others].append(sweep.stacked("n_used")[:, -1])
    sizes = np.array(list(lines.values()))  # (lines, values, realisations)

    def correlation(own: np.ndarray) -> float:
        return spearmanr(values, own).statistic if np.ptp(own) else 0.0

    correlations = np.apply_along_axis(correlation, 1, sizes).mean(axis=0)
    least, means = case.tolerance(LEAST_CORRELATION), sizes.mean(axis=(0, 2))
    true_in = (least, np.inf) if correlations.mean() > 0 else (-np.inf, -least)
    detail = (
        f"rank correlation with {parameter} of the number kept, which goes from {means[0]:,.0f} to {means[-1]:,.0f}"
    )
    return of_whole_fits(correlations, true_in, detail)
