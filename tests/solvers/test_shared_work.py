"""Each shortcut of the baselines gives what the plain way gives."""

import numpy as np
import pytest
from kmpsvm_cli.methods.cross_validation import cross_validate
from samples import noisy_rings, plain_kernel
from sklearn.linear_model import Ridge

from kmpsvm_cli.core.kernels import Gaussian, Linear, Polynomial
from kmpsvm_cli.core.path import pooled_path
from kmpsvm_cli.core.problem import Regression
from kmpsvm_cli.evaluation.holdout import Holdout
from kmpsvm_cli.methods.fitted import Rows
from kmpsvm_cli.methods.method import Request
from kmpsvm_cli.methods.registry import METHODS
from kmpsvm_cli.solvers.baselines import newton, ridge_systems
from kmpsvm_cli.solvers.baselines.fslssvm import fit_fslssvm, reduced_lssvm
from kmpsvm_cli.solvers.baselines.l0lssvm import fit_l0lssvm
from kmpsvm_cli.solvers.baselines.newton import NewtonSystem
from kmpsvm_cli.solvers.baselines.prototypes import entropy_prototypes
from kmpsvm_cli.solvers.baselines.ridge_systems import RidgeSystems
from kmpsvm_cli.solvers.baselines.spsvm import fit_spsvm
from kmpsvm_cli.solvers.baselines.systems import Workspace, refined


@pytest.mark.parametrize("kernel", [Gaussian(2.0**-9), Gaussian(0.25), Gaussian(64.0), Linear(), Polynomial(1.0)])
@pytest.mark.parametrize(("features", "C"), [(2, 2.0**-6), (2, 1024.0), (12, 32.0)])
def test_fslssvm_equals_a_fit_of_each_size_on_its_own(kernel, features, C):
    X, y = noisy_rings(90, n_features=features)
    X[1], X[3] = X[0], X[2] + 1e-7
    matrix, sizes = kernel.square(X), range(1, 96, 2)
    models = [reduced_lssvm(matrix, y, rows, C) for rows in entropy_prototypes(X, matrix, sizes, 0)]
    plain, path = pooled_path(X, models, kernel, ""), fit_fslssvm(X, y, kernel, C, sizes, 0)
    np.testing.assert_array_equal(path.n_used, plain.n_used)
    np.testing.assert_allclose(path.decisions(X), plain.decisions(X), atol=1e-6)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("least_ridge", "spread"), [(1e-2, 1), (1e-7, 3), (1e-14, 6)])
def test_ridge_systems_equal_least_squares_as_columns_die(monkeypatch, seed, least_ridge, spread):
    # In turn: float32 serves, float32 gives way to float64, and only QR serves.
    monkeypatch.setattr(ridge_systems, "COARSE_FROM", 1)
    generator = np.random.default_rng(seed)
    data = (
        generator.standard_normal((60, 41)) * np.logspace(0, -spread, 41) @ np.linalg.qr(generator.random((41, 41)))[0]
    )
    A, y, alive = data[:, :-1] / 3, generator.standard_normal(60), np.arange(40)
    systems = RidgeSystems(A.T @ A, y @ A, lambda: np.linalg.qr(np.column_stack([A, y]), mode="r"), Workspace(40))
    for count in (40, 31, 31, 30, 9, 1):
        alive = np.sort(generator.choice(alive, count, replace=False))
        ridge = least_ridge * generator.uniform(1, 100, count)
        wanted = np.linalg.lstsq(np.vstack([A[:, alive], np.diag(ridge**0.5)]), np.append(y, np.zeros(count)))[0]
        np.testing.assert_allclose(systems.solve(alive, ridge, np.abs(wanted)), wanted, atol=1e-8 * abs(wanted).max())


