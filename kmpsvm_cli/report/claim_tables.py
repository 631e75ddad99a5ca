"""The report's tables of claims: the verdicts, the sizes at which a comparison holds, and what else was tried."""

import re
from collections import defaultdict
from typing import Any

import pandas as pd

from ..storage.results import Results
from .text_table import TextTable
from .wording import decimals_for, has_old_errors, mean_column, with_error

NOT_COUNTED = "not counted"
_DECIMALS = {"size": 1, "peak": 1, "sparser": 1, "selects": 1, "adjusts": 2}  # Other kinds measure the first metric.
# claims.csv holds these two as sentences. Text in any other form is shown as it stands.
_TRIAL = re.compile(r"(?:With )?(.+?): (-?\d+\.\d+|nan)(?: \((holds|does not hold|inconclusive)\))?\.(?: |$)")
_BY_SIZE = re.compile(
    r"On average: (.+)\. The means agree with it at (.+)\. Beyond error, it holds at (.+) and fails at (.+)\."
)


def claim_tables(results: Results) -> list[TextTable]:
    claims = results.table("claims")
    claims = claims.assign(number=[str(place + 1) for place in range(len(claims))])
    circular = claims["verdict"] == NOT_COUNTED
    tables = [_verdicts(results, claims), _by_size(claims)]
    for further in (
        _tried(claims[~circular], "What else was tried, which changes no verdict", with_verdicts=True),
        _tried(claims[circular], "How the circular claims depend on our choice", with_verdicts=False),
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
    title, notes = "Claims", []
    if has_old_errors(results):
        title = "Claims, by the old rule"
        notes.append("These verdicts ignore the luck of the rows, and so are overconfident.")
        for row in [header, *rows]:
            del row[4]  # Format 1 kept no intervals.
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
    rows = []
    for claim in claims[claims["by_size"] != ""].to_dict("records"):
        parts = _BY_SIZE.fullmatch(claim["by_size"])
        rows.append([claim["number"], claim["claim"], *(parts.groups() if parts else (claim["by_size"], "", "", ""))])
    header = ["no.", "claim", "on average", "the means agree at", "holds at", "fails at"]
    notes = ["The means may agree with a claim by luck. Where it holds or fails, it does so beyond error."]
    return TextTable("Claims over a range of sizes", header, rows, notes)


def _tried(claims: pd.DataFrame, title: str, with_verdicts: bool) -> TextTable:
    """A row for each trial. Claims often share their closing remark, which is then given once."""
    rows, remarks = [], defaultdict(list)
    for claim in claims.to_dict("records"):
        text, heading = claim["tried"], [claim["number"], claim["claim"]]
        while text.startswith(("With ", "At our tuned values")) and (trial := _TRIAL.match(text)):
            change, ours, verdict = trial.groups("")
            rows.append([*heading, change.replace("At our", "our"), ours.replace("nan", ""), verdict])
            text, heading = text[trial.end() :], ["", ""]
        if text:
            remarks[text].append(claim["number"])
    notes = [f"On no. {', '.join(numbers)}: {remark}" for remark, numbers in remarks.items()]
    header = ["no.", "claim", "with", "ours", "it would be"]
    if not with_verdicts:
        header, rows = header[:-1], [row[:-1] for row in rows]
    return TextTable(title, header, rows, notes)
