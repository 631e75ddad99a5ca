"""From a table to numbers: recordings become windows, gaps are filled, categories spread out, and features scaled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from .arrays import Floats, Indices
from .columns import Column, NumberColumn, category_column, number_columns, number_facts
from .scaling import SCALINGS, Transform
from .windowing import Windowing
from .windows import Spans


@dataclass(frozen=True)
class Encoding:
    """From a table to a matrix. Every part of it is learnt from training rows alone."""

    columns: Sequence[Column]  # with `windowing`, its statistics
    scaling: Transform | None = None
    windowing: Windowing | None = None

    @classmethod
    def learn(cls, table: pd.DataFrame, scale: str = "none", missing: Mapping[str, float] | None = None) -> "Encoding":
        """Learn from a training table. `scale` is a key of `SCALINGS`, or "none".

        `missing` holds each column's code for no reading, which must already be a gap in this table.
        """
        numeric = table.select_dtypes("number")
        facts = number_facts(numeric.to_numpy(float, na_value=np.nan))
        numbers = {column.name: column for column in number_columns(list(numeric), facts, missing)}
        unscaled = cls([numbers[name] if name in numbers else category_column(name, table[name]) for name in table])
        return unscaled if scale == "none" else cls(unscaled.columns, SCALINGS[scale](unscaled.apply(table)))

    @property
    def inputs(self) -> Sequence[Column]:
        """The columns of the table that it takes."""
        return self.windowing.channels if self.windowing else self.columns

    def using(self, features: Indices) -> "Encoding":
        """Return this encoding with every column and channel that gives none of these features marked as unused."""
        used, windowing = set(self.owners[features].tolist()), self.windowing
        if windowing:
            channels = _marked(windowing.channels, windowing.channels_of(used))
            windowing = windowing.model_copy(update={"channels": channels})
        return replace(self, columns=_marked(self.columns, used), windowing=windowing)

    @cached_property
    def feature_names(self) -> list[str]:
        return [name for column in self.columns for name in column.feature_names]

    @cached_property
    def owners(self) -> Indices:
        """For each feature, the position of the column that it comes from."""
        return np.repeat(np.arange(len(self.columns)), [len(column.feature_names) for column in self.columns])

    def apply(self, table: pd.DataFrame, recordings: Spans | None = None) -> Floats:
        """Return a matrix with a row for each row or window, and a column for each feature.

        Columns are found by name. An unused one is not looked for, and gives zeros.
        """
        if self.windowing:
            table = self.windowing.statistics(table, recordings)
        used = [column for column in self.columns if not column.unused]
        if len(used) == len(self.columns):
            X = _encoded(table, used)
        else:
            X = np.zeros((len(table), len(self.owners)))
            column_is_used = np.array([not column.unused for column in self.columns])
            X[:, column_is_used[self.owners]] = _encoded(table, used)
        return self.scaling.apply(X) if self.scaling else X

    def unfamiliar_gaps(self, table: pd.DataFrame) -> np.ndarray:
        """Return for each row whether all the inputs in use are gaps, or one is that never was in training."""
        used = [column for column in self.inputs if not column.unused]
        is_all_gaps = np.full(len(table), bool(used))
        has_a_new_gap = np.zeros(len(table), dtype=bool)
        for column in used:
            is_gap = column.is_gap(table[column.name])
            is_all_gaps &= is_gap
            if column.gaps is False:  # An older model file does not say, and has None.
                has_a_new_gap |= is_gap
        return is_all_gaps | has_a_new_gap


def _marked(columns: Sequence[Column], used: set[int]) -> list[Column]:
    """Return the columns with `unused` set on all but those at these positions."""
    marked = []
    for position, column in enumerate(columns):
        unused = position not in used
        marked.append(column if column.unused == unused else column.model_copy(update={"unused": unused}))
    return marked


def _encoded(table: pd.DataFrame, columns: Sequence[Column]) -> Floats:
    if all(isinstance(column, NumberColumn) and column.missing is None for column in columns):
        # One step, for tables with thousands of columns.
        X = np.array(table[[column.name for column in columns]].to_numpy(float, na_value=np.nan), order="C")
        np.copyto(X, np.array([column.fill for column in columns]), where=np.isnan(X))
        return X
    return np.hstack([column.encode(table[column.name]) for column in columns])
