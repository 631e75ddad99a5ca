"""Any scikit-learn estimator as a method. Its constructor's arguments are its options."""

import inspect
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import ConfigDict, model_serializer, model_validator
from sklearn.base import is_classifier, is_regressor

from ..core.arrays import Floats
from ..core.errors import ConfigError
from ..core.path import Stop
from .fields import Section, plain
from .method import Method, Request


@dataclass(frozen=True)
class EstimatorPath:
    estimator: Any
    stop: str = Stop.CONVERGED

    @property
    def n_used(self) -> np.ndarray:
        """Its vectors, if it has such a thing."""
        if hasattr(self.estimator, "support_vectors_"):
            return np.array([len(getattr(self.estimator, "support_", self.estimator.support_vectors_))])
        return np.array([getattr(self.estimator, "n_vectors_", np.nan)])

    @property
    def graded(self) -> bool:
        return hasattr(self.estimator, "predict_proba") or hasattr(self.estimator, "decision_function")

    def predictions(self, X: Floats) -> np.ndarray:
        """Not always the class with the largest score."""
        return np.reshape(self.estimator.predict(X), (len(X), 1))

    def decisions(self, X: Floats) -> Floats:
        if is_regressor(self.estimator):
            return self.predictions(X)
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(X)[:, None]
        scores = self.estimator.decision_function(X)
        return (np.column_stack([-scores, scores]) if scores.ndim == 1 else scores)[:, None]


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
        return kind(**arguments)

    class Arguments(Section):
        model_config = ConfigDict(extra="allow")
        accepted: ClassVar[list[str]] = own_names

        @model_validator(mode="after")
        def _valid(self) -> Self:
            _check_arguments(build(self._given(), 0))
            return self

        @model_serializer
        def _given(self) -> dict[str, Any]:
            return plain(self.model_extra)

    def fit(X: Floats, y: np.ndarray, request: Request) -> EstimatorPath:
        with warnings.catch_warnings(action="ignore"):  # A grid would print each one hundreds of times.
            return EstimatorPath(build(request.options, request.seed).fit(X, y))

    task = "classify" if is_classifier(example) else "regress"
    return Method(fit, (), sized=False, options=Arguments, multiclass=True, memory=lambda *_: 0, tasks=(task,))
