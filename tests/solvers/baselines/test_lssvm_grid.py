"""The full LS-SVM's leave-one-out grid, by both of its ways, against literal refits and plain inverses."""

import numpy as np
import pytest
from projects import make_plan
from samples import expected, labelled

from kmpsvm_cli.core.kernels import Gaussian, Linear
from kmpsvm_cli.solvers.baselines import shifted_inverses as inverses
from kmpsvm_cli.solvers.baselines.lssvm import lssvm_loo_residuals

CS = 2.0 ** np.array([-10, 0, 10])


@pytest.fixture(params=["eigenvalues", "blocks"])
def either_way(request, monkeypatch):
    if request.param == "blocks":
        for name, value in {"FEWEST_BLOCKED_ROWS": 1, "BLOCK": 8}.items():
            monkeypatch.setattr(inverses, name, value)


def refitted_residuals(K, y, C):
    system = np.block([[K + np.eye(len(y)) / C, np.ones((len(y), 1))], [np.ones(len(y)), 0]])
    for row in range(len(y)):
        kept = np.delete(np.arange(len(y) + 1), row)
        yield y[row] - system[row, kept] @ np.linalg.solve(system[np.ix_(kept, kept)], np.append(y, 0)[kept])


def test_residuals_equal_the_expected(either_way):
    residuals = lssvm_loo_residuals(*labelled("moons_train"), Gaussian(1.0), np.array([0.25, 4, 64]))
    np.testing.assert_allclose(residuals, expected("loo_residuals_bruteforce"), atol=1e-6)


@pytest.mark.parametrize("kernel", [*(Gaussian(2.0**power) for power in (-10, -1, 5, 7, 20)), Linear()], ids=str)
def test_residuals_equal_refits_with_repeated_rows_of_either_label(either_way, kernel):
    """The widest kernels are singular, and the narrowest leave some rows alone, or all."""
    generator = np.random.default_rng(0)
    X = generator.normal(size=(45, 3))[generator.integers(45, size=70)]
    y = generator.choice([-1.0, 1.0], 70)
    K = kernel.square(X)
    if kernel != Linear():
        K = np.exp(-kernel.gamma * ((X[:, None] - X) ** 2).sum(axis=2))
    refits = np.array([list(refitted_residuals(K, y, C)) for C in CS]).T
    np.testing.assert_allclose(lssvm_loo_residuals(X, y, kernel, CS), refits, atol=1e-8)


@pytest.mark.parametrize("size", [1, 63, 64, 65, 128, 257, 330, 600])
def test_blocks_equal_plain_inverses_and_eigenvalues(size):
    generator = np.random.default_rng(size)
    matrix = Gaussian(0.5).square(generator.normal(size=(size, 2)))
    vectors = generator.normal(size=(size, 2, len(CS)))
    found = inverses.by_blocks(matrix, vectors, 1 / CS)
    plain = np.linalg.inv(matrix + np.eye(size) / CS[:, None, None])
    of_plain = inverses.Inverses(np.einsum("cii->ic", plain), np.einsum("cij,jvc->ivc", plain, vectors))
    for other in of_plain, inverses.by_eigenvalues(matrix, vectors, 1 / CS):
        np.testing.assert_allclose(found.diagonals, other.diagonals, rtol=1e-9)
        np.testing.assert_allclose(found.products, other.products, rtol=1e-9, atol=1e-6)


@pytest.mark.parametrize("link", [1e-6, 1e-8, 4e-10, 1e-12])
def test_a_faint_link_to_two_like_rows_keeps_its_effect(either_way, link):
    """The last two rows' links lie on either side of the limit under which a row counts as lone."""
    gap = np.sqrt(-np.log(link / 3))
    X, y = np.array([[0.0], [0.03], [0.5], [-gap], [-2 * gap]]), np.array([1.0, -1, 1, -1, 1])
    refits = np.array([list(refitted_residuals(np.exp(-((X - X.T) ** 2)), y, C)) for C in CS]).T
    np.testing.assert_allclose(lssvm_loo_residuals(X, y, Gaussian(1.0), CS), refits, rtol=0, atol=5e-12)


def test_negative_eigenvalues_count_as_zero(either_way):
    diagonals, _ = inverses.shifted_inverses(np.array([[0.0, 1], [1, 0]]), np.ones((2, 1, 1)), np.array([0.5]))
    np.testing.assert_allclose(diagonals, (1 / 1.5 + 1 / 0.5) / 2)


@pytest.mark.parametrize("name", ["banana", "splice", "image", "adult", "dna", "checkerboard"])
def test_the_papers_experiments_tune_kmp_by_the_whole_grid_on_all_rows(name):
    plan = make_plan(name)
    for entry in (entry for entry in plan.entries if entry.label.startswith("kmp")):
        [search] = (search for search in entry.searches if search.criterion == "lssvm-loo")
        lines = plan.search_tasks(entry, search, 0)
        assert [(line.criterion, line.rows, len(line.axes["log2_C"])) for line in lines] == [
            ("lssvm-loo", None, 21)
        ] * 21
        assert entry.settings == ["fixed", "tuned"]
