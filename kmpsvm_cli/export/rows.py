"""Rows as an export takes them: a number for each input, where a category is its index, -1 if new, and a gap is NaN."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.encoding import CategoryColumn
from ..core.table_model import TableModel

NEVER_SEEN = "\0never seen"


@dataclass(frozen=True)
class Rows:
    readings: Floats  # (rows, inputs)
    outputs: Floats  # (rows, outputs) the model's own
    made_up: bool
    truth: np.ndarray | None = None  # labels as text, None where there is none; or numbers, NaN where there is none

    def __str__(self) -> str:
        return f"{len(self.readings):,} made-up rows" if self.made_up else f"your {len(self.readings):,} rows"


def users_rows(model: TableModel, table: pd.DataFrame, truth: np.ndarray | None = None) -> Rows:
    readings = np.full((len(table), len(model.columns)), np.nan)
    for place, column in enumerate(model.columns):
        if column.unused:
            continue
        values = table[column.name]
        if isinstance(column, CategoryColumn):
            readings[:, place] = column.positions(values)
        else:
            readings[:, place] = values.to_numpy(float, na_value=np.nan)
    return Rows(readings, model.outputs(table), False, truth)


def made_up_rows(model: TableModel, readings: Floats) -> Rows:
    table = {}
    for column, values in zip(model.columns, readings.T, strict=True):
        if isinstance(column, CategoryColumn):
            names = np.array([*column.categories, NEVER_SEEN, None], dtype=object)
            values = names[np.where(values < 0, -2, np.nan_to_num(values, nan=-1)).astype(int)]
        table[column.name] = values
    return Rows(readings, model.outputs(pd.DataFrame(table)), True)
