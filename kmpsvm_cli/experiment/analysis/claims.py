"""The table of verdicts on a config's claims, with what else was tried for them, and why any was skipped."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from ...methods.fields import described, plain
from ..config.claim import Claim
from ..plan import Plan
from .judges import JUDGES
from .judges.finding import FAILS, Case, Finding, Skipped
from .selection import ScoredGrid
from .sweeps import Sweep


def judge_claims(plan: Plan, sweeps: Sequence[Sweep], grids: Sequence[ScoredGrid]) -> tuple[pd.DataFrame, list[str]]:
    """The table, and a note for each claim that was skipped."""
    rows, skipped = [], []
    for claim in plan.config.claims:
        row: dict[str, Any] = {"claim": claim.claim, "kind": claim.kind, "paper": claim.paper}
        if claim.kind == "benchmark":
            rows.append(
                row | {"verdict": "see benchmark", "chosen_on_test": False, "detail": "`make bench` measures this"}
            )
            continue
        try:
            subjects = [_sweep_of(label, claim.setting, plan, sweeps) for label in claim.method]
            rivals = [_sweep_of(label, claim.setting, plan, sweeps) for label in claim.against]
            case = Case(claim, subjects, rivals, sweeps, grids)
            found = JUDGES[claim.kind](case)
        except Skipped as reason:
            skipped.append(f"skipped the claim {claim.claim!r}: {reason}")
            continue
        tried = [f"{what}: {_outcome(claim, other)}." for what, other in _tried(case, found)]
        # Errors rest on rounded row scores and on draws, so they get fewer digits.
        error, low, high = (float(f"{value:.5g}") for value in (found.standard_error, *found.interval))
        row |= {"ours": found.ours, "standard_error": error, "low": low, "high": high}
        row |= {"verdict": "not counted" if claim.circular else found.verdict, "chosen_on_test": found.chosen_on_test}
        rows.append(
            row | {"detail": found.detail, "by_size": found.by_size, "tried": " ".join([*tried, claim.remark]).strip()}
        )
    return pd.DataFrame(rows), skipped


def _sweep_of(label: str, setting: str | None, plan: Plan, sweeps: Sequence[Sweep]) -> Sweep:
    """Fixed sweeps come first, so by default a method is judged at the paper's own values."""
    own = [sweep for sweep in sweeps if sweep.role == "main" and sweep.entry.label == label]
    if label not in plan.config.methods:
        labels = {other.casefold(): other for other in plan.config.methods}
        (nearest,) = get_close_matches(label.casefold(), labels, 1, cutoff=0)
        raise Skipped(f"this run has no method {label!r}; the nearest is {labels[nearest]!r}")
    if not own:
        raise Skipped(f"{label} was left out")
    if not (own := [sweep for sweep in own if setting in (None, sweep.setting)]):
        raise Skipped(f"{label} has no {setting} setting")
    if np.isnan(own[0].stacked(plan.metrics[0])).any():
        raise Skipped(f"{label} has no {plan.metrics[0]} in some realisations")
    return own[0]


def _tried(case: Case, found: Finding) -> Iterator[tuple[str, Finding]]:
    """The claim judged again: under each entry of its `tried`, and at the tuned values if it failed at the fixed."""
    claim, others = case.claim, {}
    for given in claim.tried:
        changes = {key: value for key, value in given.items() if key != "size"}
        resized = claim.model_copy(update={"size": int(given["size"])}) if "size" in given else claim
        subjects = [_twin(sweep, case, "trial", sweep.setting, changes) for sweep in case.subjects]
        others[f"With {described(plain(given))}"] = replace(case, claim=resized, subjects=subjects)
    if found.verdict == FAILS and claim.setting is None and claim.kind not in ("optimum", "adjusts"):
        subjects, rivals = (
            [_twin(sweep, case, "main", "tuned", {}) for sweep in side] for side in (case.subjects, case.rivals)
        )
        if any(new is not old for new, old in zip(subjects + rivals, case.subjects + case.rivals, strict=True)):
            others["At our tuned values"] = replace(case, subjects=subjects, rivals=rivals)
    for what, other in others.items():
        with suppress(Skipped):
            yield what, JUDGES[claim.kind](other)


def _twin(sweep: Sweep, case: Case, role: str, setting: str, varied: dict[str, Any]) -> Sweep:
    """The same method's sweep of that kind, or else this one."""
    twins = (other for other in case.sweeps if other.entry is sweep.entry)
    return next((twin for twin in twins if (twin.role, twin.setting, twin.varied) == (role, setting, varied)), sweep)


def _outcome(claim: Claim, found: Finding) -> str:
    figure = f"{found.ours:.1f}" if claim.counts_vectors else f"{found.ours:.4f}"
    return figure if claim.circular else f"{figure} ({found.verdict})"
