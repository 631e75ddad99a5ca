"""The one way in for users' data files."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from charset_normalizer import from_bytes

from .arff_file import is_arff, read_arff
from .arrays import read_arrays
from .delimited import read_delimited
from .errors import DataError
from .libsvm import is_libsvm, read_libsvm
from .table import MAX_BYTES, ReadOptions, Table

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


@contextmanager
def naming(file: Path) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise DataError(f"{file}: {error}") from None


def read_table(file: Path, options: ReadOptions, known: Collection[str] = (), labels: Path | None = None) -> Table:
    """`known` holds the training file's columns, if there was one. `labels` is a file that holds only the labels."""
    with naming(file):
        table = _read(file, options, known)
    if labels:
        with naming(labels):
            extra = _read(labels, replace(options, header=False), ())
            column = next(iter(extra.columns.values()))[-len(table) :]
            if len(extra.columns) != 1 or len(extra) - len(table) not in (0, 1):  # One more line may be a header.
                raise DataError(f"expected one column of {len(table):,} labels, one for each row of {file}")
            if len(extra) > len(table) and next(iter(extra.columns.values()))[0] in column:
                raise DataError(f"{len(extra):,} labels are one too many for the rows of {file}")
        table.target = "label" if "label" not in table.columns else f"label in {labels.name}"
        table.columns[table.target] = column
    return table


def _read(file: Path, options: ReadOptions, known: Collection[str]) -> Table:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise DataError(f"larger than the limit of {MAX_BYTES // 2**20} MiB")
        data = file.read_bytes()
    except (OSError, ValueError) as error:
        raise DataError(getattr(error, "strerror", None) or str(error)) from None
    if file.suffix.lower() in (".mat", ".npz"):
        return read_arrays(data, file.suffix.lower(), options)

    match = from_bytes(data, cp_isolation=[options.encoding] if options.encoding else ENCODINGS, threshold=100).best()
    if match is None or "\0" in (text := str(match)):
        raise DataError(
            f"not text in {options.encoding or 'UTF-8, UTF-16 or Windows-1252'}; set --encoding, or if it is a "
            "workbook or an archive, save or unpack it as CSV"
        )
    notes = ["read as Windows-1252; set --encoding if it is not"] * (match.encoding == "cp1252" != options.encoding)
    notes *= not text.isascii()
    del data, match
    text = text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    table = (
        read_arff(text)
        if is_arff(text)
        else read_libsvm(text)
        if is_libsvm(text)
        else read_delimited(text, options, known)
    )
    table.notes += notes
    return table
