"""kmp-compact as scikit-learn estimators."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted

from ..core.arrays import Floats
from ..core.table_model import TableModel, rare_class
from ..core.windows import FEWEST_ROWS, Spans, runs
from ..datasets.dataset import Dataset
from ..datasets.groups import are_enough_files
from ..solvers.compact.fit import MAX_VECTORS
from ..training.outcomes import IMPOSSIBLE
from ..training.table_fit import fit_table, holdout_of
from ..training.trainer import FitSettings
from ..training.window_length import WindowOption, in_windows
from .base import (
    KernelEstimator,
    KernelRegressor,
    as_table,
    checked_weights,
    input_names,
    seed_of,
    typed_columns,
    unlike,
)
from .parameters import FLAG, NONE, SEED, Rule, instance_of, one_of, whole


class _CompactEstimator(KernelEstimator):
    n_vectors: int | None
    quantiles: bool
    window: WindowOption | None
    random_state: Any

    _rules: ClassVar[dict[str, Rule]] = {
        "n_vectors": whole(1, MAX_VECTORS) | NONE,
        "quantiles": FLAG,
        "window": whole(FEWEST_ROWS) | one_of(["file", "auto"]) | NONE,
        "random_state": SEED,
    }

    def _fit_weighted(
        self,
        X: Any,
        labels: np.ndarray,
        weights: Floats,
        groups: Any,
        classes: Sequence[str] = (),
        balanced: bool = False,
    ) -> Self:
        """Fit to the rows, or the recordings, that have any weight. A class's label is its position in `classes`."""
        table, entries = self._training_table(X)
        if self.window is not None and groups is None and are_enough_files(np.arange(len(labels)), labels):
            groups = np.arange(len(labels))  # Each recording is held out whole.
        check_consistent_length(range(entries[-1] + 1), labels, groups)
        has_weight = weights[entries] > 0
        kept = entries[has_weight]
        dataset = Dataset(
            table[has_weight],
            labels[kept],
            tuple(classes),
            groups=None if groups is None else pd.factorize(column_or_1d(groups)[kept], use_na_sentinel=False)[0],
            weights=weights[kept],
            files=None if self.window is None else pd.Categorical(kept).rename_categories("X[{}]".format),
        )
        settings = FitSettings(self.n_vectors, balanced, seed_of(self.random_state), self.quantiles)
        if self.window is not None:
            shortest_recording = int(np.bincount(entries).min())
            dataset = in_windows(dataset, self.window, "auto", settings, longest=shortest_recording)
        fitted = fit_table(dataset, holdout_of(dataset), settings)
        if fitted.left_out:
            count = len(fitted.left_out)
            warnings.warn(f"{count} of the targets lie far from the rest, and are not learnt from", stacklevel=3)
        self._fitted, self._model, self._problem = fitted.model, fitted.model.model, fitted.model.problem
        self.n_vectors_ = fitted.model.n_vectors
        self.unused_features_ = np.flatnonzero([column.unused for column in fitted.model.encoding.inputs])
        self.size_scores_ = {tried.vectors: tried.score for tried in fitted.tried}
        return self

    def _training_table(self, X: Any) -> tuple[pd.DataFrame, np.ndarray]:
        """Return X as one table, and for each of its rows the position in X of that row or of its recording."""
        if self.window is None:
            table = typed_columns(as_table(self, X, reset=True))
            return table, np.arange(len(table))
        readings, recordings = self._stacked(X, reset=True)
        _check_lengths(recordings, self.window if isinstance(self.window, Integral) else FEWEST_ROWS)
        return typed_columns(readings), np.repeat(np.arange(len(recordings.firsts)), recordings.lengths)

    def _stacked(self, X: Any, reset: bool) -> tuple[pd.DataFrame, Spans]:
        """Return the recordings as one table, and the span of rows that each takes up."""
        if isinstance(X, pd.DataFrame) or not len(X) or any(np.ndim(recording) != 2 for recording in X):
            raise ValueError("with a window, X is a list of recordings, each a table with a column for each channel")
        tables = [as_table(self, recording, reset and place == 0) for place, recording in enumerate(X)]
        owners = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
        return pd.concat(tables, ignore_index=True), runs(len(owners), owners)

    def _outputs(self, X: Any) -> Floats:
        """Return the model's outputs for each row, or for each recording the mean over its windows."""
        check_is_fitted(self)
        if not self._fitted.windowing:
            return self._fitted.outputs(as_table(self, X, reset=False))
        readings, recordings = self._stacked(X, reset=False)
        _check_lengths(recordings, self._fitted.windowing.window.fewest_rows)
        table, windows = self._fitted.examples(readings, recordings)
        outputs = pd.DataFrame(self._fitted.of_statistics.outputs(table))
        recording_of_window = np.searchsorted(recordings.firsts, windows.firsts, side="right")
        return outputs.groupby(recording_of_window).mean().to_numpy()

    def _table_model(self) -> TableModel:
        names = input_names(self)
        label, named = unlike(self._label, names), hasattr(self, "feature_names_in_")
        return replace(self._fitted, label=label, file_columns=[*names, label], file_has_names=named)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _check_lengths(recordings: Spans, needed: Any) -> None:
    if len(short := np.flatnonzero(recordings.lengths < needed)):
        raise ValueError(f"X[{short[0]}] is shorter than a window of {needed} rows")


