"""What a serial monitor captures: lines behind a time stamp, and a plotter's `name:value` pairs."""

import re
from collections import Counter

import numpy as np

from ...core.notice import Notice, listed
from ..errors import DataError
from ..limits import check_size
from ..table import CellGrid, Table, column_names
from .delimited import split_text
from .source import Source

_TIME = r"(\d{4}-\d\d-\d\d[ T])?\d\d?:\d\d:\d\d([.:,]\d+)?"
# Arduino's monitor writes `time -> `, PlatformIO's `time > `, and minicom and Tera Term `[time] `.
_STAMP = re.compile(rf"^({_TIME} -?>|\[{_TIME}\]) ?", re.MULTILINE)
# Others write a bare time and a space. That is a stamp, and no column, only if the rest is parted in another way.
_BARE_STAMP = re.compile(rf"^{_TIME}[ \t]+", re.MULTILINE)
_OTHERWISE_PARTED = re.compile(r"(?!-0\d)-?[\d.]+([,;] ?[^\s,;]*)+|[^\W\d]\w*:.*")
_FIELD = re.compile(r"(?:([^\W\d][^:=,;\t]{0,60}?) ?[:=] *)?([^\s,;:=]*)(?:[\s,;]+|$)")
_PAIR = re.compile(r"[^\W\d]\w*[)\]]? ?[:=] *[-+]?\.?\d")


def is_serial_log(source: Source) -> bool:
    sample = _sample(source.text)
    return bool(_stamp(sample)) or _is_plotted(sample)


def read_serial_log(source: Source) -> CellGrid | Table:
    text, source.is_log = source.text, True
    if stamp := _stamp(_sample(text)):
        text = stamp.sub("", text)
        source.notices.append(Notice("stamps", "the serial monitor's time stamps are cut off"))
    return _read_pairs(text) if _is_plotted(_sample(text)) else split_text(text, source.known, is_log=True)


def _sample(text: str) -> list[str]:
    return [line.strip()[:1000] for line in text[:50_000].split("\n") if line.strip()][:100]


def _stamp(sample: list[str]) -> re.Pattern[str] | None:
    """Return the form of time stamp that most lines begin with, if there is one."""
    half = len(sample) / 2
    stamped = [line for line in sample if _STAMP.match(line)]
    if len(stamped) > half:
        return _STAMP
    after_bare_stamps = [line[stamp.end() :] for line in sample if (stamp := _BARE_STAMP.match(line))]
    otherwise_parted = [rest for rest in after_bare_stamps if _OTHERWISE_PARTED.fullmatch(rest)]
    return _BARE_STAMP if len(otherwise_parted) > half else None


def _is_plotted(sample: list[str]) -> bool:
    """Return whether most lines begin with a name and hold the same names, as lines for a plotter do."""
    shapes = Counter(_fields(line)[0] for line in sample if _PAIR.search(line))
    return any(2 * count > len(sample) and _are_mostly_named(names) for names, count in shapes.items())


def _are_mostly_named(names: tuple[str, ...]) -> bool:
    return bool(names and names[0]) and names.count("") <= 1  # A label may follow with no name.


def _fields(line: str) -> tuple[tuple[str, ...], list[str]]:
    """Return a line's names and its values. Both are empty if the line is not a list of values."""
    names, values, position = [], [], 0
    while position < len(line):
        if not (field := _FIELD.match(line, position)):
            return (), []
        names.append(field[1] or "")
        values.append(field[2])
        position = field.end()
    return tuple(names), values


def _read_pairs(text: str) -> Table:
    usual = Counter(_fields(line)[0] for line in _sample(text)).most_common(1)[0][0]
    check_size(text.count("\n"), len(usual))
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    rows, numbers, left_out = [], [], []
    for number, line in lines:
        names, values = _fields(line)
        at_an_end = number in (lines[0][0], lines[-1][0])
        shares_a_name = bool(set(names) & (set(usual) - {""}))
        if sorted(names) == sorted(usual) and (values[-1] or not at_an_end):
            rows.append(values if names == usual else [values[names.index(name)] for name in usual])
            numbers.append(number)
        elif at_an_end or not shares_a_name:
            left_out.append(number)
        else:
            raise DataError(f"line {number} has the names {listed(names)}, where most lines have {listed(usual)}")
    if not rows:
        raise DataError("there are no whole lines")
    table = Table(dict(zip(column_names(usual), np.array(rows, dtype=object).T, strict=True)), lines=np.array(numbers))
    if left_out:
        shown = ", ".join(map(str, left_out[:10]))
        wording = "lines left out, as they are cut or hold no readings: {count:,} (line {lines})"
        table.note("lines-left-out", wording, count=len(left_out), lines=shown)
    return table
