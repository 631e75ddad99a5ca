"""The tables of claims: their verdicts in brief and in full, the sizes at which they hold, and what else was tried."""

from collections import defaultdict
from typing import Any

import pandas as pd

from ..storage.results import Results
from .document import TextTable
from .wording import decimals_for, mean_column, reading_options, sets_of, titles, with_error

Claim = dict[Any, Any]  # a row of claims.csv
HOLDS, FAILS, INCONCLUSIVE, NOT_COUNTED = "holds", "does not hold", "inconclusive", "not counted"
VERDICTS = [HOLDS, FAILS, INCONCLUSIVE, "see benchmark", NOT_COUNTED]
_DECIMALS = {"size": 1, "peak": 0, "sparser": 1, "selects": 1, "adjusts": 2}  # Other kinds measure the first metric.
_QUANTITIES = {"falls": "fall", "sparser": "saves", "optimum": "shortfall"}
_QUANTITIES |= {"selects": "keeps", "adjusts": "correlation"}


class Verdict(str):
    """A cell that the HTML colours by its verdict."""

    verdict: str


def claims_of(results: Results) -> pd.DataFrame:
    """With each one's `number` in its table, and the name of the experiment or set `where` it was judged."""
    tables = [each.table("claims").assign(where=each.run.name) for each in sets_of(results)]
    numbered = [table.assign(number=range(1, len(table) + 1)) for table in tables]
    claims = pd.concat([table for table in numbered if len(table)] or numbered[:1], ignore_index=True)
    under = {label: f"as {title}" for label, title in titles(results).items()}
    under |= {label: f"with {options}" for label, options in reading_options(results).items() if options}
    return claims.assign(under_reading=claims["reading"].replace(under))


def brief_table(results: Results, claims: pd.DataFrame) -> TextTable:
    """For the front page."""
    if results.sets:
        return _over_the_sets(claims)
    rows = []
    for claim in claims.to_dict("records"):
        decimals = _decimals(results, claim)
        ours = [with_error(claim["ours"], decimals=decimals) + "†" * claim["chosen_on_test"]]
        if pd.isna(claim["ours"]):
            ours = ["never as accurate" if claim["kind"] == "sparser" else ""]
        else:
            interval = _interval(claim, decimals, "({}–{})" if claim["low"] >= 0 else "({}, {})")
            ours = [_QUANTITIES.get(claim["kind"], ""), *ours, interval, _comparison(results, claim)]
        rows.append([claim["claim"], _stated(claim), " ".join(filter(None, ours)), _verdict(results, claim)])
    stated = "paper" if results.run.config.source else "stated"
    return TextTable("", ["claim", stated, "ours", "verdict"], rows).without_empty_columns()


def claim_tables(results: Results) -> list[TextTable]:
    """For an experiment's or a study's own page."""
    claims = claims_of(results)
    if results.sets:
        return [_over_the_sets(claims, "Claims on each set", "claims")]
    circular = claims["verdict"] == NOT_COUNTED
    tables = [_verdicts(results, claims), _by_size(claims)]
    for further in (
        _tried(results, claims[~circular], "What else was tried", with_verdicts=True),
        _tried(results, claims[circular], "How the circular claims depend on our choice", with_verdicts=False),
    ):
        if further.rows:
            tables.append(further)
        else:  # Remarks with no trials go under the verdicts.
            tables[0].notes.extend(further.notes)
    return tables


def _decimals(results: Results, claim: Claim) -> int:
    return _DECIMALS.get(claim["kind"], decimals_for(results.table("summary")[mean_column(results)]))


def _stated(claim: Claim) -> str:
    """The paper's number, or else the range in which the claim is true."""
    low, high = claim["true_low"], claim["true_high"]
    if pd.notna(claim["paper"]):
        return f"{claim['paper']:g}"
    if pd.isna(high):
        return "" if pd.isna(low) else f">{low:.3g}"
    if low == -high:
        return f"±{high:.3g}"
    return f"≤{high:.4g}" if pd.isna(low) or low == 0 else f"{low:.3g} to {high:.3g}"


def _interval(claim: Claim, decimals: int, form: str = "{} to {}") -> str:
    if pd.isna(claim["low"]) or pd.isna(claim["high"]):
        return ""
    return form.format(*(with_error(claim[end], decimals=decimals) for end in ("low", "high")))


