"""Tables as CSV, which people open in spreadsheets and save again.

Users' text is written so that it stays text, and a fault in a table that is read is named with its line.
"""

import csv
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from ..core.errors import Damage
from .layout import KEYS, cell_type

_SIGNED_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula. Signed numbers are left alone."""
    return f"'{text}" if _looks_like_formula(text) else text


def unescaped(text: str) -> str:
    return text.removeprefix("'") if _looks_like_formula(text) else text


def _looks_like_formula(text: str) -> bool:
    # Apostrophes in front are ignored, so that escaping can be undone exactly.
    return text.lstrip("' ").startswith(("=", "+", "-", "@", "\t", "\r")) and not _SIGNED_NUMBER.fullmatch(text)


def csv_bytes(table: pd.DataFrame, columns: Sequence[str]) -> bytes:
    table = table.reindex(columns=columns)
    for column, kind in table.dtypes.items():
        texts = table[column].unique() if kind.kind == "O" else ()
        if any(isinstance(cell, str) and _looks_like_formula(cell) for cell in texts):
            table[column] = table[column].map(lambda cell: spreadsheet_safe(cell) if isinstance(cell, str) else cell)
    return table.to_csv(index=False, float_format="%.12g", lineterminator="\n").encode()


def read_csv_cells(file: Path) -> pd.DataFrame:
    """Return a table's cells as text, indexed by line, without the blank rows that spreadsheets leave."""
    rows = {}
    try:
        with file.open(encoding="utf-8-sig", newline="") as stream:
            reader = csv.reader(stream, strict=True)
            for row in filter(any, reader):
                rows[reader.line_num] = row
    except OSError as error:
        raise Damage(f"it cannot be read ({error.strerror})") from None
    except (UnicodeDecodeError, csv.Error) as error:
        raise Damage(f"it is not CSV in UTF-8 ({error})") from None
    if not rows:
        raise Damage("it is empty")
    header = rows.pop(min(rows))
    if len(header) == 1:
        raise Damage("it has one column, as if saved with semicolons or tabs in place of commas")
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise Damage(f"it has the column {repeated[0]!r} twice")
    for line, row in rows.items():
        if len(row) != len(header):
            raise Damage(f"line {line}: it has {len(row)} cells and the header {len(header)}, as if cut short")
    return pd.DataFrame(list(rows.values()), list(rows), header, dtype=str)


def checked_cells(cells: pd.DataFrame, columns: Sequence[str], untyped: Collection[str]) -> pd.DataFrame:
    """Return just these columns, each with its type. An `untyped` one holds numbers if it can, and otherwise text."""
    table = {}
    for name in columns:
        table[name] = _numbers_or_text(cells[name]) if name in untyped else _validated(cells[name], cell_type(name))
    return pd.DataFrame(table, cells.index)


def _numbers_or_text(cells: pd.Series) -> pd.Series:
    values = cells.map(unescaped).astype(str).replace("", None)
    with suppress(ValueError):
        return values.astype(float)
    return values


def _validated(cells: pd.Series, kind: Any) -> pd.Series:
    if kind is str:
        return cells.map(unescaped).astype(str)
    try:
        values = TypeAdapter(list[kind]).validate_python([cell or None for cell in cells.tolist()])
    except ValidationError as error:
        first = error.errors()[0]
        line = cells.index[int(first["loc"][0])]
        shown = repr(cells[line][:40]) if cells[line] else "empty"
        raise Damage(f"line {line}: {cells.name} is {shown}: {first['msg']}") from None
    if kind is bool:
        return pd.Series(values, cells.index, dtype=bool)
    is_empty = all(value is None for value in values)
    return pd.Series(values, cells.index, dtype=float if is_empty else None)


def refuse_rows(faulty: pd.Series, fault: str) -> None:
    """Raise `Damage` that names the first line which is marked as faulty, if any is."""
    if faulty.any():
        raise Damage(f"line {faulty.idxmax()}: {fault}")


def in_order(name: str, table: pd.DataFrame, methods: Sequence[str]) -> pd.DataFrame:
    """Return a table in the order that the run wrote, however a spreadsheet has sorted it. Refuse a repeated row."""
    if name not in KEYS:
        return table
    refuse_rows(table.duplicated(KEYS[name]), f"it repeats an earlier line's {', '.join(KEYS[name])}")
    places = {label: place for place, label in enumerate(methods)}
    sortable = table.assign(method=table["method"].map(places))
    return table.loc[sortable.sort_values(KEYS[name]).index]
