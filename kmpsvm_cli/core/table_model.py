"""A model together with the names of its columns and classes: what a model file holds and export writes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.spatial.distance import cdist
from scipy.special import logit, softmax

from .arrays import Floats, Indices, row_blocks
from .columns import CategoryColumn, Column, Record
from .encoding import Encoding
from .errors import ModelError
from .model import Model
from .notice import listed
from .problem import OneVsRest, Problem
from .scaling import SAMPLE_ROWS
from .stated import Stated
from .windowing import Windowing
from .windows import Spans, runs

RARE = 0.2  # of the rows
USUAL = 0.99  # the share of training rows that sets both thresholds; the rest may be wild
MARGINS = (0.25, 8.0)
SLACK = 1.5  # New rows lie a little further from the centres than those that placed them.


class Familiar(Record):
    """A row is unfamiliar if a used feature is far outside its limits, or if the row is far from every centre."""

    margin: float = Field(default=1.0, ge=0)  # how far beyond its limits a feature may lie, in units of high - low
    distance: float | None = Field(default=None, ge=0)  # the most that |T(x) - z|^2 may be, for the nearest centre z

    @classmethod
    def learn(cls, model: Model, X: Floats) -> "Familiar":
        X = X[:: 1 + len(X) // SAMPLE_ROWS]
        margin = np.clip(SLACK * np.quantile(_excess(model, X), USUAL, method="lower"), *MARGINS)
        if not len(model.centres):
            return cls(margin=margin)
        return cls(margin=margin, distance=SLACK * np.quantile(_nearest(model, X), USUAL) or None)

    def excludes(self, model: Model, X: Floats) -> np.ndarray:
        far = _excess(model, X) > self.margin
        if self.distance is not None and len(model.centres):
            far |= _nearest(model, X) > self.distance
        return far


def _excess(model: Model, X: Floats) -> Floats:
    """Return how far each row's worst feature lies beyond its limits, in units of the span between them."""
    if model.transform.limits is None:
        return np.zeros(len(X))
    used = model.transform.used
    (lows, highs), values = model.transform.limits[:, used], X[:, used]
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        return np.fmax.reduce(np.maximum(lows - values, values - highs) / (highs - lows), axis=1, initial=0.0)


def _nearest(model: Model, X: Floats) -> Floats:
    """Return each row's squared distance to its nearest centre."""
    return cdist(model.transform.apply(X), model.centres, "sqeuclidean").min(axis=1)


@dataclass(frozen=True)
class Alarm:
    """Of two classes, `positive` is predicted if its probability is at least `threshold`."""

    positive: int
    threshold: float

    @property
    def cut(self) -> float:
        """The model's one output, the second class's log-odds, at the threshold. Infinite for 0 and 1."""
        return float(logit(self.threshold)) * (1 if self.positive else -1)

    def predictions(self, outputs: Floats) -> Indices:
        """Return class numbers, from the model's outputs of the shape (rows, 1)."""
        raised = outputs[:, 0] >= self.cut if self.positive else outputs[:, 0] <= self.cut
        return np.where(raised, self.positive, 1 - self.positive)


def rare_class(labels: Indices, weights: Floats | None = None) -> int | None:
    """Return the class that has few of the rows, if there are just two classes and one has."""
    totals = np.bincount(labels, weights)
    if len(totals) != 2 or totals.min() > RARE * totals.sum():
        return None
    return int(totals.argmin())


