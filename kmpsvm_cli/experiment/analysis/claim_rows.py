"""From a claim and its judgement to the cells of claims.csv and trials.csv."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from ...evaluation.claims import KINDS, NOT_COUNTED
from ..config.claim import Claim
from ..config.schema import Config
from .judges.case import Case
from .judges.crossover import find_crossover
from .judges.deciding import Need, what_would_decide
from .judges.verdict import Judgement

Row = dict[str, Any]
MOST_RUNS = 8  # of neighbouring sizes, in one list


def verdict_of(claim: Claim, judgement: Judgement) -> str:
    return NOT_COUNTED if claim.circular else judgement.verdict


def claim_columns(claim: Claim, config: Config) -> Row:
    """Return the cells that the config alone decides."""
    kind = KINDS[claim.kind]
    return {
        "claim": claim.claim,
        "kind": claim.kind,
        "about": config.claims_about,
        "topic": kind.topic,
        "quantity": kind.quantity,
        "unit": kind.unit,
        "paper": sum(claim.pair) if claim.pair else claim.paper,
        "paper_crossover": claim.crossover,
        "source": config.source,
        "figure": claim.figure or next(iter(config.figures), None),
        "headline": claim.headline,
        "remark": claim.remark,
        "expected": claim.expect,
    }


def measurement_columns(case: Case, judgement: Judgement) -> Row:
    """Return the cells that both tables have: what was measured, on what, and with which verdict."""
    shown = judgement.shown
    row = {
        "verdict": verdict_of(case.claim, judgement),
        "ours": shown.ours,
        "low": _rounded(shown.interval[0]),
        "high": _rounded(shown.interval[1]),
        "method": judgement.subject.entry.label,
        "against": judgement.rival.entry.label if judgement.rival else "",
        "n_sv": min(judgement.sizes, default=np.nan),
        "n_sv_last": max(judgement.sizes, default=np.nan),
        "realizations": np.nan if judgement.missing_fits else len(judgement.numbers),
    }
    if by_size := judgement.by_size:
        row["agrees_at"] = _runs(by_size.agrees_at, by_size.sizes)
        row["holds_at"] = _runs(by_size.holds_at, by_size.sizes)
        row["fails_at"] = _runs(by_size.fails_at, by_size.sizes)
    if case.claim.crossover:
        crossover = find_crossover(case)
        row |= {"crossover": crossover.size, "crossover_low": crossover.low, "crossover_high": crossover.high}
    return row


def verdict_columns(case: Case, judgement: Judgement) -> Row:
    """Return all the cells of claims.csv that a judgement decides."""
    need = Need() if case.claim.circular else what_would_decide(judgement, case.about)
    true_low, true_high = (round(float(end), 12) if np.isfinite(end) else np.nan for end in judgement.shown.true_in)
    return measurement_columns(case, judgement) | {
        "reason": _reason(case.claim, judgement),
        "standard_error": _rounded(judgement.shown.standard_error),
        "true_low": true_low,
        "true_high": true_high,
        "chosen_on_test": judgement.chosen_on_test,
        "our_best": judgement.our_best,
        "needs": need.what,
        "needed": need.amount,
        "detail": judgement.detail,
    }


def _reason(claim: Claim, judgement: Judgement) -> str:
    if claim.circular:
        return "circular"
    if judgement.missing_fits:
        return "no-grid"
    reason = judgement.decisive.reason
    if reason == "no-error" and judgement.subject.plan.resampling(judgement.numbers).one_training_set:
        return "one-training-set"
    return reason


def _rounded(value: float) -> float:
    """Errors rest on rounded row scores and on draws, so they get fewer digits than means."""
    return float(f"{value:.5g}")


def _runs(marked: Sequence[int], sizes: Sequence[int]) -> str:
    """List the marked sizes as in "1–4, 9", where a dash spans neighbours among `sizes`."""
    runs = [list(run) for is_marked, run in groupby(sizes, set(marked).__contains__) if is_marked]
    if not runs:
        return "no size"
    listed = [", ".join(map(str, run)) if len(run) <= 2 else f"{run[0]}–{run[-1]}" for run in runs[:MOST_RUNS]]
    rest = sum(map(len, runs[MOST_RUNS:]))
    return ", ".join(listed) + (f" and {rest} more sizes" if rest else "")
