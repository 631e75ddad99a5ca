"""Several files as one table. If they have no label, each is a class."""

import re
from collections.abc import Sequence

import numpy as np

from ...core.notice import Notice
from ..errors import DataError, listed, naming
from ..limits import check_size
from ..options import ReadOptions
from ..table import Table, as_text
from .labels import candidates, class_count, holds_text, named_labels
from .numbers import holds_numbers, read_numbers


def joined(tables: Sequence[Table], files: Sequence[str]) -> Table:
    """The rows of all, in order. Columns are matched by name, or by position with a file that has no names."""
    leader = next((table for table in tables if table.named), tables[0])
    if all(table.sparse for table in tables):
        indices = {name for table in tables for name in table.columns if name.isdigit()}
        names = [name for name in leader.columns if not name.isdigit()] + sorted(indices, key=int)
    else:
        names = list(leader.columns)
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
        files=np.repeat(np.array(files, dtype=object), lengths),
        target=leader.target,
        categorical=leader.categorical,
        set_aside=leader.set_aside,
        sparse=leader.sparse,
        decimal="." if "." in marks else next(iter(marks), None),
    )
    if len(lines := [table.lines for table in tables if table.lines is not None]) == len(tables):
        whole.lines = np.concatenate(lines)
    if any(table.weights is not None for table in tables):
        whole.weights = np.concatenate([np.ones(len(t)) if t.weights is None else t.weights for t in tables])
    for table, file in zip(tables, files, strict=True):
        whole.notices += [notice.about(file) for notice in table.notices]
    return whole


def _parse_numbers(table: Table) -> None:
    """While the file's own decimal mark is still known."""
    for name, column in table.columns.items():
        has_marks = column.dtype == object and any("," in text or "." in text for text in column)
        if has_marks and holds_numbers(column):
            table.columns[name] = read_numbers(table, name)


def _lined_up(table: Table, names: list[str], file: str) -> list[np.ndarray]:
    if table.sparse and all(name in table.columns or name.isdigit() for name in names):
        return [table.columns.get(name, np.zeros(len(table))) for name in names]
    found = [table.find(name) or "" for name in names] if table.named else list(table.columns)
    if len(found) != len(names) or set(found) != set(table.columns):
        raise DataError(f"{file}: its columns are {listed([*table.columns])}, where another file has {listed(names)}")
    return [table.columns[name] for name in found]


def _stacked(pieces: list[np.ndarray]) -> np.ndarray:
    has_text = any(piece.dtype == object for piece in pieces)
    return np.concatenate([as_text(piece) for piece in pieces] if has_text else pieces)


def label_by_file(table: Table, stems: dict[str, str], options: ReadOptions) -> None:
    """Add a column that holds the stem of each row's file, unless the files have a label of their own."""
    assert table.files is not None
    if not options.class_per_file:
        if options.target or table.target or options.task == "regress":
            return
        names = candidates(table, options)
        if not names or named_labels(table, names, options.task):
            return
        with_classes = [name for name in (names[-1], names[0]) if class_count(table, name)]
        are_parts = len({re.sub(r"\d+|train|test", "", stem.lower()) for stem in stems.values()}) == 1
        if with_classes and (are_parts or holds_text(table, with_classes[0])):
            table.notices.append(Notice.plain("the files are joined; --class-per-file takes each as a class instead"))
            return
        if with_classes and class_count(table, with_classes[0]) <= 10:
            table.notices.append(
                Notice.plain(
                    f"each file is taken as a class, but {with_classes[0]!r} could be the label; "
                    f"say which with --target {with_classes[0]!r} or --class-per-file",
                    warning=True,
                )
            )
        elif are_parts and not all(stem.isdigit() for stem in stems.values()):
            table.notices.append(
                Notice.plain(
                    f"each file is taken as a class, but they are named like parts of one table; if {names[-1]!r} is a "
                    "quantity to predict, set --task regress, or else confirm with --class-per-file",
                    warning=True,
                )
            )
    name = "label"
    while table.find(name):
        name = f"file {name}"
    table.columns[name] = np.array([stems[file] for file in table.files], dtype=object)
    table.categorical = table.categorical | {name}
    table.target, table.target_origin = name, "each file is a class, named after it"
