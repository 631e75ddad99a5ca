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


# The first leads from version 1 to 2. Adding one raises the version, which then needs a sample in tests/formats/.
MIGRATIONS: list[Migration] = []
FORMAT_VERSION = 1 + len(MIGRATIONS)


def migrate_record(record: dict[str, Any], version: int) -> dict[str, Any]:
    for migration in MIGRATIONS[version - 1 :]:
        record = migration.record(record)
    return record


def migrate_table(name: str, table: pd.DataFrame, version: int) -> pd.DataFrame:
    for migration in MIGRATIONS[version - 1 :]:
        table = migration.table(name, table)
    return table
