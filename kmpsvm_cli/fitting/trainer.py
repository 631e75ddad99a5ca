"""Fitting kmp-compact to a table."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats
from ..core.encoding import Encoding
from ..core.errors import ModelError
from ..core.memory import available_bytes, gibibytes
from ..core.problem import OneVsRest, Regression
from ..core.scaling import clipping_limits
from ..core.table_model import Familiar, TableModel, rare_class
from ..core.windowing import Windowing
from ..core.windows import FEWEST_VECTORS
from ..datasets.dataset import Dataset
from ..evaluation.holdout import Holdout
from ..solvers.compact.fit import fit_compact

COPIES = 6  # of the encoded table, at the peak of a fit


@dataclass(frozen=True)
class FitSettings:
    size: int | None = None
    balanced: bool = False
    seed: int = 0
    quantiles: bool = True
    budget: int | None = None  # in bytes
    windowing: Windowing | None = None  # that made the table, whose columns are then statistics


@dataclass(frozen=True)
class Tried:
    """A model that tuning scored. The scores chose among them, so the best is a little optimistic."""

    vectors: int
    score: float  # held-out accuracy or R²
    standard_error: float
    chosen: bool
    inputs: int | None = None  # These two are known only under a budget.
    bytes: int | None = None


@dataclass(frozen=True)
class TableFit:
    model: TableModel
    tried: list[Tried]
    bytes: int | None = None  # under a budget


class Trainer:
    """Fits models to one table, which it encodes once. Tuning keeps the data set's groups whole."""

    def __init__(self, dataset: Dataset, holdout: Holdout, settings: FitSettings) -> None:
        self.dataset, self.holdout, self.settings = dataset, holdout, settings
        self.encoding = Encoding.learn(dataset.features, missing=dataset.missing)
        _check_memory(len(dataset.labels), len(self.encoding.owners))
        self.X = self.encoding.apply(dataset.features)
        self.labels = dataset.labels
        if not dataset.classes:  # One wild value would otherwise make up all of the squared error.
            self.labels = np.clip(dataset.labels, *clipping_limits(dataset.labels[:, None]))
        self.weights = row_weights(dataset)
        if settings.balanced:
            self.weights = balanced(self.weights, dataset.labels)

    def fit(self, size: int | None, quantiles: bool, max_inputs: int | None = None) -> TableFit:
        """The model knows its columns and classes, but not yet the file that they came from."""
        classes = list(self.dataset.classes)
        problem = OneVsRest(len(classes)) if classes else Regression()
        found = fit_compact(
            self.X,
            self.labels,
            problem,
            weights=self.weights,
            holdout=self.holdout,
            size=size,
            fewest=FEWEST_VECTORS if self.settings.windowing else 1,
            seed=self.settings.seed,
            quantiles=quantiles,
            max_inputs=max_inputs,
            input_of=self.encoding.owners,
        )
        names, familiar = list(self.dataset.features), Familiar.learn(found.model, self.X)
        encoding = replace(self.encoding, windowing=self.settings.windowing)
        rare = rare_class(self.labels, self.dataset.weights) if classes else None
        model = TableModel(found.model, problem, "", classes, encoding, names, True, familiar, rare=rare)
        # A model has fewer vectors than its size where the rows allow no more.
        chosen = min((point.size for point in found.curve if point.size >= model.n_vectors), default=None)
        curve = [Tried(point.size, point.score, point.standard_error, point.size == chosen) for point in found.curve]
        return TableFit(model, curve)


def row_weights(dataset: Dataset) -> Floats:
    return np.ones(len(dataset.labels)) if dataset.weights is None else dataset.weights


def balanced(weights: Floats, labels: np.ndarray) -> Floats:
    """The weights, changed so that each class has the same in all."""
    return weights / np.bincount(labels, weights)[labels]


def _check_memory(rows: int, width: int) -> None:
    if (needed := 8 * COPIES * rows * width) > (available := available_bytes()):
        raise ModelError(
            f"{rows:,} rows of {width:,} encoded features need {gibibytes(needed)} of memory, and "
            f"{gibibytes(available)} is available; leave columns out with --ignore, or use fewer rows"
        )
