import numpy as np
import pytest
from fastcan import FastCan
from samples import noisy_rings, plain_kernel
from threadpoolctl import threadpool_limits

from kmpsvm_cli.core.kernels import Gaussian
from kmpsvm_cli.core.path import Stop
from kmpsvm_cli.solvers.pursuit.kmp import pursue

every_variant = pytest.mark.parametrize(
    ("criterion", "bias"),
    [(criterion, bias) for criterion in ("sse", "loo") for bias in ("none", "free", "constrained")],
)


def system(kernel, y, rows, bias):
    design = kernel[:, rows] if bias == "none" else np.column_stack([kernel[:, rows], np.ones(len(y))])
    if bias == "constrained":
        return np.vstack([design, [1] * len(rows) + [0]]), np.append(y, 0)
    return design, y


def refit_errors(design, target, n_rows):
    fits = (np.linalg.lstsq(np.delete(design, i, 0), np.delete(target, i))[0] for i in range(n_rows))
    return sum(target[i] * (design[i] @ weights) <= 1e-12 for i, weights in enumerate(fits))


def literal_pursuit(X, y, gamma, size, criterion, bias, pool=None):
    kernel, rows = plain_kernel(X, X, gamma), []
    pool = sorted(np.unique(X, axis=0, return_index=True)[1]) if pool is None else pool

    def rank(row):
        design, target = system(kernel, y, [*rows, row], bias)
        squared_error = np.sum((target - design @ np.linalg.lstsq(design, target)[0]) ** 2)
        return refit_errors(design, target, len(y)) if criterion == "loo" else 0, squared_error

    for _ in range(size):
        rows.append(min((row for row in pool if row not in rows), key=rank))
    return rows


@every_variant
@pytest.mark.parametrize(("seed", "duplicates"), [(0, 0), (1, 0), (2, 7)])
def test_picks_weights_and_errors_equal_literal_refits(criterion, bias, seed, duplicates):
    X, y = noisy_rings(30, seed)
    X[30 - duplicates :] = X[:duplicates]  # with their own labels, so that some conflict
    pursuit = pursue(X, y, Gaussian(0.7), 7, criterion, bias)
    assert list(pursuit.rows) == literal_pursuit(X, y, 0.7, 7, criterion, bias)
    path = pursuit.path(range(1, 8))
    for size in range(1, 8):
        design, target = system(plain_kernel(X, X, 0.7), y, pursuit.rows[:size], bias)
        fitted = design @ np.linalg.lstsq(design, target)[0]
        np.testing.assert_allclose(path.decisions(X)[:, size - 1], fitted[:30], atol=1e-9)
        assert np.sum(y * pursuit.left_out_outputs(30, False)[:, size - 1] <= 0) == refit_errors(design, target, 30)


@every_variant
def test_a_sample_of_candidates_is_fitted_on_all_rows(criterion, bias):
    X, y = noisy_rings(40)
    pool = sorted(pursue(X, y, Gaussian(0.7), 12, candidates=12, seed=3).rows)
    assert len(pool) == 12
    picks = pursue(X, y, Gaussian(0.7), 5, criterion, bias, candidates=12, seed=3).rows
    assert list(picks) == literal_pursuit(X, y, 0.7, 5, criterion, bias, pool)


@every_variant
def test_every_row_a_candidate_is_the_exact_method(criterion, bias):
    X, y = noisy_rings(200)
    exact = pursue(X, y, Gaussian(1.0), 30, criterion, bias).rows
    np.testing.assert_array_equal(pursue(X, y, Gaussian(1.0), 30, criterion, bias, candidates=200, seed=5).rows, exact)


def test_free_bias_picks_equal_fastcan():
    X, y = noisy_rings(300, n_features=6)
    peer = FastCan(60, verbose=0).fit(plain_kernel(X, X, 0.2), y)
    np.testing.assert_array_equal(pursue(X, y, Gaussian(0.2), 60, "sse", "free").rows, peer.indices_)


@every_variant
@pytest.mark.parametrize("gamma", [2.0**-10, 0.25])
def test_the_path_ends_when_the_rank_is_exhausted(criterion, bias, gamma):
    X, y = noisy_rings(80)
    pursuit = pursue(X, y, Gaussian(gamma), 400, criterion, bias)
    assert pursuit.stop == Stop.RANK
    columns = system(plain_kernel(X, X, gamma), y, range(80), bias)[0][:, :80]
    span = np.linalg.qr(system(plain_kernel(X, X, gamma), y, pursuit.rows, bias)[0])[0]
    remaining = np.sum((columns - span @ (span.T @ columns)) ** 2, axis=0) / np.sum(columns**2, axis=0)
    assert remaining.max() <= 1.001e-9
    decisions = pursuit.path([len(pursuit.rows), 400]).decisions(X)
    assert np.isfinite(decisions).all()
    np.testing.assert_allclose(decisions[:, 0], decisions[:, 1], atol=1e-8)


@every_variant
def test_a_kernel_near_the_identity_interpolates(criterion, bias):
    X, y = noisy_rings(50)
    decisions = pursue(X, y, Gaussian(2.0**10), 400, criterion, bias).path([400]).decisions(X)
    np.testing.assert_allclose(decisions[:, 0], y, atol=1e-6)


@every_variant
def test_equal_rows_give_at_most_one_vector(criterion, bias):
    pursuit = pursue(np.ones((5, 2)), np.array([1.0, 1, 1, -1, -1]), Gaussian(1.0), 3, criterion, bias)
    assert len(pursuit.rows) == (bias != "free")
    np.testing.assert_allclose(pursuit.path([3]).decisions(np.ones((1, 2))), 0.2)


@every_variant
def test_picks_survive_an_offset_and_a_swap_of_labels(criterion, bias):
    X, y = noisy_rings(120)
    moved = pursue(500 + X / 1000, -y, Gaussian(1e6), 15, criterion, bias)
    np.testing.assert_array_equal(moved.rows, pursue(X, y, Gaussian(1.0), 15, criterion, bias).rows)


@pytest.mark.parametrize("criterion", ["sse", "loo"])
def test_picks_do_not_depend_on_threads(criterion):
    X, y = noisy_rings(1501, n_features=5)
    with threadpool_limits(1):
        alone = pursue(X, y, Gaussian(0.3), 25, criterion).rows
    with threadpool_limits(2):
        np.testing.assert_array_equal(pursue(X, y, Gaussian(0.3), 25, criterion).rows, alone)
