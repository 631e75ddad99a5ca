import numpy as np
import pytest
from samples import expected, labelled, noisy_rings, plain_kernel
from scipy.optimize import minimize
from sklearn.datasets import load_iris
from sklearn.linear_model import Ridge
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from kmpsvm_cli.core.kernels import Gaussian
from kmpsvm_cli.core.model import outputs_of_each
from kmpsvm_cli.core.path import Stop
from kmpsvm_cli.core.problem import OneVsOne, OneVsRest
from kmpsvm_cli.solvers.baselines import p_lssvm
from kmpsvm_cli.solvers.baselines.fs_lssvm import _swap_once_through, entropy_prototypes, fit_fs_lssvm
from kmpsvm_cli.solvers.baselines.l0_lssvm import fit_l0_lssvm, reweighted_ridge
from kmpsvm_cli.solvers.baselines.l0_ridge_fits import RidgeFits
from kmpsvm_cli.solvers.baselines.lssvm import fit_lssvm, lssvm_loo_residuals
from kmpsvm_cli.solvers.baselines.p_lssvm import fit_p_lssvm, pivoted_cholesky
from kmpsvm_cli.solvers.baselines.reduced_lssvm import PooledColumns, nystroem_features, reduced_lssvms
from kmpsvm_cli.solvers.baselines.spsvm import fit_spsvm
from kmpsvm_cli.solvers.baselines.svm import fit_committee, fit_svm
from kmpsvm_cli.solvers.ridge import ridge_loo_residuals
from kmpsvm_cli.solvers.workspace import Workspace

X, y = labelled("moons_train")
X_test, _ = labelled("moons_test")
K = plain_kernel(X, X)
FIRST_16 = np.arange(16)


def close(actual, desired, tolerance=1e-6):
    np.testing.assert_allclose(np.squeeze(actual), desired, atol=tolerance, rtol=0)


def test_lssvm_solves_its_bordered_system():
    system = np.block([[K + np.eye(60) / 4, np.ones((60, 1))], [np.ones(60), 0]])
    path = fit_lssvm(X, y, Gaussian(1.0), np.array([4.0]))[0]
    close(np.append(path.weights, path.biases), np.linalg.solve(system, np.append(y, 0)))


def test_lssvm_loo_equals_refits():
    close(lssvm_loo_residuals(X, y, Gaussian(1.0), np.array([0.25, 4, 64])), expected("loo_residuals_bruteforce"))


def test_fixed_basis_loo_equals_refits():
    features = pivoted_cholesky(X, Gaussian(1.0), 12)[1]
    refits = [Ridge(1 / 4).fit(np.delete(features, i, 0), np.delete(y, i)).predict(features[[i]])[0] for i in range(60)]
    close(ridge_loo_residuals(features, y, np.array([4.0])), y - refits)


def test_plssvm_equals_the_authors_code():
    model = expected("plssvm_model")
    path = fit_p_lssvm(X, y, Gaussian(1.0), np.array([4.0]), [5, 12, 20])[0]
    close(path.centres[:12], X[model[:, 0].astype(int)])
    close(path.weights[:12, 1], model[:, 1])
    close(path.decisions(X_test)[:, 1], expected("plssvm_test_decision"))
    close(pivoted_cholesky(X, Gaussian(1.0), 60, tolerance=0.125)[0], expected("plssvm_pivots_to_tol")[:, 0])
    assert fit_p_lssvm(X, y, Gaussian(1.0), np.array([4.0]), [60])[0].stop == Stop.TRACE


@pytest.mark.parametrize("gamma", [2.0**-7, 2.0**-3, 4.0])
def test_a_factor_from_the_whole_matrix_equals_the_one_by_columns(gamma, monkeypatch):
    """Binary features make many exact ties, and some rows are repeated."""
    rows = np.random.default_rng(0).integers(0, 2, (600, 30)).astype(float)
    rows[-40:] = rows[:40]
    pivots, factor = pivoted_cholesky(rows, Gaussian(gamma), 600)
    close(factor @ factor[pivots].T, np.exp(-gamma * ((rows[:, None] - rows[pivots]) ** 2).sum(axis=2)))
    monkeypatch.setattr(p_lssvm, "MOST_ROWS_HELD", 0)
    assert len(pivots) > 256 and list(pivots) == list(pivoted_cholesky(rows, Gaussian(gamma), 600)[0])


