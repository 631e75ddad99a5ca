"""Columns that say which row this is, or when it was written: IDs, row names, clocks and dates.

Files are often sorted by class, so such a column gives the label away in training and tells nothing about new rows.
"""

import re

import numpy as np
import pandas as pd

from .names import COUNTER, DAY, ID, NUMBER, PERSON, ROW, STAMP, TIME, UNIT, UNNAMED, is_named, words
from .numbers import is_whole
from .table import AS_DATES, Table

AS_EMPTY = "as empty"
AS_IDS = "as row numbers or IDs"
AS_CLOCKS = "as clocks"
NEARLY_ALL = 0.9
LEAST_ROWS = 20  # Fewer may rise, or never repeat, by chance.
MOSTLY = 0.8
LEAST_SERIAL_NUMBER = 10_000
LEAST_UNIX_TIME = 1e7

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"(19|20)\d\d[-/.]\d\d?[-/.]\d\d?|(19|20)\d\d-[01]\d|\d\d?[-/.]\d\d?[-/.](19|20)\d\d|\d\d?/\d\d?/\d\d"
    rf"|[0-3]\d[-.][01]\d[-.]\d\d|\d\d?[-. ]+{_MONTH}[-, ]+\d{{2,4}}|{_MONTH} \d\d?(st|nd|rd|th)?,? \d{{4}}"
)
_TIME = r"(\d\d?:[0-5]\d(:[0-5]\d)?([.,]\d+)?|\d\d\.[0-5]\d\.[0-5]\d) ?([ap]m)?( ?(z|utc|gmt|[-+]\d\d:?\d\d))?"
_DATE = re.compile(rf"([a-z]{{3,9}},? )?({_DAY})(,?[ t_]+{_TIME})?|{_TIME}", re.IGNORECASE)
_RATIO = re.compile(r"\d\d?:\d\d")
_DAY_NUMBERS = (30_000, 50_000)  # 1982 to 2036, as a spreadsheet shows a date that has lost its format


def why_not_a_feature(table: Table, name: str, values: np.ndarray) -> str | None:
    """Return the reason to leave a column out, or None. `values` are floats, or text with None for a gap."""
    if name in table.set_aside:
        return table.set_aside[name]
    if pd.isna(values[0]) and pd.isna(values).all():
        return AS_EMPTY
    if values.dtype == object:
        if name not in table.categorical and _are_dates(name, values):
            return AS_DATES
        return AS_IDS if _hardly_repeats(values) else None
    if table.sparse:
        return None

    # The tests below read the whole column, so they are kept for the few columns that could fail them.
    is_suspect = _is_first(table, name) or _has_a_telling_name(table, name) or _begins_rising(values)
    if not is_suspect:
        return None
    present = values[~np.isnan(values)]
    if len(present) < 4:
        return None
    if is_named(name, DAY) and _DAY_NUMBERS[0] <= present.min() <= present.max() < _DAY_NUMBERS[1]:
        return AS_DATES
    if is_whole(present) and _is_id(table, name, present):
        return AS_IDS
    return AS_CLOCKS if _is_clock(table, name, values) else None


def are_names(values: np.ndarray) -> bool:
    """Return whether text has too few rows to each value for a category, as ticket numbers have."""
    return values.dtype == object and pd.Series(values).nunique() >= max(LEAST_ROWS, np.sum(pd.notna(values)) / 2)


def rises_evenly(table: Table, values: np.ndarray) -> bool:
    """Return whether numbers rise by like steps from row to row within each file.

    A measurement by which the file is sorted rises too, but by uneven steps.
    """
    if values.dtype == object or len(values) < LEAST_ROWS or not _begins_rising(values):
        return False
    steps = _steps(table, values)
    if not len(steps) or steps.min() < 0:
        return False
    usual_step = np.median(steps)
    if not usual_step > 0:
        return False
    is_like_the_usual = np.abs(steps / usual_step - 1) <= 0.5
    return bool(np.mean(is_like_the_usual) >= NEARLY_ALL)


def _are_dates(name: str, values: np.ndarray) -> bool:
    sample = [text for text in pd.unique(values[:1000])[:50] if text is not None]
    if not any(map(_DATE.fullmatch, sample[:3])):
        return False
    # A few values such as 50:50 and 70:30 look like times of day.
    may_be_ratios = len(sample) <= 12 and all(map(_RATIO.fullmatch, sample)) and not is_named(name, STAMP, TIME)
    n_dates = sum(bool(_DATE.fullmatch(text)) for text in sample)
    return n_dates >= NEARLY_ALL * len(sample) and not may_be_ratios


