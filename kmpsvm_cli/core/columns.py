"""From a table's columns to numbers: gaps are filled and categories become indicators, as learnt in training."""

import unicodedata
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, model_validator

from .arrays import Floats, Indices

MAX_CATEGORIES = 100  # of a column; rarer ones are treated as never seen


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class NumberColumn(Record):
    kind: Literal["number"] = "number"
    name: str
    fill: float  # the training median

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
    fill: str  # the most frequent category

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


def learn_columns(table: pd.DataFrame) -> list[Column]:
    medians = table.select_dtypes("number").median().fillna(0.0).to_dict()
    columns: list[Column] = []
    for name in table:
        if name in medians:
            columns.append(NumberColumn(name=name, fill=medians[name]))
        else:
            counts = table[name].value_counts().sort_index().sort_values(ascending=False, kind="stable")
            frequent = list(counts.index[:MAX_CATEGORIES]) or [""]
            columns.append(CategoryColumn(name=name, categories=sorted(frequent), fill=frequent[0]))
    return columns


def feature_names(columns: Sequence[Column]) -> list[str]:
    return [name for column in columns for name in column.feature_names]


def encode(table: pd.DataFrame, columns: Sequence[Column]) -> Floats:
    """(rows, features). Columns are found by name."""
    if all(isinstance(column, NumberColumn) for column in columns):  # One step, for tables with thousands of them.
        X = np.array(table[[column.name for column in columns]], dtype=float, order="C")
        np.copyto(X, np.array([column.fill for column in columns]), where=np.isnan(X))
        return X
    return np.hstack([column.encode(table[column.name]) for column in columns])
