"""The private names of scikit-learn's that the estimators use. A test fails if they change."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import _check_sample_weight

from ..core.arrays import Floats

__all__ = ["Interval", "StrOptions", "check_parameters", "checked_weights"]


def check_parameters(estimator: BaseEstimator) -> None:
    """Against the estimator's `_parameter_constraints`."""
    estimator._validate_params()


def checked_weights(sample_weight: Any, X: Floats) -> Floats:
    return _check_sample_weight(sample_weight, X, dtype=np.float64, ensure_non_negative=True)