def _comparison(results: Results, claim: Claim) -> str:
    """Of a claim's many comparisons, the one that its figure is from."""
    if claim["kind"] not in ("leads", "similar") or not claim["against"]:
        return ""
    method, rival = (titles(results).get(claim[side], claim[side]) for side in ("method", "against"))
    at_one_size = claim["n_sv"] == claim["n_sv_last"]
    return f"{method} over {rival}" + (f" at {claim['n_sv']:.0f}" if at_one_size else "")


def _verdict(results: Results, claim: Claim) -> Verdict:
    """With the reading of a method under which it is so."""
    trials, text = results.table("trials"), claim["verdict"]
    others = trials[(trials["number"] == claim["number"]) & (trials["cause"] == "reading")]
    readings = {claim["reading"]: text} | dict(zip(others["change"], others["verdict"], strict=True))
    if len(set(readings.values())) > 1:
        text = "; ".join(f"{own} as {titles(results).get(label, label)}" for label, own in readings.items())
    elif len(readings) > 1 and text != NOT_COUNTED:
        text += ", either reading" if len(readings) == 2 else ", any reading"
    cell = Verdict(text)
    cell.verdict = claim["verdict"]
    return cell


def _verdicts(results: Results, claims: pd.DataFrame) -> TextTable:
    rows = []
    for claim in claims.to_dict("records"):
        decimals = _decimals(results, claim)
        ours = with_error(claim["ours"], claim["standard_error"], decimals)
        if ours and claim["chosen_on_test"]:
            ours += " †"
        figures = [_stated(claim), ours, _interval(claim, decimals)]
        rows.append([str(claim["number"]), claim["claim"], *figures, _verdict(results, claim), claim["detail"]])
    stated = "paper" if results.run.config.source else "stated"
    header = ["no.", "claim", stated, "ours", "interval", "verdict", "what ours measures"]
    title, notes = "Verdicts by older rules" if results.run.outdated else "Verdicts", []
    if claims["chosen_on_test"].any():
        notes.append("† A best size chosen on the test rows, and so optimistic.")
    if (claims["verdict"] == NOT_COUNTED).any():
        notes.append("A claim that is not counted is circular: we chose a setting so as to match it.")
    return TextTable(title, header, rows, notes, "claims", page_only=("what ours measures",))


def _over_the_sets(claims: pd.DataFrame, title: str = "", name: str = "") -> TextTable:
    rows = [
        [str(claim), *(", ".join(own.loc[own["verdict"] == verdict, "where"]) for verdict in VERDICTS)]
        for claim, own in claims.groupby("claim", sort=False)
    ]
    return TextTable(title, ["claim", *VERDICTS], rows, name=name).without_empty_columns()


def _by_size(claims: pd.DataFrame) -> TextTable:
    columns = ["number", "claim", "on_average", "agrees_at", "holds_at", "fails_at"]
    rows = claims.loc[claims["on_average"] != "", columns].astype(str).to_numpy().tolist()
    header = ["no.", "claim", "on average", "the means agree at", "holds at", "fails at"]
    notes = ["The means may agree with a claim by luck. Where it holds or fails, it does so beyond error."]
    return TextTable("Claims over a range of sizes", header, rows, notes)


def _tried(results: Results, claims: pd.DataFrame, title: str, with_verdicts: bool) -> TextTable:
    """A row for each trial. Claims often share their closing remark, which is then given once."""
    trials, rows, remarks = results.table("trials"), [], defaultdict(list)
    for claim in claims.to_dict("records"):
        heading, decimals = [str(claim["number"]), claim["claim"]], _decimals(results, claim)
        for trial in trials[trials["number"] == claim["number"]].to_dict("records"):
            change = trial["change"]
            if trial["cause"] == "reading":
                change = f"the reading {titles(results).get(change, change)}"
            rows.append([*heading, change, with_error(trial["ours"], decimals=decimals), trial["verdict"]])
            heading = ["", ""]
        if claim["remark"]:
            remarks[claim["remark"]].append(str(claim["number"]))
    notes = [f"On no. {', '.join(numbers)}: {remark}" for remark, numbers in remarks.items()]
    table = TextTable(title, ["no.", "claim", "with", "ours", "it would be"], rows, notes)
    return table if with_verdicts else table.without("it would be")
