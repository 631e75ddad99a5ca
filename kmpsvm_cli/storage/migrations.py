"""Opening the results of earlier releases. Nothing else knows their formats, and the folder is left as it is.

A table is migrated as text, before its cells are checked.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PureWindowsPath
from typing import Any

import pandas as pd
import yaml
from pydantic import TypeAdapter

from ..core.errors import Damage
from ..core.notice import Notice
from .claim_columns import claim_table_from_3

Json = dict[str, Any]
Reader = Callable[[str], pd.DataFrame]  # from a table's name to its cells
_NOTICE = TypeAdapter(Notice)


@dataclass(frozen=True)
class Migration:
    """From one version of the format to the next. `record` leaves `format_version` alone."""

    record: Callable[[Json], Json]
    table: Callable[[Reader, str], pd.DataFrame]


def _record_from_1(record: Json) -> Json:
    config, entries = record["config"], {}
    for label, entry in config["methods"].items():
        options = record["methods"].get(label, {}).get("options", {})
        entries[label] = {"grid": None} | {key: None for key in options if options[key] is None} | entry
    paths = [config["dataset"].get(key) for key in ("path", "labels", "test", "test_labels")]
    origin = {
        "data_files": dict.fromkeys(filter(None, paths)),
        "versions": {label: "1" for label, method in record["methods"].items() if ":" not in method["method"]},
        "methods": yaml.safe_dump(entries, sort_keys=False),
        "tables": {},
    }
    outdated = Notice.plain(
        "kmpsvm 0.1 made these results by older rules: its errors and verdicts leave out the luck of the rows, so they "
        "are overconfident, and it tuned at one size and gave each node of a chain the swept size",
        "older-rules",
        warning=True,
        public=True,
    )
    methods = {label: {"parameters": []} | method for label, method in record["methods"].items()}
    added = {"task": "classify", "metrics": ["accuracy"], "origin": origin, "outdated": outdated}
    return record | added | {"methods": methods}


def _table_from_1(read: Reader, name: str) -> pd.DataFrame:
    """Version 1 kept nothing of single rows, so its errors are those of the splits alone."""
    if name == "spot_check":
        return read("sweep")
    table = read(name)
    if name in ("summary", "variations"):
        spread, count = (pd.to_numeric(table[column], errors="coerce") for column in ("std_accuracy", "realizations"))
        return table.assign(standard_error=(spread / count**0.5).map(repr).replace("nan", ""))
    if name == "pairs":
        return table.assign(standard_error="")
    if name == "claims":
        return table.assign(low="", high="", by_size="", tried="")
    return table


_OUTDATED_2 = Notice.plain(
    "kmpsvm 0.2 made these results by older rules: its verdicts leave out the luck of the training rows, and it tuned "
    "at one size and gave each node of a chain the swept size",
    "older-rules",
    warning=True,
    public=True,
)
_SHARED_TUNING = (
    "one tuned setting serves all realisations of {methods}, so it was chosen partly on their test rows, and tuned "
    "results may be a little optimistic"
)


def _record_from_2(record: Json) -> Json:
    config = record["config"]
    config = config | {"split": config.get("split", {}) | {"scheme": "rows"}}
    notes = [_notice_from_2(text, config) for text in record["notes"]]
    record = {"outdated": _OUTDATED_2} | record | {"notes": notes, "config": config}
    if "sets" in record:
        return record | {"task": config.get("task", "classify"), "metrics": [record["metric"]], "methods": {}}
    shared = [label for label, method in record["methods"].items() if method["shared_tuning"]]
    if shared and record["data"]["realizations"] > 1:
        notes.append(Notice("shared-tuning", _SHARED_TUNING, {"methods": shared}))
    methods = {label: method | _sizes_from_2(label, method, config) for label, method in record["methods"].items()}
    return record | {"methods": methods, "tables": record["origin"]["tables"]}


def _notice_from_2(text: str, config: Json) -> Notice:
    for claim in (claim["claim"] for claim in config.get("claims", [])):
        if text.startswith(f"skipped the claim {claim!r}"):
            return Notice("skipped-claim", "{text}", {"text": text, "claim": claim}, public=True)
    kind = "grid-edge" if "lies on the grid's edge" in text else "note"
    return Notice.plain(
        text.removeprefix("warning: "), kind, warning=text.startswith("warning: "), public=kind == "grid-edge"
    )


def _sizes_from_2(label: str, method: Json, config: Json) -> Json:
    """`sizes` was text that began with the first total, or read "40 from 2 to 80". Each node had the swept size."""
    if not (words := method["sizes"].replace(",", "").split()):
        return {"sizes": []}
    nodes = config.get("node_sweeps", [])
    if sweep := config["methods"][label].get("sweep") or config.get("sweep"):
        nodes = [sweep] * (int(words[2] if "from" in words else words[0]) // sweep[0])
    return {"sizes": list(map(sum, zip(*nodes, strict=True))), "node_sizes": nodes if len(nodes) > 1 else []}


_TRIAL = re.compile(
    r"(?:With |At (?=our tuned))(.+?): (-?\d+\.\d+|nan)(?: \((holds|does not hold|inconclusive)\))?\.( |$)"
)
_BY_SIZE = (
    r"On average: (?P<on_average>.+)\. The means agree with it at (?P<agrees_at>.+)\. "
    r"Beyond error, it holds at (?P<holds_at>.+) and fails at (?P<fails_at>.+)\."
)


_TOPICS = {"accuracy": "accuracy", "optimum": "parameters", "adjusts": "parameters", "benchmark": "cost"}
_TOPICS |= dict.fromkeys(["size", "peak", "sparser", "selects"], "size")
_UNKNOWN_IN_2 = ["reason", "source", "reading", "holds_under", "fails_under", "figure", "method", "against"]
_UNKNOWN_IN_2 += ["n_sv", "n_sv_last", "realizations", "true_low", "true_high"]


def _table_from_2(read: Reader, name: str) -> pd.DataFrame:
    if name == "trials":
        tried = enumerate(read("claims")["tried"], start=1)
        rows = [[str(number), *trial] for number, text in tried for trial in _trials_and_remark(text)[0]]
        return pd.DataFrame(rows, columns=["number", "cause", "change", "ours", "verdict"], dtype=str)
    table = read(name)
    if name in ("grid", "parameters"):
        return table.assign(n_sv="")
    if name == "claims":
        remarks = [_trials_and_remark(text)[1] for text in table["tried"]]
        table = table.assign(remark=remarks, **table["by_size"].astype(str).str.extract(_BY_SIZE).fillna(""))
        return table.assign(topic=table["kind"].map(_TOPICS).fillna("ranking"), **dict.fromkeys(_UNKNOWN_IN_2, ""))
    if name == "pairwise":
        scores, tests = read("scores"), read("friedman").set_index(["setting", "n_sv"])["p_value"]
        return table.assign(ahead=[_ahead(pair, scores, tests) for _, pair in table.iterrows()])
    return table


def _trials_and_remark(tried: str) -> tuple[list[list[str]], str]:
    trials = []
    while trial := _TRIAL.match(tried):
        cause = "tried" if trial[0].startswith("With") else "tuned"
        trials.append([cause, trial[1], trial[2].replace("nan", ""), trial[3] or "not counted"])
        tried = tried[trial.end() :]
    return trials, tried


def _ahead(pair: pd.Series, scores: pd.DataFrame, friedman: pd.Series) -> str:
    """Of a pair that the stored tests tell apart, the one that the signed ranks favour."""
    if float(pair["p_holm"]) >= 0.05 or float(friedman[pair["setting"], pair["n_sv"]] or 0) >= 0.05:
        return ""
    ranked = scores[(scores["setting"] == pair["setting"]) & (scores["n_sv"] == pair["n_sv"]) & (scores["rank"] != "")]
    figures = ranked.set_index(["method", "set"])[["mean", "rank"]].astype(float)
    lead = (figures.loc[pair["method"]] - figures.loc[pair["against"]]).query("rank != 0")
    weights = lead["mean"].abs().rank()
    return pair["method"] if weights[lead["rank"] < 0].sum() > weights.sum() / 2 else pair["against"]


def _record_from_3(record: Json) -> Json:
    data_files = {PureWindowsPath(path).name for path in record.get("origin", {}).get("data_files", {})}
    notes = [_with_file_as_fact(_NOTICE.validate_python(note), data_files) for note in record["notes"]]
    notes = [*filter(None, [record.get("outdated")]), *notes]
    return record | {"rules": record["format_version"], "holds_cells": True, "notes": notes}


def _with_file_as_fact(notice: Notice, data_files: set[str]) -> Notice:
    """Format 3 began a note's wording with the file that it concerns, where the name could not be withheld."""
    for colon in reversed(list(re.finditer(r"( and [\d,]+ more)?: ", notice.wording))):
        subject = notice.wording[: colon.start()].replace("{{", "{").replace("}}", "}")
        if PureWindowsPath(subject.removeprefix("test file: ")).name in data_files:
            return replace(notice, wording=notice.wording[colon.end() :]).about(subject + (colon[1] or ""))
    return notice


def _table_from_3(read: Reader, name: str) -> pd.DataFrame:
    return claim_table_from_3(name, read(name))


# The first leads from version 1 to 2. Adding one raises the version, which then needs a sample in tests/formats/.
MIGRATIONS = [
    Migration(_record_from_1, _table_from_1),
    Migration(_record_from_2, _table_from_2),
    Migration(_record_from_3, _table_from_3),
]
FORMAT_VERSION = 1 + len(MIGRATIONS)


def migrate_record(record: Json, version: int) -> Json:
    try:
        for migration in MIGRATIONS[version - 1 :]:
            record = migration.record(record)
    except (LookupError, TypeError, AttributeError, ValueError, ZeroDivisionError) as error:
        raise Damage(f"it is not a record of format {version}: {type(error).__name__}: {error}") from None
    return record


def migrated_reader(read: Reader, version: int) -> Reader:
    """From a reader of tables as they are stored, one of today's tables."""
    for migration in MIGRATIONS[version - 1 :]:
        read = partial(migration.table, read)
    return read
