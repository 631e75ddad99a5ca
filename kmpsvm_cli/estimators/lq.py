"""The Lq-norm LS-SVM as a scikit-learn classifier and feature selector."""

import warnings
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from ..core.kernels import Linear
from ..core.model import Model
from ..core.path import Stop
from ..core.problem import OneVsRest
from ..core.scaling import Transform
from ..solvers.linear.lq_lssvm import ROUNDS, TOLERANCE, fit_lq_lssvm
from .base import KernelClassifier
from .parameters import POSITIVE, ZERO, Rule, between, whole


class LqLSSVMClassifier(SelectorMixin, KernelClassifier):
    """A linear least-squares SVM that keeps few features, on X as given. Scale the features first.

    More than two classes get one model for each class against the rest, and a feature is kept if any of them uses it.

    Parameters
    ----------
    q : the penalty's exponent, between 0 and 1.
    rho : the penalty's weight. A larger one keeps fewer features.
    C : the weight of the LS-SVM's loss.
    max_iter, tol : stop after this many rounds, or once no weight changes by more than `tol`.

    Attributes
    ----------
    coef_ : (models, features), exactly zero for the features left out.
    intercept_ : (models,)
    n_iter_ : the most rounds that a model took.
    stop_reason_ : "converged" or "round limit reached".
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "q": between(0, 1),
        "rho": POSITIVE,
        "C": POSITIVE,
        "max_iter": whole(1),
        "tol": POSITIVE | ZERO,
    }

    def __init__(
        self, q: float = 0.5, rho: float = 1.0, C: float = 1.0, *, max_iter: int = ROUNDS, tol: float = TOLERANCE
    ) -> None:
        self.q, self.rho, self.C, self.max_iter, self.tol = q, rho, C, max_iter, tol

    def fit(self, X: Any, y: Any) -> Self:
        X, labels = self._training_arrays(X, y)
        settings = (self.q, self.rho, self.C, self.max_iter, self.tol)
        self._problem = OneVsRest(len(self.classes_))
        fits = [fit_lq_lssvm(X, targets, *settings) for _, targets in self._problem.parts(labels)]
        self.coef_ = np.vstack([path.models[0].centres for path, _ in fits])
        self.intercept_ = np.concatenate([path.models[0].biases for path, _ in fits])
        kept = Transform.identity(X.shape[1]).rescaled(self._get_support_mask())
        self._model = Model(Linear(), self.coef_, np.eye(len(fits)), self.intercept_, kept)
        self.n_iter_ = max(rounds for _, rounds in fits)
        converged = all(path.stop == Stop.CONVERGED for path, _ in fits)
        self.stop_reason_ = str(Stop.CONVERGED if converged else Stop.ROUNDS)
        if not converged:
            message = f"the Lq-norm LS-SVM did not converge in {self.max_iter} rounds; raise max_iter or scale X"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.count_nonzero(self.coef_, axis=0) > 0
