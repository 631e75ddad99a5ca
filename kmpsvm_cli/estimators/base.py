"""What the estimators share: checking their input, and holding a fitted model."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_regressor
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..core.arrays import Floats
from ..core.columns import GAPS, number_columns, number_facts
from ..core.encoding import Encoding
from ..core.model import Model
from ..core.problem import Problem
from ..core.table_model import TableModel
from .parameters import check_parameters

FILL_ROWS = 10_000  # enough for a median


class KernelEstimator(BaseEstimator):
    """An estimator whose `fit` leaves a model and its problem. Predicting and saving use those, never the settings."""

    _model: Model
    _problem: Problem

    def _training_labels(self, y: Any) -> np.ndarray:
        """Return the numeric target, or each row's position in `classes_`, which this sets.

        Call it before reading X.
        """
        check_parameters(self)
        name = getattr(y, "name", None)
        self._label = name if isinstance(name, str) and name else "label"
        y = validate_data(self, y=y, y_numeric=is_regressor(self))
        if is_regressor(self):
            return y.astype(float)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y holds only one class, and a classifier needs two or more")
        return labels

    def _training_arrays(self, X: Any, y: Any) -> tuple[Floats, np.ndarray]:
        """Return X and the labels as checked arrays, for an estimator that takes X as given."""
        labels = self._training_labels(y)
        X, labels = validate_data(self, X, labels, dtype=np.float64, order="C")
        self._input_facts = number_facts(X, FILL_ROWS)  # A saved model needs values for gaps.
        return X, labels

    def _outputs(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self._model.outputs(validate_data(self, X, dtype=np.float64, reset=False))

    def _table_model(self) -> TableModel:
        """Return the model that `save_model` writes."""
        names = input_names(self)
        label = unlike(self._label, names)
        classes = [str(name) for name in getattr(self, "classes_", [])]
        named = hasattr(self, "feature_names_in_")
        encoding = Encoding(number_columns(names, self._input_facts))
        return TableModel(
            self._model, self._problem, label, classes, encoding, [*names, label], named, calibrated=False
        )


class KernelClassifier(ClassifierMixin, KernelEstimator):
    def decision_function(self, X: Any) -> Floats:
        outputs = self._outputs(X)
        return outputs[:, 0] if len(self.classes_) == 2 else self._problem.scores(outputs)

    def predict(self, X: Any) -> np.ndarray:
        outputs = self._outputs(X)
        return self.classes_[self._problem.predictions(outputs)]


class KernelRegressor(RegressorMixin, KernelEstimator):
    def predict(self, X: Any) -> Floats:
        return self._outputs(X)[:, 0]


def unlike(label: str, names: list[str]) -> str:
    """Return the label's name, lengthened until no input has it."""
    while label in names:
        label += "_"
    return label


def input_names(estimator: BaseEstimator) -> list[str]:
    if hasattr(estimator, "feature_names_in_"):
        return list(estimator.feature_names_in_)
    return [f"x{j + 1}" for j in range(estimator.n_features_in_)]


def as_table(estimator: BaseEstimator, X: Any, reset: bool) -> pd.DataFrame:
    """Return X as a table under the estimator's `input_names`, which `reset` sets.

    Only a DataFrame may hold more than numbers.
    """
    if isinstance(X, pd.DataFrame) and X.size:
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        return X.set_axis(input_names(estimator), axis=1).reset_index(drop=True)
    X = validate_data(estimator, X, reset=reset, dtype=np.float64, ensure_all_finite=False)
    return pd.DataFrame(X, columns=input_names(estimator), copy=False)


def typed_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with columns of floats or of text, and NaN for a gap, as in a training file."""
    if not (table.dtypes == np.float64).all():
        table = pd.DataFrame({name: _typed_column(name, values) for name, values in table.items()})
    if np.isinf(table.select_dtypes("number").to_numpy()).any():
        raise ValueError("X holds infinity; a gap is NaN or None")
    return table


def _typed_column(name: str, values: pd.Series) -> pd.Series:
    kind = pd.api.types.infer_dtype(values)
    if kind in ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty"):
        return pd.Series(values.to_numpy(float, na_value=np.nan))
    if kind not in ("string", "categorical"):
        raise ValueError(f"the column {name!r} holds {kind} values; make it numbers, text or a category, or drop it")
    texts = values.astype(object).map(lambda value: str(value).strip(), na_action="ignore")
    return texts.mask(texts.isin(GAPS)).astype(object)


def checked_weights(sample_weight: Any, n_rows: int) -> Floats:
    if sample_weight is None or isinstance(sample_weight, Real):
        sample_weight = np.full(n_rows, 1.0 if sample_weight is None else sample_weight)
    weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, and {(n_rows,)} is needed")
    if (weights < 0).any() or not weights.any():
        raise ValueError("sample_weight must not be negative, and not every weight may be zero")
    return weights


def seed_of(random_state: Any) -> int:
    return int(random_state if isinstance(random_state, Integral) else check_random_state(random_state).randint(2**31))
