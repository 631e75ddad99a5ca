"""What readers yield: a `CellGrid` of bare rows, or a `Table` if the format itself names the columns."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from ..core.columns import GAPS, folded
from ..core.notice import Fact, Notice, listed
from .errors import DataError
from .names import STAMP, TIME, is_named

SAMPLE_ROWS = 200
SAMPLE_CELLS = 20_000
USUAL_GAPS = GAPS | {"NA", "N/A", "NaN", "nan", "null", "NULL", "None"}  # among numbers that a program wrote
AS_DATES = "as dates or times"  # a reason to leave a column out


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class LongText(Protocol):
    """A long file, which is parsed once its two ends have shown where the table lies and what its columns hold."""

    @property
    def middle(self) -> int:
        """The number of a line between the two ends."""

    def rows(self) -> list[Row]: ...

    def columns(self, lines: range, numeric: Sequence[bool], mark: str | None) -> list[np.ndarray] | None:
        """Parse these lines far more quickly than `rows` does.

        The result is None unless every line has these columns, with plain numbers in the numeric ones.
        """


@dataclass
class CellGrid:
    rows: list[Row]  # with any titles, headers, remarks and rows of empty cells
    delimiter: str | None = None  # None if the cells were never joined, as in a workbook
    long_text: LongText | None = None  # if `rows` holds only its two ends
    is_log: bool = False  # captured from a device, so it may begin and end within a line


@dataclass(frozen=True)
class StatedClock:
    """The time of each row in seconds, where the format gives a rate rather than a column of times."""

    seconds: np.ndarray

    @classmethod
    def at_intervals(cls, interval: float, n_rows: int, start: float = 0.0) -> "StatedClock":
        return cls(start + interval * np.arange(n_rows))


@dataclass
class Table:
    columns: dict[str, np.ndarray]  # floats, or text with no surrounding spaces
    named: bool = True  # False if the names are ours: "column 1" and so on
    lines: np.ndarray | None = None  # each row's line in the file, where that is known
    empty_lines: Sequence[int] = ()  # those that hold a row of empty cells, which is not in `columns`
    files: pd.Categorical | None = None  # each row's file, if there are several
    weights: np.ndarray | None = None
    target: str | None = None  # where the format says which column is the label
    target_origin: str = "as the file's format marks it"
    label_is_last: bool = False  # by the format's custom, unless a name says otherwise
    splits: Sequence[tuple[np.ndarray, np.ndarray]] = ()  # training and test rows, where the file lists them
    recordings: bool = False  # whether each of the files is an unbroken series of readings
    first_file: str = ""
    path_groups: list[str] | None = None  # each file's group, if the paths give them
    rows_in_file: np.ndarray | None = None  # each row's place in its file, from 0, once rows are put in time order
    recording_numbers: np.ndarray | None = None  # each row's recording, from then on too
    is_log: bool = False  # whether it was captured from a serial port
    clock: StatedClock | None = None
    units: dict[str, str] = field(default_factory=dict)  # by column, where the file declares one
    categorical: set[str] = field(default_factory=set)  # the columns whose values the format declares
    set_aside: dict[str, str] = field(default_factory=dict)  # columns that the format says are no features, and why
    sparse: bool = False  # a column that is absent is all zeros
    decimal: str | None = "."  # None if the file does not tell
    notices: list[Notice] = field(default_factory=list)

    def note(self, kind: str, wording: str, **facts: Fact) -> None:
        self.notices.append(Notice(kind, wording, facts))

    def warn(self, kind: str, wording: str, **facts: Fact) -> None:
        self.notices.append(Notice(kind, wording, facts, warning=True))

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @property
    def file_numbers(self) -> np.ndarray:
        """The number of each row's file, from 0."""
        return np.zeros(len(self), int) if self.files is None else self.files.codes.astype(int)

    def place(self, row: int, name: str) -> str:
        """Describe where a cell is, for a message."""
        if self.files is not None:
            within = f"row {np.sum(self.files[: row + 1] == self.files[row])} of {self.files[row]}"
        else:
            within = f"row {row + 1}"
        line = "" if self.lines is None else f" (line {self.lines[row]})"
        return f"{within}{line}, column {name!r}"

    def find(self, name: str) -> str | None:
        """Return the column of this name, or the only one that differs from it in case or spacing."""
        if name in self.columns:
            return name
        alike = [other for other in self.columns if folded(other) == folded(name)]
        return alike[0] if len(alike) == 1 else None

    def require(self, name: str) -> str:
        """Return the column that the user named, or numbered from 1, and stop if there is none."""
        by_number = {str(position): other for position, other in enumerate(self.columns, 1)}
        if found := self.find(name) or by_number.get(name):
            return found
        raise DataError(f"there is no column {name!r}; the columns are {listed(list(self.columns))}")

    def only(self, rows: np.ndarray) -> "Table":
        """Return some of the rows. `rows` has a flag for each."""
        places = np.cumsum(rows) - 1
        splits = [(places[training[rows[training]]], places[test[rows[test]]]) for training, test in self.splits]
        return replace(self.take(rows), splits=splits)

    def take(self, rows: np.ndarray) -> "Table":
        """Return these rows in this order, without any splits."""
        return replace(
            self,
            columns={name: column[rows] for name, column in self.columns.items()},
            lines=None if self.lines is None else self.lines[rows],
            files=None if self.files is None else self.files[rows],
            weights=None if self.weights is None else self.weights[rows],
            clock=None if self.clock is None else StatedClock(self.clock.seconds[rows]),
            rows_in_file=None if self.rows_in_file is None else self.rows_in_file[rows],
            splits=(),
        )

    def with_empty_rows(self) -> "Table":
        """Return the table with a row of gaps in the place of each of `empty_lines`."""
        if self.lines is None or not self.empty_lines or self.clock:
            return self
        places = np.searchsorted(self.lines, self.empty_lines)
        columns = {
            name: np.insert(column, places, "" if column.dtype == object else np.nan)
            for name, column in self.columns.items()
        }
        return replace(self, columns=columns, lines=np.insert(self.lines, places, self.empty_lines), empty_lines=())


