"""The full LS-SVM and every sparse method as scikit-learn estimators, which fit what an experiment would."""

from collections.abc import Mapping
from contextlib import suppress
from math import log2
from typing import Any, ClassVar, NamedTuple, Self, cast

import numpy as np
from sklearn.base import is_regressor

from ..core.arrays import Floats, Indices
from ..core.errors import ConfigError, suggestion
from ..core.kernels import KERNELS, Kernel, kernel_parameters
from ..core.memory import require_memory
from ..core.model import Model
from ..core.path import KernelPath
from ..evaluation.copies import copied_rows
from ..evaluation.holdout import find_holdout
from ..methods.fields import DEFAULT_AXES, validated
from ..methods.fitted import UNUSABLE, EncodedRows, FittedMethod, fit_model
from ..methods.grid_scores import best_cell, left_out_scores
from ..methods.method import Method, Request
from ..methods.registry import METHODS
from ..methods.tuners import LSSVM_LOO
from .base import KernelClassifier, KernelEstimator, KernelRegressor
from .parameters import NONE, POSITIVE, Rule, instance_of, one_of, whole

_LESS_MEMORY = "use fewer rows, or the method p-lssvm or nystroem, which need no whole kernel matrix"


class _MethodEstimator(KernelEstimator):
    def _request(self, gamma: float, C: float, options: dict[str, Any], sizes: tuple[int, ...] = ()) -> Request:
        parameters = {"log2_lambda": log2(gamma), "log2_C": log2(C)}
        numeric = is_regressor(self)
        return Request(sizes, parameters, options, seed=0, numeric=numeric, metric="rmse" if numeric else "accuracy")

    def _fit(self, method: Method, X: Floats, labels: np.ndarray, request: Request) -> Self:
        require_memory(method.memory(len(X), request), f"fitting on {len(X):,} rows", _LESS_MEMORY, MemoryError)
        holdout = find_holdout(X, labels, request.numeric, "auto" if method.tunes_itself else "rows")
        fitted = fit_model(method, EncodedRows(X, labels, holdout), request)
        first = fitted.nodes[0].paths[0]
        if first.problem:  # Its vectors have moved, so they are not training rows.
            self.support_, self._model, self._problem = np.arange(0), first.models[0], first.problem
        else:
            self.support_, self._model = _joined(fitted, X, request.kernel)
            self._problem = fitted.problem
        if not (np.isfinite(self._model.weights).all() and np.isfinite(self._model.biases).all()):
            raise ArithmeticError(UNUSABLE)
        self.support_vectors_ = self._model.centres
        self.dual_coef_, self.intercept_ = self._model.weights.T, self._model.biases
        return self


class _NodeTerms(NamedTuple):
    """The training rows that one node keeps, with their weights and the node's biases."""

    rows: Indices
    weights: Floats
    biases: Floats


def _joined(fitted: FittedMethod, X: Floats, kernel: Kernel) -> tuple[Indices, Model]:
    """Return the training rows that any node keeps, and one model on them with every node's outputs."""
    parts = []
    for node in fitted.nodes:
        if node.paths:
            path = cast(KernelPath, node.paths[0])
            parts.append(_NodeTerms(node.rows[path.rows], path.models[0].weights, path.models[0].biases))
        else:
            parts.append(_NodeTerms(node.rows[:0], np.zeros((0, 1)), np.array([node.constant])))
    kept_rows = np.concatenate([part.rows for part in parts])
    support = np.array(list(dict.fromkeys(kept_rows)), dtype=np.intp)
    columns = []
    for part in parts:
        for_all_rows = np.zeros((len(X), part.weights.shape[1]))
        for_all_rows[part.rows] = part.weights
        columns.append(for_all_rows[support])
    biases = np.concatenate([part.biases for part in parts])
    return support, Model.plain(kernel, X[support], np.hstack(columns), biases)


