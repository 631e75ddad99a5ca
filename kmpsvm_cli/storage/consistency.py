"""Checks that a folder's tables agree with its record and with each other, as they may not after an edit.

Each raises `Damage`, and its caller names the file.
"""

from collections import Counter
from collections.abc import Collection, Iterable

import pandas as pd

from ..core.errors import Damage
from .run_record import RUN_FILE, RunRecord
from .spreadsheet import refuse_rows


def check_methods(table: pd.DataFrame, run: RunRecord) -> None:
    refuse_rows(~table["method"].isin(run.methods), f"its method is not among the methods in {RUN_FILE}")


def check_summary(summary: pd.DataFrame, run: RunRecord, failed: Collection[str]) -> None:
    """Refuse a summary that lacks a whole row for some size of some method, unless that method `failed`."""
    present = set(summary["method"])
    if lacking := [label for label in run.methods if label not in present and label not in failed]:
        raise Damage(f"it has no rows for {lacking[0]}, so it is cut short or rows were removed")
    for metric in run.metrics:
        spreads = [f"std_{metric}", "standard_error"] if metric == run.metrics[0] else [f"std_{metric}"]
        has_spread = summary[spreads].notna().any(axis=1)
        refuse_rows(has_spread & summary[f"mean_{metric}"].isna(), f"mean_{metric} is empty")
    for (label, setting), rows in summary.groupby(["method", "setting"]):
        sizes = run.methods[str(label)].sizes or [0]  # A method with no size has one row, whose n_sv is empty.
        if len(rows) != len(sizes):
            raise Damage(f"it has {len(rows)} rows for {label}, {setting}, but {RUN_FILE} calls for {len(sizes)}")
        refuse_rows(~rows["n_sv"].fillna(0).isin(sizes), f"n_sv is empty, or not a size in {RUN_FILE}")
        if rows["mean_n_used"].notna().any() and label not in failed:
            refuse_rows(rows["mean_n_used"].isna(), "mean_n_used is empty")


def check_sweeps(table: pd.DataFrame, others: Iterable[pd.DataFrame]) -> None:
    """Refuse a table that lacks rows for a method and setting that another table has."""
    expected = set().union(*map(_sweeps_in, others))
    if lacking := sorted(expected - _sweeps_in(table)):
        raise Damage(f"it has no rows for {', '.join(lacking[0])}, which another table has")


def check_selected(selected: pd.DataFrame, summary: pd.DataFrame) -> None:
    expected = summary.groupby(["method", "setting"])["realizations"].max()
    wrong = expected[selected.groupby(["method", "setting"]).size() != expected]
    if len(wrong):
        raise Damage(f"it needs a row for each of the {wrong.iloc[0]} realisations in summary.csv")


def check_claims(claims: pd.DataFrame, run: RunRecord) -> None:
    """Refuse claims that were added or removed, since they would change the report's count."""
    made = Counter(claim.claim for claim in run.config.claims)
    judged = Counter(claims["claim"])
    skipped = [notice.facts.get("claim") for notice in run.notices("skipped-claim")]
    if extra := list(judged - made):
        raise Damage(f"the claim {extra[0]!r} is repeated, or is not in {RUN_FILE}")
    if lacking := [claim for claim in made - judged if claim not in skipped]:
        raise Damage(f"it has no verdict on the claim {lacking[0]!r}")


def _sweeps_in(table: pd.DataFrame) -> set[tuple[str, str]]:
    return set(zip(table["method"], table["setting"], strict=True))
