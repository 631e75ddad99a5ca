"""Fitting kmp-compact to one table's columns, or to one set of its windows' statistics."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Indices
from ..core.clips import Clips
from ..core.encoding import Encoding
from ..core.errors import ModelError
from ..core.events import with_spotter
from ..core.memory import require_memory
from ..core.problem import OneVsRest, Regression
from ..core.table_model import Familiar, TableModel, rare_class
from ..core.wild_values import MOST_LONE_ROWS, far_rows, is_missed, unlearnable_rows
from ..core.windowing import Windowing
from ..core.windows import FEWEST_VECTORS
from ..datasets.dataset import Dataset
from ..evaluation.holdout import Holdout, StretchHoldout
from ..solvers.compact.fit import CompactFit, fit_compact

COPIES = 6  # of the encoded table, at the peak of a fit
NEARLY_ALL = 0.8


@dataclass(frozen=True)
class FitSettings:
    """What a user may say about a fit."""

    size: int | None = None  # None takes the smallest good one
    balanced: bool = False
    seed: int = 0
    quantiles: bool = True
    budget: int | None = None  # in bytes


@dataclass(frozen=True)
class Tried:
    """A model that tuning scored. The scores chose among them, so the best is a little optimistic."""

    vectors: int
    score: float  # held-out accuracy or R²
    standard_error: float
    margin: float  # A score that is lower by no more than this counts as just as good.
    chosen: bool
    inputs: int | None = None  # These two are known only under a budget.
    bytes: int | None = None


@dataclass(frozen=True)
class TableFit:
    """A model, and the others that were tried on the way to it."""

    model: TableModel
    tried: list[Tried]
    bytes: int | None = None  # under a budget
    family_scores: dict[str, float] = field(default_factory=dict)  # of the sets of statistics tried, by description
    left_out: tuple[int, ...] = ()  # the rows that it did not learn from, as their labels lie far from the rest


class Trainer:
    """A fitter of models to one table, which it encodes once. Tuning holds out together what the holdout does.

    For windows, `windowing` says which statistics are used. With `clips`, the model also learns to spot events.
    """

    def __init__(
        self,
        dataset: Dataset,
        holdout: Holdout,
        settings: FitSettings,
        windowing: Windowing | None = None,
        clips: Clips | None = None,
    ) -> None:
        self.dataset, self.settings, self.windowing, self.clips = dataset, settings, windowing, clips
        table, sources = self._examples(keeps_order=isinstance(holdout, StretchHoldout))
        self.sources = sources
        self.labels, self.holdout = dataset.labels[sources], holdout.take(sources)
        weights = row_weights(dataset)
        self.weights = (balanced(weights, dataset.labels) if settings.balanced else weights)[sources]
        self.encoding = Encoding.learn(table, missing=dataset.missing)
        rows, width = len(table), len(self.encoding.owners)
        work = f"fitting {rows:,} rows of {width:,} encoded features"
        require_memory(
            8 * COPIES * rows * width, work, "leave columns out with --ignore, or use fewer rows", ModelError
        )
        self.X = self.encoding.apply(table)

    def _examples(self, keeps_order: bool) -> tuple[pd.DataFrame, Indices]:
        """Return the rows to learn from, and the row of the data set that gives each its label, weight and group.

        Stretches are found by the rows' order, so with `keeps_order` a clip's copies come right after it.
        """
        dataset = self.dataset
        table = dataset.model_table[self.windowing.names] if self.windowing else dataset.features
        sources = np.arange(len(table))
        if not dataset.classes and len(wild := unlearnable_rows(dataset.labels)):
            sources = np.delete(sources, wild)  # A squared loss would attend to them alone.
            table = table.iloc[sources]
        if self.clips is not None and self.windowing:
            copies, copied = self.clips.shifted_copies(self.windowing, self.settings.seed)
            table, sources = pd.concat([table, copies], ignore_index=True), np.append(sources, copied)
            if keeps_order:
                order = np.argsort(sources, kind="stable")
                table, sources = table.iloc[order], sources[order]
        return table, sources

    def fit(self, size: int | None, quantiles: bool, max_inputs: int | None = None) -> TableFit:
        """Fit and tune a model. It knows its columns and classes, but not yet the file that they came from."""
        classes = list(self.dataset.classes)
        problem = OneVsRest(len(classes)) if classes else Regression()

        def fit_rows(rows: Indices | slice) -> CompactFit:
            return fit_compact(
                self.X[rows],
                self.labels[rows],
                problem,
                weights=self.weights[rows],
                holdout=self.holdout.take(np.arange(len(self.X))[rows]),
                size=size,
                fewest=FEWEST_VECTORS if self.windowing else 1,
                seed=self.settings.seed,
                quantiles=quantiles,
                max_inputs=max_inputs,
                input_of=self.encoding.owners,
            )

        found, learnt_from = fit_rows(slice(None)), np.arange(len(self.X))
        if not classes and len(slips := _slips(self.labels, found)):
            learnt_from = np.delete(learnt_from, slips)
            found = fit_rows(learnt_from)
        encoding = replace(self.encoding, windowing=self.windowing)
        model = TableModel(
            found.model,
            problem,
            label=self.dataset.label,
            classes=classes,
            encoding=encoding,
            file_columns=[column.name for column in encoding.inputs],
            file_has_names=True,
            familiar=Familiar.learn(found.model, self.X),
            rare=rare_class(self.dataset.labels, self.dataset.weights) if classes else None,
            stated=self.dataset.stated,
        )
        if self.clips is not None:
            model = with_spotter(model, self.clips, self.dataset.labels)
        # A model has fewer vectors than its size where the rows allow no more.
        chosen = min((point.size for point in found.curve if point.size >= model.n_vectors), default=None)
        tried = [
            Tried(point.size, point.score, point.standard_error, point.margin, chosen=point.size == chosen)
            for point in found.curve
        ]
        left_out = np.setdiff1d(np.arange(len(self.dataset.labels)), self.sources[learnt_from])
        return TableFit(model, tried, left_out=tuple(left_out.tolist()))


def _slips(labels: Floats, found: CompactFit) -> Indices:
    """Return the rows of the far labels, if tuning held out several of them and foretold hardly any.

    Otherwise those labels may be true.
    """
    far = far_rows(labels)
    is_far = np.isin(found.held_out, far)
    if is_far.sum() <= MOST_LONE_ROWS:
        return far[:0]
    missed = is_missed(labels[found.held_out], found.held_out_outputs[:, 0])[is_far]
    return far if missed.mean() > NEARLY_ALL else far[:0]


def row_weights(dataset: Dataset) -> Floats:
    return np.ones(len(dataset.labels)) if dataset.weights is None else dataset.weights


def balanced(weights: Floats, labels: np.ndarray) -> Floats:
    """Return the weights, changed so that each class has the same in all."""
    return weights / np.bincount(labels, weights)[labels]
