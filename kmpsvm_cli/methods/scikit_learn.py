"""Any scikit-learn estimator as a method. Its constructor's arguments are its options."""

import inspect
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar, Self

import numpy as np
import yaml
from pydantic import ConfigDict, model_serializer, model_validator
from sklearn.base import is_classifier, is_regressor

from ..core.arrays import Floats
from ..core.errors import ConfigError
from ..core.path import ModelPath, Stop
from .fields import Section, plain
from .method import Method, Request


class EstimatorPath(ModelPath):
    """A fitted estimator. Its size is its vectors, if it has such a thing."""

    def __init__(self, estimator: Any) -> None:
        size = getattr(estimator, "n_vectors_", np.nan)
        if hasattr(estimator, "support_vectors_"):
            size = len(getattr(estimator, "support_", estimator.support_vectors_))
        super().__init__([], np.array([size]), Stop.CONVERGED)
        self.estimator = estimator

    @property
    def graded(self) -> bool:
        return hasattr(self.estimator, "predict_proba") or hasattr(self.estimator, "decision_function")

    def predictions(self, X: Floats) -> np.ndarray:
        return np.reshape(self.estimator.predict(X), (len(X), 1))

    def decisions(self, X: Floats) -> Floats:
        if is_regressor(self.estimator):
            return self.predictions(X)
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(X)[:, None]
        scores = self.estimator.decision_function(X)
        return (np.column_stack([-scores, scores]) if scores.ndim == 1 else scores)[:, None]


def class_number(label: Any, class_names: Sequence[str]) -> int | None:
    """YAML may have read the user's label as a number, or as true or false."""
    if str(label) in class_names:
        return class_names.index(str(label))
    for number, name in enumerate(class_names):
        with suppress(yaml.YAMLError):
            read = yaml.safe_load(name)
            if read == label and isinstance(read, bool) == isinstance(label, bool):
                return number
    return None


def is_estimator_class(found: Any) -> bool:
    return inspect.isclass(found) and all(hasattr(found, name) for name in ("fit", "predict", "get_params"))


def _check_arguments(estimator: Any) -> None:
    """scikit-learn checks them in `fit` before it looks at the rows, and only that error is of both these types."""
    try:
        with warnings.catch_warnings(action="ignore"):
            estimator.fit(None, None)
    except Exception as error:
        if isinstance(error, ValueError) and isinstance(error, TypeError):
            raise


def estimator_method(kind: type) -> Method:
    try:
        example = kind()
    except TypeError as error:
        raise ConfigError(f"{kind.__name__} cannot be built from a config ({error}); wrap it in a Method") from None
    if not (is_classifier(example) or is_regressor(example)):
        raise ConfigError(f"{kind.__name__} is neither a classifier nor a regressor")
    own_names = list(example.get_params(deep=False))

    def build(arguments: Mapping[str, Any], seed: int) -> Any:
        arguments = dict(arguments)
        if "random_state" in own_names and arguments.get("random_state") is None:
            arguments["random_state"] = seed
        if "n_jobs" in own_names:
            arguments["n_jobs"] = 1
        if arguments.get("decision_function_shape") == "ovo":  # Only a score for each class can give an AUC.
            arguments["decision_function_shape"] = "ovr"
        return kind(**arguments)

    class Arguments(Section):
        model_config = ConfigDict(extra="allow")
        accepted: ClassVar[list[str]] = own_names
        takes_any: ClassVar[bool] = inspect.getfullargspec(kind).varkw is not None

        @model_validator(mode="after")
        def _valid(self) -> Self:
            _check_arguments(build(self._given(), 0))
            return self

        @model_serializer
        def _given(self) -> dict[str, Any]:
            return plain(self.model_extra)

    def fit(X: Floats, y: np.ndarray, request: Request) -> EstimatorPath:
        arguments = dict(request.options)
        if isinstance(weights := arguments.get("class_weight"), dict):
            numbered = {class_number(label, request.class_names): weight for label, weight in weights.items()}
            arguments["class_weight"] = {number: numbered.get(number, 1.0) for number in range(y.max() + 1)}
        with warnings.catch_warnings(action="ignore"):  # A grid would print each one hundreds of times.
            return EstimatorPath(build(arguments, request.seed).fit(X, y))

    task = "classify" if is_classifier(example) else "regress"
    return Method(fit, (), sized=False, options=Arguments, multiclass=True, memory=lambda *_: 0, tasks=(task,))
