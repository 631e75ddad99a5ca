"""The tables of verdicts on a config's claims: under each reading of its methods, and with what else was tried."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ...core.notice import Notice
from ...methods.fields import described, plain
from ..config.claim import Claim
from ..plan import Plan
from .judges import JUDGES
from .judges.verdict import FAILS, HOLDS, VERDICTS, Case, Judgement, Skipped
from .selection import ScoredGrid
from .sweeps import Sweep

Row = dict[str, Any]
NOT_COUNTED = "not counted"
_ONE_TRAINING_SET = (
    "one training set gives no verdict about methods, as other training rows may change it; set split.folds, or "
    "split.train with more realizations, and tune on more than one of them"
)


@dataclass(frozen=True)
class Verdicts:
    claims: pd.DataFrame
    trials: pd.DataFrame  # each further judgement of a claim, which `number` counts from 1 in `claims`
    notices: list[Notice]


def judge_claims(plan: Plan, sweeps: Sequence[Sweep], grids: Sequence[ScoredGrid]) -> Verdicts:
    rows, trials, notices = [], [], []
    for claim in plan.config.claims:
        try:
            row, own_trials = _judged(claim, plan, sweeps, grids)
        except Skipped as why:
            facts = {"claim": claim.claim, "why": str(why)}
            notices.append(Notice("skipped-claim", "skipped the claim {claim!r}: {why}", facts))
            continue
        figure = claim.figure or next(iter(plan.config.figures), None)
        row |= {"claim": claim.claim, "kind": claim.kind, "topic": claim.topic, "paper": claim.paper}
        rows.append(row | {"source": plan.config.source, "figure": figure, "remark": claim.remark})
        trials += [trial | {"number": len(rows)} for trial in own_trials]
    if any(row["reason"] == "one-training-set" for row in rows):
        notices.append(Notice("one-training-set", _ONE_TRAINING_SET))
    return Verdicts(pd.DataFrame(rows), pd.DataFrame(trials), notices)


def _judged(claim: Claim, plan: Plan, sweeps: Sequence[Sweep], grids: Sequence[ScoredGrid]) -> tuple[Row, list[Row]]:
    """The most favourable reading gives the verdict, so a claim is refuted only if it fails under all."""
    if claim.kind == "benchmark":
        row = {"verdict": "see benchmark", "reason": "benchmark", "detail": "`make bench` measures this"}
        return row | {"chosen_on_test": False}, []
    cases = {}
    for reading, labels in _readings(claim, plan).items():
        subjects, rivals = (
            [_sweep_of(labels.get(label, label), claim.setting, plan, sweeps) for label in side]
            for side in (claim.method, claim.against)
        )
        cases[reading] = Case(claim, subjects, rivals, sweeps, grids)
    by_reading = {reading: JUDGES[claim.kind](case) for reading, case in cases.items()}
    first = next(iter(cases))
    shown = first if claim.circular else max(cases, key=lambda reading: VERDICTS.index(by_reading[reading].verdict))

    further = [("reading", reading, found) for reading, found in by_reading.items() if reading != shown]
    further += _tried(cases[first], by_reading[shown].verdict)
    trials = [
        {"cause": cause, "change": change, "ours": found.shown.ours, "verdict": _verdict(claim, found)}
        for cause, change, found in further
    ]
    row = _columns(claim, by_reading[shown])
    row |= {"reading": shown, "tried": " ".join([*(_in_words(claim, trial) for trial in trials), claim.remark]).strip()}
    for column, verdict in ("holds_under", HOLDS), ("fails_under", FAILS):
        row[column] = "; ".join(reading for reading, found in by_reading.items() if _verdict(claim, found) == verdict)
    return row, trials


def _readings(claim: Claim, plan: Plan) -> dict[str, dict[str, str]]:
    """By each reading's name, the labels that stand for the claim's own. The name is empty if there is only one."""
    named, options = dict.fromkeys([*claim.method, *claim.against]), {}
    for label in named:
        others = [other for other, entry in plan.config.methods.items() if entry.reading_of == label]
        # A claim that names two readings of a method is about their difference.
        if others and not any(other in named for other in others):
            options[label] = [label, *others]
    return {", ".join(labels): dict(zip(options, labels, strict=True)) for labels in product(*options.values())}


def _verdict(claim: Claim, found: Judgement) -> str:
    return NOT_COUNTED if claim.circular else found.verdict


def _columns(claim: Claim, found: Judgement) -> Row:
    shown = found.shown
    reason: str = "circular" if claim.circular else found.decisive.reason
    if reason == "no-error" and found.subject.plan.resampling(found.numbers).one_training_set:
        reason = "one-training-set"
    # Errors rest on rounded row scores and on draws, so they get fewer digits.
    error, low, high = (float(f"{value:.5g}") for value in (shown.standard_error, *shown.interval))
    true_low, true_high = (round(float(end), 12) if np.isfinite(end) else np.nan for end in shown.true_in)
    return found.by_size | {
        "verdict": _verdict(claim, found),
        "reason": reason,
        "ours": shown.ours,
        "standard_error": error,
        "low": low,
        "high": high,
        "true_low": true_low,
        "true_high": true_high,
        "method": found.subject.entry.label,
        "against": found.rival.entry.label if found.rival else "",
        "n_sv": min(found.sizes, default=np.nan),
        "n_sv_last": max(found.sizes, default=np.nan),
        "realizations": len(found.numbers),
        "chosen_on_test": found.chosen_on_test,
        "detail": found.detail,
    }


def _sweep_of(label: str, setting: str | None, plan: Plan, sweeps: Sequence[Sweep]) -> Sweep:
    """By default a method is judged at the paper's own values, if it has them."""
    if label not in plan.config.methods:
        labels = {other.casefold(): other for other in plan.config.methods}
        (nearest,) = get_close_matches(label.casefold(), labels, 1, cutoff=0)
        raise Skipped(f"this run has no method {label!r}; the nearest is {labels[nearest]!r}")
    settings = next((entry.settings for entry in plan.entries if entry.label == label), [])
    if not settings:
        raise Skipped(f"{label} was left out")
    if (setting := setting or settings[0]) not in settings:
        raise Skipped(f"{label} has no {setting} setting")
    own = [sweep for sweep in sweeps if (sweep.entry.label, sweep.role, sweep.setting) == (label, "main", setting)]
    if not own:
        raise Skipped(f"{label} failed in every realisation")
    if np.isnan(own[0].stacked(plan.metrics[0])).any():
        raise Skipped(f"{label} has no {plan.metrics[0]} in some realisations")
    return own[0]


