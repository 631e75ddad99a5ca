"""kmp-compact as a scikit-learn estimator, and as a path for experiments."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight

from ..core.arrays import Floats, Indices
from ..core.path import Path, Stop
from ..core.problem import OneVsRest, Regression
from ..solvers.compact.fit import fit_compact
from ..solvers.compact.tuning import MAX_VECTORS
from .base import KernelEstimator, seed_of
from .sklearn_private import Interval, StrOptions, checked_weights

IMPOSSIBLE = -1e3  # the log-odds of a class that has no weight


class CompactKernelClassifier(ClassifierMixin, KernelEstimator):
    """A Gaussian-kernel classifier with a handful of freely placed vectors. It scales and tunes itself.

    Parameters
    ----------
    n_vectors : the most vectors, for all classes together. None takes the smallest size whose held-out accuracy is
        within one standard error of the best.
    class_weight : None, "balanced", or a weight for each class. Probabilities are those of the weighted data.
    random_state : seeds the folds and the samples of rows.

    Attributes
    ----------
    n_vectors_ : the number of vectors in the model.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_vectors": [Interval(Integral, 1, MAX_VECTORS, closed="both"), None],
        "class_weight": [dict, StrOptions({"balanced"}), None],
        "random_state": ["random_state"],
    }

    def __init__(self, n_vectors: int | None = None, *, class_weight: Any = None, random_state: Any = 0) -> None:
        self.n_vectors, self.class_weight, self.random_state = n_vectors, class_weight, random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, labels = self._training_arrays(X, y)
        weights = checked_weights(sample_weight, X)
        if self.class_weight == "balanced":
            weights = weights / np.maximum(np.bincount(labels, weights), np.finfo(float).tiny)[labels]
        elif self.class_weight:
            of_class = compute_class_weight(self.class_weight, classes=self.classes_, y=self.classes_[labels])
            weights = weights * of_class[labels]
        if not np.all((weights >= 0) & np.isfinite(weights)):
            raise ValueError("class weights must be finite and not negative")
        kept = slice(None) if weights.all() else weights > 0
        self._weighted_classes, labels = np.unique(labels[kept], return_inverse=True)
        if len(self._weighted_classes) < 2:
            raise ValueError("only one class has any weight, and a classifier needs two or more")
        self._problem = OneVsRest(len(self._weighted_classes))
        seed = seed_of(self.random_state)
        fit = fit_compact(X[kept], labels, self._problem, weights=weights[kept], size=self.n_vectors, seed=seed)
        self._model = fit.model
        self.n_vectors_ = len(self._model.centres)
        return self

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


def compact_path(
    X: Floats, labels: np.ndarray, sizes: Sequence[int], seed: int, groups: Indices | None = None, numeric: bool = False
) -> Path:
    """What the estimators give at each size, each tuned afresh."""
    problem = Regression() if numeric else OneVsRest(labels.max() + 1)
    models = [fit_compact(X, labels, problem, groups=groups, size=size, seed=seed).model for size in sizes]
    used = np.array([len(model.centres) for model in models])
    return Path(models, used, Stop.SIZE if used[-1] == sizes[-1] else Stop.RANK, problem)
