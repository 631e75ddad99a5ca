"""From a grid of cells to a table with named columns."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...core.columns import folded
from ..errors import DataError
from ..names import LABEL, OUTCOME, is_named
from ..numbers import decimal_mark, is_number, is_plain_number, parse_number
from ..options import ReadOptions
from ..table import (
    SAMPLE_CELLS,
    SAMPLE_ROWS,
    USUAL_GAPS,
    CellGrid,
    Row,
    StatedClock,
    Table,
    column_names,
    declared_units,
)
from .header import has_header, is_second_header
from .titles_and_footers import LeftOut, left_out_notices, table_rows

MANY_VALUES = 100  # too many to be classes
UNITS = "units"
_STATED_RATE = re.compile(r"sampl(?:e|ing)[ _]?(?:rate|freq(?:uency)?)\W*(\d+(?:\.\d+)?) ?(k?)Hz", re.IGNORECASE)
UNIX_TIMES, MOST_HERTZ = (1e9, 4e9), 1e6


class _Preamble(NamedTuple):
    """Some wristbands write their start in Unix time above every channel, and their rate under that."""

    start: float
    hertz: float


def table_in(grid: CellGrid, options: ReadOptions, known: Collection[str]) -> Table:
    """Find the table among a grid's rows, with its header, decimal mark, units and rate.

    `known` holds the training file's columns, if there was one.
    """
    rows = [row for row in grid.rows if any(row.cells)]
    if not rows:
        raise DataError("the file is empty")
    usual_width = Counter(len(row.cells) for row in reversed(rows[:SAMPLE_ROWS])).most_common(1)[0][0]
    rows, left_out = table_rows(rows, usual_width, grid.is_log)
    if not rows:
        raise DataError("there are no rows")
    _mend_header(rows, usual_width)
    width = _even_out(rows, usual_width)

    sample = [row.cells for row in rows[: max(3, min(SAMPLE_ROWS, SAMPLE_CELLS // width))]]
    named = has_header(sample, known) if options.header is None else options.header
    header, header_line, preamble = [""] * width, 0, None
    if named:
        header_line = rows[0].line
        header, rows = _take_header(rows, left_out)
    elif preamble := _preamble(rows):
        rows = rows[2:]
    mark = options.decimal or _decimal_mark(rows, grid.delimiter)
    columns = list(np.array([row.cells for row in rows], dtype=object).T)
    lines = np.array([row.line for row in rows])

    # So far, only the two ends of a long file have been read. If the rest is irregular, all is read the slow way.
    if text := grid.long_text:
        numeric = [_is_measurement(header, j, column, mark, options, known) for j, column in enumerate(columns)]
        span = range(lines[0], lines[-1] + 1)
        is_unbroken = text.middle in span and not any(row.line in span for row, _ in left_out)
        whole = text.columns(span, numeric + [False] * (usual_width - width), mark) if is_unbroken else None
        if whole is None or _hides_other_lines(whole, header):
            return table_in(replace(grid, rows=text.rows(), long_text=None), options, known)
        columns, lines = whole[:width], np.arange(span.start, span.stop)

    by_position = bool(known) and not named  # Matching columns by their places needs the empty ones too.
    kept = {
        name: column
        for name, heading, column in zip(column_names(header), header, columns, strict=True)
        if heading or by_position or column.dtype != object or any(column)
    }
    empty_lines = _empty_lines(grid, header_line, lines, left_out, width)
    table = Table(kept, named, lines, empty_lines, decimal=mark, notices=left_out_notices(left_out))
    for row, what in left_out:
        if what == UNITS:
            table.units = declared_units(column_names(header), row.cells)
    if preamble:
        table.note("preamble", "the first two rows are left out, as they hold the start time and the rate")
        table.clock = StatedClock.at_intervals(1 / preamble.hertz, len(table), preamble.start)
    elif hertz := _rate_above(grid, lines[0]):
        table.clock = StatedClock.at_intervals(1 / hertz, len(table))
    return table


def _hides_other_lines(columns: list[np.ndarray], header: list[str]) -> bool:
    """Return whether a long file, parsed quickly, has spare fields, its header again, or a last row of sums."""
    has_spare_fields = any(map(any, columns[len(header) :]))
    return has_spare_fields or _repeats_header(columns, header) or _ends_in_sums(columns)


def _rate_above(grid: CellGrid, first_line: int) -> float | None:
    """Return the rate that a line above the table states, as in "# Sampling rate: 50 Hz"."""
    rows_above = [row for row in grid.rows[:SAMPLE_ROWS] if row.line < first_line]
    for row in rows_above:
        if stated := _STATED_RATE.search(" ".join(row.cells)):
            number, is_kilohertz = float(stated[1]), bool(stated[2])
            return 1000 * number if is_kilohertz else number
    return None


def _preamble(rows: list[Row]) -> _Preamble | None:
    if len(rows) < 4 or any(len(set(row.cells)) > 1 for row in rows[:2]):
        return None
    start, hertz, *readings = (parse_number(row.cells[0], ".") for row in rows[:SAMPLE_ROWS])
    if start is None or hertz is None:
        return None
    are_plausible = UNIX_TIMES[0] < start < UNIX_TIMES[1] and 0 < hertz < MOST_HERTZ
    readings_are_far_smaller = all(abs(reading or 0) < start / 100 for reading in readings)
    return _Preamble(start, hertz) if are_plausible and readings_are_far_smaller else None


def _empty_lines(grid: CellGrid, header_line: int, lines: np.ndarray, left_out: list[LeftOut], width: int) -> list[int]:
    """Return the lines of the table's rows of empty cells. `header_line` is 0 if there is no header.

    Empty rows next to a title or a footer, and a run of them at the end, are only padding.
    """
    first, last = lines[0], lines[-1]
    empty = [row.line for row in grid.rows if not any(row.cells) and len(row.cells) >= width]
    left_out_above = [row.line for row, _ in left_out if row.line < first]
    start = first if left_out_above and not header_line else max([header_line, *left_out_above])
    inside = [line for line in empty if start < line < last]
    below = [line for line in empty if line > last]
    has_footer = any(row.line > last for row, _ in left_out)
    ends_in_an_empty_row = len(below) == 1 and width > 1 and not has_footer
    return inside + below if ends_in_an_empty_row else inside


def _mend_header(rows: list[Row], width: int) -> None:
    """Give the first row the table's width. NumPy writes `#` before the names, and R no name above its row names."""
    first = rows[0].cells
    if first[0] == "#" and len(first) == width + 1:
        del first[0]
    elif len(first) == width - 1 and not any(map(is_number, first)):
        are_row_names = len({row.cells[0] for row in rows[1:]}) == len(rows) - 1
        if are_row_names and any(row.cells[-1] for row in rows[1:]):
            first.insert(0, "")
    first[0] = first[0].removeprefix("# ")