def _tried(case: Case, verdict: str) -> Iterator[tuple[str, str, Judgement]]:
    """The claim judged again: under each entry of its `tried`, and at the tuned values if it failed at the fixed."""
    claim, judge = case.claim, JUDGES[case.claim.kind]
    for given in claim.tried:
        changes = {key: value for key, value in given.items() if key != "size"}
        resized = claim.model_copy(update={"size": int(given["size"])}) if "size" in given else claim
        with suppress(Skipped):
            subjects = [_trial_of(sweep, case, changes) if changes else sweep for sweep in case.subjects]
            yield "tried", described(plain(given)), judge(replace(case, claim=resized, subjects=subjects))
    if verdict == FAILS and claim.setting is None and claim.kind not in ("optimum", "adjusts"):
        tuned = {sweep.entry.label: sweep for sweep in case.sweeps if (sweep.role, sweep.setting) == ("main", "tuned")}
        if any(sweep.setting == "fixed" and sweep.entry.label in tuned for sweep in case.subjects + case.rivals):
            subjects, rivals = (
                [tuned.get(sweep.entry.label, sweep) for sweep in side] for side in (case.subjects, case.rivals)
            )
            with suppress(Skipped):
                yield "tuned", "our tuned values", judge(replace(case, subjects=subjects, rivals=rivals))


def _trial_of(sweep: Sweep, case: Case, changes: dict[str, Any]) -> Sweep:
    wanted = "trial", sweep.setting, sweep.entry.checked_values(changes, "tried")
    for other in case.sweeps:
        if other.entry is sweep.entry and (other.role, other.setting, other.varied) == wanted:
            return other
    raise Skipped(f"{sweep.entry.label} failed at {described(changes)}")


def _in_words(claim: Claim, trial: Row) -> str:
    opening = {"reading": "Read as", "tried": "With", "tuned": "At"}[trial["cause"]]
    figure = f"{trial['ours']:.1f}" if claim.topic == "size" else f"{trial['ours']:.4f}"
    return f"{opening} {trial['change']}: {figure}" + ("." if claim.circular else f" ({trial['verdict']}).")
