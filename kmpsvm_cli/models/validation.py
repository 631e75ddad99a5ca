"""Checks that the estimators share."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..solvers.kernel import Floats, Indices


def training_arrays(estimator: BaseEstimator, X: Any, y: Any) -> tuple[Floats, Indices]:
    """X, and each row's position in `classes_`, which this sets."""
    estimator._validate_params()
    X, y = validate_data(estimator, X, y, dtype=np.float64, order="C")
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
