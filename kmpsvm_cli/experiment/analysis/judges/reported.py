"""Claims about values that a paper reports: an accuracy, a final size, the size at a peak, the best parameters."""

from dataclasses import replace

import numpy as np

from ....core.arrays import Floats
from ....evaluation.estimate import Estimate
from ....methods.fields import described
from ..selection import ScoredGrid, grid_estimates
from ..sweeps import Sweep
from .verdict import (
    ABOVE_ZERO,
    ACCURACY_TOLERANCE,
    SIMILARITY_TOLERANCE,
    Case,
    Judgement,
    Measurement,
    Range,
    Skipped,
    best_less_best,
    measured,
    of_draws,
    positions,
)

SIZE_TOLERANCE = 0.1  # of the paper's size, and at least one vector


def judge_accuracy(case: Case) -> Judgement:
    claim, (sweep,), metric = case.claim, case.subjects, case.metric
    chosen, optimism = not claim.size and len(sweep.models.mean) > 1, (0.0, 0.0)
    if claim.size:
        ours, detail = sweep.curve[positions(sweep, [claim.size])], f"mean {metric.title} at {claim.size} vectors"
    else:
        signed = Estimate.of_splits(metric.sign * sweep.models.splits)
        ours, detail = sweep.models[[signed.best]], f"{'best ' if chosen else ''}mean {metric.title}"
        if not ours.one_training_set:
            optimism = (signed.optimism, 0.0) if metric.higher_is_better else (0.0, signed.optimism)
    paper = claim.paper or 0
    tolerance = case.metric_tolerance(ACCURACY_TOLERANCE, paper)
    found = _against_the_paper(case, ours, (paper - tolerance, paper + tolerance), metric.limits, optimism)
    return Judgement(found, detail, sweep, sizes=[claim.size] if claim.size else [], chosen_on_test=chosen)


def judge_size(case: Case) -> Judgement:
    (sweep,), true_in = case.subjects, _around_size(case)
    if sweep.entry.sizes and sweep.entry.sizes[-1] <= true_in[1]:
        raise Skipped(f"the sweep of {sweep.entry.label} ends at {sweep.entry.sizes[-1]}, before it could stop")
    final_sizes = Estimate.of_splits(sweep.stacked("n_used")[:, -1:].astype(float))
    return Judgement(_against_the_paper(case, final_sizes, true_in, (0, np.inf)), "mean final size", sweep)


def _around_size(case: Case) -> Range:
    paper = case.claim.paper or 0
    tolerance = case.tolerance(max(1.0, SIZE_TOLERANCE * paper))
    return paper - tolerance, paper + tolerance


def _against_the_paper(
    case: Case, ours: Estimate, true_in: Range, limits: Range, optimism: Range = (0.0, 0.0)
) -> Measurement:
    """Both figures come from one table, so its rows add no error. Our splits do, and so do the paper's."""
    plan, numbers = case.subjects[0].plan, case.subjects[0].numbers
    (training, test), count = plan.splits[numbers[0]], len(numbers)
    of_splits = replace(Estimate.of_splits(ours.splits), floor=ours.floor)
    if not plan.resampling(numbers).one_training_set:
        error, margin = of_splits.error[0], of_splits.margin()[0]
    elif plan.given_test_rows and not plan.splitter.train and not plan.dataset.population:
        # The split is the paper's own, so only a method's random draws can differ.
        error, margin = (of_splits.error[0], of_splits.margin()[0]) if np.ptp(ours.splits) else (0.0, 0.0)
    else:
        # One random split shows only its test rows' error. Each training row is taken to add as much as a test row.
        of_rows, both = replace(ours, one_training_set=False), np.sqrt(1 + len(test) / len(training))
        error, margin = both * of_rows.error[0], both * of_rows.margin()[0]
    with_theirs = np.sqrt(1 + count / (case.claim.paper_realizations or count))
    return measured(ours.mean[0], with_theirs * error, [with_theirs * margin], true_in, limits, optimism)


