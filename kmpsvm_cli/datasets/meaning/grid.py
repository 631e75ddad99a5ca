"""Finding the table in a grid of cells, among titles, comments and remarks."""

from collections import Counter
from collections.abc import Collection
from itertools import islice

import numpy as np

from ..errors import DataError
from ..options import ReadOptions
from ..table import SAMPLE_ROWS, Grid, Row, Table, column_names
from .header import has_header, is_second_header
from .numbers import decimal_mark, is_number

SAMPLE_CELLS = 20_000


def table_in(grid: Grid, options: ReadOptions, known: Collection[str]) -> Table:
    width = Counter(len(row.cells) for row in reversed(grid.rows[:SAMPLE_ROWS])).most_common(1)[0][0]
    rows, notes = _without_surroundings(grid.rows, width)
    if not rows:
        raise DataError("there are no rows")
    first = rows[0].cells
    if first[0] == "#" and len(first) == width + 1:  # numpy's header
        del first[0]
    elif _lacks_row_name(rows, width):
        first.insert(0, "")
    first[0] = first[0].removeprefix("# ")
    width = _even_out(rows, width)

    sample = [row.cells for row in rows[: max(3, min(SAMPLE_ROWS, SAMPLE_CELLS // width))]]
    named = has_header(sample, known) if options.header is None else options.header
    if named and len(again := [row.line for row in rows if row.cells == first]) > 1:
        notes.append(f"line {again[1]} repeats the header, and is left out")
    rows = [row for row in rows if not (named and row.cells == first)]
    if named and is_second_header([row.cells for row in rows[:SAMPLE_ROWS]]):
        second = rows.pop(0)
        if all(second.cells[1:]) and not all(first[1:]):  # Merged cells above the names leave blanks.
            first = second.cells
            notes.append(f"line {second.line} names the columns, and the headings above it are left out")
        else:
            notes.append(f"line {second.line} is left out as units: {' '.join(second.filled)[:60]!r}")
    if not rows:
        raise DataError("there is a header but no rows")
    cells = np.array([row.cells for row in rows], dtype=object)
    names = column_names(first if named else [""] * width)
    columns = {name: cells[:, j] for j, name in enumerate(names) if (named and first[j]) or any(cells[:, j])}
    if known and not named:  # Matching by position needs the empty columns too.
        columns = dict(zip(names, cells.T, strict=True))

    marked = (cell for row in rows for cell in row.cells if "." in cell or "," in cell)
    mark = options.decimal or decimal_mark(islice(marked, SAMPLE_CELLS // 10))
    if mark is None and grid.delimiter != ";" and not any("," in cell for row in sample for cell in row):
        mark = "."
    return Table(columns, named, [row.line for row in rows], decimal=mark, notes=notes)


def _without_surroundings(rows: list[Row], width: int) -> tuple[list[Row], list[str]]:
    """Drop comments, titles above the table and remarks below it."""

    def is_prose(row: Row) -> bool:
        filled = row.filled
        if is_number(filled[0]) or width == 1:
            return False
        return len(filled) == 1 or (2 * len(filled) <= width and not any(row.cells[len(filled) :]))

    def is_comment(position: int, row: Row) -> bool:
        is_header = row.cells[0] == "#" and len(row.cells) == width + 1 and position + 1 < len(rows)
        if is_header and is_number(rows[position + 1].filled[0]):
            return False
        return row.cells[0].startswith("#") and len(row.cells) != width

    kept = [row for position, row in enumerate(rows) if not is_comment(position, row)]
    start, end = 0, len(kept)
    while start < end - 1 and (is_prose(kept[start]) or _is_short_title(kept[start : start + 2], width)):
        start += 1
    while end > start + 2 and is_prose(kept[end - 1]) and len(kept[end - 1].filled) == 1:
        end -= 1
    outside = [(row, "a title") for row in kept[:start]] + [(row, "a remark") for row in kept[end:]]
    notes = [f"line {row.line} is left out as {kind}: {' '.join(row.filled)[:60]!r}" for row, kind in outside]
    if len(notes) > 10:
        notes[10:] = [f"{len(notes) - 10} more lines are left out"]
    return kept[start:end], notes


def _is_short_title(rows: list[Row], width: int) -> bool:
    """Words that do not span the table, above more words."""
    title, below = rows
    return len(title.cells) != width and not is_number(title.filled[0]) and not any(map(is_number, below.cells))


def _lacks_row_name(rows: list[Row], width: int) -> bool:
    """R writes no name above its column of row names."""
    if len(rows[0].cells) != width - 1 or any(map(is_number, rows[0].cells)):
        return False
    return len({row.cells[0] for row in rows[1:]}) == len(rows) - 1 and any(row.cells[-1] for row in rows[1:])


def _even_out(rows: list[Row], width: int) -> int:
    """Cut off trailing delimiters and refuse ragged rows. Returns the width that is left."""
    least = len(rows[0].cells)
    if least < width and not any(any(row.cells[least:]) for row in rows):
        width = least
    while width > 1 and not any(any(row.cells[width - 1 : width]) for row in rows) and least > width - 1:
        width -= 1
    for row in rows:
        if len(row.cells) < width or any(row.cells[width:]):
            raise DataError(f"line {row.line} has {len(row.cells)} fields, where most lines have {width}")
        del row.cells[width:]
    return width
