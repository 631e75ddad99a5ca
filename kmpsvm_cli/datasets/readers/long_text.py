"""The middle of a long delimited file, parsed by pandas straight into columns."""

import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from io import TextIOBase

import numpy as np
import pandas as pd

from ..table import Row, mapped


@dataclass
class QuickMiddle:
    text: str  # the whole file, of which a copy would be costly
    start: int
    end: int
    lines: range
    delimiter: str
    quote: str
    split: Callable[[str, int], list[Row]]  # from text, and the number of its first line

    def rows(self) -> list[Row]:
        return self.split(self.text[self.start : self.end], self.lines.start)

    def columns(self, numeric: Sequence[bool], mark: str | None, gaps: Collection[str]) -> list[np.ndarray] | None:
        if mark is None and (self._holds(".") or self._holds(",")):
            return None
        try:
            with warnings.catch_warnings(action="error"):
                frame = pd.read_csv(
                    _Window(self.text, self.start, self.end),
                    sep=r"\s+" if self.delimiter == " " else self.delimiter,
                    quotechar=self.quote,
                    decimal=mark or ".",
                    header=None,
                    # Naming a type for the numbers, or skipping spaces that are not there, makes pandas slower.
                    dtype={j: object for j, is_numeric in enumerate(numeric) if not is_numeric},
                    na_values={j: gaps for j, is_numeric in enumerate(numeric) if is_numeric},
                    keep_default_na=False,
                    skipinitialspace=self._holds(" "),
                )
        except (ValueError, TypeError, Warning):
            return None
        if frame.shape != (len(self.lines), len(numeric)):
            return None
        columns = [column.to_numpy() for _, column in frame.items()]
        del frame
        for j, is_numeric in enumerate(numeric):
            if is_numeric and columns[j].dtype.kind not in "iuf":
                return None
            columns[j] = columns[j].astype(float, copy=False) if is_numeric else mapped(columns[j], _stripped)
        return columns if self._is_regular(columns) else None

    def _holds(self, character: str) -> bool:
        return self.text.find(character, self.start, self.end) >= 0

    def _is_regular(self, columns: list[np.ndarray]) -> bool:
        """pandas pads a short row in silence, and keeps one that holds only delimiters."""
        blank = np.flatnonzero(_is_empty(columns[-1]))
        if not len(blank):
            return True
        for column in columns:
            blank = blank[_is_empty(column[blank])]
        n_delimiters = self.text.count(self.delimiter, self.start, self.end)
        return not len(blank) and self.delimiter != " " and n_delimiters == len(self.lines) * (len(columns) - 1)


class _Window(TextIOBase):
    """Part of a text, as a file."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self._text, self._position, self._end = text, start, end

    def read(self, size: int | None = -1) -> str:
        start = self._position
        self._position = self._end if size is None or size < 0 else min(start + size, self._end)
        return self._text[start : self._position]


def count_lines(text: str) -> int:
    """Several times as quick as `str.count`."""
    pieces = (text[start : start + 2**18].encode(errors="replace") for start in range(0, len(text), 2**18))
    return sum(int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n"))) for piece in pieces)


def _stripped(cell: str | float) -> str:
    return cell.strip() if isinstance(cell, str) else ""  # A cell that is absent is NaN.


def _is_empty(column: np.ndarray) -> np.ndarray:
    return column == "" if column.dtype == object else np.isnan(column)
