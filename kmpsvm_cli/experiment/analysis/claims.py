"""The tables of verdicts on a config's claims: under each interpretation of its methods, and with what was tried."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import product
from typing import Any

import pandas as pd

from ...core.notice import Notice
from ...evaluation.claims import FAILS, HOLDS, KINDS, NEW_DATA, SEE_BENCHMARK, VERDICTS
from ...methods.fields import described, plain
from ..config.claim import Claim
from ..plan import Plan
from .claim_rows import Row, claim_columns, measurement_columns, verdict_columns, verdict_of
from .judges import judge
from .judges.case import Case, Skipped
from .selection import ScoredGrid
from .sweeps import Sweep

_ONE_TRAINING_SET = (
    "one training set gives no verdict about methods, as other training rows may change it; set split.folds, or "
    "split.train with more realizations, and tune on more than one of them"
)
_UNEXPECTED = "the config was written for the verdict {expected!r} on {claim!r}, but it is {verdict!r}"


@dataclass(frozen=True)
class Verdicts:
    claims: pd.DataFrame
    trials: pd.DataFrame  # each further judgement of a claim, which `number` counts from 1 in `claims`
    notices: list[Notice]


def judge_claims(plan: Plan, sweeps: Sequence[Sweep], grids: Sequence[ScoredGrid]) -> Verdicts:
    """Judge each of the config's claims. One about something that the run lacks is skipped, with a notice."""
    rows, further_rows, notices = [], [], []
    for claim in plan.config.claims:
        try:
            row, further = _judged(claim, plan, sweeps, grids)
        except Skipped as why:
            facts = {"claim": claim.claim, "why": str(why)}
            notices.append(Notice("skipped-claim", "skipped the claim {claim!r}: {why}", facts))
            continue
        rows.append(claim_columns(claim, plan.config) | row)
        further_rows += [other | {"number": len(rows)} for other in further]
        if claim.expect and claim.expect != row["verdict"]:
            facts = {"claim": claim.claim, "expected": claim.expect, "verdict": row["verdict"]}
            notices.append(Notice("unexpected-verdict", _UNEXPECTED, facts, warning=True, public=True))
    if any(row["reason"] == "one-training-set" for row in rows):
        notices.append(Notice("one-training-set", _ONE_TRAINING_SET))
    return Verdicts(pd.DataFrame(rows), pd.DataFrame(further_rows), notices)


def _judged(claim: Claim, plan: Plan, sweeps: Sequence[Sweep], grids: Sequence[ScoredGrid]) -> tuple[Row, list[Row]]:
    """Return the claim's row of claims.csv, and its rows of trials.csv.

    The most favourable interpretation gives the verdict, so a claim is refuted only if it fails under all.
    """
    if not KINDS[claim.kind].judge:
        verdicts = dict.fromkeys(["verdict", "verdict_on_new_data"], SEE_BENCHMARK)
        return verdicts | {"reason": "benchmark", "detail": "`make bench` measures this", "chosen_on_test": False}, []
    cases = {}
    for name, labels in _interpretations(claim, plan).items():
        subjects = [_sweep_of(labels.get(label, label), claim, plan, sweeps) for label in claim.method]
        rivals = [_sweep_of(labels.get(label, label), claim, plan, sweeps) for label in claim.against]
        cases[name] = Case(claim, subjects, rivals, sweeps, grids, plan.config.claims_about)
    judgements = {name: judge(case) for name, case in cases.items()}
    first = next(iter(cases))
    shown = first if claim.circular else max(cases, key=lambda name: judgements[name].favour)

    row = verdict_columns(cases[shown], judgements[shown]) | {"reading": shown}
    is_about_new_data = plan.config.claims_about == NEW_DATA
    row["verdict_on_new_data"] = row["verdict"] if is_about_new_data else _on_new_data(list(cases.values()))
    for column, verdict in ("holds_under", HOLDS), ("fails_under", FAILS):
        row[column] = "; ".join(name for name in cases if verdict_of(claim, judgements[name]) == verdict)

    further = [
        {"cause": "reading", "change": name} | measurement_columns(cases[name], judgements[name])
        for name in cases
        if name != shown
    ]
    for cause, change, case in _changed_cases(cases[first], judgements[shown].verdict):
        with suppress(Skipped):
            further.append({"cause": cause, "change": change} | measurement_columns(case, judge(case)))
    return row, further