class CompactKernelRegressor(KernelRegressor, _CompactEstimator):
    """A Gaussian-kernel regressor with a handful of freely placed vectors. It scales and tunes itself.

    X may have gaps, and a DataFrame may also have columns of text and of categories.

    Parameters
    ----------
    n_vectors : the most vectors. None takes the smallest size whose held-out R² is within one standard error of the
        best.
    quantiles : whether it may even out skewed features, which makes an exported model larger.
    window : a number of rows, "file" for a whole recording, or "auto" to try a few lengths. X is then a list of
        recordings, each a table of readings, and y, the weights, the groups and the predictions have an entry for each.
    random_state : seeds the folds and the samples of rows.

    Attributes
    ----------
    n_vectors_ : the number of vectors in the model.
    unused_features_ : the positions of the columns that it does not need. X keeps them, and they may hold anything
        when predicting.
    size_scores_ : the held-out R² of each size tried. It chose the settings, so it is a little optimistic.
    """

    def __init__(
        self,
        n_vectors: int | None = 16,
        *,
        quantiles: bool = True,
        window: WindowOption | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_vectors, self.quantiles, self.window, self.random_state = n_vectors, quantiles, window, random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows with the same value in `groups` are held out together in tuning. By default, copies of a row are."""
        targets = self._training_labels(y)
        return self._fit_weighted(X, targets, checked_weights(sample_weight, len(targets)), groups)


class CompactKernelClassifier(ClassifierMixin, _CompactEstimator):
    """A Gaussian-kernel classifier with a handful of freely placed vectors. It scales and tunes itself.

    X may have gaps, and a DataFrame may also have columns of text and of categories.

    Parameters
    ----------
    n_vectors : the most vectors, for all classes together. None takes the smallest size whose held-out accuracy is
        within one standard error of the best.
    class_weight : None, "balanced", or a weight for each class. Probabilities are those of the weighted data.
    quantiles : whether it may even out skewed features, which makes an exported model larger.
    window : a number of rows, "file" for a whole recording, or "auto" to try a few lengths. X is then a list of
        recordings, each a table of readings, and y, the weights, the groups and the predictions have an entry for each.
    random_state : seeds the folds and the samples of rows.

    Attributes
    ----------
    n_vectors_ : the number of vectors in the model.
    unused_features_ : the positions of the columns that it does not need. X keeps them, and they may hold anything
        when predicting.
    size_scores_ : the held-out accuracy of each size tried. It chose the settings, so it is a little optimistic.
    """

    _rules: ClassVar[dict[str, Rule]] = _CompactEstimator._rules | {
        "class_weight": instance_of(dict) | one_of(["balanced"]) | NONE
    }

    def __init__(
        self,
        n_vectors: int | None = None,
        *,
        class_weight: Any = None,
        quantiles: bool = True,
        window: WindowOption | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_vectors, self.class_weight = n_vectors, class_weight
        self.quantiles, self.window, self.random_state = quantiles, window, random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows with the same value in `groups` are held out together in tuning. By default, copies of a row are."""
        labels = self._training_labels(y)
        weights = checked_weights(sample_weight, len(labels))
        if isinstance(self.class_weight, dict):
            of_class = compute_class_weight(self.class_weight, classes=self.classes_, y=self.classes_[labels])
            weights = weights * of_class[labels]
        if not np.all((weights >= 0) & np.isfinite(weights)):
            raise ValueError("class weights must be finite and not negative")
        self._weighted_classes = np.unique(labels[weights > 0])
        if len(self._weighted_classes) < 2:
            raise ValueError("only one class has any weight, and a classifier needs two or more")
        self._rare = rare_class(labels)
        classes = [str(name) for name in self.classes_[self._weighted_classes]]
        positions = np.searchsorted(self._weighted_classes, labels)
        return self._fit_weighted(X, positions, weights, groups, classes, balanced=self.class_weight == "balanced")

    def _table_model(self) -> TableModel:
        return replace(super()._table_model(), rare=self._rare)  # A class stays rare, whatever weight it is given.

    def _log_odds(self, X: Any) -> Floats:
        outputs = self._outputs(X)
        scores = np.full((len(outputs), len(self.classes_)), IMPOSSIBLE)
        scores[:, self._weighted_classes] = self._problem.scores(outputs)
        return scores

    def decision_function(self, X: Any) -> Floats:
        scores = self._log_odds(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: Any) -> Floats:
        return softmax(self._log_odds(X), axis=1)

    def predict(self, X: Any) -> np.ndarray:
        chosen = self.predict_proba(X).argmax(axis=1)
        return self.classes_[chosen]
