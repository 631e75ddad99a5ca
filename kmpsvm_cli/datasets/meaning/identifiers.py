"""Columns that say which row this is, or when it was written: IDs, indices, clocks and dates.

Files are often sorted by class, so such a column gives the label away in training and tells nothing about new rows.
"""

import re
from functools import lru_cache

import numpy as np
import pandas as pd

from ..table import GAPS, Table

AS_IDS = "as row numbers or IDs"
AS_CLOCKS = "as clocks"
AS_DATES = "as dates or times"
NEARLY_ALL = 0.9
LEAST_ROWS = 20  # Fewer may rise, or never repeat, by chance.

# Names are matched as lower-case words with single spaces between them.
_ID_NAME = re.compile(r"(.* )?(id|uid|uuid|idx|index)|id .*|row|no|nr|#|unnamed 0( \d+)?|(row|user|patient|customer)id")
_NUMBER_NAME = re.compile(r"(.* )?(no|nr|num|number|code|key|serial)")
_COUNTER_NAME = re.compile(r"(.* )?(sample|seq|sequence|frame|step|counter|packet|record|line|obs)|[ikn]|count|level 0")
_MEMBER_NAME = re.compile(r"subject|patient|participant|user|person|speaker|volunteer|session|recording")
_STAMP_NAME = re.compile(r"(.* )?(timestamp|stamp|datetime|date|unix|unixtime|epoch|millis|micros|uptime)( .*)?")
_CLOCK_NAME = re.compile(r"(.* )?(time|clock|elapsed|ticks?|ms|us|secs?|seconds)( .*)?|ts?( \w{1,3})?")
_CALENDAR_NAME = re.compile(r"(.* )?(hour|hr|minute|day|week|month|year|age)s?( .*)?")

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"(19|20)\d\d[-/.]\d\d?[-/.]\d\d?|(19|20)\d\d-[01]\d|\d\d?[-/.]\d\d?[-/.](19|20)\d\d|\d\d?/\d\d?/\d\d"
    rf"|[0-3]\d[-.][01]\d[-.]\d\d|\d\d?[-. ]+{_MONTH}[-, ]+\d{{2,4}}|{_MONTH} \d\d?(st|nd|rd|th)?,? \d{{4}}"
)
_TIME = r"\d\d?:[0-5]\d(:[0-5]\d)?([.,]\d+)? ?([ap]m)?( ?(z|utc|gmt|[-+]\d\d:?\d\d))?"
_DATE = re.compile(rf"([a-z]{{3,9}},? )?({_DAY})(,?[ t_]+{_TIME})?|{_TIME}", re.IGNORECASE)
_RATIO = re.compile(r"\d\d?:\d\d")


@lru_cache(maxsize=8)
def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _is_named(name: str, *patterns: re.Pattern[str]) -> bool:
    return any(pattern.fullmatch(_words(name)) for pattern in patterns)


def has_bookkeeping_name(name: str) -> bool:
    return _is_named(name, _ID_NAME, _STAMP_NAME, _CLOCK_NAME)


def holds_dates(name: str, column: np.ndarray) -> bool:
    if column.dtype != object:
        return False
    sample = [text for text in pd.unique(column[:1000])[:50] if text not in GAPS]
    if not sample or not any(map(_DATE.fullmatch, sample[:3])):
        return False
    may_be_ratios = len(sample) <= 12 and all(map(_RATIO.fullmatch, sample)) and not has_bookkeeping_name(name)
    return sum(bool(_DATE.fullmatch(text)) for text in sample) >= NEARLY_ALL * len(sample) and not may_be_ratios


