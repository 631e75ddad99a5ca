"""From a grid of cells to a table with named columns."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import islice

import numpy as np

from ...core.notice import Notice
from ..errors import DataError
from ..options import ReadOptions
from ..table import SAMPLE_CELLS, SAMPLE_ROWS, Grid, Middle, Row, Table, column_names, folded
from .classes import MAX_CLASSES
from .header import has_header, is_second_header
from .labels import is_label_name
from .numbers import decimal_mark, is_number, is_plain_number
from .surroundings import without_cut_lines, without_surroundings

_USUAL_GAPS = {"", "?", "NA", "N/A", "NaN", "nan", "null", "NULL", "None"}


def table_in(grid: Grid, options: ReadOptions, known: Collection[str]) -> Table:
    """`known` holds the training file's columns, if there was one."""
    if not grid.rows:
        raise DataError("the file is empty")
    rows = [Row(row.line, row.cells.copy()) for row in grid.rows] if grid.middle else grid.rows
    width = Counter(len(row.cells) for row in reversed(rows[:SAMPLE_ROWS])).most_common(1)[0][0]
    rows, notes = without_surroundings(rows, width)
    rows, cut_notes = without_cut_lines(rows, width, grid.is_log)
    notes += cut_notes
    if not rows:
        raise DataError("there are no rows")
    _mend_header(rows, width)
    used = _even_out(rows, width)

    sample = [row.cells for row in rows[: max(3, min(SAMPLE_ROWS, SAMPLE_CELLS // used))]]
    named = has_header(sample, known) if options.header is None else options.header
    header, rows = _take_header(rows, notes) if named else ([""] * used, rows)
    mark = options.decimal or _decimal_mark(rows, grid.delimiter)
    columns = list(np.array([row.cells for row in rows], dtype=object).T)
    lines = np.array([row.line for row in rows])
    if grid.middle:
        numeric = [_is_measurement(header, j, column, mark, options, known) for j, column in enumerate(columns)]
        if not _add_middle(columns, lines, grid.middle, numeric + [False] * (width - used), header, mark):
            return table_in(replace(grid, rows=sorted(grid.rows + grid.middle.rows()), middle=None), options, known)
        lines = np.sort(np.append(lines, np.arange(grid.middle.lines.start, grid.middle.lines.stop)), kind="stable")

    by_position = bool(known) and not named  # That needs the empty columns too.
    kept = {
        name: column
        for name, heading, column in zip(column_names(header), header, columns, strict=True)
        if heading or by_position or column.dtype != object or any(column)
    }
    return Table(kept, named, lines, decimal=mark, notices=[*map(Notice.plain, notes)])


def _mend_header(rows: list[Row], width: int) -> None:
    """NumPy writes `#` before the names, and R writes no name above its column of row names."""
    first = rows[0].cells
    if first[0] == "#" and len(first) == width + 1:
        del first[0]
    elif len(first) == width - 1 and not any(map(is_number, first)):
        are_row_names = len({row.cells[0] for row in rows[1:]}) == len(rows) - 1
        if are_row_names and any(row.cells[-1] for row in rows[1:]):
            first.insert(0, "")
    first[0] = first[0].removeprefix("# ")


def _even_out(rows: list[Row], width: int) -> int:
    """Cut off trailing delimiters and refuse ragged rows. Returns the width that is left."""
    least = len(rows[0].cells)
    if least < width and not any(any(row.cells[least:]) for row in rows):
        width = least
    while 1 < width <= least and not any(any(row.cells[width - 1 : width]) for row in rows):
        width -= 1
    for row in rows:
        if len(row.cells) < width or any(row.cells[width:]):
            raise DataError(f"line {row.line} has {len(row.cells)} fields, where most lines have {width}")
        del row.cells[width:]
    return width


def _take_header(rows: list[Row], notes: list[str]) -> tuple[list[str], list[Row]]:
    """The names, and the rows of data."""
    header = rows[0].cells
    if again := [row.line for row in rows[1:] if row.cells == header]:
        notes.append(f"line {again[0]} repeats the header, and is left out")
    rows = [row for row in rows if row.cells != header]
    if is_second_header([row.cells for row in rows[:SAMPLE_ROWS]]):
        second = rows.pop(0)
        if all(second.cells[1:]) and not all(header[1:]):  # Merged cells above the names leave blanks.
            header = second.cells
            notes.append(f"line {second.line} names the columns, and the headings above it are left out")
        else:
            notes.append(f"line {second.line} is left out as units: {' '.join(second.filled)[:60]!r}")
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
    """Whether a column holds plain numbers whose spelling cannot matter, as that of classes and categories does."""
    values = set(cells) - _USUAL_GAPS
    if not values or not all(is_plain_number(text, mark or ".") for text in values):
        return False
    name = header[position] or f"column {position + 1}"
    aliases = {folded(name), str(position + 1)}
    if any(folded(other) in aliases for other in (*options.categorical, options.group or "")):
        return False
    at_an_end = position in (0, len(header) - 1)
    may_be_label = at_an_end or is_label_name(name) or folded(options.target or "") in aliases
    return len(values) > MAX_CLASSES or not (may_be_label or known)


def _add_middle(
    columns: list[np.ndarray],
    lines: np.ndarray,
    middle: Middle,
    numeric: list[bool],
    header: list[str],
    mark: str | None,
) -> bool:
    """Lengthen the columns, which hold the two ends of a file. False if the middle has to be read row by row."""
    parts = middle.columns(numeric, mark, _USUAL_GAPS)
    if parts is None or any(any(part) for part in parts[len(columns) :]):
        return False
    texts = [(name, part) for name, part in zip(header, parts, strict=False) if name and part.dtype == object]
    if texts and all(name in part for name, part in texts):  # The header may recur.
        return False
    position = int(np.searchsorted(lines, middle.lines.start))
    for j, ends in enumerate(columns):
        if numeric[j]:
            ends = np.array([np.nan if text in _USUAL_GAPS else float(text.replace(",", ".")) for text in ends])
        columns[j] = np.concatenate([ends[:position], parts.pop(0), ends[position:]])
    return True
