"""The compiled Cholesky factorisation and band solver, against LAPACK's."""

import numpy as np
import pytest
from scipy.linalg import solve_triangular

from kmpsvm_cli.solvers.triangular import whitened_squares
from kmpsvm_cli.solvers.workspace import LAPACK_FROM, Workspace


def test_systems_of_every_size_equal_numpys_whatever_lies_below_the_diagonal():
    generator = np.random.default_rng(0)
    features = generator.normal(size=(LAPACK_FROM + 9, 40))
    gram, right_sides = features @ features.T, generator.normal(size=(len(features), 2))
    upper, workspace = np.where(np.tri(len(gram), k=-1), np.nan, gram), Workspace(len(gram))
    for size in LAPACK_FROM, LAPACK_FROM - 1, *range(35, 0, -1), 100:
        places = np.sort(generator.choice(len(gram), size, replace=False))
        ridge = generator.uniform(0.1, 1, size)
        system = gram[np.ix_(places, places)] + np.diag(ridge)
        factor = np.tril(workspace.factor(upper, places, ridge))
        np.testing.assert_allclose(factor, np.linalg.cholesky(system), atol=1e-11)
        solutions = workspace.solve(upper, places, ridge, right_sides)
        np.testing.assert_allclose(solutions, np.linalg.solve(system, right_sides[places]), atol=1e-10)


@pytest.mark.parametrize("pivot", [0.0, -1.0, np.nan])
def test_a_system_that_is_not_definite_has_no_factor_and_spoils_no_later_one(pivot):
    workspace, places = Workspace(19), np.arange(19)
    for place in places:
        assert workspace.factor(np.diag(np.where(places == place, pivot, 1.0)), places) is None
        np.testing.assert_array_equal(np.tril(workspace.factor(4 * np.eye(19), places[:11])), 2 * np.eye(11))


@pytest.mark.parametrize(("size", "width", "n_rows"), [(1, 3, 1), (7, 0, 9), (30, 5, 64), (41, 8, 131)])
def test_band_solves_equal_dense_ones(size, width, n_rows):
    generator = np.random.default_rng(size)
    bands = [generator.normal(size=(width + 1, size)) + 6 * np.eye(width + 1, 1) for _ in range(2)]
    rows = generator.normal(size=(n_rows, size))
    for band, squares in zip(bands, whitened_squares(bands, rows).T, strict=True):
        lower = sum(np.diag(band[k, : size - k], -k) for k in range(min(size, width + 1)))
        np.testing.assert_allclose(squares, (solve_triangular(lower, rows.T, lower=True) ** 2).sum(axis=0))
