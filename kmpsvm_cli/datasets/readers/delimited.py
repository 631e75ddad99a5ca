"""CSV and other delimited text."""

import csv
import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from io import TextIOBase
from itertools import chain, islice

import numpy as np
import pandas as pd

from ...core.columns import folded
from ..errors import DataError
from ..limits import check_size
from ..table import SAMPLE_CELLS, SAMPLE_ROWS, USUAL_GAPS, CellGrid, Row, mapped
from .source import Source

DELIMITERS = [",", ";", "\t", "|", " "]
NO_DELIMITER = "\0"
LONG_FILE = 100_000  # characters
CHUNK_CELLS = 2**21
LAST_LINES = 12  # room for totals and remarks
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_SPACED_NUMBERS = re.compile(r" *-?\d*\.\d+ +-?[\d.]+ ")
_OPEN_QUOTE = "a quotation mark is not closed, and swallows what follows"


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str


@dataclass(frozen=True)
class _LongText:
    text: str
    n_lines: int
    middle: int
    dialect: Dialect

    def rows(self) -> list[Row]:
        return _split(self.dialect, self.text, 1)

    def columns(self, lines: range, numeric: Sequence[bool], mark: str | None) -> list[np.ndarray] | None:
        start, end = _after_lines(self.text, lines.start - 1), _before_lines(self.text, self.n_lines + 1 - lines.stop)
        if mark is None and any(self.text.find(sign, start, end) >= 0 for sign in ".,"):
            return None
        columns = [np.empty(len(lines), float if is_numeric else object) for is_numeric in numeric]
        filled = 0
        try:
            with warnings.catch_warnings(action="error"):
                for chunk in self._chunks(start, end, numeric, mark):
                    for column, (_, cells) in zip(columns, chunk.items(), strict=True):
                        if column.dtype != object and cells.dtype.kind not in "iuf":
                            return None
                        values = cells.to_numpy()
                        column[filled : filled + len(chunk)] = (
                            mapped(values, _stripped) if column.dtype == object else values
                        )
                    filled += len(chunk)
        except (ValueError, TypeError, Warning):
            return None
        return columns if filled == len(lines) and self._is_regular(columns, start, end) else None

    def _chunks(self, start: int, end: int, numeric: Sequence[bool], mark: str | None) -> Iterator[pd.DataFrame]:
        """Parse the text in pieces. Asking for the whole would hold every number twice while pandas joins them."""
        return pd.read_csv(
            _Window(self.text, start, end),
            sep=r"\s+" if self.dialect.delimiter == " " else self.dialect.delimiter,
            quotechar=self.dialect.quote,
            decimal=mark or ".",
            header=None,
            # Naming a type for the numbers, or skipping spaces that are not there, makes pandas slower.
            dtype={j: object for j, is_numeric in enumerate(numeric) if not is_numeric},
            na_values={j: USUAL_GAPS for j, is_numeric in enumerate(numeric) if is_numeric},
            keep_default_na=False,
            skipinitialspace=self.text.find(" ", start, end) >= 0,
            chunksize=1 + CHUNK_CELLS // len(numeric),
        )

    def _is_regular(self, columns: list[np.ndarray], start: int, end: int) -> bool:
        """Return whether every line had all its fields, and one of them filled.

        pandas pads a short row in silence, and keeps one that holds only delimiters.
        """
        blank = np.flatnonzero(_is_empty(columns[-1]))
        if not len(blank):
            return True
        for column in columns:
            blank = blank[_is_empty(column[blank])]
        is_full = self.text.count(self.dialect.delimiter, start, end) == len(columns[0]) * (len(columns) - 1)
        return is_full and not len(blank) and self.dialect.delimiter != " "


