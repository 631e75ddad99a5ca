"""Each shortcut of the baselines gives what the plain way gives."""

from dataclasses import replace

import numpy as np
import pytest
from samples import noisy_rings, plain_kernel
from sklearn.linear_model import Ridge

from kmpsvm_cli.core.kernels import Gaussian, Linear, Polynomial
from kmpsvm_cli.core.path import pooled_path
from kmpsvm_cli.methods.method import Request
from kmpsvm_cli.methods.registry import METHODS
from kmpsvm_cli.solvers.baselines import l0_ridge_fits, spsvm_hessian
from kmpsvm_cli.solvers.baselines.fs_lssvm import entropy_prototypes, fit_fs_lssvm
from kmpsvm_cli.solvers.baselines.l0_lssvm import fit_l0_lssvm
from kmpsvm_cli.solvers.baselines.l0_ridge_fits import RidgeFits, refined
from kmpsvm_cli.solvers.baselines.reduced_lssvm import PooledColumns, independent_rows
from kmpsvm_cli.solvers.baselines.spsvm import fit_spsvm
from kmpsvm_cli.solvers.workspace import Workspace

SIZED = ["spsvm", "fs-lssvm", "l0-lssvm", "p-lssvm", "nystroem", "pruned-lssvm", "fsa-lssvm", "fvs-lssvm"]


def requested(name, sizes, log2_lambda=0, log2_C=3):
    return Request(tuple(sizes), {"log2_lambda": log2_lambda, "log2_C": log2_C}, dict(METHODS[name].options()), seed=3)


def three_classes(X):
    return np.where(np.digitize(X[:, 0] * X[:, 1], [-0.2, 0.2])[:, None] == np.arange(3), 1.0, -1.0)


def reduced_lssvm(matrix, y, basis, C):
    kept, factor = independent_rows(matrix[np.ix_(basis, basis)])
    whitening = np.linalg.inv(np.tril(factor)).T
    ridge = Ridge(1 / C, solver="svd").fit(matrix[:, basis[kept]] @ whitening, y)
    return basis[kept], whitening @ ridge.coef_, ridge.intercept_


@pytest.mark.parametrize("kernel", [Gaussian(2.0**-9), Gaussian(0.25), Gaussian(64.0), Linear(), Polynomial(1.0)])
@pytest.mark.parametrize(("features", "C"), [(2, 2.0**-6), (2, 1024.0), (12, 32.0)])
def test_fslssvm_equals_a_fit_of_each_size_on_its_own(kernel, features, C):
    X, y = noisy_rings(90, n_features=features)
    X[1], X[3] = X[0], X[2] + 1e-7
    matrix, sizes = kernel.square(X), range(1, 96, 2)
    models = [reduced_lssvm(matrix, y, rows, C) for rows in entropy_prototypes(X, matrix, sizes, 0)]
    plain, path = pooled_path(X, models, kernel, ""), fit_fs_lssvm(X, y, kernel, [C], sizes, 0)[0]
    np.testing.assert_array_equal(path.n_used, plain.n_used)
    np.testing.assert_allclose(path.decisions(X), plain.decisions(X), atol=1e-6)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("refined_from", [1, 100])
@pytest.mark.parametrize(("least_ridge", "spread"), [(1e-2, 1), (1e-7, 3), (1e-11, 5), (1e-14, 6), (1e-18, 8)])
def test_ridge_systems_equal_least_squares_as_columns_die(monkeypatch, seed, refined_from, least_ridge, spread):
    # A factor in float32 serves the first, and only QR the last.
    monkeypatch.setattr(l0_ridge_fits, "COARSE_FROM", refined_from)
    monkeypatch.setattr(l0_ridge_fits, "DROWNED_REFINED_FROM", refined_from)
    generator = np.random.default_rng(seed)
    data = (
        generator.standard_normal((60, 41)) * np.logspace(0, -spread, 41) @ np.linalg.qr(generator.random((41, 41)))[0]
    )
    A, y, alive = (data - data.mean(axis=0))[:, :-1] / 3, generator.standard_normal(60), np.arange(40)
    fits = RidgeFits(PooledColumns(lambda rows: A.T[rows], y, [alive]), alive, Workspace(40))
    for count in (40, 31, 31, 30, 9, 1):
        alive = np.sort(generator.choice(alive, count, replace=False))
        ridge = least_ridge * generator.uniform(1, 100, count)
        stacked = np.vstack([A[:, alive], np.diag(ridge**0.5)])
        wanted = np.linalg.lstsq(stacked, np.append(y, np.zeros(count)))[0]
        found = fits.solve(alive, ridge, (wanted * generator.uniform(0.5, 2, count))[:, None])
        # Each solution may err by the condition number times epsilon, which passes 1e-8 only at the least ridge.
        rounding = 2 * np.linalg.cond(stacked) * np.finfo(float).eps
        np.testing.assert_allclose(found[:, 0], wanted, atol=max(1e-8, rounding) * abs(wanted).max())


