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
    """None unless `text` is a number whose decimal mark is `mark`. Gaps are NaN."""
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
    """With either decimal mark. A gap is not one."""
    if is_plain_number(text, "."):
        return True
    return text.lower() not in NUMBER_GAPS and any(parse_number(text, mark) is not None for mark in ".,")


def is_plain_number(text: str, mark: str) -> bool:
    """As a program writes it."""
    return bool(_PLAIN[mark].fullmatch(text))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that more of the cells need, or None if they do not tell."""
    lead = 0
    for cell in cells:
        needs_point, needs_comma = parse_number(cell, ",") is None, parse_number(cell, ".") is None
        if needs_point != needs_comma:
            lead += 1 if needs_point else -1
        if abs(lead) == 200:
            break
    return "." if lead > 0 else "," if lead < 0 else None


def plain_numbers(column: np.ndarray, mark: str | None) -> np.ndarray | None:
    """A quick conversion for the usual column, or None."""
    if column.dtype != object:
        return column
    with suppress(ValueError):
        values, joined = column.astype(float), "".join(column)
        if "_" not in joined and (mark == "." or "." not in joined):
            return values
    return None


def holds_numbers(column: np.ndarray) -> bool:
    """True also where a few words have strayed in, so that they are refused rather than taken as categories."""
    if plain_numbers(column, ".") is not None:
        return True
    counts = Counter({text: count for text, count in Counter(column).items() if text.lower() not in NUMBER_GAPS})
    words = [count for text, count in counts.items() if not is_number(text)]
    if not words:
        return bool(counts) or len(set(column) - GAPS) < 2
    share = sum(words) / counts.total()
    few_levels = len(counts) <= 12 and min(words) >= 3 and share >= 0.05  # as in 1, 2 and 3+
    codes = len(words) >= 20 and share >= 0.1  # as in tickets, of which only some have letters
    return share <= 0.5 and not few_levels and not codes


def read_numbers(table: Table, name: str) -> np.ndarray:
    column = table.columns[name]
    values = plain_numbers(column, table.decimal)
    if values is None:
        positions, texts = pd.factorize(column)
        parsed = []
        for text in texts:
            readings = {parse_number(text, mark) for mark in table.decimal or ".,"} - {None}
            if len(readings) != 1:
                place = table.place(int(np.argmax(column == text)), name)
                wording = "{place}: {text!r} " + _complaint(text, table.decimal)
                raise refusal("not-a-number", wording, place=place, text=text[:60], mark=table.decimal or "")
            parsed.append(readings.pop())
        values = np.array(parsed, dtype=float)[positions]
    if max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0)) > LARGEST:
        wild = np.flatnonzero(np.abs(values) > LARGEST)
        shown = str(column[wild[0]])[:60]
        raise DataError(f"{table.place(wild[0], name)}: {shown} is infinite, or past the limit of {LARGEST:g}")
    return values


def _complaint(text: str, mark: str | None) -> str:
    if not is_number(text):
        return "is not a number; correct it, or train with this column under {--categorical} or {--ignore}"
    if mark is None:
        return "may have a decimal mark or a thousands separator; set {--decimal} to . or ,"
    return "does not have this file's decimal mark, {mark!r}; correct it, or set {--decimal}"


def is_whole(values: np.ndarray) -> bool:
    return all(np.array_equal(part, np.round(part), equal_nan=True) for part in (values[:20], values))
