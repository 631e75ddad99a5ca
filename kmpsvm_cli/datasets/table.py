"""What readers yield: a `Grid` of bare rows, or a `Table` if the format itself names the columns."""

import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from ..core.notice import Fact, Notice, listed
from .errors import DataError

SAMPLE_ROWS = 200
SAMPLE_CELLS = 20_000
GAPS = {"", "?"}
AS_DATES = "as dates or times"  # a reason to leave a column out


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Middle(Protocol):
    """The middle of a long file, which is split only once its two ends have shown what the columns hold."""

    lines: range

    def rows(self) -> list[Row]: ...

    def columns(self, numeric: Sequence[bool], mark: str | None, gaps: Collection[str]) -> list[np.ndarray] | None:
        """Far quicker than `rows`. None unless every line has these columns, with plain numbers in the numeric ones."""


@dataclass
class Grid:
    rows: list[Row]  # none is blank, but titles, headers and remarks are still among them
    delimiter: str | None = None  # None if the cells were never joined, as in a workbook
    middle: Middle | None = None  # what `rows` leaves out
    is_log: bool = False  # captured from a device, so it may begin and end within a line


@dataclass
class Table:
    columns: dict[str, np.ndarray]  # floats, or text with no surrounding spaces
    named: bool = True  # False if the names are ours: "column 1" and so on
    lines: np.ndarray | None = None  # each row's line in the file, where that is known
    files: np.ndarray | None = None  # each row's file, if there are several
    weights: np.ndarray | None = None
    target: str | None = None  # where the format says which column is the label
    target_origin: str | None = None  # a note on where that column came from, if not from the file
    categorical: set[str] = field(default_factory=set)  # the columns whose values the format declares
    set_aside: dict[str, str] = field(default_factory=dict)  # columns that the format says are no features, and why
    sparse: bool = False  # a column that is absent is all zeros
    decimal: str | None = "."  # None if the file does not tell
    notices: list[Notice] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        return [notice.sentence() for notice in self.notices if not notice.warning]

    @property
    def warnings(self) -> list[str]:
        return [notice.sentence() for notice in self.notices if notice.warning]

    def note(self, kind: str, wording: str, **facts: Fact) -> None:
        self.notices.append(Notice(kind, wording, facts))

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def place(self, row: int, name: str) -> str:
        if self.files is not None:
            within = f"row {np.sum(self.files[: row + 1] == self.files[row])} of {self.files[row]}"
        else:
            within = f"row {row + 1}"
        line = "" if self.lines is None else f" (line {self.lines[row]})"
        return f"{within}{line}, column {name!r}"

    def find(self, name: str) -> str | None:
        """The column of this name, or the only one that differs from it in case or spacing."""
        if name in self.columns:
            return name
        alike = [other for other in self.columns if folded(other) == folded(name)]
        return alike[0] if len(alike) == 1 else None

    def require(self, name: str) -> str:
        """A column that the user named, or numbered from 1."""
        by_number = {str(position): other for position, other in enumerate(self.columns, 1)}
        if found := self.find(name) or by_number.get(name):
            return found
        raise DataError(f"there is no column {name!r}; the columns are {listed(list(self.columns))}")

    def only(self, rows: np.ndarray) -> "Table":
        lines, files, weights = (
            each if each is None else each[rows] for each in (self.lines, self.files, self.weights)
        )
        columns = {name: column[rows] for name, column in self.columns.items()}
        return replace(self, columns=columns, lines=lines, files=files, weights=weights)


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def column_names(given: Sequence[str]) -> list[str]:
    names = [name or f"column {position}" for position, name in enumerate(given, 1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DataError(f"more than one column is named {repeated[0]!r}; rename one")
    return names


def mapped(column: np.ndarray, function: Callable[[Any], Any], dtype: type = object) -> np.ndarray:
    """`function` of each cell, which is called once for each different value."""
    if column.dtype != object:
        codes, values = pd.factorize(column, use_na_sentinel=False)
        return np.array([function(value) for value in values.tolist()], dtype=dtype)[codes]
    results = {text: function(text) for text in set(column)}  # For text, Python's hashing is the quicker.
    if dtype is object and all(text is result for text, result in results.items()):
        return column
    return np.fromiter(map(results.__getitem__, column), dtype, len(column))


def number_as_text(value: float) -> str:
    """A whole number loses its `.0`, and NaN becomes a gap."""
    return "" if math.isnan(value) else repr(value + 0.0).removesuffix(".0")


def as_text(column: np.ndarray) -> np.ndarray:
    return column if column.dtype == object else mapped(column, number_as_text)
