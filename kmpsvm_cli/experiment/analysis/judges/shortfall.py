"""Claims that the paper's choice is the best: of the sizes (`peak`), or of a grid's cells (`optimum`).

Curves and grids are flat near their top, so nobody can tell which candidate is truly the best. We ask instead by how
much the best of the others beats the paper's. The claim is true if that shortfall is at most a margin.

A best that is chosen and scored on the same realisations flatters itself. So our figure is the mean, over the
realisations j, of the lead in j of the candidate that is best on all the others. Its plain interval is too narrow at
both ends, as benchmarks/claim_rules.py shows. The choice may miss the true best, so the upper end also covers the
candidate that is best on all realisations. And a candidate with enough luck is chosen whichever realisation is left
out, so the lower end also allows for the rise that luck gives the best of those that are about equal.
"""

import math
from dataclasses import replace

import numpy as np

from ....core.arrays import Floats, Indices
from ....evaluation.claims import ACCURACY_MARGIN, SIMILARITY_MARGIN
from ....evaluation.estimate import Estimate
from ....methods.fields import DEFAULT_AXES, Parameters, described
from ...config.schema import Grid
from ..selection import ScoredGrid, grid_estimates
from ..sweeps import Sweep
from .case import Case, Skipped, on_this_table, positions
from .printed import size_tolerance
from .verdict import Judgement, Measurement, Range

ABOUT_EQUAL = 3  # standard errors
FEWEST_TUNED = 5  # realisations that a grid should be scored on, for a verdict


def judge_peak(case: Case) -> Judgement:
    """Is the paper's size, or pair of sizes, as good as the best?"""
    (sweep,) = case.subjects
    is_papers = _models_at_papers_size(case, sweep)
    merits = case.merits(sweep.every_model)
    tolerance = case.metric_tolerance(ACCURACY_MARGIN, merits.mean[merits.best])
    if tolerance >= case.lead_limits[1]:
        raise Skipped(f"the `tolerance` of a peak is a margin of {case.metric.title}, and not a number of vectors")
    found = shortfall(merits, is_papers, tolerance, case.lead_limits)
    our_best = " + ".join(map(str, sweep.model_sizes[merits.best]))
    detail = (
        f"lead of the best other size over the paper's; our curve peaks at {our_best} vectors, "
        f"with {sweep.every_model.mean[merits.best]:.4f}"
    )
    return Judgement(found, detail, sweep, our_best=our_best)


def judge_optimum(case: Case) -> Judgement:
    """Are the fixed values as good as the grid's best cell, by the criterion that tunes?"""
    (sweep,) = case.subjects
    entry = sweep.entry
    if not entry.fixed:
        raise Skipped(f"{entry.label} needs `fixed` values")
    if not entry.grid:
        return _without_a_grid(case, sweep)
    grids, values = _grids_at_size(case, sweep), entry.fixed | sweep.varied
    is_papers, scores = _cells_at(values, grids[0]), grid_estimates(grids)
    if scores is None:
        raise Skipped(f"the grid of {entry.label} is not scored at every cell; that takes `search: full`")
    merits = case.merits(scores)
    tolerance = case.metric_tolerance(SIMILARITY_MARGIN, merits.mean[is_papers].max())
    found = shortfall(merits, is_papers, tolerance, case.lead_limits)

    best_cell = grids[0].cells[merits.best]
    our_best = described({key: best_cell[key] for key in entry.parameters if key in best_cell})
    probes, numbers = grids[0].band.probes, [grid.realization for grid in grids]
    where = f", at {' and '.join(map(str, probes))} vectors" if probes else ""
    detail = f"lead in {grids[0].search.criterion} of the best other cell over {described(values)}{where}"
    detail += f"; our best is {our_best}"
    return Judgement(found, detail, sweep, sizes=probes, realizations=numbers, our_best=our_best)


def shortfall(merits: Estimate, is_papers: np.ndarray, tolerance: float, limits: Range) -> Measurement:
    """Measure the lead of the best other candidate over the paper's, as the module's docstring describes.

    Several candidates are the paper's where it leaves something open, and then the best of them stands for it.
    """
    others, papers = merits[np.flatnonzero(~is_papers)], merits[np.flatnonzero(is_papers)]
    lead = others[[others.best]] - papers[[papers.best]]
    held_out = held_out_lead(others, papers)
    low = lead.mean - lead.margin() - _rise_by_luck(others)
    high = lead.mean + lead.margin() + _rise_by_luck(papers)
    ends = np.minimum(low, held_out.mean - held_out.margin()), np.maximum(high, held_out.mean + held_out.margin())
    (low,), (high,) = np.clip(ends, *limits)
    return Measurement(held_out.mean[0], np.maximum(held_out.error, lead.error)[0], (low, high), (-np.inf, tolerance))


