"""The typed columns that a model takes, and what each has learnt from the training rows."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, model_validator

from .arrays import Floats, Indices, row_blocks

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


def category_column(name: str, values: pd.Series) -> CategoryColumn:
    """Gaps are a last category of their own, where training has any."""
    counts = values.dropna().astype(str).value_counts().sort_index().sort_values(ascending=False, kind="stable")
    frequent = list(counts.index[:MAX_CATEGORIES]) or [GAP]
    categories = sorted(frequent)
    if GAP not in categories and values.isna().any():
        return CategoryColumn(name=name, categories=[*categories, GAP], fill=GAP, gaps=True)
    return CategoryColumn(name=name, categories=categories, fill=frequent[0], gaps=GAP in categories)