def _is_id(table: Table, name: str, values: np.ndarray) -> bool:
    """Return whether a column of whole numbers, with no gaps, only numbers or names the rows."""
    is_first, is_long = _is_first(table, name), len(values) >= LEAST_ROWS
    steps = np.diff(values)

    # pandas and R write their index under no name.
    lacks_a_name = table.named and is_named(name, UNNAMED)
    if lacks_a_name and (is_first or not name.startswith("column")):
        return bool(values.min() >= 0)

    counts_the_rows = values.min() in (0, 1) and np.ptp(values) == len(values) - 1 and pd.Index(values).is_unique
    if counts_the_rows and (np.all(steps == 1) or (is_first and is_long)):
        return True

    has_an_ids_name = is_named(name, ID, ROW, PERSON, UNIT) or (is_first and is_named(name, NUMBER))
    if has_an_ids_name and _hardly_repeats(values):
        return True
    if not is_long:
        return False

    if is_first and not table.named:
        always_rises = np.all(_steps(table, values) > 0)
        are_serial_numbers = np.median(values) >= LEAST_SERIAL_NUMBER and _hardly_repeats(values)
        return bool(always_rises or are_serial_numbers)
    return is_named(name, ROW, COUNTER) and bool(np.mean(steps > 0) >= MOSTLY)


def _is_clock(table: Table, name: str, values: np.ndarray) -> bool:
    """Return whether a column of numbers says when each row was written. A clock may restart, or run backwards."""
    is_named_as_time = is_named(name, STAMP, TIME)
    if table.recordings and is_named_as_time and _is_first(table, name) and words(name) != "t":
        return True  # However its rows are ordered, a recording does not begin with a duration.

    if table.files is not None and (table.recordings or is_named_as_time):
        steps = _forward_steps(table.files.codes, values)
    else:
        steps = _steps(table, values)

    if is_named_as_time:
        # A `time` may also be a duration, so it has to run on from row to row. A stamp need not.
        if _runs_on(steps, len(values)):
            return True
        return is_named(name, STAMP) and bool(_hardly_repeats(values) or np.nanmin(values) > LEAST_UNIX_TIME)
    if table.recordings:
        return len(steps) >= LEAST_ROWS and bool(steps.min() >= 0 and np.mean(steps > 0) >= MOSTLY)
    return not table.named and _is_first(table, name) and rises_evenly(table, values)


def _runs_on(steps: np.ndarray, n_rows: int) -> bool:
    """Return whether these steps go one way, as a clock's do. Only a long column may have exceptions."""
    rises, falls = np.sum(steps > 0), np.sum(steps < 0)
    if rises == len(steps):
        return True
    nearly_always_moves_one_way = max(rises, falls) >= NEARLY_ALL * len(steps)
    ticks_and_seldom_restarts = rises >= 10 and falls <= 0.02 * len(steps)
    return n_rows >= LEAST_ROWS and bool(nearly_always_moves_one_way or ticks_and_seldom_restarts)


def _steps(table: Table, values: np.ndarray) -> np.ndarray:
    """Return the differences between neighbouring rows of one file."""
    steps = np.diff(values)
    if table.files is not None:
        steps = steps[np.diff(table.files.codes) == 0]
    return steps[~np.isnan(steps)]


def _forward_steps(files: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return the steps within files, turned round in those files that never rise."""
    steps, within = np.diff(values), np.diff(files) == 0
    rises = np.bincount(files[1:][within], steps[within] > 0, minlength=files.max() + 1)
    steps = np.where(rises[files[1:]] > 0, steps, -steps)[within]
    return steps[~np.isnan(steps)]


def _is_first(table: Table, name: str) -> bool:
    return name == next(iter(table.columns))


def _has_a_telling_name(table: Table, name: str) -> bool:
    return table.named and is_named(name, ID, ROW, COUNTER, PERSON, UNIT, UNNAMED, STAMP, TIME, DAY)


def _begins_rising(values: np.ndarray) -> bool:
    """Return whether the first rows mostly rise. This is quick, and nearly every measurement fails it."""
    head = values[:100]
    return bool(np.count_nonzero(head[1:] > head[:-1]) >= MOSTLY * (len(head) - 1))


def _hardly_repeats(values: np.ndarray) -> bool:
    present = values[pd.notna(values)]
    return len(pd.unique(present)) > max(2, NEARLY_ALL * len(present))
