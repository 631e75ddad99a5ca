"""What readers yield: a `Grid` of bare rows, or a `Table` if the format itself names the columns."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .errors import DataError, listed

MAX_BYTES = 2**29
MAX_COLUMNS = 100_000
MAX_CELLS = 50_000_000
SAMPLE_ROWS = 200
GAPS = {"", "?"}


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass
class Grid:
    rows: list[Row]  # none is blank, but titles, headers and remarks are still among them
    delimiter: str


@dataclass
class Table:
    columns: dict[str, np.ndarray]  # floats, or text with no surrounding spaces
    named: bool = True  # False if the names are ours: "column 1" and so on
    lines: Sequence[int] = ()  # each row's line in the file, where that is known
    target: str | None = None  # where the format says which column is the label
    categorical: set[str] = field(default_factory=set)  # likewise
    sparse: bool = False  # a column that is absent is all zeros
    decimal: str | None = "."  # None if the file does not tell
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def place(self, row: int, name: str) -> str:
        line = f" (line {self.lines[row]})" if len(self.lines) else ""
        return f"row {row + 1}{line}, column {name!r}"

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


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def column_names(given: Sequence[str]) -> list[str]:
    names = [name or f"column {position}" for position, name in enumerate(given, 1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DataError(f"more than one column is named {repeated[0]!r}; rename one")
    return names


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise DataError(
            f"{rows:,} rows of {columns:,} columns are past the limits of {MAX_COLUMNS:,} columns and "
            f"{MAX_CELLS:,} values"
        )


def as_text(column: np.ndarray) -> np.ndarray:
    """Whole numbers lose their `.0`, and NaN becomes a gap."""
    if column.dtype == object:
        return column
    values, positions = np.unique(column, return_inverse=True)
    texts = ["" if np.isnan(value) else repr(value + 0.0).removesuffix(".0") for value in values.tolist()]
    return np.array(texts, dtype=object)[positions]