class _LSSVM(_MethodEstimator):
    _rules: ClassVar[dict[str, Rule]] = {"gamma": POSITIVE | NONE, "C": POSITIVE | NONE, "kernel": one_of(KERNELS)}

    def __init__(self, gamma: float | None = None, C: float | None = None, kernel: str = "gaussian") -> None:
        self.gamma, self.C, self.kernel = gamma, C, kernel

    def fit(self, X: Any, y: Any) -> Self:
        X, labels = self._training_arrays(X, y)
        has_gamma = "gamma" in kernel_parameters(self.kernel)
        gammas = _values(self.gamma if has_gamma else self.gamma or 1.0, "log2_lambda")
        Cs = _values(self.C, "log2_C")
        best = 0
        requests = [self._request(gamma, Cs[0], {"kernel": self.kernel}) for gamma in gammas]
        if len(gammas) * len(Cs) > 1:
            best = _best_by_leave_one_out(X, labels, requests, Cs)
        self.gamma_, self.C_ = float(gammas[best // len(Cs)]), float(Cs[best % len(Cs)])
        return self._fit(METHODS["lssvm"], X, labels, self._request(self.gamma_, self.C_, {"kernel": self.kernel}))


def _values(given: float | None, axis: str) -> Floats:
    return 2.0 ** np.array(DEFAULT_AXES[axis]) if given is None else np.array([float(given)])


def _best_by_leave_one_out(X: Floats, labels: np.ndarray, requests: list[Request], Cs: Floats) -> int:
    """Return the grid cell with the fewest errors, and then the least squared residuals.

    Cells are numbered with C changing fastest.
    """
    if len(X) < 2:
        raise ValueError("leave-one-out cannot tune on 1 sample; give gamma and C")
    if (copies := copied_rows(X, labels)) is not None and copies.max() > 0:
        # One row stands for its copies, which would give its answer away.
        firsts = np.sort(np.unique(copies, return_index=True)[1])
        X, labels = X[firsts], labels[firsts]
    needed = (LSSVM_LOO.memory or METHODS["lssvm"].memory)(len(X), requests[0])
    require_memory(needed, f"fitting on {len(X):,} rows", _LESS_MEMORY, MemoryError)
    scores, losses = np.full((2, len(requests), len(Cs)), np.nan)
    for line, request in enumerate(requests):
        with suppress(ArithmeticError):  # A width whose outputs overflow is passed over, as it is in an experiment.
            found = left_out_scores(LSSVM_LOO, X, labels, request, Cs)
            scores[line], losses[line] = found.scores.mean(axis=0)[:, 0], found.losses[:, 0]
    best = best_cell(scores.ravel(), losses.ravel(), requests[0].metric)
    if best is None:
        raise ValueError("no gamma and C give finite outputs; scale the features")
    return best


class _SparseLSSVM(_MethodEstimator):
    _rules: ClassVar[dict[str, Rule]] = {
        "method": instance_of(str),
        "n_vectors": whole(1),
        "gamma": POSITIVE,
        "C": POSITIVE,
        "options": instance_of(Mapping) | NONE,
    }

    def __init__(
        self,
        method: str = "p-lssvm",
        n_vectors: int = 20,
        gamma: float = 0.5,
        C: float = 1.0,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.method, self.n_vectors, self.gamma, self.C, self.options = method, n_vectors, gamma, C, options

    def fit(self, X: Any, y: Any) -> Self:
        X, labels = self._training_arrays(X, y)
        method = _sized_method(self.method, "regress" if is_regressor(self) else "classify")
        options = validated(method.options, dict(self.options or {}), "options").model_dump()
        return self._fit(method, X, labels, self._request(self.gamma, self.C, options, (int(self.n_vectors),)))


def _sized_method(name: str, task: str) -> Method:
    sized = [known for known, method in METHODS.items() if method.sized]
    if name not in METHODS:
        raise ConfigError(f"unknown method {name!r}; {suggestion(name, sized)}")
    if name not in sized:
        raise ConfigError(f"{name} has no size; the choices are: {', '.join(sized)}")
    if task not in METHODS[name].tasks:
        raise ConfigError(f"{name} does not suit `task: {task}`; it can only {METHODS[name].tasks[0]}")
    return METHODS[name]


class LSSVMClassifier(KernelClassifier, _LSSVM):
    """The full least-squares SVM, on X as given. More than two classes make a chain.

    Parameters
    ----------
    gamma : the kernel's scale, which the paper calls lambda. The linear kernel has none.
    C : the weight of the squared errors. Where it or gamma is None, that is chosen among 2^-10, ..., 2^10 for the
        fewest leave-one-out errors, which are computed exactly. Copies of a row count as one there.
    kernel : "gaussian", "laplacian", "polynomial" (cubic) or "linear".

    Attributes
    ----------
    gamma_, C_ : the values that were given or chosen.
    support_ : (vectors,) the training rows, without the copies of a row.
    support_vectors_ : (vectors, features)
    dual_coef_ : (outputs, vectors)
    intercept_ : (outputs,)
    """


class LSSVMRegressor(KernelRegressor, _LSSVM):
    """The full least-squares SVM for a numeric target, on X and y as given.

    Its parameters and attributes are those of `LSSVMClassifier`. It is tuned for the least squared leave-one-out
    residuals.
    """


class SparseLSSVMClassifier(KernelClassifier, _SparseLSSVM):
    """Any built-in method that has a size, on X as given. A method that draws rows at random always draws the same.

    Parameters
    ----------
    method : its name in a config, such as "p-lssvm", "fvs-lssvm" or "kmp-swap".
    n_vectors : the most vectors of the whole model, which a chain divides among its nodes.
    gamma : the kernel's scale, which the paper calls lambda.
    C : the weight of the errors, for a method that has one.
    options : the method's other config keys, as in {"kernel": "laplacian", "multiclass": "shared"}.

    Attributes
    ----------
    support_ : (vectors,) the training rows that are kept, in the order of selection where there is one. It is empty for
        "kmp-compact", whose vectors move, and which chooses its own gamma and C.
    support_vectors_ : (vectors, features); for "kmp-compact", in its own scaled features.
    dual_coef_ : (outputs, vectors)
    intercept_ : (outputs,)
    """


class SparseLSSVMRegressor(KernelRegressor, _SparseLSSVM):
    """Any built-in method that has a size, for a numeric target, on X and y as given.

    Its parameters and attributes are those of `SparseLSSVMClassifier`.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # The width is not tuned, and the default is too narrow for the ten features of scikit-learn's own check.
        tags.regressor_tags.poor_score = POSITIVE.allows(self.gamma) and self.gamma >= 0.5
        return tags
