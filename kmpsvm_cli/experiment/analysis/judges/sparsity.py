"""Claims about how many vectors or features a method needs."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np
from scipy.stats import spearmanr

from ....core.arrays import Floats
from ....evaluation.claims import ACCURACY_MARGIN, THIS_TABLE
from ....evaluation.estimate import ONE_SIDE, Estimate
from ....methods.fields import described
from ..sweeps import Sweep
from .case import Case, Skipped
from .verdict import ABOVE_ZERO, Judgement, Measurement, Range, central_range, measured, weakest

LEAST_CORRELATION = 0.5
HALF_A_VECTOR = 0.5  # An interval of whole sizes is widened by this, so that equal sizes decide nothing.


def judge_sparsity(case: Case) -> Judgement:
    """Does each method need fewer vectors than each rival?"""
    pairs, judgements = case.pairs(), []
    for subject, rival in pairs:
        if subject.entry.sizes:
            if case.about == THIS_TABLE and len(subject.numbers) == 2:
                # Two tell the spread so poorly that a tenth of the verdicts between equals would be decisive.
                raise Skipped("on this table, the vectors that are needed cannot be told from two realisations")
            judgements.append(_fewer_vectors(case, subject, rival, ONE_SIDE / len(pairs)))
        else:
            savings = _final_sizes(rival) - _final_sizes(subject)
            found = _of_whole_fits(case, subject, savings, ABOVE_ZERO, (-np.inf, np.inf))
            detail = f"size of {rival.entry.label} less that of {subject.entry.label}"
            judgements.append(Judgement(found, detail, subject, rival))
    return weakest(judgements)


def judge_selection(case: Case) -> Judgement:
    """Does the method keep at most so many vectors or features?"""
    (sweep,) = case.subjects
    found = _of_whole_fits(case, sweep, _final_sizes(sweep), (0, case.claim.size or 0), (0, np.inf))
    return Judgement(found, "mean number kept", sweep)


def judge_adjustment(case: Case) -> Judgement:
    """Along every line of `vary` on which only the parameter changes, does the size follow it, up or down?"""
    entry, parameter = case.subjects[0].entry, case.claim.parameter or ""
    values = entry.vary.get(parameter, ())
    if len(values) < 3 or not all(isinstance(value, int | float) for value in values):
        raise Skipped(f"{entry.label} does not `vary` {parameter} over three or more numbers")
    sweeps = _variations(case)
    lines = defaultdict(list)
    for sweep in sweeps:
        other_values = described({key: value for key, value in sweep.varied.items() if key != parameter})
        lines[other_values].append(_final_sizes(sweep))
    sizes = np.array(list(lines.values()))  # (lines, values, realisations)

    def correlation(sizes_on_line: np.ndarray) -> float:
        return spearmanr(values, sizes_on_line).statistic if np.ptp(sizes_on_line) else 0.0

    correlations = np.apply_along_axis(correlation, 1, sizes).mean(axis=0)
    least = case.tolerance(LEAST_CORRELATION)
    true_in = (least, 1.0) if correlations.mean() > 0 else (-1.0, -least)
    first, *_, last = sizes.mean(axis=(0, 2))
    detail = f"rank correlation with {parameter} of the number kept, which goes from {first:,.0f} to {last:,.0f}"
    return Judgement(_of_whole_fits(case, sweeps[0], correlations, true_in, (-1, 1)), detail, sweeps[0])


def _variations(case: Case) -> list[Sweep]:
    """Return the subject's sweep at every combination under `vary`, on the realisations that all of them have."""
    entry = case.subjects[0].entry
    sweeps = [sweep for sweep in case.sweeps if sweep.entry is entry and sweep.role == "variation"]
    is_complete = len(sweeps) == math.prod(map(len, entry.vary.values()))
    shared = set.intersection(*(set(sweep.numbers) for sweep in sweeps)) if is_complete else set()
    if not shared:
        raise Skipped(f"no realisation has a fit of {entry.label} at every value under `vary`")
    return [sweep.on(shared) for sweep in sweeps]


def _final_sizes(sweep: Sweep) -> Floats:
    return sweep.n_used[:, -1].astype(float)


def _of_whole_fits(case: Case, sweep: Sweep, values: Floats, true_in: Range, limits: Range) -> Measurement:
    """Measure a quantity that is no mean over test rows, from its value in each realisation.

    Realisations share rows, so on new data their whole spread is the error, and is not divided by their number.
    """
    one_training_set = sweep.plan.resampling(sweep.numbers).one_training_set
    counts = replace(Estimate.of_splits(values[:, None]), one_training_set=one_training_set)
    widening = 1.0 if case.about == THIS_TABLE else np.sqrt(len(values))
    return measured(counts.mean[0], widening * counts.error[0], [widening * counts.margin()[0]], true_in, limits)


def _fewer_vectors(case: Case, subject: Sweep, rival: Sweep, chance: float) -> Judgement:
    """Measure how many fewer vectors than the rival the subject needs, to come within a margin of the rival's best."""
    ours, theirs = case.merits(subject.curve), case.merits(rival.curve)
    tolerance = case.metric_tolerance(ACCURACY_MARGIN, theirs.mean.max())
    our_sizes = np.array(subject.entry.sizes)
    their_sizes = np.array(rival.entry.sizes) if rival.entry.sizes else rival.n_used.mean(axis=0)
    never = 1 + max(our_sizes[-1], their_sizes[-1])

    def sizes_needed(our_curves: Floats, their_curves: Floats) -> tuple[Floats, Floats]:
        level = their_curves.max(axis=1, keepdims=True) - tolerance
        return (
            np.where(our_curves >= level, our_sizes, never).min(axis=1),
            np.where(their_curves >= level, their_sizes, never).min(axis=1),
        )

    (we_need,), (they_need,) = sizes_needed(ours.mean[None], theirs.mean[None])
    if we_need == never and our_sizes[-1] < they_need:
        raise Skipped(f"the sweep of {subject.entry.label} ends before the {they_need:g} vectors that its rival needs")

    # Estimates on the same realisations draw alike, so the two curves move together.
    widening = (ours - theirs[[theirs.best]]).widening
    our_draws, their_draws = sizes_needed(ours.mean + widening * ours.draws, theirs.mean + widening * theirs.draws)
    savings = np.where(np.isfinite(widening), their_draws - our_draws, np.nan)
    low, high = central_range(savings, chance)
    interval = low - HALF_A_VECTOR, high + HALF_A_VECTOR
    found = Measurement(they_need - we_need, float(np.std(savings, ddof=1)), interval, ABOVE_ZERO)
    detail = (
        f"vectors saved in coming within {tolerance:.3g} of {rival.entry.label}'s best: it needs {they_need:g}, and "
        f"{subject.entry.label} {'never does' if we_need == never else f'{we_need:g}'}"
    )
    return Judgement(found, detail, subject, rival, chosen_on_test=True, has_figure=we_need != never)
