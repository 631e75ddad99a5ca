import tracemalloc
from itertools import islice

import numpy as np
import pytest
from samples import expected, labelled
from scipy.optimize import linprog
from sklearn.linear_model import Ridge

from kmpsvm_cli.solvers.linear.comparators import (
    fit_l1_svm,
    fit_linear_lssvm,
    fit_linear_svm,
    fit_lq_svm,
    weighted_l1_svm,
)
from kmpsvm_cli.solvers.linear.lq_lssvm import fit_lq_lssvm, lq_iterates

both_shapes = pytest.mark.parametrize("name", ["lin60x20", "lin30x50"])


def normal_equations(X, y, C):
    Z = np.column_stack([X, np.ones(len(X))])
    return Z.T @ Z + np.diag([1 / C] * X.shape[1] + [0]), y @ Z


def hinge(X, y, weights, bias):
    return np.maximum(1 - y * (X @ np.ravel(weights) + bias), 0).sum()


@both_shapes
def test_lq_lssvm_equals_the_authors_code(name):
    for rho, wanted in zip([1, 16, 128], expected(f"lq_paperH_{name}").T, strict=True):
        path, _ = fit_lq_lssvm(*labelled(f"{name}_train"), 0.5, rho, 1.0)
        np.testing.assert_allclose(np.append(path.centres, path.biases), wanted, atol=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_rounds_equal_dense_solves_and_never_raise_the_objective(seed):
    generator = np.random.default_rng(seed)
    X = generator.standard_normal(generator.integers(2, 40, size=2)) + seed % 3
    X[-1] = X[0]
    y = generator.choice([-1.0, 1.0], len(X))
    q, rho, C = generator.uniform(0.1, 0.9), 2 ** generator.uniform(-3, 8), 2 ** generator.uniform(-6, 6)
    H, d = normal_equations(X, y, C)
    previous, objectives = np.full(len(d), 0.5), []
    for solution in islice(lq_iterates(X, y, q, rho, C), 30):
        dense = np.linalg.solve(H @ H + np.diag(q * rho / (1e-6 + previous**2) ** (1 - q / 2)), H @ d)
        np.testing.assert_allclose(solution, dense, atol=1e-7)
        objectives.append(np.sum((H @ solution - d) ** 2) / 2 + rho * np.sum((1e-6 + solution**2) ** (q / 2)))
        previous = solution
    assert np.diff(objectives).max() <= 1e-10 * objectives[0]


def test_planted_features_are_found():
    X, y = labelled("lin60x20_train")
    assert list(np.flatnonzero(fit_lq_lssvm(X, y, 0.5, 128, 1.0)[0].centres)) == [0, 3, 7]


@pytest.mark.parametrize("shape", [(20, 5000), (5000, 20)])
def test_no_square_of_the_longer_side_is_formed(shape):
    X = np.random.default_rng(0).standard_normal(shape)
    tracemalloc.start()
    fit_lq_lssvm(X, np.sign(X[:, 0]), 0.5, 1.0, 1.0, rounds=3)
    fit_linear_lssvm(X, np.sign(X[:, 0]), 1.0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * X.nbytes


@both_shapes
def test_linear_lssvm_is_ridge_regression(name):
    X, y = labelled(f"{name}_train")
    np.testing.assert_allclose(fit_linear_lssvm(X, y, 4.0).decisions(X)[:, 0], Ridge(0.25).fit(X, y).predict(X))


@both_shapes
@pytest.mark.parametrize("C", [0.001, 0.1, 10.0])
def test_l1_svm_equals_the_primal_programme(name, C):
    X, y = labelled(f"{name}_train")
    costs = np.random.default_rng(0).uniform(0.5, 2, X.shape[1])
    margins = np.column_stack([X * y[:, None], -X * y[:, None], y, -y, np.eye(len(y))])
    primal = linprog(np.concatenate([costs, costs, [0, 0], np.full(len(y), C)]), -margins, -np.ones(len(y)))
    weights, bias = weighted_l1_svm(X, y, C, costs)
    assert costs @ np.abs(weights) + C * hinge(X, y, weights, bias) == pytest.approx(primal.fun)


@both_shapes
def test_each_svm_is_best_on_its_own_objective(name):
    X, y = labelled(f"{name}_train")
    paths = [fit_linear_svm(X, y, 1.0), fit_l1_svm(X, y, 1.0), fit_lq_svm(X, y, 0.5, 1.0)]
    for own, penalty in enumerate([lambda w: w**2 / 2, np.abs, lambda w: np.abs(w) ** 0.5]):
        objectives = [penalty(path.centres).sum() + hinge(X, y, path.centres, path.biases) for path in paths]
        assert objectives[own] <= min(objectives) + 1e-9
