"""From a stored table's file to typed columns. People edit these files, so each fault is named with its line."""

import csv
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from .errors import Damage


def refuse_rows(faulty: pd.Series, fault: str, cells: pd.Series | None = None) -> None:
    """Tables are indexed by their lines in the file. With `cells`, the message begins with the faulty one."""
    if faulty.any():
        line = faulty.idxmax()
        if cells is not None:
            fault = f"{cells.name} is {str(cells[line])[:40]!r}, {fault}"
        raise Damage(f"line {line}: {fault}")


def read_cells(file: Path) -> pd.DataFrame:
    """All as text, without the blank rows that spreadsheets leave."""
    rows = {}
    try:
        with file.open(encoding="utf-8-sig", newline="") as stream:
            reader = csv.reader(stream, strict=True)
            for row in filter(any, reader):
                rows[reader.line_num] = row
    except OSError as error:
        raise Damage(f"it cannot be read ({error.strerror})") from None
    except UnicodeDecodeError:
        raise Damage("it is not saved as UTF-8 text") from None
    except csv.Error as error:
        raise Damage(f"line {reader.line_num}: it is not CSV ({error})") from None
    if not rows:
        raise Damage("it is empty")
    header = rows.pop(min(rows))
    for separator, name in ((";", "semicolons"), ("\t", "tabs")):
        if len(header) == 1 and separator in header[0]:
            raise Damage(f"it is saved with {name} between its cells, in place of commas")
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise Damage(f"it has the column {repeated[0]!r} twice")
    for line, row in rows.items():
        if len(row) != len(header):
            raise Damage(
                f"line {line}: it has {len(row)} cells and the header {len(header)}, as if cut short or edited"
            )
    return pd.DataFrame(list(rows.values()), list(rows), header, dtype=str)


def typed(cells: pd.DataFrame, columns: Sequence[str], text: Collection[str], flags: Collection[str]) -> pd.DataFrame:
    """Those of the columns that are there. All but text and flags hold numbers, with NaN for an empty cell."""
    table = {}
    for name in (name for name in columns if name in cells):
        column = cells[name]
        if name in text:
            table[name] = column
        elif name in flags:
            refuse_rows(~column.str.lower().isin(["true", "false"]), "but must be True or False", column)
            table[name] = column.str.lower() == "true"
        else:
            table[name] = pd.to_numeric(column, errors="coerce").astype(float)
            refuse_rows(np.isnan(table[name]) & (column != ""), "which is not a number", column)
    return pd.DataFrame(table, cells.index)