def _on_new_data(cases: Sequence[Case]) -> str:
    judgements = [judge(replace(case, about=NEW_DATA, verdict_only=True)) for case in cases]
    return verdict_of(cases[0].claim, max(judgements, key=lambda judgement: VERDICTS.index(judgement.verdict)))


def _interpretations(claim: Claim, plan: Plan) -> dict[str, dict[str, str]]:
    """By each interpretation's name, give the labels that stand for the claim's. A lone one has an empty name."""
    named, choices = dict.fromkeys([*claim.method, *claim.against]), {}
    for label in named:
        others = [other for other, entry in plan.config.methods.items() if entry.reading_of == label]
        is_about_their_difference = any(other in named for other in others)
        if others and not is_about_their_difference:
            choices[label] = [label, *others]
    return {", ".join(labels): dict(zip(choices, labels, strict=True)) for labels in product(*choices.values())}


def _sweep_of(label: str, claim: Claim, plan: Plan, sweeps: Sequence[Sweep]) -> Sweep:
    """Find a method's sweep on the most realisations. By default it is at the paper's values, if the method has any."""
    if label not in plan.config.methods:
        labels = {other.casefold(): other for other in plan.config.methods}
        (nearest,) = get_close_matches(label.casefold(), labels, 1, cutoff=0)
        raise Skipped(f"this run has no method {label!r}; the nearest is {labels[nearest]!r}")
    settings = next((entry.settings for entry in plan.entries if entry.label == label), [])
    if not settings:
        raise Skipped(f"{label} was left out")
    setting = claim.setting or settings[0]
    if setting not in settings:
        raise Skipped(f"{label} has no {setting} setting")
    of_method = [sweep for sweep in sweeps if (sweep.entry.label, sweep.setting) == (label, setting)]
    unchanged = [sweep for sweep in of_method if sweep.role in ("main", "claims")]
    if not unchanged:
        raise Skipped(f"{label} failed in every realisation")
    longest = max(unchanged, key=lambda sweep: len(sweep.numbers))
    if pd.isna(longest.values(plan.metrics[0])).any():
        raise Skipped(f"{label} has no {plan.metrics[0]} in some realisations")
    return longest


def _changed_cases(case: Case, verdict: str) -> Iterator[tuple[str, str, Case]]:
    """Yield the cause, the change in words, and the case, for each other way in which the claim is to be judged."""
    claim = case.claim
    if claim.printed:
        (sweep,) = case.subjects
        if unknown := sorted(claim.printed.keys() - (sweep.entry.fixed or {}).keys()):
            raise Skipped(f"`printed` names {unknown[0]}, which is not among the fixed values of {sweep.entry.label}")
        if sweep.entry.grid:
            yield "printed", described(claim.printed), replace(case, subjects=[replace(sweep, varied=claim.printed)])
    for given in claim.tried:
        changes = {key: value for key, value in given.items() if key != "size"}
        resized = claim.model_copy(update={"size": int(given["size"])}) if "size" in given else claim
        with suppress(Skipped):
            subjects = [_sweep_with(changes, sweep, case) if changes else sweep for sweep in case.subjects]
            cause = "tried" if changes else "size"
            yield cause, described(plain(given)), replace(case, claim=resized, subjects=subjects)
    is_about_parameters = KINDS[claim.kind].topic == "parameters"
    tuning_could_mend_it = verdict == FAILS and claim.setting is None and not is_about_parameters
    if tuning_could_mend_it and (tuned := _at_tuned_values(case)):
        yield "tuned", "our tuned values", tuned


def _sweep_with(changes: dict[str, Any], sweep: Sweep, case: Case) -> Sweep:
    wanted = "tried", sweep.setting, sweep.entry.checked_values(changes, "tried")
    for other in case.sweeps:
        if other.entry is sweep.entry and (other.role, other.setting, other.varied) == wanted:
            return other
    raise Skipped(f"{sweep.entry.label} failed at {described(changes)}")


def _at_tuned_values(case: Case) -> Case | None:
    """Return the case with tuned sweeps in place of fixed ones, or None if it has no such sweep."""
    tuned = {sweep.entry.label: sweep for sweep in case.sweeps if (sweep.role, sweep.setting) == ("main", "tuned")}
    if not any(sweep.setting == "fixed" and sweep.entry.label in tuned for sweep in case.subjects + case.rivals):
        return None
    subjects = [tuned.get(sweep.entry.label, sweep) for sweep in case.subjects]
    rivals = [tuned.get(sweep.entry.label, sweep) for sweep in case.rivals]
    return replace(case, subjects=subjects, rivals=rivals)
