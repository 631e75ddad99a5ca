"""The one way in for users' data files."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from .errors import DataError, naming
from .limits import check_size
from .options import ReadOptions
from .readers.grid import table_in
from .readers.registry import read_cells
from .readers.source import Source
from .several_files import data_files, files_title, joined
from .table import CellGrid, Table


def read_table(
    paths: Path | Sequence[Path],
    options: ReadOptions,
    labels: Path | None = None,
    known: Collection[str] = (),
    empty_rows: bool = False,
) -> tuple[Table, list[Path]]:
    """Files and folders as one table, and the files that were read.

    `labels` is a file that holds only the labels. `known` holds the training file's columns, if there was one.
    """
    files, skipped = data_files([paths] if isinstance(paths, Path) else paths)
    tables, n_rows = [], 0
    for file in files:
        with naming(file):
            table = _read(file, options, known)
            tables.append(table.with_empty_rows() if empty_rows else table)
            check_size(n_rows := n_rows + len(table), len(table.columns))
    table = tables[0] if len(tables) == 1 else joined(tables, [str(file) for file in files])
    table.notices[:0] = skipped
    if labels:
        _add_labels(table, labels, options, files_title(files))
    return table, files


def _read(file: Path, options: ReadOptions, known: Collection[str]) -> Table:
    source = Source(file, options, known)
    cells = read_cells(source)
    table = table_in(cells, options, known) if isinstance(cells, CellGrid) else cells
    table.notices[:0] = source.notices
    return table


def _add_labels(table: Table, file: Path, options: ReadOptions, owner: str) -> None:
    with naming(file):
        extra = _read(file, replace(options, header=False, sheet=None, struct=None), ())
        if len(extra.columns) != 1 or len(extra) - len(table) not in (0, 1):  # One more line may be a header.
            raise DataError(f"expected one column of {len(table):,} labels, one for each row of {owner}")
        (column,) = extra.columns.values()
        if len(extra) > len(table) and column[0] in column[1:]:
            raise DataError(f"{len(extra):,} labels are one too many for the rows of {owner}")
    table.target = "label" if "label" not in table.columns else f"label in {file.name}"
    table.target_origin = f"from {file}"
    table.columns[table.target] = column[-len(table) :]
