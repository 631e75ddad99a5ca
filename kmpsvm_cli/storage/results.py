"""The stored results of one experiment. This is all that figures and reports know of it."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from .errors import Damage, ResultsError
from .layout import FLAG_COLUMNS, PARAMETERS, TEXT_COLUMNS
from .migrations import migrate_table
from .run_record import RunRecord
from .spreadsheet import csv_bytes, unescaped
from .table_cells import read_cells, typed
from .table_checks import check_cells, check_summary, in_order

REMEDY = "restore the file, or delete it and run the experiment again"


def table_bytes(name: str, table: pd.DataFrame, run: RunRecord) -> bytes:
    return csv_bytes(table, run.columns(name))


@dataclass(frozen=True)
class Results:
    folder: Path
    run: RunRecord
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict, init=False, repr=False, compare=False)

    def has(self, name: str) -> bool:
        return name in self.run.table_names() and (self.folder / f"{name}.csv").exists()

    def table(self, name: str) -> pd.DataFrame:
        """Empty if the experiment has no such table. Only the summary must exist. A file is read just once."""
        if name not in self._tables:
            self._tables[name] = self._read(name)
        return self._tables[name].copy()

    def _read(self, name: str) -> pd.DataFrame:
        file, columns = self.folder / f"{name}.csv", self.run.columns(name)
        if name != "summary" and not self.has(name):
            return self._typed(pd.DataFrame(columns=columns, dtype=str), columns)
        try:
            table = self._migrated(name, self._typed(read_cells(file), columns))
            check_cells(table, self.run.methods, self.run.own_parameters if PARAMETERS[0] in columns else ())
            table = in_order(name, table, list(self.run.methods))
            if name == "summary":
                n_sizes = {label: method.n_sizes for label, method in self.run.methods.items()}
                check_summary(table, n_sizes, self.run.metrics[0])
        except Damage as damage:
            raise ResultsError(f"{file}: {damage}; {REMEDY}") from None
        return table.reset_index(drop=True)

    def _typed(self, cells: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
        own = self.run.own_parameters if PARAMETERS[0] in columns else []
        text = TEXT_COLUMNS.union(own)
        table = typed(cells, columns, text, FLAG_COLUMNS)
        for column in text.intersection(table):
            table[column] = table[column].map(unescaped).astype(str)
            if column in own:
                table[column] = table[column].replace("", None)
                with suppress(ValueError):  # A parameter's values need not be numbers.
                    table[column] = table[column].astype(float)
        return table

    def _migrated(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        try:
            table = migrate_table(name, table, self.run.format_version)
            return pd.concat([table[column] for column in self.run.columns(name)], axis=1)
        except KeyError as column:
            raise Damage(f"it has no column {column}") from None