def test_refinement_restores_a_coarse_factors_digits_and_gives_up_on_a_wrong_one():
    matrix = np.cov(np.random.default_rng(0).standard_normal((30, 90)))
    wanted, factor = np.arange(1.0, 31), np.linalg.cholesky(matrix)

    def solved(factor):
        return refined(factor, matrix @ wanted, lambda a: matrix @ (wanted - a), wanted)

    np.testing.assert_allclose(solved(factor.astype(np.float32)), wanted, rtol=1e-9)
    assert solved(2 * factor) is None


@pytest.mark.parametrize(("gamma", "features"), [(0.5, 2), (2.0**-8, 6)])
def test_l0_equals_a_plain_iteration_at_every_size_and_C(gamma, features):
    X, y = noisy_rings(50, n_features=features)
    K, sizes, Cs = plain_kernel(X, X, gamma), [2, 7, 20, 50], [4.0, 1024.0]
    for C, path in zip(Cs, fit_l0lssvm(X, y, Gaussian(gamma), Cs, sizes, 0), strict=True):
        for rows, found in zip(entropy_prototypes(X, K, sizes, 0), path.decisions(X).T, strict=True):
            bordered = np.pad(K[np.ix_(rows, rows)] + np.eye(len(rows)) / C, (0, 1), constant_values=1.0)
            bordered[-1, -1] = 0
            weights = np.linalg.solve(bordered, np.append(y[rows], 0))[:-1]
            scales = np.abs(weights) / np.linspace(1, 1 + 1e-6, len(rows)) ** 0.5
            for _ in range(50):
                ridge = Ridge(1 / C, solver="svd").fit(K[:, rows] * scales, y)
                previous, weights = weights, ridge.coef_ * scales
                scales = np.abs(weights)
                if np.linalg.norm(weights - previous) / len(rows) < 1e-4:
                    break
            np.testing.assert_allclose(found, K[:, rows] @ weights + ridge.intercept_, atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_bordered_newton_steps_equal_plain_solves(monkeypatch, seed):
    monkeypatch.setattr(newton, "BORDERED_FROM", 1)
    monkeypatch.setattr(newton, "WIDEST_BORDER", 0.5)
    generator = np.random.default_rng(seed)
    columns, penalty = generator.standard_normal((60, 80)), np.cov(generator.standard_normal((60, 90)))
    system, active = NewtonSystem(columns), np.ones(80, dtype=bool)
    for size in np.sort(generator.integers(1, 61, 80)):
        if size > system.size:
            system.extend(penalty[:size, system.size : size])
        active = active ^ (generator.random(80) < 0.01)
        own, gradient = columns[:size, active], generator.standard_normal(size)
        wanted = np.linalg.solve(own @ own.T + penalty[:size, :size], gradient)
        np.testing.assert_allclose(system.step(active, gradient), wanted, atol=1e-9)


@pytest.mark.parametrize(("gamma", "C"), [(2.0**-6, 1024.0), (1.0, 64.0), (256.0, 1024.0)])
def test_borders_leave_the_spsvm_curve_as_it_is_on_a_singular_basis(monkeypatch, gamma, C):
    X, y = noisy_rings(150)
    curves = []
    for smallest in (1, 1000):
        monkeypatch.setattr(newton, "BORDERED_FROM", smallest)
        curves.append(fit_spsvm(X, y, Gaussian(gamma), [C], range(1, 151), 0)[0].decisions(X))
    np.testing.assert_allclose(*curves, atol=1e-3)


@pytest.mark.parametrize("name", ["svm", "l0-lssvm", "spsvm"])
def test_a_line_of_the_grid_equals_its_cells_one_by_one(name):
    rows, request = Rows(*noisy_rings(90), Holdout.of_rows(90)), Request((12,), {"log2_lambda": -1}, {}, seed=0)
    line, *cells = (
        cross_validate(METHODS[name], rows, request, log2_Cs, 3, "none", Regression())
        for log2_Cs in ([-2, 1, 5], [-2], [1], [5])
    )
    np.testing.assert_array_equal(line[1].predicted, np.hstack([cell[1].predicted for cell in cells]))
    np.testing.assert_allclose(line[2], np.hstack([cell[2] for cell in cells]), rtol=1e-9)
