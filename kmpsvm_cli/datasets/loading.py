"""The one way in for users' data files."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from .errors import DataError, naming
from .limits import check_size
from .meaning.grid import table_in
from .meaning.several_files import joined, label_by_file
from .options import ReadOptions
from .readers.registry import read_cells
from .readers.source import Source, unpacked_name
from .table import Grid, Table


def read_table(file: Path, options: ReadOptions, known: Collection[str] = (), labels: Path | None = None) -> Table:
    """`known` holds the training file's columns, if there was one. `labels` is a file that holds only the labels."""
    with naming(file):
        table = _read(file, options, known)
    if labels:
        _add_labels(table, labels, options, str(file))
    return table


def read_tables(files: Sequence[Path], options: ReadOptions, labels: Path | None) -> Table:
    """One or more training files, as one table."""
    if options.class_per_file and (len(files) < 2 or labels or options.target or options.task == "regress"):
        raise DataError("--class-per-file needs several files, and excludes --target, --labels and --task regress")
    if len(files) == 1:
        return read_table(files[0], options, labels=labels)
    if len({file.resolve() for file in files}) < len(files):
        raise DataError("a data file is given twice")
    tables: list[Table] = []
    for file in files:
        tables.append(read_table(file, options))
        with naming(file):
            check_size(sum(map(len, tables)), len(tables[0].columns))
    table = joined(tables, [str(file) for file in files])
    if labels:
        _add_labels(table, labels, options, "the data files")
    label_by_file(table, {str(file): unpacked_name(file).stem for file in files}, options)
    return table


def _read(file: Path, options: ReadOptions, known: Collection[str]) -> Table:
    source = Source(file, options, known)
    cells = read_cells(source)
    table = table_in(cells, options, known) if isinstance(cells, Grid) else cells
    table.notices[:0] = source.notices
    return table


def _add_labels(table: Table, file: Path, options: ReadOptions, owner: str) -> None:
    with naming(file):
        extra = _read(file, replace(options, header=False, sheet=None), ())
        if len(extra.columns) != 1 or len(extra) - len(table) not in (0, 1):  # One more line may be a header.
            raise DataError(f"expected one column of {len(table):,} labels, one for each row of {owner}")
        (column,) = extra.columns.values()
        if len(extra) > len(table) and column[0] in column[1:]:
            raise DataError(f"{len(extra):,} labels are one too many for the rows of {owner}")
    table.target = "label" if "label" not in table.columns else f"label in {file.name}"
    table.target_origin = f"the labels are from {file}"
    table.columns[table.target] = column[-len(table) :]