def why_not_a_feature(table: Table, name: str, values: np.ndarray) -> str | None:
    """For a column of numbers that is surely an ID or a clock, which of the two it is."""
    if not _is_worth_a_look(table, name, values):
        return None
    values = values[~np.isnan(values)]
    if len(values) < 4:
        return None
    steps = np.diff(values)
    is_long, is_first, is_whole = len(values) >= LEAST_ROWS, _is_first(table, name), _is_whole(values)
    rises = _share(steps > 0) >= NEARLY_ALL or _share(steps < 0) >= NEARLY_ALL  # A clock may restart.
    never_falls = is_long and _share(steps >= 0) >= 0.98 and np.sum(steps > 0) >= 10

    if _is_named(name, _STAMP_NAME) and (rises or never_falls or _hardly_repeats(values) or values.min() > 1e7):
        return AS_CLOCKS
    if _is_named(name, _CLOCK_NAME) and (np.all(steps > 0) or (is_long and rises) or never_falls):
        return AS_CLOCKS
    if is_whole:
        has_no_name = table.named and name == "column 1"  # as pandas and R write their index
        if (has_no_name and values.min() >= 0) or np.all(steps == 1) or _words(name).startswith("unnamed 0"):
            return AS_IDS
        named_as_one = _is_named(name, _ID_NAME) or (is_first and _is_named(name, _NUMBER_NAME))
        if named_as_one and _hardly_repeats(values):
            return AS_IDS
        if is_long and np.ptp(values) == len(values) - 1 and len(pd.unique(values)) == len(values):
            return AS_IDS  # shuffled row numbers
        if is_long and _is_named(name, _ID_NAME, _COUNTER_NAME) and _share(steps > 0) >= 0.8:
            return AS_IDS
        counts_in_runs = is_long and _share(steps == 1) >= NEARLY_ALL
        if is_first and counts_in_runs and not _is_named(name, _CALENDAR_NAME) and not _is_an_axis(table, name, steps):
            return AS_IDS
    # A measurement by which the file is sorted rises too, but not in even steps.
    if is_first and is_long and rises and is_whole and not _is_named(name, _CALENDAR_NAME):
        is_even = _share(np.abs(steps / np.median(steps) - 1) <= 0.5) >= NEARLY_ALL
        if is_even and not _is_an_axis(table, name, steps):
            return AS_CLOCKS
    return None


def id_warnings(table: Table, name: str, values: np.ndarray) -> list[str]:
    """For a column that is in use, since it is not surely an ID. `values` are numbers, or text."""
    if _is_named(name, _MEMBER_NAME) or (_is_named(name, _ID_NAME) and "id" in _words(name).split()):
        if len(pd.unique(values)) >= 4 and (values.dtype == object or _is_whole(values)):
            return [
                f"{name!r} looks like an ID, but is used as a feature; --group {name!r} tests on IDs that the model "
                "has not seen, --ignore leaves it out, and --keep says that it is meant"
            ]
        return []
    if values.dtype == object or len(values) < LEAST_ROWS or not _is_worth_a_look(table, name, values):
        return []
    steps = np.diff(values)
    is_whole = _is_whole(values)
    is_even = np.ptp(steps) <= 0.5 * np.abs(np.median(steps))
    if np.all(steps > 0) and (is_whole or is_even):
        sign = "it rises from each row to the next"
    elif is_whole and _share(steps == 1) >= 0.97 and not _is_an_axis(table, name, steps):
        sign = "it counts the rows"
    elif is_whole and _may_be_a_serial_number(table, name, values):
        sign = "its whole numbers hardly repeat"
    else:
        return []
    return [
        f"{name!r} looks like an ID or a clock, as {sign}; --ignore leaves it out, and --keep says that it is meant"
    ]


def _may_be_a_serial_number(table: Table, name: str, values: np.ndarray) -> bool:
    leads_unnamed = not table.named and _is_first(table, name) and values.min() >= 0 and np.median(values) >= 10_000
    return (leads_unnamed or _is_named(name, _NUMBER_NAME)) and _hardly_repeats(values)


def _is_worth_a_look(table: Table, name: str, values: np.ndarray) -> bool:
    """A quick test on the first rows, which nearly every measurement fails."""
    if table.sparse:
        return False
    names = (_ID_NAME, _NUMBER_NAME, _COUNTER_NAME, _STAMP_NAME, _CLOCK_NAME)
    head = values[:200]
    if _is_named(name, *names) or (_is_first(table, name) and _is_whole(head)):
        return True
    n_rising = np.count_nonzero(head[1:] > head[:-1])
    return bool(n_rising >= 0.8 * (len(head) - 1)) or (_is_whole(head) and len(set(head.tolist())) == len(head))


def _is_an_axis(table: Table, name: str, steps: np.ndarray) -> bool:
    """Points on a grid: equal runs, and another column that moves on to a new value just when this one restarts."""
    restarts = np.flatnonzero(steps < 0)
    if len(restarts) < 4 or len(steps) != len(table) - 1 or np.ptp(np.diff(restarts)) > 0:
        return False
    others = (column for other, column in table.columns.items() if other != name)
    return any(
        np.array_equal(np.flatnonzero(column[1:] != column[:-1]), restarts) and len(pd.unique(column)) > len(restarts)
        for column in others
    )


def _is_first(table: Table, name: str) -> bool:
    return name == next(iter(table.columns))


def _is_whole(values: np.ndarray) -> bool:
    return all(np.array_equal(part, np.round(part), equal_nan=True) for part in (values[:20], values))


def _hardly_repeats(values: np.ndarray) -> bool:
    return len(pd.unique(values)) >= NEARLY_ALL * len(values)


def _share(conditions: np.ndarray) -> float:
    return np.count_nonzero(conditions) / len(conditions)
