"""LIBSVM files. A column is named by its index, so files line up whichever indices they happen to hold."""

import re

import numpy as np

from ..errors import DataError
from ..limits import MAX_COLUMNS, check_size
from ..table import Table
from .source import Source

# A line is like `+1 3:0.5 7:1`, perhaps with `qid:2` after its label. Labels such as `1,4` are recognised, and refused.
_LABELS = r"(?:[^\s,;:#]+|[-+]?\d+(?:, ?[-+]?\d+)+)"
_LIKE_LIBSVM = re.compile(rf"({_LABELS}[ \t]+)?(qid:\d+[ \t]+)?\d+:[^\s,;:]+([ \t]+\d+:|[ \t]*(#|$))")
# A value may not hold `_`, since Python would read 1_0 as 10.
_LINE = re.compile(r"(?P<label>[^\s:]++(?!:))?\s*(qid:\d+\s*)?(?P<pairs>(\d++:[^\s:_]++\s*+)*+)")
_SEVERAL_LABELS = re.compile(r"[^\s:]*,")


def is_libsvm(source: Source) -> bool:
    """Return whether the first line that holds more than a label holds index:value pairs."""
    lines = (line.strip() for line in source.text[:100_000].split("\n") if not line.lstrip().startswith("#"))
    return bool(_LIKE_LIBSVM.match(next((line for line in lines if re.search(r"[\s:,;]", line)), "")))


def read_libsvm(source: Source) -> Table:
    check_size(source.text.count(":"), 1)  # Each colon is a value, so a file with too many is refused unparsed.
    line_numbers, labels, rows = [], [], []
    for number, line in enumerate(source.text.split("\n"), 1):
        if line := line.partition("#")[0].strip():
            try:
                label, pairs = _parsed(line)
            except ValueError as error:
                raise DataError(f"line {number}: {error}") from None
            line_numbers.append(number)
            labels.append(label)
            rows.append(pairs)
    indices, values = np.concatenate(rows).T
    first = 0 if (indices == 0).any() else 1
    last = int(indices.max(initial=1))
    check_size(len(rows), last + 1 - first)
    matrix = np.zeros((last + 1, len(rows)))
    row_of_pair = np.repeat(np.arange(len(rows)), [len(pairs) for pairs in rows])
    matrix[indices.astype(int), row_of_pair] = values
    columns = {"label": np.array(labels, dtype=object)} if any(labels) else {}
    columns |= {str(index): matrix[index] for index in range(first, last + 1)}
    return Table(columns, lines=np.array(line_numbers), target="label" if any(labels) else None, sparse=True)


def _parsed(line: str) -> tuple[str, np.ndarray]:
    """Return a line's label as typed, and an array with a row for each pair of an index and a value."""
    if _SEVERAL_LABELS.match(line):
        raise ValueError("the row has several labels, and a multi-label file cannot be learnt; give each row one")
    if not (parts := _LINE.fullmatch(line)):
        raise ValueError("expected a label and then index:value pairs")
    pairs = np.array(parts["pairs"].replace(":", " ").split(), dtype=float).reshape(-1, 2)
    indices = pairs[:, 0].tolist()
    if max(indices, default=0) > MAX_COLUMNS:
        raise ValueError(f"an index is past the limit of {MAX_COLUMNS:,} columns")
    if len(set(indices)) < len(indices):
        raise ValueError("an index occurs twice")
    return parts["label"] or "", pairs
