"""Whether a table's first rows are headers."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from ..errors import DataError
from ..table import folded
from .labels import LABEL_NAMES
from .numbers import NUMBER_GAPS, is_number, parse_number


def has_header(rows: Sequence[Sequence[str]], known: Collection[str]) -> bool:
    """`rows` are the first few, all of one width. `known` holds the columns of the training file, if there was one."""
    first, body = rows[0], [row for row in rows if row != rows[0]]  # A header may recur on every page.
    words, numbers, strangers, repeats, fractions = 0, [], 0, 0, False
    known = {folded(name) for name in known}
    if len(known) > 1 and known <= set(map(folded, first)):
        return True
    for cell, *below in zip(first, *body, strict=True):
        filled = [folded(other) for other in below if other.lower() not in NUMBER_GAPS]
        numeric = 2 * sum(map(is_number, filled[:20])) > len(filled[:20])
        if is_number(cell):
            numbers.append(parse_number(cell, ".") or 0.0)
            fractions |= any("." in other or "," in other for other in filled)
        elif folded(cell) in filled:
            repeats += 1
        elif folded(cell) in known or folded(cell) in LABEL_NAMES:
            return True
        elif cell.lower() not in NUMBER_GAPS:
            words += numeric
            strangers += not numeric and 2 * len(set(filled)) <= len(filled)

    # Columns may be named by numbers, as years, wavelengths and pandas' defaults are.
    evenly_rising = len(numbers) > 1 and len(steps := {b - a for a, b in pairwise(numbers)}) == 1 and min(steps) > 0
    counting = evenly_rising and numbers[0] == 0 and numbers[1] == 1
    if words > len(numbers) + repeats or (strangers and not numbers and not repeats):
        return True
    if not repeats and ((counting and fractions) or (evenly_rising and len(numbers) > 2 and words + strangers)):
        return True
    if not words and (repeats or numbers or known) and not (counting and len(numbers) > 2 and not repeats and body):
        return False
    raise DataError("cannot tell whether the first row names the columns; correct it, or set --header or --no-header")


def is_second_header(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first of the rows under a header has words above numbers, and nothing that a row of data has."""
    if len(rows) < 3 or any(map(is_number, rows[0])):
        return False
    words = [
        cell for cell, below in zip(*rows[:2], strict=True) if is_number(below) and cell.lower() not in NUMBER_GAPS
    ]
    repeats = [cell for cell, *below in zip(*rows, strict=True) if cell and cell in below and not is_number(below[0])]
    return len(words) > 1 and not repeats
