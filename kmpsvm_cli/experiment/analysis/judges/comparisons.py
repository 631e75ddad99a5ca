"""Claims that compare models on the same test rows: one leads another, is like it, or falls behind it.

Every method of a claim must bear it out against every rival, so the pair that speaks most against it is reported.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from ....evaluation.claims import FAILS, HOLDS, SIMILARITY_MARGIN, THIS_TABLE
from ....evaluation.estimate import ONE_SIDE, Estimate
from ..sweeps import Sweep
from .case import Case, shared_sizes
from .verdict import ABOVE_ZERO, BySize, Judgement, Measurement, Range, best_less_best, measured, weakest

ROUNDING = 1e-12  # A smaller error, as a share of the scores, is only their rounding.


def judge_fall(case: Case) -> Judgement:
    """Is the method better at one size than on average over some others?"""
    claim, (sweep,) = case.claim, case.subjects
    later = shared_sizes(claim.sizes or (), sweep)
    fall = case.merits_at(sweep, [claim.size or 0]) - case.merits_at(sweep, later).average()
    detail = f"lead in {case.metric.title} at {claim.size} over its mean from {later[0]} to {later[-1]}"
    (found,) = _measurements(case, fall, true_leads(case), families=1)
    return Judgement(found, detail, sweep, sizes=later)


def judge_lead(case: Case) -> Judgement:
    """Does each method lead each rival?

    A range is judged on average, since the lead is zero wherever two curves cross. A claim about every size that holds
    on average, but fails at some sizes, holds in part.
    """
    true_in = true_leads(case)
    if case.claim.sizes is None:
        return _at_selected_sizes(case, true_in)
    average = _on_average(case, true_in)
    sizes_matter = case.claim.every_size and average.verdict == HOLDS
    if len(case.claim.sizes) == 1 or (case.verdict_only and not sizes_matter):
        return average
    by_size = _by_size(_at_every_size(case, true_in))
    return replace(average, by_size=by_size, fails_in_places=sizes_matter and bool(by_size.fails_at))


def judge_similarity(case: Case) -> Judgement:
    """Is each method within a margin of each rival? Gaps of opposite sign cancel, so `every_size` is taken strictly."""
    tolerance = case.metric_tolerance(SIMILARITY_MARGIN, case.subjects[0].curve.mean.min())
    true_in = -tolerance, tolerance
    if case.claim.sizes is None:
        return _at_selected_sizes(case, true_in)
    at_size = _at_every_size(case, true_in)
    if case.claim.every_size:
        found = weakest(judgement for judgements in at_size.values() for judgement in judgements)
    else:
        found = _on_average(case, true_in)
    return replace(found, by_size=_by_size(at_size)) if len(at_size) > 1 else found


def true_leads(case: Case) -> Range:
    """Return the leads for which a claim of a lead is true."""
    return (case.claim.tolerance, np.inf) if case.claim.tolerance else ABOVE_ZERO


def _leads_over_range(case: Case, subject: Sweep, rival: Sweep) -> tuple[list[int], Estimate]:
    sizes = shared_sizes(case.claim.sizes or (), subject, rival)
    return sizes, case.merits_at(subject, sizes) - case.merits_at(rival, sizes)


def _on_average(case: Case, true_in: Range) -> Judgement:
    pairs, judgements = case.pairs(), []
    for subject, rival in pairs:
        sizes, leads = _leads_over_range(case, subject, rival)
        (found,) = _measurements(case, leads.average(), true_in, len(pairs))
        where = f"at {sizes[0]}" if len(sizes) == 1 else f"over {sizes[0]} to {sizes[-1]}"
        judgements.append(Judgement(found, f"{_difference(case, subject, rival)} {where}", subject, rival, sizes))
    return weakest(judgements)


def _at_every_size(case: Case, true_in: Range) -> dict[int, list[Judgement]]:
    """Return each pair's judgement at each size, from the smallest size up."""
    pairs, at_size = case.pairs(), defaultdict(list)
    for subject, rival in pairs:
        sizes, leads = _leads_over_range(case, subject, rival)
        name = _difference(case, subject, rival)
        for size, found in zip(sizes, _measurements(case, leads, true_in, len(pairs)), strict=True):
            at_size[size].append(Judgement(found, f"{name} at {size}", subject, rival, [size]))
    return dict(sorted(at_size.items()))


def _by_size(at_size: dict[int, list[Judgement]]) -> BySize:
    verdicts = {size: weakest(judgements).verdict for size, judgements in at_size.items()}
    least_room = {size: min(found.decisive.room for found in judgements) for size, judgements in at_size.items()}
    return BySize(
        sizes=list(at_size),
        agrees_at=[size for size in at_size if least_room[size] > 0],
        holds_at=[size for size in at_size if verdicts[size] == HOLDS],
        fails_at=[size for size in at_size if verdicts[size] == FAILS],
    )


def _at_selected_sizes(case: Case, true_in: Range) -> Judgement:
    """Compare at the sizes that the training rows chose, if there are any, or else at the best on test rows."""
    pairs, judgements = case.pairs(), []
    for subject, rival in pairs:
        name = _difference(case, subject, rival)
        if _has_one_model(subject) and _has_one_model(rival):
            lead = case.merits(subject.at_chosen_size) - case.merits(rival.at_chosen_size)
            (found,) = _measurements(case, lead, true_in, len(pairs))
            where = ", each at the size that its training rows chose" if subject.choices or rival.choices else ""
            judgements.append(Judgement(found, name + where, subject, rival))
        else:
            first, second = case.merits(subject.every_model), case.merits(rival.every_model)
            found = best_less_best(first, second, true_in, case.lead_limits, len(pairs))
            judgements.append(Judgement(found, f"{name}, each at its best size", subject, rival, chosen_on_test=True))
    return weakest(judgements)


def _has_one_model(sweep: Sweep) -> bool:
    return bool(sweep.choices) or len(sweep.entry.sizes) <= 1


def _difference(case: Case, subject: Sweep, rival: Sweep) -> str:
    """Name the difference so that a lead is positive, whichever way the metric runs."""
    first, second = (subject, rival) if case.metric.higher_is_better else (rival, subject)
    return f"{first.entry.label} less {second.entry.label}"


def _measurements(case: Case, leads: Estimate, true_in: Range, families: int) -> list[Measurement]:
    """Measure each lead. To refute the claim, one must pass a margin that all leads of all families keep at once."""
    if case.about == THIS_TABLE:  # A few realisations overstate how alike the sizes are, so this is Bonferroni's bound.
        joint_margin = leads.margin(ONE_SIDE / (families * len(leads.mean)))
    else:
        joint_margin = leads.joint_margin(families)
    margins = np.column_stack([leads.margin(), joint_margin])
    if true_in[0] > 0:  # Two methods that never differ give no error to judge a lead by.
        margins[leads.error <= ROUNDING * np.abs(case.subjects[0].curve.mean).max()] = np.nan
    rows = zip(leads.mean, leads.error, margins, strict=True)
    return [measured(ours, error, both_margins, true_in, case.lead_limits) for ours, error, both_margins in rows]
