"""CSV and other delimited text."""

import csv
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from ..errors import DataError
from ..limits import check_size
from ..table import SAMPLE_CELLS, SAMPLE_ROWS, Grid, Row, folded
from .long_text import QuickMiddle, count_lines
from .source import Source

DELIMITERS = [",", ";", "\t", "|", " "]
NO_DELIMITER = "\0"
LONG_FILE = 100_000  # characters
LAST_LINES = 12  # room for totals and remarks
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_SPACED_NUMBERS = re.compile(r" *-?\d*\.\d+ +-?[\d.]+ ")
_OPEN_QUOTE = "a quotation mark is not closed, and swallows what follows"


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str


def read_delimited(source: Source) -> Grid:
    return split_text(source.text, source.known, is_log=source.suffix in (".txt", ".log"))


def split_text(text: str, known: Collection[str], is_log: bool) -> Grid:
    dialect = _dialect(text, known)
    if dialect.delimiter == " " and "\t" in text:
        text = text.replace("\t", " ")
    n_lines = count_lines(text)
    width = _rough_width(text, dialect)
    check_size(n_lines, width)

    start = sum(map(len, islice(_lines(text), max(20, min(SAMPLE_ROWS + 20, SAMPLE_CELLS // width)))))
    end = len(text)
    for _ in range(LAST_LINES):
        end = text.rfind("\n", 0, max(end - 1, 0)) + 1
    head, tail = text[:start], text[end:]
    cuts_a_cell = head.count(dialect.quote) % 2 or tail.count(dialect.quote) % 2
    if end - start < LONG_FILE or cuts_a_cell or dialect.delimiter == NO_DELIMITER or not head.strip(" \t\n,;"):
        return Grid(_split(dialect, text, 1), dialect.delimiter, is_log=is_log)
    lines = range(head.count("\n") + 1, n_lines - tail.count("\n") + 1)
    rows = _split(dialect, head, 1) + _split(dialect, tail, lines.stop)
    middle = QuickMiddle(text, start, end, lines, dialect.delimiter, dialect.quote, partial(_split, dialect))
    return Grid(rows, dialect.delimiter, middle, is_log)


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in _LINE.finditer(text))


def _sample(text: str) -> Iterator[str]:
    """The first lines that hold anything."""
    return islice((match[0] for match in re.finditer(r"^[ \t,;]*+[^\n]+", text, re.MULTILINE)), 50)


def _dialect(text: str, known: Collection[str]) -> Dialect:
    sample = [line[:500] for line in _sample(text)]
    while len(sample) > 12 and sum(map(len, sample)) > 4000:  # Detection is slow.
        sample.pop()
    if not sample:
        raise DataError("the file is empty")
    import clevercsv  # Slow to import, and bundled sets do not need it.

    found = clevercsv.Detector().detect("\n".join(sample) + "\n", delimiters=DELIMITERS)
    quote = "'" if found and found.quotechar == "'" else '"'
    one_column = folded(sample[0]) in map(folded, known)
    if found and found.delimiter == "\t" and all(map(_SPACED_NUMBERS.match, sample)):  # aligned with both
        return Dialect(" ", quote)
    return Dialect(found.delimiter if found and found.delimiter and not one_column else NO_DELIMITER, quote)


def _rough_width(text: str, dialect: Dialect) -> int:
    """Of a usual line, found without splitting it, so that a file past the limits is refused before it is split."""
    widths = []
    for line in _sample(text):
        bare = re.sub(f"{dialect.quote}[^{dialect.quote}]*{dialect.quote}", "x", line)
        if dialect.delimiter == " ":
            bare = re.sub("  +", " ", bare.strip())
        widths.append(bare.count(dialect.delimiter) + 1)
    check_size(1, max(widths))
    return sorted(widths)[len(widths) // 2]


def _split(dialect: Dialect, text: str, first_line: int) -> list[Row]:
    """The rows that are not blank."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in chain(_lines(text), ["\n"]):  # With one more line, a quote left open always spans two.
            taken.append(line)
            yield line.strip(" \n") + "\n" if dialect.delimiter == " " else line

    def split(lines: Iterator[str], strict: bool) -> Iterator[list[str]]:
        delimiter, quote = dialect.delimiter, dialect.quote
        return csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=strict)

    rows, line = [], first_line
    try:
        for cells in split(lines(), strict=False):
            if len(taken) > 1:  # A cell may span lines only if its quotes are in order.
                next(split(iter(taken), strict=True))
            if any(cells := [cell.strip() for cell in cells]):
                rows.append(Row(line, cells))
            line += len(taken)
            taken.clear()
    except csv.Error as error:
        raise DataError(f"line {line}: {_OPEN_QUOTE if len(taken) > 1 else error}") from None
    return rows
