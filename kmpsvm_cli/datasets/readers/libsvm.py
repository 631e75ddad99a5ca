"""LIBSVM files. A column is named by its index, so files line up whichever indices they happen to hold."""

import io
import re

import numpy as np
from sklearn.datasets import load_svmlight_file

from ..errors import DataError
from ..table import MAX_COLUMNS, Table, check_size
from .source import Source

_LIKE_LIBSVM = re.compile(r"^([^\s,;:#]+[ \t]+)?(qid:\d+[ \t]+)?\d+:[^\s,;:]+([ \t]+\d+:|[ \t]*(#|$))", re.MULTILINE)
_LABEL = re.compile(r"\s*([^\s:]+(?!\S))?")


def is_libsvm(source: Source) -> bool:
    """True if the first line that holds more than a label holds index:value pairs."""
    lines = (line.strip() for line in source.text[:100_000].split("\n") if not line.lstrip().startswith("#"))
    return bool(_LIKE_LIBSVM.match(next((line for line in lines if re.search(r"[\s:,;]", line)), "")))


def read_libsvm(source: Source) -> Table:
    numbers, labels, bodies = [], [], []
    for number, line in enumerate(source.text.split("\n"), 1):
        if (line := line.partition("#")[0].strip()) and (label := _LABEL.match(line)):
            numbers.append(number)
            labels.append(label[1] or "")  # kept as typed, where the library would make a float of it
            bodies.append(f"0 {line[label.end() :]}\n".encode())
    try:
        matrix = load_svmlight_file(io.BytesIO(b"".join(bodies)), zero_based=True)[0]
    except (ValueError, OverflowError):
        raise _first_fault(numbers, bodies) from None
    first = 0 if (matrix.indices == 0).any() else 1
    check_size(len(labels), matrix.shape[1] - first)
    columns = {"label": np.array(labels, dtype=object)} if any(labels) else {}
    columns |= {str(index): column for index, column in enumerate(matrix.toarray().T) if index >= first}
    return Table(columns, lines=numbers, target="label" if any(labels) else None, sparse=True)


def _first_fault(numbers: list[int], bodies: list[bytes]) -> DataError:
    for number, body in zip(numbers, bodies, strict=True):
        try:
            load_svmlight_file(io.BytesIO(body), zero_based=True)
        except OverflowError:
            return DataError(f"line {number}: an index is past the limit of {MAX_COLUMNS:,} columns")
        except ValueError as error:
            return DataError(f"line {number}: expected index:value pairs with rising indices ({error})")
    return DataError("not a LIBSVM file")
