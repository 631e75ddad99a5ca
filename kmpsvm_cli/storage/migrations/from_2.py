"""From format 2, which release 0.2 wrote, to format 3. What format 2 said in sentences becomes typed facts."""

import re

import pandas as pd

from ...core.notice import Notice
from .step import Json, Reader

_SHARED_TUNING = (
    "one tuned setting serves all realisations of {methods}, so it was chosen partly on their test rows, and tuned "
    "results may be a little optimistic"
)
# One sentence of the column `tried`, such as "With C 2^4: 0.8912 (holds). "
_TRIED = re.compile(
    r"(?:With |At (?=our tuned))(?P<change>.+?): (?P<ours>-?\d+\.\d+|nan)"
    r"(?: \((?P<verdict>holds|does not hold|inconclusive)\))?\.( |$)"
)
_BY_SIZE = (
    r"On average: (?P<on_average>.+)\. The means agree with it at (?P<agrees_at>.+)\. "
    r"Beyond error, it holds at (?P<holds_at>.+) and fails at (?P<fails_at>.+)\."
)
_TOPICS = {"accuracy": "accuracy", "optimum": "parameters", "adjusts": "parameters", "benchmark": "cost"}
_TOPICS |= dict.fromkeys(["size", "peak", "sparser", "selects"], "size")
_NEW_CLAIM_COLUMNS = ["reason", "source", "reading", "holds_under", "fails_under", "figure", "method", "against"]
_NEW_CLAIM_COLUMNS += ["n_sv", "n_sv_last", "realizations", "true_low", "true_high"]
_LEVEL = 0.05  # of a study's tests


def migrate_record(record: Json) -> Json:
    config = record["config"]
    config = config | {"split": config.get("split", {}) | {"scheme": "rows"}}  # Every row was split on its own.
    notes = [_notice(text, config) for text in record["notes"]]
    record = record | {"notes": notes, "config": config}
    if "sets" in record:
        return record | {"task": config.get("task", "classify"), "metrics": [record["metric"]], "methods": {}}
    tuned_once = [label for label, method in record["methods"].items() if method["shared_tuning"]]
    if tuned_once and record["data"]["realizations"] > 1:
        notes.append(Notice("shared-tuning", _SHARED_TUNING, {"methods": tuned_once}))
    methods = {label: method | _sizes(label, method, config) for label, method in record["methods"].items()}
    return record | {"methods": methods, "tables": record["origin"]["tables"]}


def _notice(text: str, config: Json) -> Notice:
    for claim in config.get("claims", []):
        if text.startswith(f"skipped the claim {claim['claim']!r}"):
            return Notice("skipped-claim", "{text}", {"text": text, "claim": claim["claim"]}, public=True)
    if "lies on the grid's edge" in text:
        return Notice.plain(text, "grid-edge", public=True)
    return Notice.plain(text.removeprefix("warning: "), warning=text.startswith("warning: "))


def _sizes(label: str, method: Json, config: Json) -> Json:
    """Format 2 gave a method's sizes as text, either "2, 4, 8" or "40 from 2 to 80".

    Those are totals over a chain's nodes. Each node had the swept size, so the first total tells how many there were.
    """
    words = method["sizes"].replace(",", "").split()
    if not words:
        return {"sizes": []}
    node_sizes = config.get("node_sweeps", [])
    if sweep := config["methods"][label].get("sweep") or config.get("sweep"):
        first_total = int(words[2] if "from" in words else words[0])
        node_sizes = [sweep] * (first_total // sweep[0])
    totals = [sum(sizes) for sizes in zip(*node_sizes, strict=True)]
    return {"sizes": totals, "node_sizes": node_sizes if len(node_sizes) > 1 else []}


def migrate_table(read: Reader, name: str) -> pd.DataFrame:
    if name == "trials":
        return _trials(read("claims"))
    table = read(name)
    if name in ("grid", "parameters"):
        return table.assign(n_sv="")
    if name == "claims":
        return _claims(table)
    if name == "pairwise":
        scores, friedman = read("scores"), read("friedman").set_index(["setting", "n_sv"])["p_value"]
        return table.assign(ahead=[_ahead(pair, scores, friedman) for _, pair in table.iterrows()])
    return table


def _claims(claims: pd.DataFrame) -> pd.DataFrame:
    return claims.assign(
        remark=[_changes_and_remark(text)[1] for text in claims["tried"]],
        topic=claims["kind"].map(_TOPICS).fillna("ranking"),
        **claims["by_size"].astype(str).str.extract(_BY_SIZE).fillna(""),
        **dict.fromkeys(_NEW_CLAIM_COLUMNS, ""),
    )


def _trials(claims: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for number, text in enumerate(claims["tried"], start=1):
        rows += [[str(number), *change] for change in _changes_and_remark(text)[0]]
    return pd.DataFrame(rows, columns=["number", "cause", "change", "ours", "verdict"], dtype=str)


def _changes_and_remark(tried: str) -> tuple[list[list[str]], str]:
    """Split a cell of the column `tried` into a row for each change that it lists, and the text after those."""
    changes = []
    while found := _TRIED.match(tried):
        cause = "tried" if found[0].startswith("With") else "tuned"
        changes.append([cause, found["change"], found["ours"].replace("nan", ""), found["verdict"] or "not counted"])
        tried = tried[found.end() :]
    return changes, tried


def _ahead(pair: pd.Series, scores: pd.DataFrame, friedman: pd.Series) -> str:
    """Return the method that the signed ranks favour, if the stored tests tell the pair apart."""
    overall_p_value = float(friedman[pair["setting"], pair["n_sv"]] or 0)
    if float(pair["p_holm"]) >= _LEVEL or overall_p_value >= _LEVEL:
        return ""
    is_same_ranking = (scores["setting"] == pair["setting"]) & (scores["n_sv"] == pair["n_sv"])
    ranked = scores[is_same_ranking & (scores["rank"] != "")]
    figures = ranked.set_index(["method", "set"])[["mean", "rank"]].astype(float)
    lead = (figures.loc[pair["method"]] - figures.loc[pair["against"]]).query("rank != 0")
    weights = lead["mean"].abs().rank()
    weight_of_wins = weights[lead["rank"] < 0].sum()
    return pair["method"] if weight_of_wins > weights.sum() / 2 else pair["against"]
