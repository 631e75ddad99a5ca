"""Writing CSV in which users' text stays text when a spreadsheet opens it."""

import re
from collections.abc import Sequence

import pandas as pd

_SIGNED_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def spreadsheet_safe(text: str) -> str:
    """An apostrophe before text that a spreadsheet would run. Signed numbers are left alone."""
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
