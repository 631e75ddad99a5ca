"""What the estimators share: checking their input, and holding a fitted model."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, is_regressor
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..core.arrays import Floats
from ..core.encoding import number_facts
from ..core.model import Model
from ..core.problem import Problem
from .parameters import check_parameters

FILL_ROWS = 10_000  # enough for a median


class KernelEstimator(BaseEstimator):
    """An estimator whose `fit` leaves a model and its problem. Predicting and saving use those, never the settings."""

    _model: Model
    _problem: Problem

    def _training_arrays(self, X: Any, y: Any) -> tuple[Floats, np.ndarray]:
        name = getattr(y, "name", None)
        X, labels = training_arrays(self, X, y)
        # A saved model needs a name for its label, and values for gaps.
        self._label = name if isinstance(name, str) and name else "label"
        self._input_facts = number_facts(X, FILL_ROWS)
        return X, labels

    def _outputs(self, X: Any) -> Floats:
        X = prediction_array(self, X)
        return self._model.outputs(X)

    def _model_classes(self) -> np.ndarray:
        """The classes that the model's class numbers stand for."""
        return getattr(self, "classes_", np.array([]))


def training_arrays(estimator: BaseEstimator, X: Any, y: Any) -> tuple[Floats, np.ndarray]:
    """X, and the numeric target or each row's position in `classes_`, which this sets."""
    check_parameters(estimator)
    X, y = validate_data(estimator, X, y, dtype=np.float64, order="C", y_numeric=is_regressor(estimator))
    if is_regressor(estimator):
        return X, y.astype(float)
    check_classification_targets(y)
    estimator.classes_, labels = np.unique(y, return_inverse=True)
    if len(estimator.classes_) < 2:
        raise ValueError("y holds only one class, and a classifier needs two or more")
    return X, labels


def prediction_array(estimator: BaseEstimator, X: Any) -> Floats:
    check_is_fitted(estimator)
    return validate_data(estimator, X, dtype=np.float64, reset=False)


def seed_of(random_state: Any) -> int:
    return int(random_state if isinstance(random_state, Integral) else check_random_state(random_state).randint(2**31))
