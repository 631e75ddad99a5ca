"""The paper's methods as a scikit-learn estimator."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self, get_args

import numpy as np
from scipy.linalg import block_diag
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils._param_validation import Interval, StrOptions

from ..solvers.chain import chain_scores, class_order, node_problems, winners
from ..solvers.kernel import Floats
from ..solvers.kmp import Bias, Criterion, pursue, pursuit_bytes
from ..solvers.path import KernelPath
from .memory import available_bytes, gibibytes
from .validation import prediction_array, seed_of, training_arrays


class KMPClassifier(ClassifierMixin, BaseEstimator):
    """A sparse least-squares SVM built by kernel matching pursuit, on X as given.

    More than two classes get a chain of binary nodes, largest class first, each with up to `n_vectors` vectors.

    Parameters
    ----------
    n_vectors : the most vectors to choose. The bias is not counted.
    criterion : "sse" for the squared error, or "loo" for the number of leave-one-out errors.
    bias : "none", "free", or "constrained" so that the weights sum to about zero (KMP-LOOwb).
    gamma : the kernel is exp(-gamma |x - z|^2). The paper calls this lambda.
    candidates : choose among a sample of this many rows, while fitting on all. By default every row is a candidate.
    random_state : seeds that sample.

    Attributes
    ----------
    support_ : (vectors,) training rows in order of selection, node after node.
    support_vectors_ : (vectors, features)
    dual_coef_ : (nodes, vectors)
    intercept_ : (nodes,)
    stop_reasons_ : why each node's selection ended.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_vectors": [Interval(Integral, 1, None, closed="left")],
        "criterion": [StrOptions(set(get_args(Criterion)))],
        "bias": [StrOptions(set(get_args(Bias)))],
        "gamma": [Interval(Real, 0, None, closed="neither")],
        "candidates": [Interval(Integral, 1, None, closed="left"), None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_vectors: int = 20,
        criterion: Criterion = "sse",
        bias: Bias = "none",
        gamma: float = 0.5,
        *,
        candidates: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_vectors, self.criterion, self.bias, self.gamma = n_vectors, criterion, bias, gamma
        self.candidates, self.random_state = candidates, random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, labels = training_arrays(self, X, y)
        if (needed := pursuit_bytes(len(X), self.n_vectors, self.candidates)) > (available := available_bytes()):
            raise MemoryError(
                f"fitting on {len(X):,} rows needs {gibibytes(needed)} of memory, and {gibibytes(available)} is "
                "available; set or lower `candidates` to choose among a sample of rows"
            )
        settings = (self.gamma, self.n_vectors, self.criterion, self.bias, self.candidates, seed_of(self.random_state))
        support, paths = [], []
        for rows, signs in node_problems(labels):
            pursuit = pursue(X[rows], signs, *settings)
            support.append(rows[pursuit.rows])
            paths.append(pursuit.path([self.n_vectors]))
        self._order = class_order(labels)
        self.support_ = np.concatenate(support)
        self.support_vectors_ = X[self.support_]
        self.dual_coef_ = block_diag(*(path.weights.T for path in paths))
        self.intercept_ = np.concatenate([path.biases for path in paths])
        self.stop_reasons_ = [str(path.stop) for path in paths]
        return self

    def decision_function(self, X: Any) -> Floats:
        X = prediction_array(self, X)
        nodes = KernelPath(self.support_vectors_, self.dual_coef_.T, self.intercept_, self.gamma)
        return chain_scores(nodes.decisions(X), self._order)

    def predict(self, X: Any) -> np.ndarray:
        chosen = winners(self.decision_function(X))
        return self.classes_[chosen]
