"""kmp-compact as scikit-learn estimators."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted

from ..core.arrays import Floats, Indices
from ..core.encoding import Encoding
from ..core.problem import OneVsRest, Regression
from ..core.table_model import Familiar, TableModel, rare_class
from ..core.windowing import Windowing
from ..core.windows import FEWEST_ROWS, FEWEST_VECTORS, Length, Spans, runs
from ..evaluation.copies import coded
from ..evaluation.holdout import find_holdout
from ..solvers.compact.fit import MAX_VECTORS, fit_compact
from .base import KernelEstimator, KernelRegressor, as_table, checked_weights, seed_of, typed_columns
from .parameters import FLAG, NONE, SEED, Rule, instance_of, one_of, whole

IMPOSSIBLE = -1e3  # the log-odds of a class that has no weight


class _CompactEstimator(KernelEstimator):
    n_vectors: int | None
    quantiles: bool
    window: Length | None
    random_state: Any

    _rules: ClassVar[dict[str, Rule]] = {
        "n_vectors": whole(1, MAX_VECTORS) | NONE,
        "quantiles": FLAG,
        "window": whole(FEWEST_ROWS) | one_of(["file"]) | NONE,
        "random_state": SEED,
    }

    def _fit_weighted(self, X: Any, labels: np.ndarray, weights: Floats, groups: Any) -> Self:
        """On the rows, or recordings, that have any weight."""
        if self.window is None:
            table, windowing = typed_columns(as_table(self, X, reset=True)), None
            owners = np.arange(len(table))
        else:
            readings, recordings = self._stacked(X, reset=True)
            windowing = Windowing.learn(typed_columns(readings), self.window, recordings)
            table, owners = _windows(windowing, readings, recordings)
            groups = np.arange(len(labels)) if groups is None else groups
        check_consistent_length(range(owners[-1] + 1), labels, groups)
        table, owners = table[weights[owners] > 0], owners[weights[owners] > 0]
        groups = None if groups is None else column_or_1d(groups)[owners]
        encoding = Encoding.learn(table)
        features = encoding.apply(table)
        fit = fit_compact(
            features,
            labels[owners],
            self._problem,
            weights=weights[owners],
            holdout=find_holdout(coded(table), labels[owners], self._problem.numeric, groups=groups),
            size=self.n_vectors,
            fewest=FEWEST_VECTORS if windowing else 1,
            seed=seed_of(self.random_state),
            quantiles=self.quantiles,
            input_of=encoding.owners,
        )
        self._model, self._familiar = fit.model, Familiar.learn(fit.model, features)
        self._encoding = replace(encoding, windowing=windowing).using(fit.model.transform.used)
        self.n_vectors_ = len(fit.model.centres)
        self.unused_features_ = np.flatnonzero([column.unused for column in self._encoding.inputs])
        self.size_scores_ = {point.size: point.score for point in fit.curve}
        return self

    def _stacked(self, X: Any, reset: bool) -> tuple[pd.DataFrame, Spans]:
        """The recordings as one table, and where each lies."""
        if isinstance(X, pd.DataFrame) or not len(X) or any(np.ndim(one) != 2 for one in X):
            raise ValueError("with a window, X is a list of recordings, each a table with a column for each channel")
        tables = [as_table(self, one, reset and place == 0) for place, one in enumerate(X)]
        owners = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
        return pd.concat(tables, ignore_index=True), runs(len(owners), owners)

    def _outputs(self, X: Any) -> Floats:
        """A recording's are the mean of its windows'."""
        check_is_fitted(self)
        model = super()._table_model()
        if not model.windowing:
            return model.outputs(as_table(self, X, reset=False))
        table, owners = _windows(model.windowing, *self._stacked(X, reset=False))
        return pd.DataFrame(model.of_statistics.outputs(table)).groupby(owners).mean().to_numpy()

    def _input_encoding(self) -> Encoding:
        return self._encoding

    def _table_model(self) -> TableModel:
        return replace(super()._table_model(), familiar=self._familiar, calibrated=True)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _windows(windowing: Windowing, readings: pd.DataFrame, recordings: Spans) -> tuple[pd.DataFrame, Indices]:
    """The statistics of each window, and its recording."""
    if len(short := np.flatnonzero(recordings.lengths < windowing.window.fewest_rows)):
        raise ValueError(f"X[{short[0]}] is shorter than a window of {windowing.window.fewest_rows} rows")
    table = windowing.statistics(readings, recordings)
    return table, np.searchsorted(recordings.firsts, table.index, side="right") - 1


class CompactKernelRegressor(KernelRegressor, _CompactEstimator):
    """A Gaussian-kernel regressor with a handful of freely placed vectors. It scales and tunes itself.

    X may have gaps, and a DataFrame may also have columns of text and of categories.

    Parameters
    ----------
    n_vectors : the most vectors. None takes the smallest size whose held-out R² is within one standard error of the
        best.
    quantiles : whether it may even out skewed features, which makes an exported model larger.
    window : a number of rows, or "file" for a whole recording. X is then a list of recordings, each a table of
        readings, and y, the weights, the groups and the predictions have an entry for each recording.
    random_state : seeds the folds and the samples of rows.

    Attributes
    ----------
    n_vectors_ : the number of vectors in the model.
    unused_features_ : the positions of the columns that it does not need. X keeps them, and they may hold anything
        when predicting.
    size_scores_ : the held-out R² of each size tried. It chose the settings, so it is a little optimistic.
    """

    def __init__(
        self, n_vectors: int | None = 16, *, quantiles: bool = True, window: Length | None = None, random_state: Any = 0
    ) -> None:
        self.n_vectors, self.quantiles, self.window, self.random_state = n_vectors, quantiles, window, random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows with the same value in `groups` are held out together in tuning. By default, copies of a row are."""
        targets = self._training_labels(y)
        self._problem = Regression()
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
    window : a number of rows, or "file" for a whole recording. X is then a list of recordings, each a table of
        readings, and y, the weights, the groups and the predictions have an entry for each recording.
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
        window: Length | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_vectors, self.class_weight = n_vectors, class_weight
        self.quantiles, self.window, self.random_state = quantiles, window, random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows with the same value in `groups` are held out together in tuning. By default, copies of a row are."""
        labels = self._training_labels(y)
        weights = checked_weights(sample_weight, len(labels))
        if self.class_weight == "balanced":
            weights = weights / np.maximum(np.bincount(labels, weights), np.finfo(float).tiny)[labels]
        elif self.class_weight:
            of_class = compute_class_weight(self.class_weight, classes=self.classes_, y=self.classes_[labels])
            weights = weights * of_class[labels]
        if not np.all((weights >= 0) & np.isfinite(weights)):
            raise ValueError("class weights must be finite and not negative")
        self._weighted_classes = np.unique(labels[weights > 0])
        if len(self._weighted_classes) < 2:
            raise ValueError("only one class has any weight, and a classifier needs two or more")
        self._problem, self._rare = OneVsRest(len(self._weighted_classes)), rare_class(labels)
        return self._fit_weighted(X, np.searchsorted(self._weighted_classes, labels), weights, groups)

    def _table_model(self) -> TableModel:
        classes = [str(name) for name in self.classes_[self._weighted_classes]]
        return replace(super()._table_model(), classes=classes, rare=self._rare)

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
