"""The one way in for users' data files."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from ..core.notice import Notice
from .errors import DataError, naming
from .folders import DataFile
from .limits import check_size
from .options import ReadOptions
from .path_classes import groups_by_path
from .readers.grid import table_in
from .readers.registry import read_cells
from .readers.source import Source
from .several_files import files_title, joined, side_tables
from .table import CellGrid, Table

SIDE_FILE_BYTES = 2000  # A file that cannot be read is passed over only if it is this small, and far smaller than most.


def read_table(
    files: Sequence[DataFile],
    options: ReadOptions,
    labels: Path | None = None,
    known: Collection[str] = (),
    empty_rows: bool = False,
) -> tuple[Table, list[DataFile]]:
    """Return the files as one table, and those of them that were read, which side files in a folder are not.

    `labels` is a file that holds only the labels. `known` holds the training file's columns, if there was one.
    """
    tables, n_rows = {}, 0
    small = _small_files(files)
    for file in files:
        with naming(file.path):
            try:
                table = read_file(file.path, options, known)
            except DataError:
                if file not in small:
                    raise
                continue
            tables[file] = table.with_empty_rows() if empty_rows else table
            n_rows += len(table)
            check_size(n_rows, len(table.columns))
    are_side = side_tables(list(tables.values()))
    kept = [file for file, is_side in zip(tables, are_side, strict=True) if not (is_side and file.in_folder)]
    names = [str(file.path) for file in kept]
    table = tables[kept[0]] if len(kept) == 1 else joined([tables[file] for file in kept], names)
    if passed_over := sorted({str(file.path) for file in files}.difference(names)):
        wording = "these files are passed over, as they are empty or small, and lack the others' columns: {files}"
        table.notices.insert(0, Notice("side-files", wording, {"files": passed_over}))
    table.first_file, table.path_groups = names[0], groups_by_path(kept)
    if labels:
        _add_labels(table, labels, options, files_title(names))
    return table, kept


def _small_files(files: Sequence[DataFile]) -> set[DataFile]:
    """Return the files in folders that are small enough to be passed over if they cannot be read."""
    sizes = {file: file.path.stat().st_size for file in files if file.in_folder}
    limit = min(SIDE_FILE_BYTES, max(sizes.values(), default=0) / 4)
    return {file for file, size in sizes.items() if size < limit}


def read_file(file: Path, options: ReadOptions, known: Collection[str]) -> Table:
    """Return one file as a table. `known` holds the training file's columns, if there was one."""
    source = Source(file, options, known)
    cells = read_cells(source)
    table = table_in(cells, options, known) if isinstance(cells, CellGrid) else cells
    table.notices[:0] = source.notices
    table.is_log = source.is_log
    return table


def _add_labels(table: Table, file: Path, options: ReadOptions, data_title: str) -> None:
    """Add the one column of `file` to the table, as its label."""
    with naming(file):
        extra = read_file(file, replace(options, header=False, sheet=None, struct=None), ())
        spare_lines = len(extra) - len(table)  # One spare line may be a header.
        if len(extra.columns) != 1 or spare_lines not in (0, 1):
            raise DataError(f"expected one column of {len(table):,} labels, one for each row of {data_title}")
        (column,) = extra.columns.values()
        if spare_lines and column[0] in column[1:]:
            raise DataError(f"{len(extra):,} labels are one too many for the rows of {data_title}")
    table.target = "label" if "label" not in table.columns else f"label in {file.name}"
    table.target_origin = f"from {file}"
    table.columns[table.target] = column[-len(table) :]
