"""From a table's columns to numbers: gaps are filled and categories become indicators, as learnt in training."""

import unicodedata
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, model_validator

from .arrays import Floats, Indices, row_blocks

MAX_CATEGORIES = 100  # of a column; rarer ones are treated as never seen
GAP = ""  # the category of empty cells


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class NumberColumn(Record):
    kind: Literal["number"] = "number"
    name: str
    fill: float  # the training median
    low: float | None = None  # the range of the training values, where it is known
    high: float | None = None
    whole: bool = False  # whether they were all whole numbers
    unused: bool = False

    @property
    def feature_names(self) -> list[str]:
        return [self.name]

    def encode(self, values: pd.Series) -> Floats:
        numbers = values.to_numpy(float, na_value=np.nan)
        return np.where(np.isnan(numbers), self.fill, numbers)[:, None]


class CategoryColumn(Record):
    kind: Literal["category"] = "category"
    name: str
    categories: list[str] = Field(min_length=1)
    fill: str  # GAP, if that is a category; or else the most frequent one
    unused: bool = False

    @model_validator(mode="after")
    def _fill_is_a_category(self) -> "CategoryColumn":
        if self.fill not in self.categories or len(set(self.categories)) < len(self.categories):
            raise ValueError("the categories must be distinct and include `fill`")
        return self

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.name}={category}" for category in self.categories]

    def positions(self, values: pd.Series) -> Indices:
        """Each value's place among the categories, or -1. Case and spacing count only where they tell two apart."""
        places = {_spelling(category): place for place, category in enumerate(self.categories)}
        exact = {category: place for place, category in enumerate(self.categories)}
        exact |= dict.fromkeys(("", "?"), exact[self.fill])
        codes, distinct = pd.factorize(values)
        found = [exact.get(str(value).strip(), places.get(_spelling(value), -1)) for value in distinct]
        return np.array([*found, exact[self.fill]])[codes]  # A gap's code is -1.

    def encode(self, values: pd.Series) -> Floats:
        """A category never seen gets no indicator."""
        return (self.positions(values)[:, None] == np.arange(len(self.categories))).astype(float)


def _spelling(value: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(value)).casefold().split()).removesuffix(".0")


Column = Annotated[NumberColumn | CategoryColumn, Field(discriminator="kind")]


def number_facts(X: Floats, median_rows: int | None = None) -> Floats:
    """(features, 4): what a `NumberColumn` records of each. NaN is a gap. Medians may be of just `median_rows` rows."""
    sample = X[:: 1 + len(X) // median_rows] if median_rows else X
    medians = pd.DataFrame(sample).median() if np.isnan(sample).any() else np.median(sample, axis=0)
    fractional = np.zeros(X.shape[1], dtype=bool)
    for rows in row_blocks(*X.shape):
        fractional |= (np.floor(X[rows]) < X[rows]).any(axis=0)
    facts = np.column_stack([medians, np.fmin.reduce(X), np.fmax.reduce(X), ~fractional])
    return np.nan_to_num(facts)


def number_columns(names: Sequence[str], facts: Floats) -> list[NumberColumn]:
    return [
        NumberColumn(name=name, fill=fill, low=low, high=high, whole=bool(whole))
        for name, (fill, low, high, whole) in zip(names, facts.tolist(), strict=True)
    ]


def learn_columns(table: pd.DataFrame, gap_category: bool = False) -> list[Column]:
    """With `gap_category`, a text column that has gaps gets a last category for them."""
    numeric = table.select_dtypes("number")
    facts = number_facts(numeric.to_numpy(float, na_value=np.nan))
    numbers = {column.name: column for column in number_columns(list(numeric), facts)}
    columns: list[Column] = []
    for name in table:
        if name in numbers:
            columns.append(numbers[name])
        else:
            counts = table[name].value_counts().sort_index().sort_values(ascending=False, kind="stable")
            frequent = list(counts.index[:MAX_CATEGORIES]) or [GAP]
            categories, fill = sorted(frequent), frequent[0]
            if gap_category and GAP not in categories and table[name].isna().any():
                categories, fill = [*categories, GAP], GAP
            columns.append(CategoryColumn(name=name, categories=categories, fill=fill))
    return columns


def feature_names(columns: Sequence[Column]) -> list[str]:
    return [name for column in columns for name in column.feature_names]


def feature_owners(columns: Sequence[Column]) -> Indices:
    """(features,) the position of the column that each feature comes from."""
    return np.repeat(np.arange(len(columns)), [len(column.feature_names) for column in columns])


def encode(table: pd.DataFrame, columns: Sequence[Column]) -> Floats:
    """(rows, features). Columns are found by name. An unused one is not looked for, and gives zeros."""
    used = [column for column in columns if not column.unused]
    if len(used) == len(columns):
        return _encode(table, columns)
    features_used = np.array([not column.unused for column in columns])[feature_owners(columns)]
    X = np.zeros((len(table), len(features_used)))
    X[:, features_used] = _encode(table, used)
    return X


def _encode(table: pd.DataFrame, columns: Sequence[Column]) -> Floats:
    if all(isinstance(column, NumberColumn) for column in columns):  # One step, for tables with thousands of them.
        X = np.array(table[[column.name for column in columns]], dtype=float, order="C")
        np.copyto(X, np.array([column.fill for column in columns]), where=np.isnan(X))
        return X
    return np.hstack([column.encode(table[column.name]) for column in columns])
