"""From a table to numbers: recordings become windows, gaps are filled, categories spread out, and features scaled."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, model_validator

from .arrays import Floats, Indices, row_blocks
from .notice import InputError, Notice
from .scaling import SCALINGS, Transform
from .windows import STATISTICS, Length, Spans, Window, held, runs, statistic_names, statistics

MAX_CATEGORIES = 100  # of a column; rarer ones are treated as never seen
GAP = ""  # the category of empty cells
GAPS = frozenset({"", "?"})  # the texts of an empty cell


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class NumberColumn(Record):
    kind: Literal["number"] = "number"
    name: str
    fill: float  # the training median
    low: float | None = None  # the range of the training values, where it is known
    high: float | None = None
    whole: bool = False  # whether they were all whole numbers
    gaps: bool | None = None  # whether any of them was a gap, where that is known
    missing: float | None = None  # a code for no reading, such as -999, which is a gap
    unused: bool = False

    @property
    def feature_names(self) -> list[str]:
        return [self.name]

    def is_gap(self, values: pd.Series) -> np.ndarray:
        numbers = values.to_numpy(float, na_value=np.nan)
        return np.isnan(numbers) if self.missing is None else np.isnan(numbers) | (numbers == self.missing)

    def encode(self, values: pd.Series) -> Floats:
        return np.where(self.is_gap(values), self.fill, values.to_numpy(float, na_value=np.nan))[:, None]


class CategoryColumn(Record):
    kind: Literal["category"] = "category"
    name: str
    categories: list[str] = Field(min_length=1)
    fill: str  # GAP, if that is a category; or else the most frequent one
    gaps: bool | None = None  # whether any training value was a gap, where that is known
    unused: bool = False

    @model_validator(mode="after")
    def _fill_is_a_category(self) -> "CategoryColumn":
        if self.fill not in self.categories or len(set(self.categories)) < len(self.categories):
            raise ValueError("the categories must be distinct and include `fill`")
        return self

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.name}={category}" for category in self.categories]

    def is_gap(self, values: pd.Series) -> np.ndarray:
        codes, distinct = pd.factorize(values)
        return np.array([*(str(value).strip() in GAPS for value in distinct), True])[codes]

    def positions(self, values: pd.Series) -> Indices:
        """Each value's place among the categories, or -1. Case and spacing count only where they tell two apart."""
        places = {_spelling(category): place for place, category in enumerate(self.categories)}
        exact = {category: place for place, category in enumerate(self.categories)}
        exact |= dict.fromkeys(GAPS, exact[self.fill])
        codes, distinct = pd.factorize(values)
        found = [exact.get(str(value).strip(), places.get(_spelling(value), -1)) for value in distinct]
        return np.array([*found, exact[self.fill]])[codes]  # A gap's code is -1.

    def encode(self, values: pd.Series) -> Floats:
        """A category never seen gets no indicator."""
        return (self.positions(values)[:, None] == np.arange(len(self.categories))).astype(float)


def folded(text: str) -> str:
    """Equal for texts that differ only in case or spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _spelling(value: object) -> str:
    return folded(str(value)).removesuffix(".0")


Column = Annotated[NumberColumn | CategoryColumn, Field(discriminator="kind")]


def number_facts(X: Floats, median_rows: int | None = None) -> Floats:
    """(features, 5): what a `NumberColumn` records of each. NaN is a gap. Medians may be of just `median_rows` rows."""
    sample = X[:: 1 + len(X) // median_rows] if median_rows else X
    medians = pd.DataFrame(sample).median() if np.isnan(sample).any() else np.median(sample, axis=0)
    fractional, gaps = np.zeros((2, X.shape[1]), dtype=bool)
    for rows in row_blocks(*X.shape):
        fractional |= (np.floor(X[rows]) < X[rows]).any(axis=0)
        gaps |= np.isnan(X[rows]).any(axis=0)
    facts = np.column_stack([medians, np.fmin.reduce(X), np.fmax.reduce(X), ~fractional, gaps])
    return np.nan_to_num(facts)


def number_columns(
    names: Sequence[str], facts: Floats, missing: Mapping[str, float] | None = None
) -> list[NumberColumn]:
    codes = missing or {}
    return [
        NumberColumn(
            name=name, fill=fill, low=low, high=high, whole=bool(whole), gaps=bool(gaps), missing=codes.get(name)
        )
        for name, (fill, low, high, whole, gaps) in zip(names, facts.tolist(), strict=True)
    ]


def _category_column(name: str, values: pd.Series) -> CategoryColumn:
    """Gaps are a last category of their own, where training has any."""
    counts = values.dropna().astype(str).value_counts().sort_index().sort_values(ascending=False, kind="stable")
    frequent = list(counts.index[:MAX_CATEGORIES]) or [GAP]
    categories = sorted(frequent)
    if GAP not in categories and values.isna().any():
        return CategoryColumn(name=name, categories=[*categories, GAP], fill=GAP, gaps=True)
    return CategoryColumn(name=name, categories=categories, fill=frequent[0], gaps=GAP in categories)


class Windowing(Record):
    """The first step of an encoding of recordings: from the channels' readings to a table of statistics."""

    window: Window
    channels: list[NumberColumn] = Field(min_length=1)

    @classmethod
    def learn(
        cls, table: pd.DataFrame, length: Length, recordings: Spans, missing: Mapping[str, float] | None = None
    ) -> "Windowing":
        if text := list(table.select_dtypes(exclude="number")):
            wording = "{--window} takes numbers alone, and these columns hold text: {columns}; use {--ignore}"
            raise InputError(Notice("text-in-window", wording, {"columns": text}))
        facts = number_facts(table.to_numpy(float, na_value=np.nan))
        return cls(window=Window.learn(length, recordings), channels=number_columns(list(table), facts, missing))

    @property
    def names(self) -> list[str]:
        return statistic_names([channel.name for channel in self.channels])

    def statistics(self, table: pd.DataFrame, recordings: Spans | None = None) -> pd.DataFrame:
        """A row for each window, indexed by its first row in the table, which is by default one recording."""
        recordings = recordings or runs(len(table))
        readings = np.full((len(table), len(self.channels)), np.nan)
        for j, channel in enumerate(self.channels):
            if not channel.unused:
                values = table[channel.name]
                readings[:, j] = np.where(channel.is_gap(values), np.nan, values.to_numpy(float, na_value=np.nan))
        readings = held(readings, recordings, np.array([channel.fill for channel in self.channels]))
        windows = self.window.cut(recordings)
        return pd.DataFrame(statistics(readings, windows), index=windows.firsts, columns=self.names)


