"""The one way in for users' data files."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from .errors import DataError, naming
from .meaning.grid import table_in
from .options import ReadOptions
from .readers.registry import read_cells
from .readers.source import Source
from .table import Grid, Table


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
    source = Source(file, options, known)
    cells = read_cells(source)
    table = table_in(cells, options, known) if isinstance(cells, Grid) else cells
    table.notes += source.notes
    return table
