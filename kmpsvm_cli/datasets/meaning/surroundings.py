"""The lines around a table that are not part of it: comments, titles, remarks, and the cut ends of a log."""

from collections import Counter

from ..table import SAMPLE_ROWS, Row
from .numbers import NUMBER_GAPS, is_number

MOST_NOTES = 10


def without_surroundings(rows: list[Row], width: int) -> tuple[list[Row], list[str]]:
    """The rows from the table's first to its last, and notes. `width` is that of most rows."""
    kept = [row for position, row in enumerate(rows) if not _is_comment(rows, position, width)]
    start, end = 0, len(kept)
    while start < end - 1 and (_is_prose(kept[start], width) or _is_short_title(kept[start], kept[start + 1], width)):
        start += 1
    while end > start + 2 and _is_prose(kept[end - 1], width) and len(kept[end - 1].filled) == 1:
        end -= 1
    outside = [(row, "a title") for row in kept[:start]] + [(row, "a remark") for row in kept[end:]]
    return kept[start:end], _notes(outside)


def without_cut_lines(rows: list[Row], width: int, is_log: bool) -> tuple[list[Row], list[str]]:
    """A capture begins and ends anywhere, even within a line, and a device prints messages among its readings."""
    if len(rows) < 5:
        return rows, []
    first, last = rows[0], rows[-1]
    outside = {}
    lacks_fields = len(first.cells) < width and any(row.cells[width - 1 : width] != [""] for row in rows[1:5])
    if lacks_fields and any(map(is_number, first.cells)):
        outside[first.line] = (first, "cut short")
    if not is_log and not outside:
        return rows, []
    if len(last.cells) < len(rows[-2].cells) or _ends_within_a_word(rows):
        outside[last.line] = (last, "cut short")
    for row in rows[1:-1]:
        is_words = not any(is_number(cell) or cell.lower() in NUMBER_GAPS for cell in row.cells)
        if len(row.cells) < width and is_words:
            outside[row.line] = (row, "a message")
    return [row for row in rows if row.line not in outside], _notes(list(outside.values()))


def _ends_within_a_word(rows: list[Row]) -> bool:
    """As with `wo` below many a `worn`."""
    ending = rows[-1].cells[-1]
    if not ending or is_number(ending) or any(row.cells[-1] == ending for row in rows[:-1]):
        return False
    usual = Counter(row.cells[-1] for row in rows[-SAMPLE_ROWS:])
    return any(word.startswith(ending) and count > 2 for word, count in usual.items())


def _notes(outside: list[tuple[Row, str]]) -> list[str]:
    notes = [f"line {row.line} is left out as {kind}: {' '.join(row.filled)[:60]!r}" for row, kind in outside]
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [f"{len(notes) - MOST_NOTES} more lines are left out"]
    return notes


def _is_comment(rows: list[Row], position: int, width: int) -> bool:
    cells = rows[position].cells
    if not cells[0].startswith("#") or len(cells) == width:
        return False
    above_numbers = position + 1 < len(rows) and is_number(rows[position + 1].filled[0])
    is_numpy_header = cells[0] == "#" and len(cells) == width + 1 and above_numbers
    return not is_numpy_header


def _is_prose(row: Row, width: int) -> bool:
    filled = row.filled
    if is_number(filled[0]) or width == 1:
        return False
    fills_only_the_left = 2 * len(filled) <= width and not any(row.cells[len(filled) :])
    return len(filled) == 1 or fills_only_the_left


def _is_short_title(title: Row, below: Row, width: int) -> bool:
    """Words that do not span the table, above more words."""
    return len(title.cells) != width and not is_number(title.filled[0]) and not any(map(is_number, below.cells))