def _even_out(rows: list[Row], width: int) -> int:
    """Cut off trailing delimiters, refuse ragged rows, and return the width that is left."""
    first_width = len(rows[0].cells)
    if first_width < width and not any(any(row.cells[first_width:]) for row in rows):
        width = first_width
    while 1 < width <= first_width and not any(any(row.cells[width - 1 : width]) for row in rows):
        width -= 1
    for row in rows:
        if len(row.cells) < width or any(row.cells[width:]):
            raise DataError(f"line {row.line} has {len(row.cells)} fields, where most lines have {width}")
        del row.cells[width:]
    return width


def _take_header(rows: list[Row], left_out: list[LeftOut]) -> tuple[list[str], list[Row]]:
    """Return the columns' names and the rows of data. Other lines are added to `left_out`."""
    first = rows[0]
    left_out += [LeftOut(row, "the header again") for row in rows[1:] if row.cells == first.cells]
    header, rows = first.cells, [row for row in rows if row.cells != first.cells]
    if is_second_header([row.cells for row in rows[:SAMPLE_ROWS]]):
        second = rows.pop(0)
        if all(second.cells[1:]) and not all(header[1:]):  # Merged cells above the names leave blanks.
            header = second.cells
            left_out.append(LeftOut(first, "headings above the names"))
        else:
            left_out.append(LeftOut(second, UNITS))
    if not rows:
        raise DataError("there is a header but no rows")
    return header, rows


def _decimal_mark(rows: list[Row], delimiter: str | None) -> str | None:
    if delimiter is None:  # A workbook's reader writes numbers with a point, but it may hold others as text.
        return decimal_mark(cell for row in rows[:SAMPLE_ROWS] for cell in row.cells) or "."
    marked = (cell for row in rows for cell in row.cells if "." in cell or "," in cell)
    if mark := decimal_mark(islice(marked, SAMPLE_CELLS // 10)):
        return mark
    may_be_comma = delimiter == ";" or any("," in cell for row in rows[:SAMPLE_ROWS] for cell in row.cells)
    return None if may_be_comma else "."


def _is_measurement(
    header: list[str], position: int, cells: np.ndarray, mark: str | None, options: ReadOptions, known: Collection[str]
) -> bool:
    """Return whether a column holds plain numbers whose spelling cannot matter, as that of a class can."""
    values = set(cells) - USUAL_GAPS
    if not values or not all(is_plain_number(text, mark or ".") for text in values):
        return False
    name = header[position] or f"column {position + 1}"
    aliases = {folded(name), str(position + 1)}
    if any(folded(other) in aliases for other in (*options.categorical, options.group or "")):
        return False
    at_an_end = position in (0, len(header) - 1)
    may_be_label = at_an_end or is_named(name, LABEL, OUTCOME) or folded(options.target or "") in aliases
    return len(values) > MANY_VALUES or not (may_be_label or known)


def _ends_in_sums(columns: list[np.ndarray]) -> bool:
    """Return whether the last row holds the columns' sums, which the two ends of a file cannot show."""
    filled = [column for column in columns if column.dtype != object and not np.isnan(column[-1])]
    return bool(filled) and all(np.isclose(np.nansum(column[:-1]), column[-1], rtol=1e-6) for column in filled)


def _repeats_header(columns: list[np.ndarray], header: list[str]) -> bool:
    """Return whether the header occurs among the rows. Only a table of text can hide it."""
    pairs = zip(header, columns, strict=False)
    return all(column.dtype == object and name in column for name, column in pairs) and any(header)
