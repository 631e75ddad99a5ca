"""What each kind of task returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core.arrays import Floats, Indices
from ..evaluation.metrics import METRICS, Outcome
from .row_scores import RowScores


@dataclass(frozen=True, kw_only=True)
class Result:
    seconds: float = 0.0  # the CPU time of the whole task


@dataclass(frozen=True)
class Failed(Result):
    """The result of any task that raised an error."""

    error: str


@dataclass(frozen=True)
class GridResult(Result):
    """The held-out scores of a grid's cells, on one realisation's training rows."""

    scores: Floats  # (cells, bands), with NaN where a cell was not scored
    losses: Floats  # the same shape; they break ties
    errors: tuple[str, ...] = ()  # If any cell failed, this has a message or "" for each cell.
    held_out: np.ndarray | None = None  # the numbers of the rows in `rows`
    rows: RowScores | None = None  # (held-out rows, cells × bands), if every cell was scored


@dataclass(frozen=True)
class SizeResult(Result):
    position: int  # of the chosen size, along the sweep


@dataclass(frozen=True)
class ModelScores:
    """The scores of several models on one set of test rows."""

    values: dict[str, Floats]  # for each metric, a value for each model
    rows: RowScores | None  # by the first metric
    # If the first metric is pooled over folds, these are this fold's values, shifted so that all folds average to it.
    fold_values: Floats | None = None

    @classmethod
    def of(cls, outcome: Outcome, metrics: Sequence[str], left_out: Sequence[str] = ()) -> Self:
        """Score an outcome by each metric that is not `left_out`."""
        first, *others = metrics
        values = {name: METRICS[name].values(outcome) for name in others if name not in left_out}
        if first in left_out:
            return cls(values, None)
        row_scores = row_scores_of(outcome, first)
        return cls(values | {first: row_scores.mean(axis=0)}, RowScores.pack(row_scores))

    def of_model(self, position: int) -> "ModelScores":
        values = {name: by_model[[position]] for name, by_model in self.values.items()}
        rows = RowScores.pack(self.rows.unpack()[:, [position]]) if self.rows else None
        return ModelScores(values, rows)


def row_scores_of(outcome: Outcome, metric: str) -> np.ndarray:
    """Return each row's score under each model. Those of accuracy stay booleans, which take an eighth of the memory."""
    return outcome.hits if metric == "accuracy" else METRICS[metric].row_scores(outcome)


@dataclass(frozen=True)
class FitResult(Result):
    """The test scores of one realisation's models, one for each size of the sweep."""

    scores: ModelScores
    n_used: Indices  # each model's vectors, or a linear model's features
    stop: str  # why the path of the largest model ended
    length: float  # the size past which that model stays the same
    fit_seconds: float  # without encoding and scoring
    pair_scores: ModelScores | None = None  # at every pair of a two-node chain's sizes
    predicted: np.ndarray | None = None  # These two parts of the outcome are kept for metrics that are pooled.
    class_scores: Floats | None = None
    features: tuple[str, ...] | None = None  # those that a linear model uses
    drawn: Floats | None = None  # the vectors of the models that a figure draws

    def of_model(self, position: int) -> Self:
        """Return the part of this result that concerns the model at one position along the sweep."""
        return replace(
            self,
            scores=self.scores.of_model(position),
            n_used=self.n_used[[position]],
            pair_scores=None,
            predicted=None if self.predicted is None else self.predicted[:, [position]],
            class_scores=None if self.class_scores is None else self.class_scores[:, [position]],
        )
