"""Whether a table's first rows are headers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ...core.columns import folded
from ..errors import refusal
from ..names import LABEL, is_named
from ..numbers import NUMBER_GAPS, is_number, is_plain_number, parse_number


@dataclass
class Evidence:
    """What the cells of the first row are, beside those below them."""

    names: int = 0  # words that name a label, or a column of the training file
    words: int = 0  # words above numbers
    strangers: int = 0  # words above a few other words, which repeat
    repeats: int = 0  # words that occur again below
    numbers: list[float] = field(default_factory=list)
    above_fractions: bool = False


def has_header(rows: Sequence[Sequence[str]], known: Collection[str]) -> bool:
    """Return whether the first row names the columns, and stop if that cannot be told.

    `rows` are the first few, all of one width. `known` holds the columns of the training file, if there was one.
    """
    first = rows[0]
    body = [row for row in rows if row != first]  # A header may recur on every page.
    known = {folded(name) for name in known}
    if len(known) > 1 and known <= set(map(folded, first)):
        return True
    seen = _evidence(first, body, known)
    mostly_words = seen.words > len(seen.numbers) + seen.repeats
    like_data = bool(seen.numbers or seen.repeats)
    if seen.names or mostly_words or (seen.strangers and not like_data):
        return True

    # Columns may be named by numbers, as years, wavelengths and pandas' defaults are.
    steps = {after - before for before, after in pairwise(seen.numbers)}
    evenly_rising = len(steps) == 1 and min(steps) > 0 and not seen.repeats
    counting = evenly_rising and seen.numbers[:2] == [0, 1]
    long_series = evenly_rising and len(seen.numbers) > 2
    if (counting and seen.above_fractions) or (long_series and (seen.words or seen.strangers)):
        return True
    may_be_numbered = counting and long_series and bool(body)
    if not seen.words and (like_data or known) and not may_be_numbered:
        return False
    raise refusal("header", "cannot tell whether the first row names the columns; set {--header} or {--no-header}")


def _evidence(first: Sequence[str], body: Sequence[Sequence[str]], known: set[str]) -> Evidence:
    seen = Evidence()
    for cell, *below in zip(first, *body, strict=True):
        filled = [other for other in below if other.lower() not in NUMBER_GAPS]
        if is_number(cell):
            seen.numbers.append(parse_number(cell, ".") or 0.0)
            seen.above_fractions |= any("." in other or "," in other for other in filled)
            continue
        spellings = {folded(other) for other in set(filled) if not is_plain_number(other, ".")}
        if folded(cell) in spellings:
            seen.repeats += 1
        elif folded(cell) in known or folded(cell) in ("class", "classes") or is_named(cell, LABEL):
            seen.names += 1
        elif cell.lower() in NUMBER_GAPS:
            continue
        elif _are_mostly_numbers(filled):
            seen.words += 1
        elif 2 * len(set(map(folded, filled))) <= len(filled):
            seen.strangers += 1
    return seen


def _are_mostly_numbers(cells: Sequence[str]) -> bool:
    return 2 * sum(map(is_number, cells[:20])) > len(cells[:20])


def is_second_header(rows: Sequence[Sequence[str]]) -> bool:
    """Return whether the first of the rows under a header is a second header, such as a row of units.

    Such a row has words above numbers, and nothing that a row of data has.
    """
    if len(rows) < 2:
        return False
    if set(rows[0]) - {""} == {"-"}:  # A dash is the unit of a pure number, unless it is this file's gap.
        return not any("-" in row for row in rows[1:])
    words, numbers, texts = 0, 0, 0
    for cell, *below in zip(*rows, strict=True):
        if is_number(cell):
            numbers += 1
        elif cell.lower() in NUMBER_GAPS and cell not in below:
            continue
        elif _are_mostly_numbers([other for other in below if other.lower() not in NUMBER_GAPS]):
            words += cell.lower() not in NUMBER_GAPS
        elif cell and cell in below:
            return False
        elif cell:
            texts += 1
    ones = rows[0].count("1")  # the unit of a pure number
    if numbers:
        return numbers == ones and words > ones
    # A lone word might have strayed into a row of data, but that row would have a label too.
    has_brackets = any(cell.startswith(("(", "[")) for cell in rows[0])
    return words > 1 or (words == 1 and (not texts or has_brackets))
