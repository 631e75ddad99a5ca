"""kmp-dual, kmp-swap and shared vectors, each against a literal twin that refits at every step."""

from functools import partial

import numpy as np
import pytest
from samples import noisy_rings, plain_kernel
from solvers.test_any_processor import Jittered
from solvers.tied_fits import SETTINGS, tied_sets

from kmpsvm_cli.core.kernels import Gaussian, Linear
from kmpsvm_cli.core.path import Stop
from kmpsvm_cli.solvers.pursuit import exchange_screen
from kmpsvm_cli.solvers.pursuit.dual import fit_kmp_dual
from kmpsvm_cli.solvers.pursuit.kmp import pursue
from kmpsvm_cli.solvers.pursuit.swap import fit_kmp_swap

GAMMA, C = 0.7, 4.0
FITS = {
    "sse": lambda X, y, sizes: pursue(X, y, Gaussian(GAMMA), max(sizes)).path(sizes),
    "loo": lambda X, y, sizes: pursue(X, y, Gaussian(GAMMA), max(sizes), "loo", "constrained").path(sizes),
    "dual": lambda X, y, sizes: fit_kmp_dual(X, y, Gaussian(GAMMA), C, sizes),
    "swap": lambda X, y, sizes: fit_kmp_swap(X, y, Gaussian(GAMMA), sizes),
}
every_target = pytest.mark.parametrize("target", ["two classes", "four classes", "numeric"])