def column_names(given: Sequence[str]) -> list[str]:
    """Return a different name for each column. One with no name is called by its place, as in "column 3"."""
    names = [name or f"column {position}" for position, name in enumerate(given, 1)]
    for name, count in Counter(names).items():
        if count > 1 and is_named(name, STAMP, TIME):  # Some loggers write a clock beside each channel.
            later_places = [place for place, other in enumerate(names) if other == name][1:]
            for number, place in enumerate(later_places, 2):
                names[place] = f"{name} {number}"
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DataError(f"more than one column is named {repeated[0]!r}; rename one")
    return names


def declared_units(names: Sequence[str], cells: Sequence[str]) -> dict[str, str]:
    """Return each column's unit without its brackets. A dash or a gap declares none."""
    units = {name: cell.strip("()[] ") for name, cell in zip(names, cells, strict=True)}
    return {name: unit for name, unit in units.items() if unit not in USUAL_GAPS and unit not in ("-", "1")}


def mapped(column: np.ndarray, function: Callable[[Any], Any], dtype: type = object) -> np.ndarray:
    """Apply `function` to every cell, calling it only once for each different value."""
    if column.dtype != object:
        codes, values = pd.factorize(column, use_na_sentinel=False)
        return np.array([function(value) for value in values.tolist()], dtype=dtype)[codes]
    results = {text: function(text) for text in set(column)}  # For text, Python's hashing is the quicker.
    if dtype is object and all(text is result for text, result in results.items()):
        return column
    return np.fromiter(map(results.__getitem__, column), dtype, len(column))


def number_as_text(value: float) -> str:
    """Write a number as a file would hold it: a whole number loses its `.0`, and NaN becomes a gap."""
    return "" if math.isnan(value) else repr(value + 0.0).removesuffix(".0")


def as_text(column: np.ndarray) -> np.ndarray:
    return column if column.dtype == object else mapped(column, number_as_text)
