"""Opening the results of earlier releases. Migrations work in memory, and leave the folder as it is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Migration:
    """From one version of the format to the next. `record` leaves `format_version` alone."""

    record: Callable[[dict[str, Any]], dict[str, Any]] = lambda record: record  # the contents of run.json
    table: Callable[[str, pd.DataFrame], pd.DataFrame] = lambda name, table: table


def _table_from_version_1(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """Version 1 kept nothing of single rows, so its errors are those of the splits alone."""
    if name in ("summary", "variations"):
        return table.assign(standard_error=table["std_accuracy"] / table["realizations"] ** 0.5)
    if name == "pairs":
        return table.assign(standard_error=float("nan"))
    if name == "claims":
        return table.assign(low=float("nan"), high=float("nan"), by_size="", tried="")
    return table


def _table_from_version_2(name: str, table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(n_sv=float("nan")) if name in ("grid", "parameters") else table


# The first leads from version 1 to 2. Adding one raises the version, which then needs a sample in tests/formats/.
MIGRATIONS = [Migration(table=_table_from_version_1), Migration(table=_table_from_version_2)]
FORMAT_VERSION = 1 + len(MIGRATIONS)


def migrate_record(record: dict[str, Any], version: int) -> dict[str, Any]:
    for migration in MIGRATIONS[version - 1 :]:
        record = migration.record(record)
    return record


def migrate_table(name: str, table: pd.DataFrame, version: int) -> pd.DataFrame:
    for migration in MIGRATIONS[version - 1 :]:
        table = migration.table(name, table)
    return table