def test_refinement_restores_a_coarse_factors_digits_and_gives_up_on_a_wrong_one():
    matrix = np.cov(np.random.default_rng(0).standard_normal((30, 90)))
    wanted, factor = np.arange(1.0, 61).reshape(30, 2), np.linalg.cholesky(matrix)

    def solved(factor):
        return refined(factor, lambda weights: matrix @ (wanted - weights), np.ones((30, 2)))

    np.testing.assert_allclose(solved(factor.astype(np.float32)), wanted, rtol=1e-9)
    assert solved(2 * factor) is None


@pytest.mark.parametrize("gamma", [0.5, 2.0**-8])
def test_l0_with_shared_vectors_is_the_same_by_refinement(monkeypatch, gamma):
    X, _ = noisy_rings(80, n_features=4)
    y = np.where(X[:, :3].argmax(axis=1)[:, None] == np.arange(3), 1.0, -1.0)
    paths = []
    for refined_from in (1, 100):
        monkeypatch.setattr(l0_ridge_fits, "COARSE_FROM", refined_from)
        monkeypatch.setattr(l0_ridge_fits, "DROWNED_REFINED_FROM", refined_from)
        paths += fit_l0_lssvm(X, y, Gaussian(gamma), [1024.0], [5, 30, 70], 0)
    np.testing.assert_array_equal(paths[0].n_used, paths[1].n_used)
    np.testing.assert_allclose(paths[0].decisions(X), paths[1].decisions(X), atol=1e-6)


@pytest.mark.parametrize(("gamma", "features"), [(0.5, 2), (2.0**-8, 6)])
def test_l0_equals_a_plain_iteration_at_every_size_and_C(gamma, features):
    X, y = noisy_rings(50, n_features=features)
    K, sizes, Cs = plain_kernel(X, X, gamma), [2, 7, 20, 50], [4.0, 1024.0]
    for C, path in zip(Cs, fit_l0_lssvm(X, y, Gaussian(gamma), Cs, sizes, 0), strict=True):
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
def test_corrected_newton_steps_equal_plain_solves(monkeypatch, seed):
    monkeypatch.setattr(spsvm_hessian, "CORRECTED_FROM", 0)
    generator = np.random.default_rng(seed)
    columns, penalty = generator.standard_normal((60, 80)), np.cov(generator.standard_normal((60, 90)))
    counted, y = generator.random(80) < 0.7, generator.choice([-1.0, 1.0], 80)
    hessian = spsvm_hessian.Hessian(y, 2.0, columns, penalty, Workspace(60), np.zeros((0, 0)), counted)
    hessian.extend(60)
    systems = spsvm_hessian.LeadingSystems(hessian)
    for length in generator.integers(1, 61, 20):
        step = systems.steps_for(length)
        for share in 0, 0.05, 0.6, 0.2:
            active = counted ^ (generator.random(80) < share)
            own = columns[:length, active]
            wanted = np.linalg.solve(own @ own.T + penalty[:length, :length] / 2, own @ y[active])
            # From zero weights, fitted values of 0 make a row active. The others' values do not count.
            np.testing.assert_allclose(step(np.zeros(length), np.where(active, 0.0, 2 * y)), wanted, atol=1e-9)


@pytest.mark.parametrize(("gamma", "C"), [(2.0**-6, 1024.0), (1.0, 64.0), (16.0, 1024.0), (256.0, 1024.0)])
def test_corrections_leave_the_spsvm_curve_as_it_is_on_a_singular_basis(monkeypatch, gamma, C):
    X, y = noisy_rings(150)
    curves = []
    for smallest in (1, 1000):
        monkeypatch.setattr(spsvm_hessian, "CORRECTED_FROM", smallest)
        curves.append(fit_spsvm(X, y, Gaussian(gamma), [C], range(1, 151), 0)[0].decisions(X))
    np.testing.assert_allclose(*curves, atol=1e-5)


@pytest.mark.parametrize("name", [*SIZED, "svm", "lssvm"])
def test_a_line_of_the_grid_equals_its_cells_one_by_one(name):
    X, y = noisy_rings(90)
    line = METHODS[name].fit_each_C(X, y, requested(name, [3, 12]), 2.0 ** np.array([-2, 1, 5]))
    for log2_C, path in zip([-2, 1, 5], line, strict=True):
        alone = METHODS[name].fit(X, y, requested(name, [3, 12], log2_C=log2_C))
        np.testing.assert_array_equal(path.n_used, alone.n_used)
        np.testing.assert_allclose(path.decisions(X), alone.decisions(X), atol=1e-8)