def problem(target, seed, n_rows=36):
    """Odd seeds repeat some rows, with labels of their own."""
    X, y = noisy_rings(n_rows, seed, n_features=2 + seed // 2)
    if target == "four classes":
        y = np.where((2 * (X[:, :1] > 0) + (y[:, None] > 0)) == np.arange(4), 1.0, -1.0)
    elif target == "numeric":
        y = np.sin(2 * X[:, 0]) + 0.3 * y + 5
    if seed % 2:
        X[-6:] = X[:6]
    return X, y


def distinct(X):
    return sorted(np.unique(X, axis=0, return_index=True)[1])


def least_squares(matrix, target, rows):
    """On the columns `rows` and the last one, which is the bias's."""
    design = matrix[:, [*rows, -1]]
    solution = np.linalg.lstsq(design, target)[0]
    return solution, np.sum((target - design @ solution) ** 2)


def best_row(matrix, target, others, pool):
    errors = {row: least_squares(matrix, target, [*others, row])[1] for row in pool if row not in others}
    least = min(errors.values())
    return next(row for row, error in errors.items() if error <= least + 1e-10), least


def bordered(matrix):
    matrix = np.pad(matrix, (0, 1), constant_values=1.0)
    matrix[-1, -1] = 0.0
    return matrix


def assert_model(path, place, X, rows, solution):
    assert sorted(path.rows[path.kept[:, place]]) == sorted(rows)
    X_test = X[:9] + 0.3
    wanted = plain_kernel(X_test, X[rows], GAMMA) @ solution[:-1] + solution[-1]
    np.testing.assert_allclose(path.decisions(X_test)[:, place], wanted, atol=1e-7)


@every_target
@pytest.mark.parametrize("seed", range(4))
def test_kmp_dual_keeps_the_rows_of_literal_refits(target, seed):
    X, y = problem(target, seed)
    matrix = bordered(plain_kernel(X, X, GAMMA) + np.eye(len(X)) / C)
    right_side, rows = np.concatenate([y, 0 * y[:1]]), []
    path = FITS["dual"](X, y, range(1, 31))
    for place in range(30):
        rows.append(best_row(matrix, right_side, rows, range(len(X)))[0])
        assert_model(path, place, X, rows, least_squares(matrix, right_side, rows)[0])
    assert list(path.rows) == rows


@every_target
def test_kmp_dual_with_every_row_is_the_full_lssvm(target):
    X, y = problem(target, 1)
    solution = np.linalg.solve(bordered(plain_kernel(X, X, GAMMA) + np.eye(36) / C), np.concatenate([y, 0 * y[:1]]))
    path = FITS["dual"](X, y, [36, 99])
    assert_model(path, 1, X, list(range(36)), solution)
    assert list(path.n_used) == [36, 36]


@every_target
@pytest.mark.parametrize("seed", range(4))
def test_kmp_swap_keeps_the_rows_of_literal_refits(target, seed):
    X, y = problem(target, seed)
    matrix = np.column_stack([plain_kernel(X, X, GAMMA), np.ones(len(X))])
    pool, rows, exchanges = distinct(X), [], 0
    path = FITS["swap"](X, y, range(1, 13))
    for size in range(1, 13):
        row, error = best_row(matrix, y, rows, pool)
        rows.append(row)
        before = np.inf
        while error < before:
            before = error
            for place in range(size):
                row, least = best_row(matrix, y, rows[:place] + rows[place + 1 :], pool)
                if least < error - 1e-10:
                    rows[place], error, exchanges = row, least, exchanges + 1
        assert_model(path, size - 1, X, rows, least_squares(matrix, y, rows)[0])
    assert exchanges
    assert list(FITS["swap"](X, y, [12]).rows) == rows


@pytest.mark.parametrize("kernel", [Gaussian(2.0**-10), Gaussian(0.1), Gaussian(2.0**10), Linear()])
def test_kmp_swap_ends_with_the_rank_and_its_error_never_rises(kernel):
    X, y = noisy_rings(70)
    path = fit_kmp_swap(X, y, kernel, range(1, 81))
    errors = np.sum((path.decisions(X) - y[:, None]) ** 2, axis=0)
    assert path.stop == Stop.RANK
    assert np.all(np.diff(errors) < 1e-5)


@pytest.mark.parametrize("most_shrinkage", [1.0, exchange_screen.MOST_SHRINKAGE], ids=["afresh", "updated"])
def test_the_exchange_screen_holds_the_regressions_on_the_chosen_columns(most_shrinkage, monkeypatch):
    X, y = problem("four classes", 2)
    matrix, checked = plain_kernel(X, X, GAMMA), []
    count_uncontested = exchange_screen.ExchangeScreen.count_uncontested

    def checking(screen, chosen, start, count):
        inverse = np.linalg.pinv(np.column_stack([matrix[:, chosen], np.ones(len(X))]))[:-1]
        np.testing.assert_allclose(screen.coefficients[: len(chosen)], inverse @ np.hstack([matrix, y]), atol=1e-9)
        np.testing.assert_allclose(screen.inverse_diagonal[: len(chosen)], np.sum(inverse**2, axis=1), rtol=1e-9)
        checked.append(len(chosen))
        return count_uncontested(screen, chosen, start, count)

    monkeypatch.setattr(exchange_screen, "MOST_SHRINKAGE", most_shrinkage)
    monkeypatch.setattr(exchange_screen.ExchangeScreen, "count_uncontested", checking)
    FITS["swap"](X, y, [15])
    assert len(checked) > len(set(checked))  # Some size was checked again, after an exchange.


def test_equal_rows_leave_kmp_swap_its_bias():
    path = fit_kmp_swap(np.ones((5, 2)), np.array([1.0, 1, 1, -1, -1]), Gaussian(1.0), [1, 3])
    assert list(path.n_used) == [0, 0]
    np.testing.assert_allclose(path.decisions(np.ones((1, 2))), 0.2)


@pytest.mark.parametrize("criterion", ["sse", "loo"])
@pytest.mark.parametrize("bias", ["none", "free", "constrained"])
@pytest.mark.parametrize("seed", range(2))
def test_shared_vectors_are_those_of_literal_refits(criterion, bias, seed):
    X, y = problem("four classes", seed, 26)
    matrix, target, rows = bordered(plain_kernel(X, X, GAMMA)), np.vstack([y, np.zeros(4)]), []
    if bias != "constrained":
        matrix[-1] = 0.0
        matrix[:-1, -1] = bias == "free"

    def is_wrong_when_left_out(i, columns):
        outputs = (
            matrix[i, [*columns, -1]] @ least_squares(np.delete(matrix, i, 0), np.delete(target, i, 0), columns)[0]
        )
        return (outputs[y[i] > 0][0] - outputs[y[i] < 0].max()) / 2 <= 1e-12

    def rank(row):
        errors = sum(is_wrong_when_left_out(i, [*rows, row]) for i in range(26)) if criterion == "loo" else 0
        return errors, least_squares(matrix, target, [*rows, row])[1]

    path = pursue(X, y, Gaussian(GAMMA), 6, criterion, bias).path(range(1, 7))
    for place in range(6):
        rows.append(min((row for row in distinct(X) if row not in rows), key=rank))
        assert_model(path, place, X, rows, least_squares(matrix, target, rows)[0])


@pytest.mark.parametrize("name", FITS)
@pytest.mark.parametrize("target", ["two classes", "four classes"])
def test_a_model_does_not_depend_on_the_other_sizes(name, target):
    X, y = problem(target, 5, 90)
    whole = FITS[name](X, y, range(1, 61))
    for size in (1, 7, 30):
        alone = FITS[name](X, y, [size])
        assert sorted(alone.rows) == sorted(whole.rows[whole.kept[:, size - 1]])
        np.testing.assert_allclose(alone.decisions(X)[:, 0], whole.decisions(X)[:, size - 1], atol=1e-9)


@pytest.mark.parametrize("name", ["lattice", "cube", "copies", "rings"])
@pytest.mark.parametrize(("log2_lambda", "log2_C"), SETTINGS)
def test_the_kernels_last_digit_changes_no_row(name, log2_lambda, log2_C):
    X, y, _ = tied_sets()[name]
    kernels, sizes = (Gaussian(2.0**log2_lambda), Jittered(2.0**log2_lambda)), (1, 2, 3, 5, 8, 13, 20, 40)
    for fit in (partial(fit_kmp_dual, C=2.0**log2_C), fit_kmp_swap):
        exact, jittered = (fit(X, y, kernel, sizes=sizes) for kernel in kernels)
        assert (list(exact.rows), list(exact.n_used)) == (list(jittered.rows), list(jittered.n_used))
