"""The pruned, FSA and FVS LS-SVMs keep the rows, and give the models, of literal twins that refit at every step."""

import numpy as np
import pytest
from samples import noisy_rings

from kmpsvm_cli.core.kernels import Gaussian, Laplacian, Linear, Polynomial
from kmpsvm_cli.core.path import Stop
from kmpsvm_cli.solvers.baselines import pruned_lssvm
from kmpsvm_cli.solvers.baselines.fsa_lssvm import fit_fsa_lssvm
from kmpsvm_cli.solvers.baselines.fvs_lssvm import fit_fvs_lssvm
from kmpsvm_cli.solvers.baselines.pruned_lssvm import fit_pruned_lssvm

C = 4.0
every_kernel = pytest.mark.parametrize("kernel", [Gaussian(0.5), Laplacian(0.3), Polynomial(0.3)], ids=repr)
every_target = pytest.mark.parametrize("target", ["two classes", "three classes", "numeric"])


def sample(target):
    X, y = noisy_rings(45, 1, n_features=4)
    if target == "three classes":
        y = np.where(np.digitize(X[:, 0], [-0.4, 0.4])[:, None] == np.arange(3), 1.0, -1.0)
    return X, 5 + np.sin(X[:, 0]) * X[:, 1] if target == "numeric" else y


def first_largest(values):
    return np.flatnonzero(values >= values.max() - 1e-9 * abs(values).max())[0]


def lssvm_on(K, y, rows):
    """The inverse's diagonal, the weights (rows, outputs), and the outputs for all rows."""
    bordered = np.pad(K[np.ix_(rows, rows)] + np.eye(len(rows)) / C, (0, 1), constant_values=1.0)
    bordered[-1, -1] = 0
    inverse = np.linalg.inv(bordered)
    solution = inverse[:, :-1] @ y[rows].reshape(len(rows), -1)
    return inverse.diagonal()[:-1], solution[:-1], (K[:, rows] @ solution[:-1] + solution[-1]).reshape(y.shape)


def assert_lssvms_on_leading_rows(path, X, K, y, order):
    assert list(path.rows) == order
    for size, found in enumerate(np.moveaxis(path.decisions(X), 1, 0), 1):
        np.testing.assert_allclose(found, lssvm_on(K, y, order[:size])[2], atol=1e-8)


@every_kernel
@every_target
@pytest.mark.parametrize("criterion", ["weight", "error", "dual"])
def test_pruning_equals_its_twin(kernel, target, criterion, monkeypatch):
    monkeypatch.setattr(pruned_lssvm, "PANEL", 8)
    X, y = sample(target)
    K, rows, dropped = kernel.matrix(X, X), list(range(45)), []
    while len(rows) > 1:
        diagonal, weights, _ = lssvm_on(K, y - y[rows[0]], rows)
        sizes = np.linalg.norm(weights, axis=1)
        scores = {"weight": sizes, "error": sizes / diagonal, "dual": sizes**2 / diagonal}[criterion]
        dropped.append(rows.pop(first_largest(-scores)))
    [path] = fit_pruned_lssvm(X, y, kernel, [C], range(1, 46), criterion)
    assert_lssvms_on_leading_rows(path, X, K, y, rows + dropped[::-1])


@every_kernel
@every_target
def test_fsa_equals_its_twin(kernel, target):
    X, y = sample(target)
    K, rows, outputs = kernel.matrix(X, X), [], 0.0
    for _ in range(30):
        gains = np.sum((y - outputs).reshape(45, -1) ** 2, axis=1) / (K.diagonal() + 1 / C)
        gains[rows] = 0
        rows.append(first_largest(gains))
        outputs = lssvm_on(K, y, rows)[2]
    assert_lssvms_on_leading_rows(fit_fsa_lssvm(X, y, kernel, [C], range(1, 31))[0], X, K, y, rows)


@every_kernel
@every_target
def test_fvs_equals_its_twin(kernel, target):
    X, y = sample(target)
    K, rows = kernel.matrix(X, X), []
    [path] = fit_fvs_lssvm(X, y, kernel, [C], range(1, 26))
    for found in np.moveaxis(path.decisions(X), 1, 0):
        rest = K - K[:, rows] @ np.linalg.solve(K[np.ix_(rows, rows)], K[rows])
        others = np.delete(np.arange(45), rows)
        rows.append(others[first_largest((1 / K.diagonal() @ rest**2)[others] / rest.diagonal()[others])])
        design, penalty = np.column_stack([K[:, rows], np.ones(45)]), np.pad(K[np.ix_(rows, rows)], (0, 1)) / C
        np.testing.assert_allclose(
            found, design @ np.linalg.solve(design.T @ design + penalty, design.T @ y), atol=1e-7
        )
    assert list(path.rows) == rows


def test_fvs_ends_at_the_kernels_rank():
    X, y = sample("two classes")
    X[0] = 0
    [path] = fit_fvs_lssvm(X, y, Linear(), [C], [3, 20])
    assert (list(path.n_used), path.stop) == ([3, 4], Stop.RANK)


@pytest.mark.parametrize("fit", [fit_fsa_lssvm, lambda *problem: fit_pruned_lssvm(*problem, "error")])
def test_copies_of_a_row_are_one_vector(fit):
    X, y = (np.concatenate([part, part[:20]]) for part in sample("two classes"))
    [path] = fit(X, y, Gaussian(0.5), [C], [100])
    assert (list(path.n_used), path.stop) == ([45], Stop.ROWS)
    wanted = lssvm_on(Gaussian(0.5).matrix(X, X), y, list(range(65)))[2]
    np.testing.assert_allclose(path.decisions(X)[:, 0], wanted, atol=1e-8)
