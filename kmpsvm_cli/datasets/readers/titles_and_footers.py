"""The lines around a table that are not part of it: comments, titles, totals, remarks, and the cut ends of a log."""

import math
import re
from collections import Counter
from typing import NamedTuple

from ...core.notice import Notice
from ..numbers import NUMBER_GAPS, is_number, parse_number
from ..table import SAMPLE_ROWS, Row

MOST_NOTES = 10
_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|summe|gesamt|average|avg|mean|median|min|max)\W*", re.IGNORECASE)


class LeftOut(NamedTuple):
    """A line that is not part of the table."""

    row: Row
    what: str  # what it is taken to be, such as "a title"


def table_rows(rows: list[Row], width: int, is_log: bool) -> tuple[list[Row], list[LeftOut]]:
    """Return the rows from the table's first to its last, and the lines left out. `width` is that of most rows."""
    kept = [row for position, row in enumerate(rows) if not _is_comment(rows, position, width)]
    start, end = 0, len(kept)
    while start < end - 1 and (_is_prose(kept[start], width) or _is_short_title(kept[start], kept[start + 1], width)):
        start += 1
    left_out = [LeftOut(row, "a title") for row in kept[:start]]
    while end > start + 2 and (kind := _kind_of_footer(kept[end - 1], kept[start : end - 1], width)):
        end -= 1
        left_out.append(LeftOut(kept[end], kind))
    cut = _cut_lines(kept[start:end], width, is_log)
    cut_lines = {row.line for row, _ in cut}
    return [row for row in kept[start:end] if row.line not in cut_lines], left_out + cut


def left_out_notices(left_out: list[LeftOut]) -> list[Notice]:
    wording = "line {line} is left out as {what}: {text!r}"
    notices = [
        Notice("line-left-out", wording, {"line": row.line, "what": what, "text": " ".join(row.filled)[:60]})
        for row, what in sorted(left_out)[:MOST_NOTES]
    ]
    if len(left_out) > MOST_NOTES:
        more = {"count": len(left_out) - MOST_NOTES}
        notices.append(Notice("lines-left-out", "{count:,} more lines are left out", more))
    return notices


def _kind_of_footer(row: Row, above: list[Row], width: int) -> str | None:
    """Return what a last row is taken to be, such as "a total", or None if it is a row of the table."""
    words = [cell for cell in row.filled if not is_number(cell) and cell.lower() not in NUMBER_GAPS]
    says_total = len(words) == 1 and words[0] == row.filled[0] and _TOTAL.fullmatch(words[0])
    if says_total and not any(words[0] in other.cells for other in above[1:]):
        return "a total"
    if not words and _adds_up(row, above):
        return "a total"
    # Below a column of categories, a lone one of them is a row with gaps.
    is_remark = _is_prose(row, width) and len(row.filled) == 1
    is_a_row = is_remark and len(row.cells) == width and any(row.filled[0] in other.cells for other in above[1:])
    return "a remark" if is_remark and not is_a_row else None


def _adds_up(row: Row, above: list[Row]) -> bool:
    """Return whether each of the row's numbers is the sum of three or more above it, and one exceeds them all."""
    stands_out = False
    for position, cell in enumerate(row.cells):
        if is_number(cell):
            cells = (other.cells[position] for other in above if position < len(other.cells))
            parts, total = [_rough_value(text) for text in cells if is_number(text)], _rough_value(cell)
            if sum(map(bool, parts)) < 3 or not math.isclose(sum(parts), total, rel_tol=1e-6):
                return False
            stands_out |= abs(total) > max(map(abs, parts))
    return stands_out and len(row.cells) > 1


def _rough_value(text: str) -> float:
    return parse_number(text, ".") or parse_number(text, ",") or 0.0


def _cut_lines(rows: list[Row], width: int, is_log: bool) -> list[LeftOut]:
    """Return the lines of a captured log that are no readings.

    A capture begins and ends anywhere, even within a line, and a device prints messages among its readings.
    """
    if len(rows) < 5:
        return []
    first, last = rows[0], rows[-1]
    lacks_fields = len(first.cells) < width and any(row.cells[width - 1 : width] != [""] for row in rows[1:5])
    begins_within_a_line = lacks_fields and any(map(is_number, first.cells))
    if not is_log and not begins_within_a_line:
        return []
    left_out = [LeftOut(first, "cut short")] if begins_within_a_line else []
    if len(last.cells) < len(rows[-2].cells) or _ends_within_a_word(rows):
        left_out.append(LeftOut(last, "cut short"))
    for row in rows[1:-1]:
        if len(row.cells) < width and not any(is_number(cell) or cell.lower() in NUMBER_GAPS for cell in row.cells):
            left_out.append(LeftOut(row, "a message"))
    return left_out


def _ends_within_a_word(rows: list[Row]) -> bool:
    """Return whether the last cell is the start of a usual one, as `wo` is below many a `worn`."""
    ending = rows[-1].cells[-1]
    if not ending or is_number(ending) or any(row.cells[-1] == ending for row in rows[:-1]):
        return False
    usual = Counter(row.cells[-1] for row in rows[-SAMPLE_ROWS:])
    return any(word.startswith(ending) and count > 2 for word, count in usual.items())


def _is_comment(rows: list[Row], position: int, width: int) -> bool:
    cells = rows[position].cells
    if not cells[0].startswith("#") or len(cells) == width:
        return False
    above_numbers = position + 1 < len(rows) and is_number(rows[position + 1].filled[0])
    is_numpy_header = cells[0] == "#" and len(cells) == width + 1 and above_numbers
    return not is_numpy_header


def _is_prose(row: Row, width: int) -> bool:
    """Return whether a row begins with words, and fills only one cell or the left half."""
    filled = row.filled
    if is_number(filled[0]) or width == 1:
        return False
    fills_only_the_left = 2 * len(filled) <= width and not any(row.cells[len(filled) :])
    return len(filled) == 1 or fills_only_the_left


def _is_short_title(title: Row, below: Row, width: int) -> bool:
    """Return whether a row is words that do not span the table, above more words."""
    return len(title.cells) != width and not is_number(title.filled[0]) and not any(map(is_number, below.cells))