@pytest.mark.parametrize("name", SIZED)
@pytest.mark.parametrize("log2_lambda", [-3, 2])
@pytest.mark.parametrize("shared", [False, True])
def test_a_model_does_not_depend_on_the_other_sizes_asked_for(name, log2_lambda, shared):
    X, y = noisy_rings(90, n_features=3)
    y = three_classes(X) if shared else y
    curve = METHODS[name].fit(X, y, requested(name, range(1, 61), log2_lambda))
    for sizes in [1], [19], [7, 33, 200]:
        path = METHODS[name].fit(X, y, requested(name, sizes, log2_lambda))
        np.testing.assert_array_equal(path.centres, X[path.rows])
        for place, size in enumerate(sizes[:2]):
            assert path.n_used[place] == curve.n_used[size - 1]
            np.testing.assert_allclose(path.decisions(X)[:, place], curve.decisions(X)[:, size - 1], atol=1e-5)


@pytest.mark.parametrize("name", SIZED)
@pytest.mark.parametrize("kernel", ["gaussian", "linear"])
def test_rows_that_say_nothing_give_the_mean(name, kernel):
    X, y, request = np.zeros((8, 2)), np.repeat([1.0, -1.0], [6, 2]), requested(name, [8])
    path = METHODS[name].fit(X, y, replace(request, options=request.options | {"kernel": kernel}))
    np.testing.assert_allclose(path.decisions(X), 0.5, atol=1e-6)


@pytest.mark.parametrize("name", ["lssvm", "fs-lssvm", "p-lssvm", "nystroem", "fvs-lssvm"])
@pytest.mark.parametrize("log2_lambda", [-6, 1])
def test_on_a_basis_that_ignores_the_labels_each_class_has_its_own_model(name, log2_lambda):
    X, request = noisy_rings(70)[0], requested(name, [2, 9, 40], log2_lambda)
    shared = METHODS[name].fit(X, three_classes(X), request).decisions(X)
    for output, y in enumerate(three_classes(X).T):
        np.testing.assert_allclose(shared[..., output], METHODS[name].fit(X, y, request).decisions(X), atol=1e-6)


@pytest.mark.parametrize("name", ["lssvm", "fs-lssvm", "p-lssvm", "nystroem"])
def test_shared_left_out_outputs_are_each_classs_own(name):
    X, request, Cs = noisy_rings(50)[0], requested(name, [9]), np.array([0.5, 32.0])
    left_out = METHODS[name].tuners[0].left_out
    own = [left_out(X, y, request, Cs)[0] for y in three_classes(X).T]
    np.testing.assert_allclose(left_out(X, three_classes(X), request, Cs)[0], np.stack(own, axis=2), atol=1e-9)


def test_a_shared_spsvm_of_opposite_targets_is_the_two_class_one():
    (X, y), request = noisy_rings(70), requested("spsvm", [2, 9, 30])
    alone = METHODS["spsvm"].fit(X, y, request).decisions(X)
    shared = METHODS["spsvm"].fit(X, np.column_stack([y, -y]), request).decisions(X)
    np.testing.assert_allclose(shared, np.stack([alone, -alone], axis=2), atol=1e-8)


def test_a_shared_l0_equals_a_plain_iteration_on_the_norms_of_the_weights():
    X = noisy_rings(60)[0]
    K, y = plain_kernel(X, X), three_classes(X)
    [rows] = entropy_prototypes(X, K, [20], 0)
    bordered = np.pad(K[np.ix_(rows, rows)] + np.eye(20) / 4, (0, 1), constant_values=1.0)
    bordered[-1, -1] = 0
    weights = np.linalg.solve(bordered, np.vstack([y[rows], np.zeros(3)]))[:-1]
    for _ in range(50):
        scales = np.linalg.norm(weights, axis=1)
        ridge = Ridge(1 / 4).fit(K[:, rows] * scales, y)
        previous, weights = weights, (ridge.coef_ * scales).T
        if np.linalg.norm(weights - previous) / 20 < 1e-4:
            break
    [path] = fit_l0_lssvm(X, y, Gaussian(1.0), [4.0], [20], 0)
    assert path.n_used[0] == np.sum(np.linalg.norm(weights, axis=1) > 1e-6) < 20
    np.testing.assert_allclose(path.decisions(X)[:, 0], K[:, rows] @ weights + ridge.intercept_, atol=1e-4)
