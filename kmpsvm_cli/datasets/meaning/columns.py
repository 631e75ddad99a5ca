"""What each of a training table's other columns is: numbers, categories, or nothing to learn from."""

import re
from collections import Counter

import numpy as np

from ..errors import listed
from ..options import ReadOptions
from ..table import GAPS, Table, as_text
from .classes import merged_spellings
from .numbers import NUMBER_GAPS, is_number, plain_numbers, read_numbers

_ID_NAME = re.compile(r"(.*[\W_])?(?i:id|index)|.*[a-z](Id|ID)|(?i:row|no\.?|nr\.?|#|unnamed: 0)")


def read_categories(table: Table, name: str) -> np.ndarray:
    return np.array([None if text in GAPS else text for text in as_text(table.columns[name])], dtype=object)


def feature_columns(table: Table, label: str, options: ReadOptions) -> tuple[dict[str, np.ndarray], list[str]]:
    """The columns to learn from, as floats or as text with None for a gap; and notes."""
    ignored, kept = ({table.require(name) for name in names} for names in (options.ignore, options.keep))
    as_typed = table.categorical | {table.require(name) for name in options.categorical}
    names = [name for name in table.columns if name != label and name not in ignored]
    columns, notes = {}, []
    left_out: dict[str, list[str]] = {"as asked": sorted(ignored)}
    for name in names:
        if name not in as_typed and _holds_numbers(table, name):
            values = read_numbers(table, name)
            fault = "as empty" if np.isnan(values).all() else None
            if not table.sparse and len(names) > 1 and _is_row_number(name, values):
                fault = "as row numbers or IDs (--keep overrules this)"
        else:
            values = read_categories(table, name)
            if name not in as_typed and (merged := merged_spellings(values[values.astype(bool)])):
                values = np.array([merged.get(text, text) for text in values], dtype=object)
                notes.append(f"in {name!r}, these differ from a more usual value only in case: {listed([*merged])}")
            filled = values[values.astype(bool)]
            fault = None if len(filled) else "as empty"
            if name not in as_typed and len(set(filled)) > max(2, 0.9 * len(filled)):
                fault = "as IDs, since their text hardly repeats (--keep overrules this)"
        if fault and name not in kept:
            left_out.setdefault(fault, []).append(name)
        else:
            columns[name] = values
    return columns, notes + [f"left out {why}: {listed(group)}" for why, group in left_out.items() if group]


def _holds_numbers(table: Table, name: str) -> bool:
    """True also where a few words have strayed in, so that they are refused rather than taken as categories."""
    if plain_numbers(table.columns[name], ".") is not None:
        return True
    counts = Counter(text for text in table.columns[name] if text.lower() not in NUMBER_GAPS)
    words = [count for text, count in counts.items() if not is_number(text)]
    if not words:
        return len(set(table.columns[name]) - GAPS) < 2 or bool(counts)
    share = sum(words) / counts.total()
    few_levels = len(counts) <= 12 and min(words) >= 3 and share >= 0.05  # as in 1, 2 and 3+
    codes = len(words) >= 20 and share >= 0.1  # as in tickets, of which only some have letters
    return share <= 0.5 and not few_levels and not codes


def _is_row_number(name: str, values: np.ndarray) -> bool:
    if len(values) < 4 or not np.all(values == np.round(values)) or len(np.unique(values)) < len(values):
        return False
    shuffled = len(values) >= 20 and np.ptp(values) == len(values) - 1
    return bool(_ID_NAME.fullmatch(name) or shuffled or np.all(np.diff(values) == 1))