class _Window(TextIOBase):
    """Part of a text, as a file. `StringIO` would copy it, at four bytes a character."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self._text, self._position, self._end = text, start, end

    def read(self, size: int | None = -1) -> str:
        start = self._position
        self._position = self._end if size is None or size < 0 else min(start + size, self._end)
        return self._text[start : self._position]


def _stripped(cell: str | float) -> str:
    return cell.strip() if isinstance(cell, str) else ""  # A cell that is absent is NaN.


def _is_empty(column: np.ndarray) -> np.ndarray:
    return column == "" if column.dtype == object else np.isnan(column)


def read_delimited(source: Source) -> CellGrid:
    return split_text(source.text, source.known, is_log=source.suffix in (".txt", ".log"))


def split_text(text: str, known: Collection[str], is_log: bool) -> CellGrid:
    """Split delimited text into cells. Of a long file, only the two ends are split for now."""
    text = _without_terminators(text)
    dialect = _dialect(text, known)
    if dialect.delimiter == " " and "\t" in text:
        text = text.replace("\t", " ")
    n_lines = _count_lines(text)
    width = _rough_width(text, dialect)
    check_size(n_lines, width)

    start = _after_lines(text, max(20, min(SAMPLE_ROWS + 20, SAMPLE_CELLS // width)))
    end = _before_lines(text, LAST_LINES)
    head, tail = text[:start], text[end:]
    cuts_a_cell = head.count(dialect.quote) % 2 or tail.count(dialect.quote) % 2
    ends_show_the_table = not cuts_a_cell and dialect.delimiter != NO_DELIMITER and head.strip(" \t\n,;")
    if end - start < LONG_FILE or not ends_show_the_table:
        return CellGrid(_split(dialect, text, 1), dialect.delimiter, is_log=is_log)
    ends = _split(dialect, head, 1) + _split(dialect, tail, n_lines - LAST_LINES + 1)
    return CellGrid(ends, dialect.delimiter, _LongText(text, n_lines, n_lines - LAST_LINES, dialect), is_log)


def _without_terminators(text: str) -> str:
    """Remove a semicolon that ends each line of a file whose fields are parted by something else."""
    sample = [line.rstrip() for line in _sample(text)]
    ended = [line for line in sample if line.endswith(";") and line.count(";") == 1]
    are_parted = all(re.search(r"[\t|]|,.*[,.]|\..*,|\d +-?\d", line) for line in ended)
    most_are_ended = 2 * len(ended) > len(sample)
    if most_are_ended and are_parted:
        return re.sub(r";[ \t]*$", "", text, flags=re.MULTILINE)
    return text


def _count_lines(text: str) -> int:
    """Count the lines with NumPy, which is several times as quick as `str.count`."""
    pieces = (text[start : start + 2**16].encode(errors="replace") for start in range(0, len(text), 2**16))
    ends = sum(int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n"))) for piece in pieces)
    return ends + (not text.endswith("\n"))


def _after_lines(text: str, count: int) -> int:
    """Return the position at which the first `count` lines end."""
    return sum(map(len, islice(_lines(text), count)))


def _before_lines(text: str, count: int) -> int:
    """Return the position at which the last `count` lines begin."""
    position = len(text)
    for _ in range(count):
        position = text.rfind("\n", 0, max(position - 1, 0)) + 1
    return position


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in _LINE.finditer(text))


def _sample(text: str) -> Iterator[str]:
    """Yield the first lines that hold anything."""
    return islice((match[0] for match in re.finditer(r"^[ \t,;]*+[^\n]+", text, re.MULTILINE)), 50)


def _dialect(text: str, known: Collection[str]) -> Dialect:
    sample = [line[:500] for line in _sample(text)]
    while len(sample) > 12 and sum(map(len, sample)) > 4000:  # Detection is slow.
        sample.pop()
    if not sample:
        raise DataError("the file is empty")
    import clevercsv  # Slow to import, and bundled sets do not need it.

    found = clevercsv.Detector().detect("\n".join(sample) + "\n", delimiters=DELIMITERS)
    quote = "'" if found and found.quotechar == "'" else '"'
    delimiter = found.delimiter if found else None
    is_aligned_with_tabs_and_spaces = delimiter == "\t" and all(map(_SPACED_NUMBERS.match, sample))
    if is_aligned_with_tabs_and_spaces:
        return Dialect(" ", quote)
    first_line_is_one_name = folded(sample[0]) in map(folded, known)
    return Dialect(delimiter if delimiter and not first_line_is_one_name else NO_DELIMITER, quote)


def _rough_width(text: str, dialect: Dialect) -> int:
    """Return the number of fields of a usual line, so that a file past the limits is refused before it is split."""
    widths = []
    for line in _sample(text):
        bare = re.sub(f"{dialect.quote}[^{dialect.quote}]*{dialect.quote}", "x", line)
        if dialect.delimiter == " ":
            bare = re.sub("  +", " ", bare.strip())
        widths.append(bare.count(dialect.delimiter) + 1)
    check_size(1, max(widths))
    return sorted(widths)[len(widths) // 2]


def _split(dialect: Dialect, text: str, first_line: int) -> list[Row]:
    """Return the rows of this text, each with the number of the line on which it begins."""
    lines_of_row: list[str] = []

    def lines() -> Iterator[str]:
        for line in chain(_lines(text), ["\n"]):  # With one more line, a quote left open always spans two.
            lines_of_row.append(line)
            yield line.strip(" \n") + "\n" if dialect.delimiter == " " else line

    def split(lines: Iterator[str], strict: bool) -> Iterator[list[str]]:
        delimiter, quote = dialect.delimiter, dialect.quote
        return csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=strict)

    rows, line = [], first_line
    try:
        for cells in split(lines(), strict=False):
            if len(lines_of_row) > 1:  # A cell may span lines only if its quotes are in order.
                next(split(iter(lines_of_row), strict=True))
            rows.append(Row(line, [cell.strip() for cell in cells] or [""]))
            line += len(lines_of_row)
            lines_of_row.clear()
    except csv.Error as error:
        raise DataError(f"line {line}: {_OPEN_QUOTE if len(lines_of_row) > 1 else error}") from None
    return rows[:-1]
