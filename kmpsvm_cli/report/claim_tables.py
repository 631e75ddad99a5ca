"""The report's tables of claims: the verdicts, the sizes at which a comparison holds, and what else was tried."""

from collections import defaultdict
from typing import Any

import pandas as pd

from ..storage.results import Results
from .text_table import TextTable
from .wording import decimals_for, mean_column, with_error

NOT_COUNTED = "not counted"
_DECIMALS = {"size": 1, "peak": 1, "sparser": 1, "selects": 1, "adjusts": 2}  # Other kinds measure the first metric.


def claim_tables(results: Results) -> list[TextTable]:
    claims = results.table("claims")
    claims = claims.assign(number=[str(place + 1) for place in range(len(claims))])
    circular = claims["verdict"] == NOT_COUNTED
    tables = [_verdicts(results, claims), _by_size(claims)]
    for further in (
        _tried(results, claims[~circular], "What else was tried, which changes no verdict", with_verdicts=True),
        _tried(results, claims[circular], "How the circular claims depend on our choice", with_verdicts=False),
    ):
        if further.rows:
            tables.append(further)
        else:  # Remarks with no trials go under the verdicts.
            tables[0].notes.extend(further.notes)
    return tables


def _verdicts(results: Results, claims: pd.DataFrame) -> TextTable:
    metric_decimals = decimals_for(results.table("summary")[mean_column(results)])
    rows = []
    for claim in claims.to_dict("records"):
        decimals = _DECIMALS.get(claim["kind"], metric_decimals)
        ours = with_error(claim["ours"], claim["standard_error"], decimals)
        if claim["chosen_on_test"]:
            ours += " †"
        paper = "" if pd.isna(claim["paper"]) else f"{claim['paper']:g}"
        interval = _interval(claim, decimals)
        rows.append([claim["number"], claim["claim"], paper, ours, interval, claim["verdict"], claim["detail"]])
    header = ["no.", "claim", "paper", "ours", "interval", "verdict", "what ours measures"]
    title, notes = "Claims by older rules" if results.run.outdated else "Claims", []
    if claims["chosen_on_test"].any():
        notes.append("† A best size chosen on the test rows, and so optimistic.")
    if (claims["verdict"] == NOT_COUNTED).any():
        notes.append("A claim that is not counted is circular: we chose a setting so as to match it.")
    return TextTable(title, header, rows, notes, "claims", page_only=("what ours measures",))


def _interval(claim: dict[Any, Any], decimals: int) -> str:
    if pd.isna(claim["low"]) or pd.isna(claim["high"]):
        return ""
    return f"{claim['low']:z.{decimals}f} to {claim['high']:z.{decimals}f}"


def _by_size(claims: pd.DataFrame) -> TextTable:
    columns = ["number", "claim", "on_average", "agrees_at", "holds_at", "fails_at"]
    rows = claims.loc[claims["on_average"] != "", columns].to_numpy().tolist()
    header = ["no.", "claim", "on average", "the means agree at", "holds at", "fails at"]
    notes = ["The means may agree with a claim by luck. Where it holds or fails, it does so beyond error."]
    return TextTable("Claims over a range of sizes", header, rows, notes)


def _tried(results: Results, claims: pd.DataFrame, title: str, with_verdicts: bool) -> TextTable:
    """A row for each trial. Claims often share their closing remark, which is then given once."""
    trials, rows, remarks = results.table("trials"), [], defaultdict(list)
    for claim in claims.to_dict("records"):
        heading, decimals = [claim["number"], claim["claim"]], _DECIMALS.get(claim["kind"], 4)
        for trial in trials[trials["number"] == int(claim["number"])].to_dict("records"):
            rows.append([*heading, trial["change"], with_error(trial["ours"], decimals=decimals), trial["verdict"]])
            heading = ["", ""]
        if claim["remark"]:
            remarks[claim["remark"]].append(claim["number"])
    notes = [f"On no. {', '.join(numbers)}: {remark}" for remark, numbers in remarks.items()]
    header = ["no.", "claim", "with", "ours", "it would be"]
    if not with_verdicts:
        header, rows = header[:-1], [row[:-1] for row in rows]
    return TextTable(title, header, rows, notes)
