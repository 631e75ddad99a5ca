"""What each of a training table's other columns is: numbers, categories, the group, or nothing to learn from."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ..core.columns import GAPS
from .classes import merged_spellings, note_case
from .errors import refusal
from .groups import choose_group, fixes_the_label, names_members
from .identifiers import AS_CLOCKS, AS_EMPTY, AS_IDS, are_names, rises_evenly, why_not_a_feature
from .names import STAMP, TIME, is_named
from .numbers import holds_numbers, read_numbers
from .options import ReadOptions
from .table import AS_DATES, Table, as_text, mapped


def read_categories(table: Table, name: str) -> np.ndarray:
    """Return a column as text, with None for a gap."""
    return mapped(as_text(table.columns[name]), lambda text: None if text in GAPS else text)


def read_column(table: Table, name: str) -> np.ndarray:
    """Return a column as floats if it holds numbers, and otherwise as text with None for a gap."""
    is_text = name in table.categorical or not holds_numbers(table.columns[name])
    return read_categories(table, name) if is_text else read_numbers(table, name)


class Roles(NamedTuple):
    features: dict[str, np.ndarray]  # the columns to learn from
    group: str | None
    times: dict[str, np.ndarray]  # the columns that may be the clock


def tells_time(name: str, reason: str | None) -> bool:
    """Return whether a column that is left out for this reason may be a clock.

    A clock that counts 0, 1, 2 is left out as an ID, so there the name decides.
    """
    return reason in (AS_CLOCKS, AS_DATES) or (reason == AS_IDS and is_named(name, STAMP, TIME))


def column_roles(table: Table, label: str, labels: np.ndarray, options: ReadOptions) -> Roles:
    """Give every column but the label a role, and note on the table which are left out and why."""
    ignored = {table.require(name) for name in options.ignore}
    vouched_for = {table.require(name) for name in (*options.keep, *options.categorical)}
    group = table.require(options.group) if options.group else None
    columns = {name: read_column(table, name) for name in table.columns if name not in (label, group, *ignored)}
    is_only_column = len(columns) == 1
    if is_only_column:  # A lone column of numbers is a feature, however it looks.
        vouched_for |= {name for name, values in columns.items() if values.dtype != object}

    in_question = [name for name in columns if name not in vouched_for]
    reasons = {name: why for name in in_question if (why := why_not_a_feature(table, name, columns[name]))}
    undecided = {name: columns[name] for name in in_question if name not in reasons and not table.sparse}

    # A column that tells subjects or sessions apart becomes the group, or else is left out as an ID.
    members = [name for name, values in undecided.items() if names_members(name, values)]
    if not group and not is_only_column:
        members = members or [name for name, values in undecided.items() if fixes_the_label(values, labels)]
        group = _found_group(table, {name: columns[name] for name in members}, labels)
    for name, values in undecided.items():
        if name != group and (name in members or are_names(values)):
            reasons[name] = AS_IDS
    _refuse_rising(table, {name: values for name, values in undecided.items() if name not in members})

    if table.files is not None and AS_CLOCKS in reasons.values():
        table.recordings = True
    _note_left_out(table, ignored, reasons)

    features = {name: values for name, values in columns.items() if name not in reasons and name != group}
    for name, values in features.items():
        if values.dtype == object and name not in table.categorical:
            features[name] = _without_slips(table, name, values, options.keep_case)
    times = {name: columns[name] for name, reason in reasons.items() if tells_time(name, reason)}
    return Roles(features, group, times)


def _found_group(table: Table, candidates: dict[str, np.ndarray], labels: np.ndarray) -> str | None:
    group = choose_group(candidates, labels)
    if group:
        wording = (
            "{column!r} is the group and no feature, so the scores are for one that training has not seen "
            "({--keep} overrules this)"
        )
        table.note("group", wording, column=group)
    return group


def _refuse_rising(table: Table, columns: dict[str, np.ndarray]) -> None:
    for name, values in columns.items():
        if rises_evenly(table, values):
            wording = (
                "{columns} rises evenly from row to row, so it may be a reading or a clock; "
                "use it with {--keep}, or leave it out with {--ignore}"
            )
            raise refusal("rising", wording, columns=[name])


def _note_left_out(table: Table, ignored: set[str], reasons: dict[str, str]) -> None:
    if ignored:
        table.note("left-out", "left out as asked: {columns}", columns=sorted(ignored))
    for reason in dict.fromkeys(reasons.values()):
        remedy = "" if reason == AS_EMPTY else " ({--keep} overrules this)"
        names = [name for name in reasons if reasons[name] == reason]
        table.note("left-out", f"left out {reason}{remedy}: {{columns}}", columns=names)


def _without_slips(table: Table, name: str, values: np.ndarray, keep_case: bool) -> np.ndarray:
    """Return a column of categories in which rare spellings are replaced by the usual ones."""
    counts = Counter(values)
    del counts[None]
    if merged := merged_spellings(counts, keep_case):
        wording = "in {column!r}, these are taken as a more usual spelling: {values}"
        table.note("spelling", wording, column=name, values=[*merged])
    note_case(table, name, [text for text in counts if text not in merged])
    return mapped(values, lambda text: merged.get(text, text)) if merged else values
