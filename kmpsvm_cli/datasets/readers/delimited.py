"""CSV and other delimited text."""

import csv
import re
from itertools import islice

import clevercsv

from ..errors import DataError
from ..table import SAMPLE_ROWS, Grid, Row, check_size, folded
from .source import Source

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def read_delimited(source: Source) -> Grid:
    text = source.text
    lines = (match[0] for match in _LINE.finditer(text))
    sample = list(islice((line[:1000].rstrip("\n") for line in lines if line.strip(" \t\n,;")), 50))
    if not sample:
        raise DataError("the file is empty")
    dialect = clevercsv.Detector().detect("\n".join(sample) + "\n", delimiters=[",", ";", "\t", "|", " "])
    one_column = folded(sample[0]) in map(folded, source.known)
    delimiter = dialect.delimiter if dialect and dialect.delimiter and not one_column else "\0"
    if delimiter == " ":
        text = re.sub(r"^[ \t]+|(?<![ \t])[ \t]+$", "", text, flags=re.MULTILINE).replace("\t", " ")
    quote = "'" if dialect and dialect.quotechar == "'" else '"'
    reader = csv.reader(
        (match[0] for match in _LINE.finditer(text)), delimiter=delimiter, quotechar=quote, skipinitialspace=True
    )
    rows: list[Row] = []
    line, n_lines = 1, text.count("\n")
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                if len(rows) < SAMPLE_ROWS:
                    check_size(n_lines, len(cells))
                if reader.line_num > line and any(cell.count(delimiter) >= 2 * len(cells) - 2 > 0 for cell in cells):
                    raise csv.Error("a quotation mark is not closed, and swallows the following rows")
                rows.append(Row(line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"line {line}: {error}") from None
    if not rows:
        raise DataError("the file is empty")
    return Grid(rows, delimiter)
