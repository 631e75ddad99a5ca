"""Any scikit-learn estimator as a method. Its parameters are its options."""

import inspect
import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar, Self

import numpy as np
import yaml
from pydantic import ConfigDict, model_serializer, model_validator
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline

from ..core.arrays import Floats
from ..core.errors import ConfigError
from ..core.path import ModelPath, Stop
from .fields import Section, plain
from .method import Method, Request


class EstimatorPath(ModelPath):
    """A fitted estimator. Its size is its vectors, if it has such a thing."""

    def __init__(self, estimator: Any) -> None:
        last_step = estimator[-1] if isinstance(estimator, Pipeline) else estimator
        size = getattr(last_step, "n_vectors_", np.nan)
        if hasattr(last_step, "support_vectors_"):
            size = len(getattr(last_step, "support_", last_step.support_vectors_))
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
    """Return the number of the class that a config names, which YAML may have read as a number or as true or false."""
    if str(label) in class_names:
        return class_names.index(str(label))
    for number, name in enumerate(class_names):
        with suppress(yaml.YAMLError):
            read = yaml.safe_load(name)
            if read == label and isinstance(read, bool) == isinstance(label, bool):
                return number
    return None


def is_estimator(found: Any) -> bool:
    """Tell whether this is a scikit-learn estimator, or the class of one."""
    return all(hasattr(found, name) for name in ("fit", "predict", "get_params")) or isinstance(found, BaseEstimator)


def _check_arguments(estimator: Any) -> None:
    """Refuse an estimator's invalid arguments.

    scikit-learn checks them in `fit` before it looks at the rows, and only that error is of both the types tested.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            estimator.fit(None, None)
    except Exception as error:
        if isinstance(error, ValueError) and isinstance(error, TypeError):
            raise


def estimator_method(given: Any) -> Method:
    """Make a method of an estimator's class, or of an estimator that is already configured, such as a pipeline."""
    name = given.__name__ if inspect.isclass(given) else type(given).__name__
    try:
        example = _built(given, {})
    except TypeError as error:
        advice = f"in Python give a configured one, as in {name}(...), or name a module's variable that holds one"
        raise ConfigError(f"{name} cannot be built from a config ({error}); {advice}") from None
    if not (is_classifier(example) or is_regressor(example)):
        raise ConfigError(f"{name} is neither a classifier nor a regressor")

    class Arguments(Section):
        model_config = ConfigDict(extra="allow")
        accepted: ClassVar[list[str]] = list(example.get_params())  # A pipeline's are named as in `svc__C`.
        takes_any: ClassVar[bool] = inspect.getfullargspec(type(example)).varkw is not None

        @model_validator(mode="after")
        def _valid(self) -> Self:
            try:
                json.dumps(self._given())
            except TypeError:
                raise ValueError(
                    "expected numbers, text or lists; set any other value in the estimator itself"
                ) from None
            _check_arguments(_built(given, self._given()))
            return self

        @model_serializer
        def _given(self) -> dict[str, Any]:
            return plain(self.model_extra)

    def fit(X: Floats, y: np.ndarray, request: Request) -> EstimatorPath:
        estimator = _built(given, request.options)
        estimator.set_params(**dict(_adjustments(estimator, request, y)))
        with warnings.catch_warnings(action="ignore"):  # A grid would print each one hundreds of times.
            return EstimatorPath(estimator.fit(X, y))

    task = "classify" if is_classifier(example) else "regress"
    return Method(fit, (), sized=False, options=Arguments, multiclass=True, memory=lambda *_: 0, tasks=(task,))


def _built(given: Any, arguments: Mapping[str, Any]) -> Any:
    return given(**arguments) if inspect.isclass(given) else clone(given).set_params(**arguments)


def _adjustments(estimator: Any, request: Request, y: np.ndarray) -> Iterator[tuple[str, Any]]:
    """Yield the parameters that an experiment must set, in the estimator and in each step or estimator inside it."""
    for key, value in estimator.get_params().items():
        name = key.rpartition("__")[2]
        if name == "random_state" and value is None:
            yield key, request.seed
        elif name == "n_jobs":  # A task has one core.
            yield key, 1
        elif name == "decision_function_shape":  # Only a score for each class can give an AUC.
            yield key, "ovr"
        elif name == "class_weight" and isinstance(value, dict):  # The estimator sees numbers in place of the labels.
            numbered = {class_number(label, request.class_names): weight for label, weight in value.items()}
            yield key, {number: numbered.get(number, 1.0) for number in range(y.max() + 1)}
