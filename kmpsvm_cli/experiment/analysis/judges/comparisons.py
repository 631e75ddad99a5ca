"""Claims that compare models on the same test rows: one leads another, is like it, or falls behind it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from ....evaluation.estimate import Estimate
from ..sweeps import Sweep
from .verdict import (
    ABOVE_ZERO,
    FAILS,
    HOLDS,
    SIMILARITY_TOLERANCE,
    Case,
    Judgement,
    Measurement,
    Range,
    Skipped,
    best_less_best,
    measured,
    positions,
    weakest,
)

MOST_RUNS = 8  # of sizes, in one list


def judge_fall(case: Case) -> Judgement:
    claim, (sweep,) = case.claim, case.subjects
    later = _shared_sizes(claim.sizes or (), sweep)
    fall = sweep.curve[positions(sweep, [claim.size or 0])] - sweep.curve[positions(sweep, later)].average()
    detail = f"lead in {case.metric.title} at {claim.size} over its mean from {later[0]} to {later[-1]}"
    (found,) = _measurements(case, fall, families=1)
    return Judgement(found, detail, sweep, sizes=later)


def judge_comparison(case: Case) -> Judgement:
    """Every method must bear the claim out against every rival. The pair that speaks most against it is reported."""
    pairs = case.pairs()
    if case.claim.sizes is None:
        return weakest(_at_their_own_sizes(case, subject, rival, len(pairs)) for subject, rival in pairs)
    averages: list[Judgement] = []
    at_size: dict[int, list[Judgement]] = defaultdict(list)
    for subject, rival in pairs:
        sizes, name = _shared_sizes(case.claim.sizes, subject, rival), _name(case, subject, rival)
        leads = subject.curve[positions(subject, sizes)] - rival.curve[positions(rival, sizes)]
        where = f"at {sizes[0]}" if len(sizes) == 1 else f"over {sizes[0]} to {sizes[-1]}"
        (on_average,) = _measurements(case, leads.average(), len(pairs))
        averages.append(Judgement(on_average, f"{name} {where}", subject, rival, sizes))
        for size, found in zip(sizes, _measurements(case, leads, len(pairs)), strict=True):
            at_size[size].append(Judgement(found, f"{name} at {size}", subject, rival, [size]))
    average = weakest(averages)
    reported = weakest(weakest(at_size[size]) for size in sorted(at_size)) if case.claim.every_size else average
    return replace(reported, by_size=_by_size(average, at_size)) if len(at_size) > 1 else reported


def _at_their_own_sizes(case: Case, subject: Sweep, rival: Sweep, families: int) -> Judgement:
    """The sizes that the training rows chose, if the run chose any, and otherwise the best on the test rows."""
    name, sign = _name(case, subject, rival), case.metric.sign
    if all(sweep.choices or len(sweep.entry.sizes) <= 1 for sweep in (subject, rival)):
        (found,) = _measurements(case, subject.selected - rival.selected, families)
        where = ", each at the size that its training rows chose" if subject.choices or rival.choices else ""
        return Judgement(found, name + where, subject, rival)
    first, second = subject.models.times(sign), rival.models.times(sign)
    found = best_less_best(first, second, _true_in(case), case.lead_limits, families)
    return Judgement(found, f"{name}, each at its best size", subject, rival, chosen_on_test=True)


def _name(case: Case, subject: Sweep, rival: Sweep) -> str:
    """So that a lead is positive whichever way the metric runs."""
    first, second = (subject, rival) if case.metric.higher_is_better else (rival, subject)
    return f"{first.entry.label} less {second.entry.label}"


def _true_in(case: Case) -> Range:
    if case.claim.kind == "similar":
        tolerance = case.metric_tolerance(SIMILARITY_TOLERANCE, case.subjects[0].curve.mean.min())
        return -tolerance, tolerance
    return (case.claim.tolerance, np.inf) if case.claim.tolerance else ABOVE_ZERO


def _measurements(case: Case, differences: Estimate, families: int) -> Iterator[Measurement]:
    leads, true_in = differences.times(case.metric.sign), _true_in(case)
    margins = np.column_stack([leads.margin(), leads.joint_margin(families)])
    if true_in[0] > 0:  # Two methods that never differ give no error to judge a lead by.
        margins[leads.error == 0] = np.nan
    for ours, error, own in zip(leads.mean, leads.error, margins, strict=True):
        yield measured(ours, error, own, true_in, case.lead_limits)


def _shared_sizes(wanted: Sequence[int], *sweeps: Sweep) -> list[int]:
    """The wanted sizes that all these sweeps have. Each must span the range, though it may be thinned."""
    shared = set(wanted)
    for sweep in sweeps:
        if sizes := sweep.entry.sizes:
            shared &= set(sizes)
            if not shared or sizes[0] > wanted[0] or sizes[-1] < wanted[-1]:
                raise Skipped(f"{sweep.entry.label} is not swept from {wanted[0]} to {wanted[-1]} vectors")
    return sorted(shared)


def _by_size(average: Judgement, at_size: dict[int, list[Judgement]]) -> dict[str, str]:
    """The verdict on average and the sizes that bear the claim out, whichever of the two the claim is judged by."""
    lead, verdicts = average.decisive, {size: weakest(at_size[size]).verdict for size in sorted(at_size)}
    columns = {
        "on_average": f"{average.verdict} ({average.detail} is {lead.ours:.4f} ± {lead.standard_error:.4f})",
        "agrees_at": _runs({size: all(each.decisive.room > 0 for each in at_size[size]) for size in verdicts}),
        "holds_at": _runs({size: verdict == HOLDS for size, verdict in verdicts.items()}),
        "fails_at": _runs({size: verdict == FAILS for size, verdict in verdicts.items()}),
    }
    wording = "On average: {on_average}. The means agree with it at {agrees_at}. "
    wording += "Beyond error, it holds at {holds_at} and fails at {fails_at}."
    return columns | {"by_size": wording.format_map(columns)}


def _runs(marked: dict[int, bool]) -> str:
    runs = [list(sizes) for is_marked, sizes in groupby(marked, marked.get) if is_marked]
    if not runs:
        return "no size"
    listed = [str(run[0]) if len(run) == 1 else f"{run[0]}–{run[-1]}" for run in runs[:MOST_RUNS]]
    rest = sum(map(len, runs[MOST_RUNS:]))
    return ", ".join(listed) + (f" and {rest} more sizes" if rest else "")
