"""Claims that compare models on the same test rows: one leads another, is like it, or falls behind it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, product

import numpy as np

from ....evaluation.estimate import Estimate
from ..sweeps import Sweep
from .finding import (
    ABOVE_ZERO,
    FAILS,
    HOLDS,
    Case,
    Finding,
    Range,
    Skipped,
    best_less_best,
    finding,
    positions,
    weakest,
)

SIMILARITY_TOLERANCE = 0.01
MOST_STRETCHES = 8  # of sizes, in one list


def judge_fall(case: Case) -> Finding:
    claim, (sweep,) = case.claim, case.subjects
    later = _shared_sizes(claim.sizes or (), sweep)
    fall = sweep.curve[positions(sweep, [claim.size or 0])] - sweep.curve[positions(sweep, later)].average()
    detail = f"lead in {case.metric.title} at {claim.size} over its mean from {later[0]} to {later[-1]}"
    (found,) = _findings(fall.times(case.metric.sign), _true_in(case), [detail], families=1)
    return found


def judge_comparison(case: Case) -> Finding:
    """Every method must bear the claim out against every rival. The pair that speaks most against it is reported."""
    pairs = rival_pairs(case)
    if case.claim.sizes is None:
        return _at_their_best(case, pairs)
    averages: list[Finding] = []
    at_size: dict[int, list[Finding]] = defaultdict(list)
    for subject, rival in pairs:
        sizes, name = _shared_sizes(case.claim.sizes, subject, rival), _name(case, subject, rival)
        leads = (subject.curve[positions(subject, sizes)] - rival.curve[positions(rival, sizes)]).times(
            case.metric.sign
        )
        where = f"at {sizes[0]}" if len(sizes) == 1 else f"over {sizes[0]} to {sizes[-1]}"
        averages += _findings(leads.average(), _true_in(case), [f"{name} {where}"], len(pairs))
        details = [f"{name} at {size}" for size in sizes]
        for size, found in zip(sizes, _findings(leads, _true_in(case), details, len(pairs)), strict=True):
            at_size[size].append(found)
    average = weakest(averages)
    by_size = {size: weakest(at_size[size]) for size in sorted(at_size)}
    reported = weakest(by_size.values()) if case.claim.every_size else average
    return replace(reported, by_size=_both_ways(average, by_size, at_size) if len(by_size) > 1 else "")


def rival_pairs(case: Case) -> list[tuple[Sweep, Sweep]]:
    """A claim that methods are all alike may name them on both sides."""
    pairs = list(product(case.subjects, case.rivals))
    return [(subject, rival) for subject, rival in pairs if subject.entry is not rival.entry] or pairs


def _name(case: Case, subject: Sweep, rival: Sweep) -> str:
    """So that a lead is positive whichever way the metric runs."""
    first, second = (subject, rival) if case.metric.higher_is_better else (rival, subject)
    return f"{first.entry.label} less {second.entry.label}"


def _true_in(case: Case) -> Range:
    if case.claim.kind == "similar":
        tolerance = case.metric_tolerance(SIMILARITY_TOLERANCE, case.subjects[0].curve.mean.min())
        return -tolerance, tolerance
    return (case.claim.tolerance, np.inf) if case.claim.tolerance else ABOVE_ZERO


def _findings(leads: Estimate, true_in: Range, details: Sequence[str], families: int) -> Iterator[Finding]:
    columns = leads.mean, leads.error, leads.margin(), details, leads.joint_margin(families)
    for ours, error, margin, detail, joint_margin in zip(*columns, strict=True):
        if error == 0:  # Two methods that never differ give no error to judge a lead by.
            margin = joint_margin = 0.0 if true_in[0] < 0 else np.nan
        yield finding(ours, error, margin, true_in, detail, joint_margin)


def _at_their_best(case: Case, pairs: list[tuple[Sweep, Sweep]]) -> Finding:
    findings = []
    for subject, rival in pairs:
        chosen = len(subject.models.mean) > 1 or len(rival.models.mean) > 1
        first, second = subject.models.times(case.metric.sign), rival.models.times(case.metric.sign)
        if chosen:
            detail = f"{_name(case, subject, rival)}, each at its best size"
            findings.append(
                replace(best_less_best(first, second, _true_in(case), detail, len(pairs)), chosen_on_test=True)
            )
        else:
            findings += _findings(first - second, _true_in(case), [_name(case, subject, rival)], len(pairs))
    return weakest(findings)


def _shared_sizes(wanted: Sequence[int], *sweeps: Sweep) -> list[int]:
    """The wanted sizes that all these sweeps have. Each must span the range, though it may be thinned."""
    shared = set(wanted)
    for sweep in sweeps:
        if sizes := sweep.entry.sizes:
            shared &= set(sizes)
            if not shared or sizes[0] > wanted[0] or sizes[-1] < wanted[-1]:
                raise Skipped(f"{sweep.entry.label} is not swept from {wanted[0]} to {wanted[-1]} vectors")
    return sorted(shared)


def _both_ways(average: Finding, by_size: dict[int, Finding], at_size: dict[int, list[Finding]]) -> str:
    """The verdict on average and the sizes that bear the claim out, whichever of the two the claim is judged by."""
    agrees = {size: all(each.room > 0 for each in at_size[size]) for size in by_size}
    holds = {size: found.verdict == HOLDS for size, found in by_size.items()}
    fails = {size: found.verdict == FAILS for size, found in by_size.items()}
    return (
        f"On average: {average.verdict} ({average.detail} is {average.ours:.4f} ± {average.standard_error:.4f}). "
        f"The means agree with it at {_stretches(agrees)}. "
        f"Beyond error, it holds at {_stretches(holds)} and fails at {_stretches(fails)}."
    )


def _stretches(marked: dict[int, bool]) -> str:
    runs = [list(sizes) for is_marked, sizes in groupby(marked, marked.get) if is_marked]
    if not runs:
        return "no size"
    listed = [str(run[0]) if len(run) == 1 else f"{run[0]}–{run[-1]}" for run in runs[:MOST_STRETCHES]]
    rest = sum(map(len, runs[MOST_STRETCHES:]))
    return ", ".join(listed) + (f" and {rest} more sizes" if rest else "")
