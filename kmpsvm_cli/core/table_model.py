"""A model together with the names of its columns and classes: what a model file holds and export writes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from .arrays import Floats, row_blocks
from .columns import CategoryColumn, Column, encode, feature_owners
from .familiar import Familiar
from .model import Model
from .problem import OneVsRest, Problem


class ModelError(ValueError):
    """A model cannot be fitted, loaded, used or exported."""


@dataclass(frozen=True)
class TableModel:
    """A predictor of raw table rows. Its public part is `classes`, `inputs`, `n_vectors` and the `predict` methods."""

    model: Model
    problem: Problem
    label: str
    classes: list[str]  # empty for a numeric target
    columns: list[Column]
    file_columns: list[str]  # all of the training file's, for matching files that have no header
    file_has_names: bool
    familiar: Familiar = field(default_factory=Familiar)
    error_percentiles: list[float] = field(default_factory=list)  # of held-out absolute errors, from the 1st up

    def __post_init__(self) -> None:
        """The transform decides which columns are unused."""
        used = set(feature_owners(self.columns)[self.model.transform.used].tolist())
        marked = [column.model_copy(update={"unused": j not in used}) for j, column in enumerate(self.columns)]
        object.__setattr__(self, "columns", marked)

    @property
    def inputs(self) -> list[str]:
        """The columns that it takes, in the training file's order."""
        return [column.name for column in self.columns]

    @property
    def unused(self) -> list[str]:
        """The inputs that it ignores. They may hold anything, or be absent from a DataFrame."""
        return [column.name for column in self.columns if column.unused]

    @property
    def n_vectors(self) -> int:
        return len(self.model.centres)

    @property
    def has_probabilities(self) -> bool:
        """Only kmp-compact saves an output for each class, and it calibrates them as log-odds."""
        return isinstance(self.problem, OneVsRest)

    def _table(self, rows: Any) -> pd.DataFrame:
        table = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows, columns=self.inputs)
        if missing := [column.name for column in self.columns if not column.unused and column.name not in table]:
            raise ValueError(f"the model needs columns that the table lacks: {missing}")
        return table

    def encoded_blocks(self, rows: Any) -> Iterator[Floats]:
        table = self._table(rows)
        for block in row_blocks(max(1, len(table)), self.model.centres.shape[1], 2**22):
            X = encode(table.iloc[block], self.columns)
            if not np.isfinite(X).all():
                raise ValueError("the table holds an infinite value")
            yield X

    def outputs(self, rows: Any) -> Floats:
        return np.vstack([self.model.outputs(X) for X in self.encoded_blocks(rows)])

    def scores(self, rows: Any) -> Floats:
        return self.problem.scores(self.outputs(rows))

    def predict(self, rows: Any) -> np.ndarray:
        """Labels as text, or numbers, for a DataFrame with the columns in `inputs` or rows of values in that order."""
        predictions = self.problem.predictions(self.outputs(rows))
        return predictions if self.problem.numeric else np.array(self.classes, dtype=object)[predictions]

    def unfamiliar(self, rows: Any) -> np.ndarray:
        """For each row, whether it lies far from all the training rows, or holds a category that none of them did."""
        table = self._table(rows)
        far = np.concatenate([self.familiar.excludes(self.model, X) for X in self.encoded_blocks(table)])
        for column in self.columns:
            if isinstance(column, CategoryColumn) and not column.unused:
                far |= column.positions(table[column.name]) < 0
        return far

    def predict_proba(self, rows: Any) -> Floats:
        """(rows, classes), in the order of `classes`."""
        if not self.has_probabilities:
            raise ModelError("this model has no probabilities; only a kmp-compact classifier gives them")
        return softmax(self.scores(rows), axis=1)
