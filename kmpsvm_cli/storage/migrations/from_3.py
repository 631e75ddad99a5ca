"""From format 3, which release 0.3 wrote, to format 4."""

import re
from dataclasses import replace
from pathlib import PureWindowsPath

import pandas as pd
from pydantic import TypeAdapter

from ...core.notice import Notice
from ..claim_columns import claim_table_from_3
from .step import OLDER_RULES, Json, Reader

_NOTICE = TypeAdapter(Notice)
_END_OF_SUBJECT = re.compile(r"(?P<more>( and [\d,]+ more)?): ")
# By the format in which the results were stored.
_WARNINGS = {
    1: "kmpsvm 0.1 made these results by older rules: its errors and verdicts leave out the luck of the rows, so they "
    "are overconfident, and it tuned at one size and gave each node of a chain the swept size",
    2: "kmpsvm 0.2 made these results by older rules: its verdicts leave out the luck of the training rows, and it "
    "tuned at one size and gave each node of a chain the swept size",
}


def migrate_record(record: Json) -> Json:
    """Until format 4, nothing kept the cells of a user's data out of the notes and tables."""
    version = record["format_version"]
    paths = record.get("origin", {}).get("data_files", {})
    file_names = {PureWindowsPath(path).name for path in paths}  # This class takes either kind of slash.
    notes = [_with_file_as_fact(_NOTICE.validate_python(note), file_names) for note in record["notes"]]
    if version in _WARNINGS:
        notes.insert(0, Notice.plain(_WARNINGS[version], OLDER_RULES, warning=True, public=True))
    methods = {label: _method(label, method, record["config"]) for label, method in record["methods"].items()}
    return record | {"rules": version, "holds_cells": True, "notes": notes, "methods": methods}


def _method(label: str, method: Json, config: Json) -> Json:
    has_fixed_values = bool(config["methods"].get(label, {}).get("fixed"))
    return method | {"at_defaults": method["tuning"] == "none" and not has_fixed_values}


def _with_file_as_fact(notice: Notice, file_names: set[str]) -> Notice:
    """Format 3 began a note's wording with the file that it concerns, where the name could not be withheld."""
    for end in reversed(list(_END_OF_SUBJECT.finditer(notice.wording))):
        subject = notice.wording[: end.start()].replace("{{", "{").replace("}}", "}")
        if PureWindowsPath(subject.removeprefix("test file: ")).name in file_names:
            return replace(notice, wording=notice.wording[end.end() :]).about(subject + end["more"])
    return notice


def migrate_table(read: Reader, name: str) -> pd.DataFrame:
    if name == "scores":
        return read(name).assign(deficit_margin="")
    return claim_table_from_3(name, read(name))
