"""Claims about how many vectors or features a method needs."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from scipy.stats import spearmanr

from ....core.arrays import Floats
from ....evaluation.estimate import ONE_SIDE, Estimate
from ....methods.fields import described
from ..sweeps import Sweep
from .verdict import (
    ABOVE_ZERO,
    ACCURACY_TOLERANCE,
    Case,
    Judgement,
    Measurement,
    Range,
    Skipped,
    measured,
    of_draws,
    weakest,
)

LEAST_CORRELATION = 0.5


def judge_sparsity(case: Case) -> Judgement:
    pairs, judgements = case.pairs(), []
    for subject, rival in pairs:
        if subject.entry.sizes:
            judgements.append(_fewer_vectors(case, subject, rival, ONE_SIDE / len(pairs)))
        else:
            saving = rival.stacked("n_used")[:, -1] - subject.stacked("n_used")[:, -1]
            detail = f"size of {rival.entry.label} less that of {subject.entry.label}"
            found = _of_whole_fits(subject, saving, ABOVE_ZERO, (-np.inf, np.inf))
            judgements.append(Judgement(found, detail, subject, rival))
    return weakest(judgements)


def judge_selection(case: Case) -> Judgement:
    (sweep,) = case.subjects
    found = _of_whole_fits(sweep, sweep.stacked("n_used")[:, -1], (0, case.claim.size or 0), (0, np.inf))
    return Judgement(found, "mean number kept", sweep)


def judge_adjustment(case: Case) -> Judgement:
    """Along every line of `vary` on which only the parameter changes, the size should follow it, up or down."""
    entry, parameter = case.subjects[0].entry, case.claim.parameter or ""
    values = entry.vary.get(parameter, ())
    if len(values) < 3 or not all(isinstance(value, int | float) for value in values):
        raise Skipped(f"{entry.label} does not `vary` {parameter} over three or more numbers")
    sweeps = [sweep for sweep in case.sweeps if sweep.entry is entry and sweep.role == "variation"]
    complete = len(sweeps) == np.prod([len(own) for own in entry.vary.values()])
    if not complete or not (shared := set.intersection(*(set(sweep.numbers) for sweep in sweeps))):
        raise Skipped(f"no realisation has a fit of {entry.label} at every value under `vary`")
    lines = defaultdict(list)
    for sweep in sweeps:
        others = described({key: value for key, value in sweep.varied.items() if key != parameter})
        lines[others].append(sweep.on(shared).stacked("n_used")[:, -1])
    sizes = np.array(list(lines.values()))  # (lines, values, realisations)

    def correlation(own: np.ndarray) -> float:
        return spearmanr(values, own).statistic if np.ptp(own) else 0.0

    correlations = np.apply_along_axis(correlation, 1, sizes).mean(axis=0)
    least, means = case.tolerance(LEAST_CORRELATION), sizes.mean(axis=(0, 2))
    true_in = (least, 1.0) if correlations.mean() > 0 else (-1.0, -least)
    detail = (
        f"rank correlation with {parameter} of the number kept, which goes from {means[0]:,.0f} to {means[-1]:,.0f}"
    )
    subject = sweeps[0].on(shared)
    return Judgement(_of_whole_fits(subject, correlations, true_in, (-1, 1)), detail, subject)


def _of_whole_fits(sweep: Sweep, values: Floats, true_in: Range, limits: Range) -> Measurement:
    """For what is no mean over test rows. Realisations share rows, so their spread is not divided by their number."""
    alone = sweep.plan.resampling(sweep.numbers).one_training_set
    counts = replace(Estimate.of_splits(values[:, None].astype(float)), one_training_set=alone)
    root = np.sqrt(len(values))
    return measured(counts.mean[0], root * counts.error[0], root * counts.margin(), true_in, limits)


def _fewer_vectors(case: Case, subject: Sweep, rival: Sweep, chance: float) -> Judgement:
    """How many fewer vectors the subject needs to come within the tolerance of the rival's best."""
    own, other = subject.curve.times(case.metric.sign), rival.curve.times(case.metric.sign)
    tolerance = case.metric_tolerance(ACCURACY_TOLERANCE, other.mean.max())
    own_sizes = np.array(subject.entry.sizes)
    other_sizes = np.array(rival.entry.sizes) if rival.entry.sizes else rival.stacked("n_used").mean(axis=0)
    never = 1 + max(own_sizes[-1], other_sizes[-1])

    def needed(own_curves: Floats, other_curves: Floats) -> tuple[Floats, Floats]:
        level = other_curves.max(axis=1, keepdims=True) - tolerance
        return (
            np.where(own_curves >= level, own_sizes, never).min(axis=1),
            np.where(other_curves >= level, other_sizes, never).min(axis=1),
        )

    (own_need,), (other_need,) = needed(own.mean[None], other.mean[None])
    if own_need == never and own_sizes[-1] < other_need:
        raise Skipped(f"the sweep of {subject.entry.label} ends before the {other_need:g} vectors that its rival needs")
    # Estimates on the same realisations draw alike, so the two curves move together.
    widening = (own - other[[other.best]]).widening
    drawn_own, drawn_other = needed(own.mean + widening * own.draws, other.mean + widening * other.draws)
    savings = np.where(np.isfinite(widening), drawn_other - drawn_own, np.nan)
    saving = of_draws(other_need - own_need, savings, ABOVE_ZERO, chance, widen=0.5)  # Equal sizes decide nothing.
    detail = (
        f"vectors saved in coming within {tolerance:.3g} of {rival.entry.label}'s best: it needs {other_need:g}, and "
        f"{subject.entry.label} {'never does' if own_need == never else f'{own_need:g}'}"
    )
    no_number = Measurement(np.nan, np.nan, (np.nan, np.nan), ABOVE_ZERO) if own_need == never else None
    return Judgement(saving, detail, subject, rival, chosen_on_test=True, instead=no_number)