def judge_peak(case: Case) -> Judgement:
    """The peak is near the paper's size if the best model there beats the best of all the others."""
    claim, (sweep,), (low, high) = case.claim, case.subjects, _around_size(case)
    sizes = _sizes_of_models(sweep, claim.node)
    near = (low <= sizes) & (sizes <= high)
    if sizes.max() < (claim.paper or 0) or near.all() or not near.any():
        raise Skipped(f"{sweep.entry.label} is not swept both near {claim.paper:g} vectors and away from there")
    models = sweep.models.times(case.metric.sign)
    draws = models.draws * (models - models[[models.best]]).widening  # Drawn first, so that both parts share them.
    lead = best_less_best(models[np.flatnonzero(near)], models[np.flatnonzero(~near)], ABOVE_ZERO, case.lead_limits)
    peaks = sizes[np.round(models.mean + draws, 12).argmax(axis=1)]
    peak = of_draws(sizes[models.best], np.where(lead.reason == "no-error", np.nan, peaks), (low, high))
    where = " + ".join(map(str, sweep.model_sizes[models.best]))
    detail = (
        f"peak of {sweep.models.mean[models.best]:.4f} at {where} vectors; "
        f"the best near the paper's size leads the best elsewhere by {lead.ours:.4f} ± {lead.standard_error:.4f}"
    )
    return Judgement(lead, detail, sweep, chosen_on_test=True, instead=peak)


def _sizes_of_models(sweep: Sweep, node: int | None) -> Floats:
    if not sweep.entry.sizes:
        raise Skipped(f"{sweep.entry.label} has no size to sweep")
    if node and not sweep.has_pairs:
        raise Skipped(
            f"{sweep.entry.label} is not scored at pairs of sizes; that takes `node_sweeps` and three classes"
        )
    return sweep.model_sizes[:, node - 1] if node else sweep.model_sizes.sum(axis=1)


def judge_optimum(case: Case) -> Judgement:
    """How far the fixed values fall short of the grid's best cell, by the criterion that tunes.

    Any cell may be the true best. So the claim holds only if no cell's lead can exceed the tolerance, and fails if one
    cell's does by a margin that all the cells keep at once.
    """
    (sweep,) = case.subjects
    entry, fixed = sweep.entry, sweep.entry.fixed or {}
    grids = _grids_at_size(sweep, case)
    theirs, scores = _cells_at_fixed_values(sweep, grids), grid_estimates(grids)
    if scores is None:
        raise Skipped(f"the grid of {entry.label} is not scored at every cell; that takes `search: full`")
    scores = scores.times(case.metric.sign)
    own = scores[np.flatnonzero(theirs)]  # Several, if the criterion has a parameter that the method lacks.
    leads = scores[np.flatnonzero(~theirs)] - own[[own.best]]
    ends = np.max(leads.mean - leads.joint_margin()), np.max(leads.mean + leads.margin()) + own.optimism
    low, high = np.clip(ends, 0, case.lead_limits[1])
    tolerance = case.metric_tolerance(SIMILARITY_TOLERANCE, own.mean[own.best])
    shortfall = Measurement(max(0.0, leads.mean[leads.best]), leads.error[leads.best], (low, high), (0.0, tolerance))

    best = grids[0].cells[scores.best]
    ours = described({key: best[key] for key in entry.parameters if key in best})
    detail = f"lead in {grids[0].search.criterion} of our best cell ({ours}) over {described(fixed)}"
    if probes := grids[0].band.probes:
        detail += f", at {' and '.join(map(str, probes))} vectors"
    return Judgement(shortfall, detail, sweep, sizes=probes, realizations=[grid.realization for grid in grids])


def _grids_at_size(sweep: Sweep, case: Case) -> list[ScoredGrid]:
    """Each realisation's, for the band of the claim's size, or else of the largest."""
    grids = [grid for grid in case.grids if grid.entry is sweep.entry and grid.chooses]
    if not grids or not grids[0].band.sizes:
        return grids
    (position,) = positions(sweep, [case.claim.size or sweep.entry.sizes[-1]])
    return [grid for grid in grids if sweep.entry.sizes[position] in grid.band.sizes]


def _cells_at_fixed_values(sweep: Sweep, grids: list[ScoredGrid]) -> np.ndarray:
    label, fixed = sweep.entry.label, sweep.entry.fixed
    if not fixed or not grids:
        raise Skipped(f"{label} needs both `fixed` values and a grid")
    theirs = np.array([all(cell.get(key, value) == value for key, value in fixed.items()) for cell in grids[0].cells])
    if theirs.all() or not theirs.any():
        raise Skipped(f"the grid of {label} needs a cell at {described(fixed)}, and others")
    return theirs
