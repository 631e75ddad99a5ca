"""kmp-compact as scikit-learn estimators."""

from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import assert_all_finite, check_consistent_length, column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted, validate_data

from ..core.arrays import Floats
from ..core.problem import OneVsRest, Regression
from ..evaluation.holdout import find_holdout
from ..solvers.compact.fit import MAX_VECTORS, fit_compact
from .base import KernelEstimator, seed_of
from .sklearn_private import Interval, StrOptions, checked_weights

IMPOSSIBLE = -1e3  # the log-odds of a class that has no weight


class _CompactEstimator(KernelEstimator):
    n_vectors: int | None
    quantiles: bool
    random_state: Any

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_vectors": [Interval(Integral, 1, MAX_VECTORS, closed="both"), None],
        "quantiles": ["boolean"],
        "random_state": ["random_state"],
    }

    def _fit_weighted(self, X: Floats, labels: np.ndarray, weights: Floats, groups: Any) -> Self:
        """On the rows that have any weight."""
        kept = slice(None) if weights.all() else weights > 0
        if groups is not None:
            check_consistent_length(X, groups)
            groups = column_or_1d(groups)[kept]
        fit = fit_compact(
            X[kept],
            labels[kept],
            self._problem,
            weights=weights[kept],
            holdout=find_holdout(X[kept], labels[kept], self._problem.numeric, groups=groups),
            size=self.n_vectors,
            seed=seed_of(self.random_state),
            quantiles=self.quantiles,
        )
        self._model = fit.model
        self.n_vectors_ = len(fit.model.centres)
        self.unused_features_ = np.flatnonzero(fit.model.transform.factors == 0)
        self.size_scores_ = {point.size: point.score for point in fit.curve}
        return self

    def _outputs(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False, ensure_all_finite=False)
        if not np.isfinite(X).all():
            assert_all_finite(X[:, self._model.transform.used], input_name="X")
        return self._model.outputs(X)


class CompactKernelRegressor(RegressorMixin, _CompactEstimator):
    """A Gaussian-kernel regressor with a handful of freely placed vectors. It scales and tunes itself.

    Parameters
    ----------
    n_vectors : the most vectors. None takes the smallest size whose held-out R² is within one standard error of the
        best.
    quantiles : whether it may even out skewed features, which makes an exported model larger.
    random_state : seeds the folds and the samples of rows.

    Attributes
    ----------
    n_vectors_ : the number of vectors in the model.
    unused_features_ : the positions of the columns that it does not need. X keeps them, and they may hold any number
        or NaN when predicting.
    size_scores_ : the held-out R² of each size tried. It chose the settings, so it is a little optimistic.
    """

    def __init__(self, n_vectors: int | None = 16, *, quantiles: bool = True, random_state: Any = 0) -> None:
        self.n_vectors, self.quantiles, self.random_state = n_vectors, quantiles, random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows with the same value in `groups` are held out together in tuning. By default, copies of a row are."""
        X, targets = self._training_arrays(X, y)
        self._problem = Regression()
        return self._fit_weighted(X, targets, checked_weights(sample_weight, X), groups)

    def predict(self, X: Any) -> Floats:
        return self._outputs(X)[:, 0]


class CompactKernelClassifier(ClassifierMixin, _CompactEstimator):
    """A Gaussian-kernel classifier with a handful of freely placed vectors. It scales and tunes itself.

    Parameters
    ----------
    n_vectors : the most vectors, for all classes together. None takes the smallest size whose held-out accuracy is
        within one standard error of the best.
    class_weight : None, "balanced", or a weight for each class. Probabilities are those of the weighted data.
    quantiles : whether it may even out skewed features, which makes an exported model larger.
    random_state : seeds the folds and the samples of rows.

    Attributes
    ----------
    n_vectors_ : the number of vectors in the model.
    unused_features_ : the positions of the columns that it does not need. X keeps them, and they may hold any number
        or NaN when predicting.
    size_scores_ : the held-out accuracy of each size tried. It chose the settings, so it is a little optimistic.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **_CompactEstimator._parameter_constraints,
        "class_weight": [dict, StrOptions({"balanced"}), None],
    }

    def __init__(
        self, n_vectors: int | None = None, *, class_weight: Any = None, quantiles: bool = True, random_state: Any = 0
    ) -> None:
        self.n_vectors, self.class_weight = n_vectors, class_weight
        self.quantiles, self.random_state = quantiles, random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows with the same value in `groups` are held out together in tuning. By default, copies of a row are."""
        X, labels = self._training_arrays(X, y)
        weights = checked_weights(sample_weight, X)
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
        self._problem = OneVsRest(len(self._weighted_classes))
        return self._fit_weighted(X, np.searchsorted(self._weighted_classes, labels), weights, groups)

    def _model_classes(self) -> np.ndarray:
        return self.classes_[self._weighted_classes]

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
