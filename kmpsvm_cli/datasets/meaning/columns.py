"""What each of a training table's other columns is: numbers, categories, or nothing to learn from."""

from collections import Counter

import numpy as np

from ...core.notice import Notice
from ..errors import listed
from ..options import ReadOptions
from ..table import AS_DATES, GAPS, Table, as_text, folded, mapped
from .classes import case_warnings, merged_spellings, spaced
from .dates import holds_dates
from .identifiers import NEARLY_ALL, id_warnings, why_not_a_feature
from .numbers import holds_numbers, read_numbers

AS_EMPTY = "as empty"


def read_categories(table: Table, name: str) -> np.ndarray:
    return mapped(as_text(table.columns[name]), lambda text: None if text in GAPS else text)


def feature_columns(table: Table, label: str, options: ReadOptions) -> dict[str, np.ndarray]:
    """The columns to learn from, as floats or as text with None for a gap."""
    ignored, kept, asked_as_text = (
        {table.require(name) for name in names} for names in (options.ignore, options.keep, options.categorical)
    )
    group = table.require(options.group) if options.group else None
    names = [name for name in table.columns if name not in (label, group) and name not in ignored]
    columns = {}
    left_out: dict[str, list[str]] = {}
    for name in names:
        if name in table.categorical or name in asked_as_text:
            values = read_categories(table, name)
            fault = None if any(values) else AS_EMPTY
        else:
            values, fault = _guessed(table, name, options.keep_case, is_alone=len(names) == 1)
        if name not in asked_as_text:
            fault = table.set_aside.get(name, fault)
        if fault and name not in kept:
            left_out.setdefault(fault, []).append(name)
            continue
        columns[name] = values
        if name not in kept and name not in asked_as_text:
            table.notices += [Notice.plain(text, warning=True) for text in id_warnings(table, name, values)]
    if ignored:
        table.note("left-out", "left out as asked: {columns}", columns=sorted(ignored))
    for fault, faulty in left_out.items():
        remedy = "" if fault == AS_EMPTY else " ({--keep} overrules this)"
        table.note("left-out", f"left out {fault}{remedy}: {{columns}}", columns=faulty)
    return columns


def _guessed(table: Table, name: str, keep_case: bool, is_alone: bool) -> tuple[np.ndarray, str | None]:
    """A column's values, and the reason to leave it out if there is one."""
    column = table.columns[name]
    if holds_dates(name, column):
        return (read_numbers if holds_numbers(column) else read_categories)(table, name), AS_DATES
    if holds_numbers(column):
        values = read_numbers(table, name)
        if np.isnan(values[0]) and np.isnan(values).all():
            return values, AS_EMPTY
        return values, None if is_alone else why_not_a_feature(table, name, values)

    counts = Counter(column)
    for gap in GAPS:
        del counts[gap]
    merged = merged_spellings(counts, spaced if keep_case else folded)
    values = mapped(column, lambda text: None if text in GAPS else merged.get(text, text))
    if len(counts) - len(merged) > max(2, NEARLY_ALL * counts.total()):
        return values, "as IDs, since their text hardly repeats"
    if merged:
        table.notices.append(
            Notice.plain(f"in {name!r}, these differ from a more usual value only in case: {listed([*merged])}")
        )
        table.notices += [Notice.plain(text, warning=True) for text in case_warnings(name, counts, merged)]
    return values, None
