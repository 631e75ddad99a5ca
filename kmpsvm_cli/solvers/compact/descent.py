"""Letting the vectors move, as in reduced-set methods: L-BFGS on centres, widths, weights and biases together.

With k(x, z) = exp(-sum_d s_d^2 (x_d - z_d)^2), s_d = sqrt(gamma) exp(t_d), and targets y in {-1, +1}, the objective is

    sum_i w_i |max(0, 1 - y_i f(x_i))|^2 / 2 + trace(A'K_ZZ A) / (2 C) + STIFFNESS |t|^2 / 2,

which is spSVM's, divided by C, plus a pull of every feature's width towards the common one. With several classes, f has
an output for each, and y_i f(x_i) becomes half the lead of the row's own output over each other one.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy.optimize import minimize

from ...core.arrays import Floats, row_blocks
from ...core.kernels import Gaussian
from ...core.kernels.kernel import TRAINING_FLOOR, exponentiate
from ...core.model import Model
from ...core.transform import Transform

ITERATIONS = 100
STIFFNESS = 8.0
Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


def _squared_hinge(outputs: Floats, targets: Floats, row_weights: Floats) -> tuple[float, Floats]:
    """The loss and its slopes."""
    if targets.shape[1] == 1 and np.any(np.abs(targets) != 1):  # a numeric target
        errors = outputs - targets
        return float(np.vdot(row_weights * errors, errors)) / 2, row_weights * errors
    if targets.shape[1] == 1:
        shortfall = np.maximum(1 - targets * outputs, 0.0)
        return float(np.vdot(row_weights * shortfall, shortfall)) / 2, -row_weights * targets * shortfall
    own = targets > 0
    shortfall = np.maximum(1 - (outputs[own][:, None] - outputs) / 2, 0.0)
    shortfall[own] = 0.0
    slopes = row_weights * shortfall / 2
    loss = float(np.vdot(slopes, shortfall))
    slopes[own] = -slopes.sum(axis=1)
    return loss, slopes


class Objective:
    """The objective and its gradient, for rows X already multiplied by sqrt(gamma), and parameters in one vector."""

    def __init__(self, X: Floats, targets: Floats, weights: Floats, size: int, C: float, each: Map = map) -> None:
        self.X, self.squares, self.targets, self.row_weights = X, X**2, targets, weights[:, None]
        self.size, self.C, self.each = size, C, each
        self.blocks = list(row_blocks(len(X), size + X.shape[1]))

    def unpack(self, parameters: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Log widths t (features,), centres (size, features), weights (size, outputs) and biases (outputs,)."""
        features, outputs = self.X.shape[1], self.targets.shape[1]
        end = features * (1 + self.size)
        centres, weights = parameters[features:end], parameters[end:-outputs]
        return parameters[:features], centres.reshape(-1, features), weights.reshape(-1, outputs), parameters[-outputs:]

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        logs, centres, weights, biases = self.unpack(parameters)
        metric = np.exp(2 * np.clip(logs, -20, 20))  # A line search may try absurd steps.
        stretched, centre_squares = 2 * metric * centres, centres**2
        centre_norms = centre_squares @ metric

        def kernel_of(X: Floats, squares: Floats) -> Floats:  # (size, rows)
            exponents = stretched @ X.T
            exponents -= squares @ metric
            exponents -= centre_norms[:, None]
            return exponentiate(exponents, TRAINING_FLOOR)

        def through_kernel(X: Floats, squares: Floats, pulls: Floats) -> tuple[Floats, Floats]:
            """Gradients for log widths and centres, where pulls[j, i] = k_ji * (d objective / d k_ji)."""
            totals, pulled = pulls.sum(axis=1), pulls @ X
            spread = pulls.sum(axis=0) @ squares - 2 * (pulled * centres).sum(axis=0) + totals @ centre_squares
            return -2 * metric * spread, 2 * metric * (pulled - totals[:, None] * centres)

        def loss_of(rows: slice) -> tuple[Any, ...]:
            X, squares, targets = self.X[rows], self.squares[rows], self.targets[rows]
            kernel = kernel_of(X, squares)
            loss, slopes = _squared_hinge(kernel.T @ weights + biases, targets, self.row_weights[rows])
            geometry = through_kernel(X, squares, np.dot(weights, slopes.T) * kernel)
            return loss, *geometry, kernel @ slopes, slopes.sum(axis=0)

        kernel = kernel_of(centres, centre_squares)
        pulls = weights @ weights.T * kernel / (2 * self.C)
        for_logs, for_centres = through_kernel(centres, centre_squares, pulls)
        penalty = pulls.sum() + STIFFNESS * (logs @ logs) / 2
        # A centre appears on both sides of K_ZZ.
        terms = [(penalty, for_logs + STIFFNESS * logs, 2 * for_centres, kernel @ weights / self.C, 0.0)]
        terms += self.each(loss_of, self.blocks)
        value, *gradients = map(sum, zip(*terms, strict=True))
        return value, np.concatenate([np.ravel(gradient) for gradient in gradients])


def move_vectors(
    X: Floats, targets: Floats, weights: Floats, centres: Floats, gamma: float, C: float, each: Map = map
) -> Model:
    """Descend from `centres`, with the weights of the reduced LS-SVM on them. `each` may spread blocks over threads."""
    root = np.sqrt(gamma)
    objective = Objective(root * X, targets, weights, len(centres), C, each)
    system = np.pad(Gaussian(gamma).matrix(centres, centres) / C, (0, 1))
    right_side = np.zeros((len(system), targets.shape[1]))
    for rows in objective.blocks:
        design = np.pad(Gaussian(gamma).training_matrix(X[rows], centres), ((0, 0), (0, 1)), constant_values=1.0)
        system += design.T * weights[rows] @ design
        right_side += design.T * weights[rows] @ targets[rows]
    start = np.concatenate(
        [np.zeros(X.shape[1]), root * centres.ravel(), np.linalg.lstsq(system, right_side)[0].ravel()]
    )
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS, "ftol": 1e-7})
    logs, centres, coefficients, biases = objective.unpack(found.x)
    transform = Transform(np.zeros(X.shape[1]), root * np.exp(logs))
    return Model(Gaussian(1.0), centres * np.exp(logs), coefficients, biases, transform)