@dataclass(frozen=True)
class Encoding:
    """From a table to a matrix. Every part of it is learnt from training rows alone."""

    columns: Sequence[Column]  # with `windowing`, its statistics
    scaling: Transform | None = None
    windowing: Windowing | None = None

    @classmethod
    def learn(cls, table: pd.DataFrame, scale: str = "none", missing: Mapping[str, float] | None = None) -> "Encoding":
        """`scale` is a key of `SCALINGS`, or "none". `missing` has columns' codes for no reading, already made gaps."""
        numeric = table.select_dtypes("number")
        facts = number_facts(numeric.to_numpy(float, na_value=np.nan))
        numbers = {column.name: column for column in number_columns(list(numeric), facts, missing)}
        unscaled = cls([numbers[name] if name in numbers else _category_column(name, table[name]) for name in table])
        return unscaled if scale == "none" else cls(unscaled.columns, SCALINGS[scale](unscaled.apply(table)))

    @property
    def inputs(self) -> Sequence[Column]:
        """The columns of the table that it takes."""
        return self.windowing.channels if self.windowing else self.columns

    def using(self, features: Indices) -> "Encoding":
        """The same, with every column and channel that gives none of these features marked as unused."""
        used, windowing = set(self.owners[features].tolist()), self.windowing
        if windowing:
            channels = _marked(windowing.channels, {column // len(STATISTICS) for column in used})
            windowing = windowing.model_copy(update={"channels": channels})
        return replace(self, columns=_marked(self.columns, used), windowing=windowing)

    @cached_property
    def feature_names(self) -> list[str]:
        return [name for column in self.columns for name in column.feature_names]

    @cached_property
    def owners(self) -> Indices:
        """(features,) the position of the column that each feature comes from."""
        return np.repeat(np.arange(len(self.columns)), [len(column.feature_names) for column in self.columns])

    def apply(self, table: pd.DataFrame, recordings: Spans | None = None) -> Floats:
        """(rows or windows, features). Columns are found by name. An unused one is not looked for, and gives zeros."""
        if self.windowing:
            table = self.windowing.statistics(table, recordings)
        used = [column for column in self.columns if not column.unused]
        if len(used) == len(self.columns):
            X = _encoded(table, used)
        else:
            X = np.zeros((len(table), len(self.owners)))
            X[:, np.array([not column.unused for column in self.columns])[self.owners]] = _encoded(table, used)
        return self.scaling.apply(X) if self.scaling else X

    def unfamiliar_gaps(self, table: pd.DataFrame) -> np.ndarray:
        """For each row, whether all the inputs in use are gaps, or one is that never was in training."""
        used = [column for column in self.inputs if not column.unused]
        empty, new = np.full(len(table), bool(used)), np.zeros(len(table), dtype=bool)
        for column in used:
            gaps = column.is_gap(table[column.name])
            empty &= gaps
            new |= gaps & (column.gaps is False)
        return empty | new


def _marked(columns: Sequence[Column], used: set[int]) -> list[Column]:
    return [
        column if column.unused == (j not in used) else column.model_copy(update={"unused": j not in used})
        for j, column in enumerate(columns)
    ]


def _encoded(table: pd.DataFrame, columns: Sequence[Column]) -> Floats:
    if all(isinstance(column, NumberColumn) and column.missing is None for column in columns):
        # One step, for tables with thousands of columns.
        X = np.array(table[[column.name for column in columns]].to_numpy(float, na_value=np.nan), order="C")
        np.copyto(X, np.array([column.fill for column in columns]), where=np.isnan(X))
        return X
    return np.hstack([column.encode(table[column.name]) for column in columns])
