"""The linear comparators of the Lq-norm LS-SVM. All have a free bias, and C multiplies the loss."""

import warnings

import numpy as np
from scipy.optimize import linprog
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from ...core.arrays import Floats, Indices
from ...core.path import ModelPath, Stop, linear_path
from ..baselines.lssvm import solve_dual
from ..baselines.svm import ITERATIONS
from ..ridge import nested_ridge

EPSILON = 1e-6
ROUNDS = 30
ZERO_BELOW = 1e-9  # a linear programme's zeros are exact up to rounding
NO_PRESOLVE = {"presolve": False}  # On these dense programmes it only takes time.


def fit_linear_lssvm(X: Floats, y: Floats, C: float) -> ModelPath:
    """Minimise |w|^2 + C |y - X w - b|^2, in the dual when features outnumber rows."""
    if len(X) >= X.shape[1]:
        [(weights, biases)] = nested_ridge(X, y, np.array([C]), np.array([X.shape[1]]))
        return linear_path(weights[:, 0], biases[0])
    means = X.mean(axis=0)
    centred = X - means
    dual, bias = solve_dual(centred @ centred.T, y, C)
    weights = dual @ centred
    return linear_path(weights, bias - means @ weights)


def fit_linear_svm(X: Floats, y: Floats, C: float) -> ModelPath:
    """Minimise |w|^2 / 2 + C sum max(0, 1 - y f), by LIBSVM."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svc = SVC(kernel="linear", C=C, max_iter=ITERATIONS).fit(X, y)
    return linear_path(svc.coef_[0], svc.intercept_[0], Stop.ROUNDS if svc.fit_status_ else Stop.CONVERGED)


def weighted_l1_svm(
    X: Floats, y: Floats, C: float, costs: Floats, likely: Indices | None = None
) -> tuple[Floats, float]:
    """Minimise sum costs |w| + C sum max(0, 1 - y f), through the dual programme.

    The dual maximises sum(a) subject to 0 <= a <= C, y'a = 0 and |X'(a y)| <= costs. Few features' constraints bind,
    so they are added to the `likely` ones as they are violated. The weights are the constraints' multipliers.
    """
    signed = X * y[:, None]
    working = np.zeros(0, dtype=int) if likely is None else likely
    while True:
        bounds = np.vstack([signed[:, working].T, -signed[:, working].T])
        dual = linprog(
            -np.ones(len(y)), bounds, np.tile(costs[working], 2), y[None], [0.0], (0, C), options=NO_PRESOLVE
        )
        if not dual.success:
            raise ArithmeticError(f"the linear programme failed: {dual.message}")
        excess = np.abs(dual.x @ signed) / costs - 1
        excess[working] = 0
        violated = np.flatnonzero(excess > 1e-7)
        if not len(violated):
            break
        working = np.append(working, violated[np.argsort(-excess[violated], kind="stable")[: len(y)]])
    upper, lower = dual.ineqlin.marginals.reshape(2, len(working))
    weights = np.zeros(X.shape[1])
    weights[working] = np.where(np.abs(lower - upper) < ZERO_BELOW, 0.0, lower - upper)
    return weights, -dual.eqlin.marginals[0]


def fit_l1_svm(X: Floats, y: Floats, C: float) -> ModelPath:
    """Minimise sum |w| + C sum max(0, 1 - y f)."""
    weights, bias = weighted_l1_svm(X, y, C, np.ones(X.shape[1]))
    return linear_path(weights, bias)


def fit_lq_svm(X: Floats, y: Floats, q: float, C: float) -> ModelPath:
    """Descend on sum (|w| + EPSILON)^q + C hinge from the L1 solution, by L1 programmes weighted with its slope."""
    weights, bias = weighted_l1_svm(X, y, C, np.ones(X.shape[1]))
    for _ in range(ROUNDS):
        previous = weights
        weights, bias = weighted_l1_svm(X, y, C, q * (np.abs(weights) + EPSILON) ** (q - 1), np.flatnonzero(weights))
        if np.abs(weights - previous).max() <= 1e-6:
            return linear_path(weights, bias)
    return linear_path(weights, bias, Stop.ROUNDS)
