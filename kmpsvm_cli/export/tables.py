"""A header's constant arrays. They are held in the C types, so that their size is known and a replay can read them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .expansion import Expansion


@dataclass(frozen=True)
class Table:
    name: str
    values: np.ndarray  # With named fields, it is an array of structs.


def record_table(name: str, fields: Mapping[str, type], rows: Iterable[Iterable[Any]]) -> Table:
    return Table(name, np.array([tuple(row) for row in rows], np.dtype(list(fields.items()), align=True)))


def index_tables(expansion: Expansion) -> list[Table]:
    """Each is empty unless the model needs it."""
    lists = {"places": expansion.places if expansion.reordered else [], "firsts": expansion.first_segments}
    return [Table(name, np.array(items, np.min_scalar_type(max(items, default=0)))) for name, items in lists.items()]


def float_bounds(expansion: Expansion) -> Table:
    """The familiar readings of each number, or nothing if the model does not record them."""
    largest = float(np.finfo(np.float32).max)
    bounds = np.array([number.familiar for number in expansion.numbers])
    rows = np.clip(bounds, -largest, largest) if np.isfinite(bounds).any() else []
    return record_table("bounds", dict.fromkeys(("least", "most"), np.float32), rows)


def total_bytes(tables: Iterable[Table]) -> int:
    return sum(table.values.nbytes for table in tables)
