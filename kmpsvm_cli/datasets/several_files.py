"""Several files, or a folder of them, as one table."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.notice import Notice, listed
from .errors import DataError, naming
from .limits import check_size
from .numbers import holds_numbers, read_numbers
from .readers.source import unpacked_name
from .table import Table, as_text

# What is read in a folder. JSON counts only where there is nothing else, since it is more often a model or settings.
SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".data", ".log", ".arff", ".libsvm", ".mat", ".npz", ".parquet", ".pq"}
SUFFIXES |= {".xlsx", ".xlsm", ".xls", ".ods"}
MOST_FILES = 100_000
_PROSE = re.compile(r"read_?me|licen[cs]e|notes?$", re.IGNORECASE)


def data_files(paths: Sequence[Path]) -> tuple[list[Path], list[Notice]]:
    """The files, with those in each folder and its subfolders in the folder's place."""
    files: list[Path] = []
    skipped: list[str] = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        inside = sorted(_visible_files(path), key=_natural_order)
        found = [file for file in inside if _suffix(file) in SUFFIXES and not _PROSE.match(file.stem)]
        if not (found := found or [file for file in inside if _suffix(file) == ".json"]):
            raise DataError(f"{path}: the folder holds no data file, such as one whose name ends in .csv")
        files += found
        skipped += map(str, sorted(set(inside) - set(found)))
    if len({file.resolve() for file in files}) < len(files):
        raise DataError("a data file is given twice")
    wording = "these files are not read, as their names are not those of data files: {files}"
    return files, [Notice("files-skipped", wording, {"files": skipped})] if skipped else []


def _visible_files(folder: Path) -> list[Path]:
    """Not the hidden ones, nor those that Excel and macOS leave behind."""
    files = []
    for file in folder.rglob("*"):
        if file.is_file() and not any(part.startswith((".", "~$", "__")) for part in file.relative_to(folder).parts):
            files.append(file)
        if len(files) > MOST_FILES:
            raise DataError(f"{folder}: the folder holds more than the limit of {MOST_FILES:,} files")
    return files


def _suffix(file: Path) -> str:
    return unpacked_name(file).suffix.lower()


def _natural_order(file: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.as_posix()) + file.name


def joined(tables: Sequence[Table], files: Sequence[str]) -> Table:
    """The rows of all, in order. Columns are matched by name, or by position with a file that has no names."""
    usual = Counter(frozenset(table.columns) for table in tables)
    leader = max(tables, key=lambda table: (table.named, usual[frozenset(table.columns)]))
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
        files=pd.Categorical.from_codes(np.repeat(np.arange(len(files)), lengths), pd.Index(files)),
        target=leader.target,
        label_is_last=leader.label_is_last,
        categorical=leader.categorical,
        set_aside=leader.set_aside,
        sparse=leader.sparse,
        decimal="." if "." in marks else next(iter(marks), None),
    )
    if len(lines := [table.lines for table in tables if table.lines is not None]) == len(tables):
        whole.lines = np.concatenate(lines)
    if any(table.weights is not None for table in tables):
        whole.weights = np.concatenate([np.ones(len(t)) if t.weights is None else t.weights for t in tables])
    whole.notices = _notices(tables, files)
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
        raise DataError(f"{file}: its columns are {listed([*table.columns])}, where other files have {listed(names)}")
    return [table.columns[name] for name in found]


def _stacked(pieces: list[np.ndarray]) -> np.ndarray:
    has_text = any(piece.dtype == object for piece in pieces)
    return np.concatenate([as_text(piece) for piece in pieces] if has_text else pieces)


def _notices(tables: Sequence[Table], files: Sequence[str]) -> list[Notice]:
    """What several files have in common is said once."""
    alike: dict[tuple[str, str], list[tuple[Notice, str]]] = {}
    for table, file in zip(tables, files, strict=True):
        for notice in table.notices:
            alike.setdefault((notice.kind, repr(notice.facts)), []).append((notice, file))
    return [same[0][0].about(files_title([file for _, file in same])) for same in alike.values()]


def files_title(files: Sequence[Path] | Sequence[str]) -> str:
    return str(files[0]) if len(files) == 1 else f"{files[0]} and {len(files) - 1:,} more"
