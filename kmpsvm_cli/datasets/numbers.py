"""Numbers as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd

from ..core.columns import GAPS
from .errors import DataError, refusal
from .table import Table

NOT_AVAILABLE = GAPS | {"na", "n/a", "#n/a", "<na>", "<null>", "nan", "null", "\\n"}
SPREADSHEET_ERRORS = {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
NUMBER_GAPS = NOT_AVAILABLE | SPREADSHEET_ERRORS | {"none", "-", "–", "—", "."}
LARGEST = 1e30  # Exported models take their inputs as C floats.
DECISIVE_LEAD = 200  # Once one decimal mark leads by this many cells, no more are looked at.
_SPACES = " '\u2019"
_CURRENCIES = re.compile(r"\s?[$€£¥₹]\s?")
_FORMS = {
    mark: re.compile(
        rf"[-+]?((\d+|[1-9]\d{{0,2}}([{group}{_SPACES}]\d{{2,3}})*[{group}{_SPACES}]\d{{3}})([{mark}]\d*)?|[{mark}]\d+)"
        r"([eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, group in (".,", ",.")
}
_PLAIN = {mark: re.compile(rf"[-+]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][-+]?\d+)?", re.ASCII) for mark in ".,"}


def parse_number(text: str, mark: str) -> float | None:
    """Return the number in `text`, NaN for a gap, or None if it is no number with the decimal mark `mark`."""
    if text.lower() in NUMBER_GAPS:
        return math.nan
    text = _CURRENCIES.sub("", unicodedata.normalize("NFKC", text), 1).replace("−", "-")
    if text.startswith("(") and text.endswith(")"):  # an accountant's minus
        text = f"-{text[1:-1]}"
    elif text.endswith("-"):  # as SAP and bank statements write it
        text = f"-{text[:-1].rstrip()}"
    if text.lower().lstrip("+-") in ("inf", "infinity"):
        return math.inf
    digits = text.removesuffix("%").rstrip()
    if not _FORMS[mark].fullmatch(digits):
        return None
    value = float(re.sub(rf"[^-+\deE{mark}]", "", digits).replace(",", "."))
    return value / 100 if text.endswith("%") else value


def is_number(text: str) -> bool:
    """Return whether the text is a number with either decimal mark. A gap is not one."""
    if is_plain_number(text, "."):
        return True
    return text.lower() not in NUMBER_GAPS and any(parse_number(text, mark) is not None for mark in ".,")


def is_plain_number(text: str, mark: str) -> bool:
    """Return whether the text is a number as a program writes it, with no separators, units or brackets."""
    return bool(_PLAIN[mark].fullmatch(text))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark that more of the cells need, or None if they do not tell."""
    points_ahead = 0
    for cell in cells:
        needs_point, needs_comma = parse_number(cell, ",") is None, parse_number(cell, ".") is None
        if needs_point != needs_comma:
            points_ahead += 1 if needs_point else -1
        if abs(points_ahead) == DECISIVE_LEAD:
            break
    if not points_ahead:
        return None
    return "." if points_ahead > 0 else ","


def plain_numbers(column: np.ndarray, mark: str | None) -> np.ndarray | None:
    """Convert a column of plain numbers quickly, or return None if it needs `parse_number`."""
    if column.dtype != object:
        return column
    with suppress(ValueError):
        values, joined = column.astype(float), "".join(column)
        # Python also reads 1_000, and a point may be this file's thousands separator.
        if "_" not in joined and (mark == "." or "." not in joined):
            return values
    return None


def holds_numbers(column: np.ndarray) -> bool:
    """Return whether a column is meant to hold numbers.

    That is true also where a few words have strayed in, so that they are refused rather than taken as categories.
    """
    if plain_numbers(column, ".") is not None:
        return True
    counts = Counter({text: count for text, count in Counter(column).items() if text.lower() not in NUMBER_GAPS})
    word_counts = [count for text, count in counts.items() if not is_number(text)]
    if not word_counts:
        # Several words for a gap and nothing else, such as None and NA, are categories.
        return bool(counts) or len(set(column) - GAPS) < 2
    word_share = sum(word_counts) / counts.total()
    are_few_levels = len(counts) <= 12 and min(word_counts) >= 3 and word_share >= 0.05  # as in 1, 2 and 3+
    are_codes = len(word_counts) >= 20 and word_share >= 0.1  # as in tickets, of which only some have letters
    return word_share <= 0.5 and not are_few_levels and not are_codes


def read_numbers(table: Table, name: str) -> np.ndarray:
    """Return a column as floats, with NaN for a gap. It stops at a cell that is no number, or could be two."""
    column = table.columns[name]
    values = plain_numbers(column, table.decimal)
    if values is None:
        positions, texts = pd.factorize(column)
        values = np.array([_one_number(table, name, text) for text in texts], dtype=float)[positions]
    largest = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
    if largest > LARGEST:
        row = int(np.argmax(np.abs(values) > LARGEST))
        shown = str(column[row])[:60]
        raise DataError(f"{table.place(row, name)}: {shown} is infinite, or past the limit of {LARGEST:g}")
    return values


def _one_number(table: Table, name: str, text: str) -> float | None:
    """Return the number in a cell. If the file's decimal mark is unknown, both marks must give the same one."""
    possible = {parse_number(text, mark) for mark in table.decimal or ".,"} - {None}
    if len(possible) != 1:
        place = table.place(int(np.argmax(table.columns[name] == text)), name)
        wording = "{place}: {text!r} " + _complaint(text, table.decimal)
        raise refusal("not-a-number", wording, place=place, text=text[:60], mark=table.decimal or "")
    return possible.pop()


def _complaint(text: str, mark: str | None) -> str:
    if not is_number(text):
        return "is not a number; correct it, or train with this column under {--categorical} or {--ignore}"
    if mark is None:
        return "may have a decimal mark or a thousands separator; set {--decimal} to . or ,"
    return "does not have this file's decimal mark, {mark!r}; correct it, or set {--decimal}"


def is_whole(values: np.ndarray) -> bool:
    """Return whether all values are whole numbers or gaps. The first few are tried alone, which usually settles it."""
    return all(np.array_equal(part, np.round(part), equal_nan=True) for part in (values[:20], values))