def test_committees_that_share_a_kernel_matrix_equal_those_fitted_alone():
    generator = np.random.default_rng(0)
    rows, classes, Cs = generator.normal(size=(90, 3)), generator.integers(0, 3, 90), [0.25, 4.0, 64.0]
    together = fit_committee(rows, classes, OneVsRest(3), Gaussian(0.5), Cs)
    outputs = outputs_of_each([path.models[0] for path in together], rows)
    for C, path, found in zip(Cs, together, outputs, strict=True):
        machines = [SVC(C=C, gamma=0.5).fit(rows, classes == own) for own in range(3)]
        close(found, np.column_stack([machine.decision_function(rows) for machine in machines]), 5e-3)
        assert path.n_used == len({row for machine in machines for row in machine.support_})


def test_nystrom_features_give_the_toolbox_model():
    # The toolbox penalises the bias, so that term is added here to our features.
    features = nystroem_features(np.vstack([X, X_test]), Gaussian(1.0), FIRST_16)
    design = np.column_stack([features[:60], np.ones(60)])
    solution = np.linalg.solve(design.T @ design + np.diag([1 / 64] * 16 + [1 / 4]), y @ design)
    decisions = features[60:] @ solution[:-1] + solution[-1]
    close(decisions, expected("fs_test_decision"))


def test_reduced_lssvm_solves_its_normal_equations():
    [[(rows, weights, bias)]] = reduced_lssvms(PooledColumns(lambda rows: K[rows], y, [FIRST_16]), 60.0, [64.0])
    design = np.column_stack([K[:, rows], np.ones(60)])
    penalty = np.pad(K[np.ix_(rows, rows)], (0, 1)) / 64
    close(np.append(weights, bias), np.linalg.solve(design.T @ design + penalty, y @ design))


def test_fs_lssvm_on_a_singular_basis_of_every_row_is_the_lssvm():
    X, y = noisy_rings(250)
    path = fit_fs_lssvm(X, y, Gaussian(0.25), np.array([16.0]), [400], seed=0)[0]
    assert path.n_used[0] < 250
    assert path.stop == Stop.ROWS
    close(path.decisions(X), fit_lssvm(X, y, Gaussian(0.25), np.array([16.0]))[0].decisions(X)[:, 0], 1e-5)


@pytest.mark.parametrize("gamma", [1.0, 8.0, 64.0])
def test_swaps_equal_a_literal_entropy_search(gamma):
    # With the narrower kernels most prototypes are far apart, so their sums tie and the first of them leaves.
    K, literal = plain_kernel(X, X, gamma), list(range(8))
    for row in range(8, 60):
        trial = literal.copy()
        sums = K[np.ix_(literal, literal)].sum(axis=1)
        tie = 1e-9 * (sums.max() + 1)
        trial[np.flatnonzero(sums >= sums.max() - tie)[0]] = row
        if K[np.ix_(trial, trial)].sum() < sums.sum() - 2 * tie:
            literal = trial
    prototypes = np.arange(8)
    _swap_once_through(K, K.diagonal().copy(), K[:8].sum(axis=0), prototypes, np.arange(8, 60))
    assert list(prototypes) == literal


def test_prototypes_are_distinct_points():
    doubled = np.vstack([X, X])
    sets = entropy_prototypes(doubled, plain_kernel(doubled, doubled), [1, 10, 59, 100], seed=0)
    assert [len(np.unique(doubled[rows], axis=0)) for rows in sets] == [1, 10, 59, 60]


def test_l0_rounds_equal_the_toolbox():
    means, start = K[:, :16].mean(axis=0), expected("l0_direct_start")
    centred = K[:, :16] - means

    def solve(alive, ridge, _):  # The toolbox's first penalties are signed, so its first system is indefinite.
        own = centred[:, alive]
        return np.linalg.solve(own.T @ own + np.diag(ridge), own.T @ y[:, None])

    survivors, their_weights = reweighted_ridge(solve, FIRST_16, 4.0, start[:, None].copy(), start)
    weights = np.bincount(survivors, their_weights[:, 0], 16)
    close(weights, expected("l0_direct_model")[:, 1])
    close((plain_kernel(X_test, X[:16]) - means) @ weights + y.mean(), expected("l0_direct_test_decision"))