@dataclass(frozen=True)
class TableModel:
    """A predictor of raw table rows. Its public part is `classes`, `inputs`, `n_vectors` and the `predict` methods.

    A model with a window takes the rows as one recording, and answers for each window.
    """

    model: Model
    problem: Problem
    label: str
    classes: list[str]  # empty for a numeric target
    encoding: Encoding  # It leaves scaling to the model's transform.
    file_columns: list[str]  # all of the training file's, for matching files that have no header
    file_has_names: bool
    familiar: Familiar = field(default_factory=Familiar)
    error_percentiles: list[float] = field(default_factory=list)  # of held-out absolute errors, from the 1st up
    label_missing: float | None = None  # the label's code for no reading
    calibrated: bool = True  # whether outputs for each class are log-odds, as kmp-compact's are
    group: str | None = None  # the column whose rows were kept together, and whose changes end a recording
    rare: int | None = None  # as `rare_class` gave it for the training rows
    stated: Stated = field(default_factory=Stated)  # the training files' step, units and pattern of names

    def __post_init__(self) -> None:
        """Mark as unused the columns whose features the transform drops."""
        object.__setattr__(self, "encoding", self.encoding.using(self.model.transform.used))

    @property
    def columns(self) -> Sequence[Column]:
        """What the kernel's features come from: the inputs, or with a window their statistics."""
        return self.encoding.columns

    @property
    def windowing(self) -> Windowing | None:
        return self.encoding.windowing

    @cached_property
    def of_statistics(self) -> "TableModel":
        """The same model without its first step, so that it takes a row of statistics for each window."""
        return replace(self, encoding=replace(self.encoding, windowing=None)) if self.windowing else self

    @property
    def inputs(self) -> list[str]:
        """The columns that it takes, in the training file's order."""
        return [column.name for column in self.encoding.inputs]

    @property
    def unused(self) -> list[str]:
        """The inputs that it ignores. They may hold anything, or be absent from a DataFrame."""
        return [column.name for column in self.encoding.inputs if column.unused]

    @property
    def n_vectors(self) -> int:
        return len(self.model.centres)

    @property
    def has_probabilities(self) -> bool:
        return self.calibrated and isinstance(self.problem, OneVsRest)

    def _table(self, rows: Any) -> pd.DataFrame:
        table = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows, columns=self.inputs)
        if not any(isinstance(name, str) for name in table.columns):
            table = self._with_names(table)
        needed = [column.name for column in self.encoding.inputs if not column.unused]
        if missing := [name for name in needed if name not in table]:
            raise ValueError(f"the model needs columns that the table lacks: {missing}")
        return table

    def _with_names(self, table: pd.DataFrame) -> pd.DataFrame:
        """Name the columns of a table that only numbers them: by position, unless training had those numbers."""
        numbers = [str(name) for name in table.columns]
        by_position = len(numbers) == len(self.inputs) and not set(numbers) & set(self.inputs)
        return table.set_axis(self.inputs if by_position else numbers, axis=1)

    def examples(self, rows: Any, recordings: Spans | None = None) -> tuple[pd.DataFrame, Spans]:
        """Return what the model answers for, as a table for `of_statistics`, and the rows that each answer covers.

        That is each row by itself or, with a window, each window of the recordings. By default the rows are one
        recording.
        """
        table = self._table(rows)
        if not self.windowing:
            return table, Spans.end_to_end(np.ones(len(table), dtype=np.intp))
        recordings = recordings or runs(len(table))
        return self.windowing.statistics(table, recordings), self.windowing.window.cut(recordings)

    def encoded_blocks(self, rows: Any) -> Iterator[Floats]:
        table = self.examples(rows)[0]
        for block in row_blocks(max(1, len(table)), self.model.centres.shape[1], 2**22):
            X = self.of_statistics.encoding.apply(table.iloc[block])
            if not np.isfinite(X).all():
                raise ValueError("the table holds an infinite value")
            yield X

    def outputs(self, rows: Any) -> Floats:
        return np.vstack([self.model.outputs(X) for X in self.encoded_blocks(rows)])

    def scores(self, rows: Any) -> Floats:
        return self.problem.scores(self.outputs(rows))

    def predict(self, rows: Any) -> np.ndarray:
        """Return labels as text, or numbers.

        `rows` is a DataFrame with the columns in `inputs`, or rows of values in that order.
        """
        predictions = self.problem.predictions(self.outputs(rows))
        return predictions if self.problem.numeric else np.array(self.classes, dtype=object)[predictions]

    def unfamiliar(self, rows: Any) -> np.ndarray:
        """Return for each row whether it is far from all training rows, or has a category or gap that none had."""
        table = self._table(rows)
        odd = self.encoding.unfamiliar_gaps(table)
        for column in self.columns:
            if isinstance(column, CategoryColumn) and not column.unused:
                odd |= column.positions(table[column.name]) < 0
        if self.windowing:
            odd = self.windowing.window.cut(runs(len(table))).means(odd.astype(float)) > 0
        return odd | np.concatenate([self.familiar.excludes(self.model, X) for X in self.encoded_blocks(table)])

    def predict_proba(self, rows: Any) -> Floats:
        """Return a column of probabilities for each of `classes`. Only a kmp-compact classifier has these."""
        return self.probabilities_of(self.outputs(rows))

    def probabilities_of(self, outputs: Floats) -> Floats:
        if not self.has_probabilities:
            raise ModelError("this model has no probabilities; only a kmp-compact classifier gives them")
        return softmax(self.problem.scores(outputs), axis=1)

    def alarm(self, threshold: float, positive: str | None = None) -> "Alarm":
        """Return the rule that predicts `positive`, by default the second class, from this probability up."""
        if len(self.classes) != 2:
            has = f"has {len(self.classes)}" if self.classes else "predicts a number"
            raise ModelError(f"--threshold needs a model with two classes, and this one {has}")
        if not self.has_probabilities:
            raise ModelError("--threshold: this model has no probabilities; only a kmp-compact classifier gives them")
        if positive is not None and positive not in self.classes:
            raise ModelError(f"--positive {positive!r}: the classes are {listed(self.classes)}")
        if positive is None and self.rare == 0 and threshold < 0.5:
            rare, common = self.classes
            raise ModelError(
                f"--threshold is for the second class, {common!r}, so a low one would hide the rare {rare!r}; "
                f"give --positive {rare!r}, or --positive {common!r} if that is meant"
            )
        return Alarm(1 if positive is None else self.classes.index(positive), threshold)
