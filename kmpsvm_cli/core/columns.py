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
    """A part of the model file. It cannot be changed, and refuses unknown keys and numbers that are not finite."""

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
    unused: bool = False  # whether the model ignores it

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
    unused: bool = False  # whether the model ignores it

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
        distinct_is_gap = [str(value).strip() in GAPS for value in distinct]
        return np.array([*distinct_is_gap, True])[codes]  # pandas gives NaN and None the code -1, which is the last.

    def positions(self, values: pd.Series) -> Indices:
        """Return each value's place among the categories, or -1 for one that training never saw.

        Case and spacing count only where they tell two categories apart. A gap takes the place of `fill`.
        """
        by_spelling = {_spelling(category): place for place, category in enumerate(self.categories)}
        by_text = {category: place for place, category in enumerate(self.categories)}
        by_text |= dict.fromkeys(GAPS, by_text[self.fill])
        codes, distinct = pd.factorize(values)
        found = [by_text.get(str(value).strip(), by_spelling.get(_spelling(value), -1)) for value in distinct]
        return np.array([*found, by_text[self.fill]])[codes]  # pandas gives a gap the code -1, which is the last.

    def encode(self, values: pd.Series) -> Floats:
        """Return a column of 0 and 1 for each category. A value that was never seen has 0 in all."""
        return (self.positions(values)[:, None] == np.arange(len(self.categories))).astype(float)


def folded(text: str) -> str:
    """Return a key that is equal for texts that differ only in case or spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _spelling(value: object) -> str:
    """Return a key for a category, by which the number 1.0 in a DataFrame matches the text "1"."""
    return folded(str(value)).removesuffix(".0")


Column = Annotated[NumberColumn | CategoryColumn, Field(discriminator="kind")]


def number_facts(X: Floats, median_rows: int | None = None) -> Floats:
    """Return a row for each feature: its median, least and greatest value, and whether it is whole and has gaps.

    NaN is a gap, and a feature that has nothing else gets zeros.

    With `median_rows`, the medians are of a sample of about that many rows.
    """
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
    """Return a column for each row of `facts`, which `number_facts` gives."""
    codes = missing or {}
    return [
        NumberColumn(
            name=name, fill=fill, low=low, high=high, whole=bool(whole), gaps=bool(gaps), missing=codes.get(name)
        )
        for name, (fill, low, high, whole, gaps) in zip(names, facts.tolist(), strict=True)
    ]


def category_column(name: str, values: pd.Series) -> CategoryColumn:
    """Learn a column's most frequent categories. If training has gaps, they are a last category."""
    counts = values.dropna().astype(str).value_counts()
    counts = counts.sort_index().sort_values(ascending=False, kind="stable")  # Equal counts go by name.
    frequent = list(counts.index[:MAX_CATEGORIES]) or [GAP]
    categories = sorted(frequent)
    if GAP not in categories and values.isna().any():
        return CategoryColumn(name=name, categories=[*categories, GAP], fill=GAP, gaps=True)
    return CategoryColumn(name=name, categories=categories, fill=frequent[0], gaps=GAP in categories)
