"""Every kernel, and numeric targets, against scikit-learn's kernels and literal refits."""

import numpy as np
import pytest
from samples import noisy_rings
from sklearn.metrics.pairwise import laplacian_kernel, linear_kernel, polynomial_kernel, rbf_kernel
from sklearn.svm import SVC, SVR

from kmpsvm_cli.core.kernels import KERNELS, Gaussian, Laplacian, Linear, Polynomial, make_kernel
from kmpsvm_cli.solvers.baselines.fs_lssvm import fit_fs_lssvm
from kmpsvm_cli.solvers.baselines.l0_lssvm import fit_l0_lssvm
from kmpsvm_cli.solvers.baselines.lssvm import fit_lssvm
from kmpsvm_cli.solvers.baselines.p_lssvm import fit_p_lssvm
from kmpsvm_cli.solvers.baselines.spsvm import fit_spsvm
from kmpsvm_cli.solvers.baselines.svm import fit_svm
from kmpsvm_cli.solvers.pursuit.kmp import pursue

PEERS = {
    Gaussian(0.3): lambda X, Z: rbf_kernel(X, Z, 0.3),
    Laplacian(0.3): lambda X, Z: laplacian_kernel(X, Z, 0.3),
    Polynomial(0.3, 2, 0.5): lambda X, Z: polynomial_kernel(X, Z, 2, 0.3, 0.5),
    Linear(): linear_kernel,
}
every_kernel = pytest.mark.parametrize("kernel", PEERS, ids=repr)


@every_kernel
def test_kernels_equal_scikit_learns(kernel):
    X, Z = noisy_rings(150, 0, 4)[0], noisy_rings(7, 1, 4)[0]
    np.testing.assert_allclose(kernel.matrix(X, Z), PEERS[kernel](X, Z), atol=1e-12)
    np.testing.assert_allclose(kernel.square(X), PEERS[kernel](X, X), atol=1e-12)


@pytest.mark.parametrize("name", KERNELS)
def test_every_registered_kernel_is_symmetric_and_positive_semidefinite(name):
    matrix = make_kernel(name, {"gamma": 0.5}).square(noisy_rings(40, 0, 3)[0])
    np.testing.assert_allclose(matrix, matrix.T, atol=1e-10)
    assert np.linalg.eigvalsh(matrix).min() > -1e-9


def literal_picks(matrix, y, size, criterion, bias, numeric):
    def rank(rows):
        design, target = matrix[:, rows], y
        if bias != "none":
            design = np.column_stack([design, np.ones(len(y))])
        if bias == "constrained":
            design, target = np.vstack([design, [1] * len(rows) + [0]]), np.append(y, 0)
        squared_error = np.sum((target - design @ np.linalg.lstsq(design, target)[0]) ** 2)
        if criterion == "sse":
            return 0, squared_error
        left_out = np.array(
            [design[i] @ np.linalg.lstsq(np.delete(design, i, 0), np.delete(target, i))[0] for i in range(len(y))]
        )
        return np.sum((y - left_out) ** 2) if numeric else np.sum(y * left_out <= 1e-12), squared_error

    picks = []
    for _ in range(size):
        picks.append(min((row for row in range(len(y)) if row not in picks), key=lambda row: rank([*picks, row])))
    return picks


@every_kernel
@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("criterion", ["sse", "loo"])
@pytest.mark.parametrize("bias", ["none", "free", "constrained"])
def test_picks_equal_literal_refits(kernel, numeric, criterion, bias):
    X, y = noisy_rings(18, 3, 6)
    y = 3 + np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] if numeric else np.sign(X[:, 0] + X[:, 1] * X[:, 2])
    picks = pursue(X, y, kernel, 4, criterion, bias, numeric=numeric).rows
    assert list(picks) == literal_picks(PEERS[kernel](X, X), y, 4, criterion, bias, numeric)


@every_kernel
def test_the_sparse_baselines_on_every_row_are_the_full_models(kernel):
    X, y = noisy_rings(50, 0, 3)
    matrix = PEERS[kernel](X, X)
    system = np.block([[matrix + np.eye(50) / 4, np.ones((50, 1))], [np.ones(50), 0]])
    *weights, bias = np.linalg.solve(system, np.append(y, 0))
    paths = (
        fit_lssvm(X, y, kernel, np.array([4.0]))[0],
        fit_fs_lssvm(X, y, kernel, np.array([4.0]), [50], 0)[0],
        fit_p_lssvm(X, y, kernel, np.array([4.0]), [50], 0)[0],
    )
    for path in paths:
        np.testing.assert_allclose(path.decisions(X)[:, 0], matrix @ weights + bias, atol=1e-5)
    # The squared hinge is the hard margin on K + I / C.
    hard = SVC(kernel="precomputed", C=1e9, tol=1e-8).fit(matrix + np.eye(50) / 4, y)
    (greedy,) = fit_spsvm(X, y, kernel, [4.0], [50], 0)
    np.testing.assert_allclose(greedy.decisions(X)[:, 0], hard.decision_function(matrix), atol=1e-3)


@every_kernel
def test_svm_and_svr_equal_scikit_learns(kernel):
    X, y = noisy_rings(50, 0, 3)
    peer = SVC(kernel=PEERS[kernel], C=2).fit(X, y).decision_function(X)
    np.testing.assert_allclose(fit_svm(X, y, kernel, [2.0])[0].decisions(X)[:, 0], peer, atol=5e-3)
    peer = SVR(kernel=PEERS[kernel], C=2).fit(X, np.sin(X[:, 0])).predict(X)
    np.testing.assert_allclose(fit_svm(X, np.sin(X[:, 0]), kernel, [2.0], 0.1)[0].decisions(X)[:, 0], peer, atol=5e-3)


def test_a_polynomial_at_the_grids_corner_gives_finite_models():
    (X, y), kernel, C = noisy_rings(80), Polynomial(2.0**10), 2.0**10
    paths = [
        fit_lssvm(X, y, kernel, np.array([C]))[0],
        fit_p_lssvm(X, y, kernel, np.array([C]), [30])[0],
        fit_fs_lssvm(X, y, kernel, np.array([C]), [30], 0)[0],
    ]
    paths += [*fit_l0_lssvm(X, y, kernel, [C], [30], 0), *fit_spsvm(X, y, kernel, [C], [30], 0)]
    assert all(np.isfinite(path.decisions(X)).all() for path in paths)


def test_an_svm_refuses_a_kernel_that_overflows_the_float32_of_libsvm():
    X, y = noisy_rings(40, 0, n_features=20)
    assert 1e39 < Polynomial(2.0**10, 10).square(X).max() < np.inf
    with pytest.raises(ValueError, match="scale the features"):
        fit_svm(X, y, Polynomial(2.0**10, 10), np.array([1.0]))