def held_out_lead(first: Estimate, second: Estimate) -> Estimate:
    """Return each realisation's lead of one side's best over the other's, where the other realisations choose both."""
    leads = _score_of_held_out_best(first.splits) - _score_of_held_out_best(second.splits)
    return on_this_table(replace(first[[0]], splits=leads[:, None]))


def _score_of_held_out_best(scores: Floats) -> Floats:
    """Return each realisation's score at the choice that the others make. A lone one must choose for itself."""
    totals_of_others = scores.sum(axis=0) - scores if len(scores) > 1 else scores
    chosen = np.round(totals_of_others, 10).argmax(axis=1)  # Rounding must not break ties.
    return scores[np.arange(len(scores)), chosen]


def _rise_by_luck(merits: Estimate) -> float:
    """Return how far the best mean would rise above the truth if all those that are about equal were truly so."""
    gaps = merits[[merits.best]] - merits
    equals: Indices = np.flatnonzero(~(gaps.mean > ABOUT_EQUAL * gaps.error))
    if len(equals) == 1:
        return 0.0
    draws = merits[equals].draws
    return float(np.mean(draws.max(axis=1) - draws.mean(axis=1)))


def _models_at_papers_size(case: Case, sweep: Sweep) -> np.ndarray:
    """Mark the models of the paper's size, or else of the nearest swept size if that is about the same."""
    claim, label = case.claim, sweep.entry.label
    if not sweep.entry.sizes:
        raise Skipped(f"{label} has no size to sweep")
    if (claim.pair or claim.node) and not sweep.has_pairs:
        raise Skipped(f"{label} is not scored at pairs of sizes; that takes `node_sweeps` and three classes")
    if claim.pair:
        stated = list(zip(sweep.model_sizes.T, map(float, claim.pair), strict=True))
    elif claim.node:
        stated = [(sweep.model_sizes[:, claim.node - 1], claim.paper or 0)]
    else:
        stated = [(sweep.model_sizes.sum(axis=1), claim.paper or 0)]

    is_papers = np.ones(len(sweep.model_sizes), dtype=bool)
    for sizes, size in stated:
        nearest = sizes[np.abs(sizes - size).argmin()]
        if abs(nearest - size) > size_tolerance(size):
            raise Skipped(f"{label} is not swept near {size:g} vectors")
        is_papers &= sizes == nearest
    if is_papers.all():
        raise Skipped(f"{label} is swept at no size but the paper's")
    return is_papers


def _grids_at_size(case: Case, sweep: Sweep) -> list[ScoredGrid]:
    """Return each realisation's grid for the band of the claim's size, or else of the largest size."""
    grids = [grid for grid in case.grids if grid.entry is sweep.entry and grid.chooses]
    if not grids:
        raise Skipped(f"the grid of {sweep.entry.label} was not scored")
    if not grids[0].band.sizes:
        return grids
    (position,) = positions(sweep, [case.claim.size or sweep.entry.sizes[-1]])
    return [grid for grid in grids if sweep.entry.sizes[position] in grid.band.sizes]


def _cells_at(values: Parameters, grid: ScoredGrid) -> np.ndarray:
    """Mark the cells that have these values. There are several if the criterion has a parameter that they lack."""
    marked = np.array([all(cell.get(key, value) == value for key, value in values.items()) for cell in grid.cells])
    if marked.all() or not marked.any():
        raise Skipped(f"the grid of {grid.entry.label} needs a cell at {described(values)}, and others")
    return marked


def _without_a_grid(case: Case, sweep: Sweep) -> Judgement:
    """Leave the claim open, and count the fits that the experiment's grid would take to judge it."""
    grid = sweep.plan.config.grid or Grid()
    axes = DEFAULT_AXES | grid.axes
    cells = math.prod(len(axes[name]) for name in sweep.entry.parameters if name in axes)
    return Judgement(
        Measurement.unknown((-np.inf, case.tolerance(SIMILARITY_MARGIN))),
        f"no grid was run; it would take {cells:,} cells × {grid.folds} folds × {FEWEST_TUNED} realisations",
        sweep,
        missing_fits=cells * grid.folds * FEWEST_TUNED,
    )