def test_l0_equals_a_plain_iteration():
    [rows] = entropy_prototypes(X, K, [20], seed=0)
    weights = fit_lssvm(X[rows], y[rows], Gaussian(1.0), np.array([4.0]))[0].weights[:, 0]
    for _ in range(50):
        ridge = Ridge(1 / 4).fit(K[:, rows] * np.abs(weights), y)
        previous, weights = weights, ridge.coef_ * np.abs(weights)
        if np.linalg.norm(weights - previous) / 20 < 1e-4:
            break
    (path,) = fit_l0_lssvm(X, y, Gaussian(1.0), [4.0], [20], seed=0)
    assert path.n_used[0] == np.sum(np.abs(weights) > 1e-6) < 20
    close(path.decisions(X), K[:, rows] @ weights + ridge.intercept_, 1e-5)


def test_spsvm_equals_the_authors_code():
    model = expected("spsvm_allcand_model")
    (path,) = fit_spsvm(X, y, Gaussian(1.0), [4.0], [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14], seed=0, draws=60)
    close(path.centres, X[model[:, 0].astype(int)])
    close(path.weights[:, -1], model[:, 1])
    close(path.decisions(X_test)[:, -1], expected("spsvm_allcand_test_decision"))
    penalty = np.sum(path.weights * (plain_kernel(path.centres, path.centres) @ path.weights), axis=0)
    loss = np.sum(np.maximum(1 - y[:, None] * path.decisions(X), 0) ** 2, axis=0)
    close(penalty / 2 + 2 * loss, expected("spsvm_allcand_objective")[1:, 1])


@pytest.mark.parametrize(("gamma", "C"), [(1.0, 1024.0), (2.0**-10, 1024.0), (1024.0, 1024.0), (1.0, 2.0**-10)])
def test_spsvm_reaches_the_minimum_at_the_grids_corners(gamma, C):
    (path,) = fit_spsvm(X, y, Gaussian(gamma), [C], [30], seed=0)
    columns, penalty = plain_kernel(X, path.centres, gamma), plain_kernel(path.centres, path.centres, gamma)

    def objective(u):
        return u[1:] @ penalty @ u[1:] + C * np.sum(np.maximum(1 - y * (columns @ u[1:] + u[0]), 0) ** 2)

    ours = np.append(path.biases, path.weights)
    assert objective(ours) <= minimize(objective, ours).fun * (1 + 1e-6)


def test_a_point_on_the_spsvm_curve_is_the_run_stopped_there():
    (curve,), (stopped,) = (
        fit_spsvm(X, y, Gaussian(1.0), [4.0], range(1, 31), 1),
        fit_spsvm(X, y, Gaussian(1.0), [4.0], [19], 1),
    )
    close(stopped.decisions(X_test), curve.decisions(X_test)[:, 18])


def test_svms_equal_scikit_learns():
    Cs = 2.0 ** np.arange(-2, 12, 3)
    for C, path in zip(Cs, fit_svm(X, y, Gaussian(4.0), Cs), strict=True):
        close(path.decisions(X_test), SVC(gamma=4.0, C=C).fit(X, y).decision_function(X_test), 5e-3)
    flowers, species = load_iris(return_X_y=True)
    probes = flowers + np.random.default_rng(0).normal(0, 0.5, flowers.shape)
    for problem, peer in (OneVsOne(3), SVC(gamma=0.5)), (OneVsRest(3), OneVsRestClassifier(SVC(gamma=0.5))):
        predicted = (
            fit_committee(flowers, species, problem, Gaussian(0.5), [1.0])[0].decisions(probes)[:, 0].argmax(axis=1)
        )
        np.testing.assert_array_equal(predicted, peer.fit(flowers, species).predict(probes))


def test_l0_equals_least_squares_rounds_where_the_normal_equations_fail():
    X, y = noisy_rings(200, n_features=3)
    pool = PooledColumns(lambda rows: plain_kernel(X[rows], X, 2.0**-10), y, [np.arange(30)])
    columns = pool.columns.T
    start = wanted = np.full(30, 1e4)
    for _ in range(50):
        augmented = np.vstack([columns * wanted, np.eye(30) / 2**10])
        wanted = wanted * np.linalg.lstsq(augmented, np.append(y, np.zeros(30)))[0]
    fits = RidgeFits(pool, np.arange(30), Workspace(30))
    survivors, found = reweighted_ridge(fits.solve, np.arange(30), 2.0**20, start[:, None], start**-2.0)
    np.testing.assert_allclose(columns[:, survivors] @ found[:, 0], columns @ wanted, atol=1e-4)
