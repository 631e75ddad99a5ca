"""Several files as one table."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.columns import folded
from ..core.notice import Notice
from ..core.stated import same_unit
from .errors import naming, refusal
from .limits import check_size
from .numbers import holds_numbers, read_numbers
from .table import StatedClock, Table, as_text

FEW_ROWS = 10


def side_tables(tables: Sequence[Table]) -> list[bool]:
    """Return whether each is a small table whose columns differ from those that most rows have, as metadata does."""
    rows: Counter[frozenset[str]] = Counter()
    for table in tables:
        rows[frozenset(table.columns)] += len(table)
    usual_columns = rows.most_common(1)[0][0]
    usual = [table for table in tables if frozenset(table.columns) == usual_columns]
    usual_rows = np.median([len(table) for table in usual])

    def is_side_table(table: Table) -> bool:
        is_small = 2 * len(table) < usual_rows and len(table) <= max(FEW_ROWS, usual_rows / 10)
        by_position = not (table.named and usual[0].named) and len(table.columns) == len(usual_columns)
        lines_up = table.sparse or by_position or {*map(folded, table.columns)} == {*map(folded, usual_columns)}
        return is_small and not lines_up

    return [is_side_table(table) for table in tables]


def joined(tables: Sequence[Table], files: Sequence[str]) -> Table:
    """Return the rows of all tables, in order. Columns are matched by name, or by place where a file has no names."""
    leader = _leader(tables)
    names = _joint_names(tables, leader)
    lengths = [len(table) for table in tables]
    check_size(sum(lengths), len(names))
    marks = {table.decimal for table in tables} - {None}
    if len(marks) > 1:
        for table, file in zip(tables, files, strict=True):
            if table.decimal != ".":
                with naming(file):
                    _parse_numbers(table)
    parts = [_lined_up(table, names, file) for table, file in zip(tables, files, strict=True)]
    whole = Table(
        {name: _stacked(pieces) for name, *pieces in zip(names, *parts, strict=True)},
        leader.named,
        files=pd.Categorical.from_codes(np.repeat(np.arange(len(files)), lengths), pd.Index(files)),
        target=leader.target,
        label_is_last=leader.label_is_last,
        categorical=leader.categorical,
        set_aside=leader.set_aside,
        sparse=leader.sparse,
        recordings=all(table.recordings for table in tables),
        is_log=leader.is_log,
        units=_agreed_units(tables, files, names),
        decimal="." if "." in marks else next(iter(marks), None),
    )
    lines = [table.lines for table in tables if table.lines is not None]
    if len(lines) == len(tables):
        whole.lines = np.concatenate(lines)
    if any(table.weights is not None for table in tables):
        weights = [np.ones(len(table)) if table.weights is None else table.weights for table in tables]
        whole.weights = np.concatenate(weights)
    clocks = [table.clock.seconds for table in tables if table.clock]
    if len(clocks) == len(tables):
        whole.clock = StatedClock(np.concatenate(clocks))
    whole.notices = _notices(tables, files)
    return whole


def _leader(tables: Sequence[Table]) -> Table:
    """Return the table that gives the names and their order. It has a header if any does, and the commonest columns."""
    tables_with = Counter(frozenset(table.columns) for table in tables)
    return max(tables, key=lambda table: (table.named, tables_with[frozenset(table.columns)]))


def _joint_names(tables: Sequence[Table], leader: Table) -> list[str]:
    """Return the leader's columns. LIBSVM files leave out columns of zeros, so theirs are those that any file has."""
    if not all(table.sparse for table in tables):
        return list(leader.columns)
    indices = {name for table in tables for name in table.columns if name.isdigit()}
    return [name for name in leader.columns if not name.isdigit()] + sorted(indices, key=int)


def _agreed_units(tables: Sequence[Table], files: Sequence[str], names: list[str]) -> dict[str, str]:
    """Return the units that any file declares, and stop if two declare different ones for a column."""
    first: dict[str, tuple[str, str]] = {}
    spellings = {folded(name): name for name in names}
    for table, file in zip(tables, files, strict=True):
        for column, unit in table.units.items():
            name = spellings.get(folded(column), column)
            first_unit, first_file = first.setdefault(name, (unit, file))
            if not same_unit(unit, first_unit):
                wording = "{column!r} is in {unit!r} in {file}, and in {other!r} in {other_file}; convert one of them"
                raise refusal(
                    "units", wording, column=name, unit=first_unit, file=first_file, other=unit, other_file=file
                )
    return {name: unit for name, (unit, _) in first.items()}


def _parse_numbers(table: Table) -> None:
    """Turn a table's numbers into floats before it is joined, while its own decimal mark is still known."""
    for name, column in table.columns.items():
        has_marks = column.dtype == object and any("," in text or "." in text for text in column)
        if has_marks and holds_numbers(column):
            table.columns[name] = read_numbers(table, name)


def _lined_up(table: Table, names: list[str], file: str) -> list[np.ndarray]:
    """Return a table's columns in the order of `names`, and stop if it has other columns."""
    if table.sparse and all(name in table.columns or name.isdigit() for name in names):
        return [table.columns.get(name, np.zeros(len(table))) for name in names]
    found = [table.find(name) or "" for name in names] if table.named else list(table.columns)
    if len(found) != len(names) or set(found) != set(table.columns):
        wording = "{file}: its columns are {found}, where other files have {columns}; {--names} can leave files out"
        raise refusal("columns", wording, file=file, found=[*table.columns], columns=names)
    return [table.columns[name] for name in found]


def _stacked(pieces: list[np.ndarray]) -> np.ndarray:
    has_text = any(piece.dtype == object for piece in pieces)
    return np.concatenate([as_text(piece) for piece in pieces] if has_text else pieces)


def _notices(tables: Sequence[Table], files: Sequence[str]) -> list[Notice]:
    """Return the tables' notices, with what several files have in common said once."""
    first_notice: dict[tuple[str, str], Notice] = {}
    files_with: dict[tuple[str, str], list[str]] = {}
    for table, file in zip(tables, files, strict=True):
        for notice in table.notices:
            key = notice.kind, repr(notice.facts)
            first_notice.setdefault(key, notice)
            files_with.setdefault(key, []).append(file)
    return [notice.about(files_title(files_with[key])) for key, notice in first_notice.items()]


def files_title(files: Sequence[Path] | Sequence[str]) -> str:
    return str(files[0]) if len(files) == 1 else f"{files[0]} and {len(files) - 1:,} more"
