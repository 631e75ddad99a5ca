"""The forecast, the screen and the stored triangle must make the picks of a plain float64 solver."""

import numpy as np
import pytest
from samples import noisy_rings, plain_kernel

from kmpsvm_cli.core.kernels import Gaussian, Polynomial
from kmpsvm_cli.core.path import Stop
from kmpsvm_cli.solvers.compiled import ThreadTeam
from kmpsvm_cli.solvers.pursuit import kmp, squared_error
from kmpsvm_cli.solvers.pursuit.leave_one_out import LeaveOneOut
from kmpsvm_cli.solvers.pursuit.remainders import Remainders
from kmpsvm_cli.solvers.pursuit.screened_leave_one_out import ErrorBounds, ScreenedLeaveOneOut
from kmpsvm_cli.solvers.pursuit.stored_kernel import SymmetricColumns

BIASES = ("none", "free", "constrained")


def random_problem(seed):
    """Kernels from nearly constant to nearly diagonal, repeated rows with their own labels, and some pure noise."""
    generator = np.random.default_rng(seed)
    n_rows, n_features = generator.integers(150, 260), generator.choice([2, 3, 12])
    X, y = noisy_rings(n_rows, seed, n_features=n_features)
    if seed % 2:
        X[-25:] = X[:25]
    if seed % 5 == 0:
        y = generator.permutation(y)
    kernel = Polynomial(1e3, 4) if seed % 7 == 6 else Gaussian(2.0 ** generator.uniform(-7, 4) / n_features)
    return X, y, kernel, BIASES[seed % 3]


def plain_scores(columns, target, chosen, n_rows):
    """Every column's share left, gain and errors, from a fresh QR factorisation."""
    span = np.linalg.qr(chosen)[0]
    residual = target - span @ (span.T @ target)
    left = columns - span @ (span.T @ columns)
    left -= span @ (span.T @ left)
    norms = np.sum(left**2, axis=0)
    units = left / np.sqrt(np.maximum(norms, 1e-300))
    g = residual @ units
    fitted, leverage = (target - residual)[:, None] + units * g, np.sum(span**2, axis=1)[:, None] + units**2
    errors = np.sum((target[:, None] * fitted - leverage)[:n_rows] <= 1e-12, axis=0)
    return norms / np.sum(columns**2, axis=0), np.abs(g), errors


def plain_steps(X, y, kernel, bias, picks):
    """The scores of the distinct rows before each pick, and after the last."""
    pool = np.sort(np.unique(X, axis=0, return_index=True)[1])
    extra = int(bias == "constrained")
    columns = np.pad(kernel.square(X), ((0, extra), (0, 0)), constant_values=1.0)
    ones = np.pad(np.ones((len(X), int(bias != "none"))), ((0, extra), (0, 0)))
    for step in range(len(picks) + 1):
        chosen = np.hstack([ones, columns[:, picks[:step]]])
        yield pool, *plain_scores(columns[:, pool], np.pad(y, (0, extra)), chosen, len(X))


def assert_plain_picks(X, y, kernel, bias, criterion, pursuit):
    steps = plain_steps(X, y, kernel, bias, pursuit.rows)
    for (pool, left, g, errors), pick in zip(steps, [*pursuit.rows, None], strict=True):
        rivals = left > 1e-9
        if pick is None:
            assert pursuit.stop == Stop.SIZE or not rivals.any()
            return
        if criterion == "loo":
            rivals &= errors == errors[rivals].min()
        assert pick in pool[rivals & (g >= g[rivals].max() - 1e-7)]


@pytest.fixture
def always_screened(monkeypatch):
    monkeypatch.setattr(kmp, "SCREENED_FROM", 0)
    monkeypatch.setattr(kmp, "CANDIDATES_FOR_EACH_VECTOR", 0)


@pytest.mark.parametrize("n_rows", [1, 3, 64, 67, 401, 1502])
@pytest.mark.parametrize("in_layers", [False, True])
def test_the_stored_triangle_acts_as_the_whole_matrix(n_rows, in_layers):
    generator = np.random.default_rng(n_rows)
    X, vectors = generator.normal(size=(n_rows, 3)), generator.normal(size=(n_rows, 5))
    whole, some = plain_kernel(X, X, 0.3), generator.integers(n_rows, size=9)
    with ThreadTeam() as team:
        stored = SymmetricColumns(X, Gaussian(0.3), team, in_layers)
        stored.coarse = False
        np.testing.assert_allclose(stored.times(vectors.T), vectors.T @ whole, atol=1e-12)
        for count in (1, 3):
            np.testing.assert_allclose(stored.times(vectors.T[:count]), vectors.T[:count] @ whole, atol=1e-12)
    np.testing.assert_allclose(stored.entries(some, some[::-1]), whole[np.ix_(some, some[::-1])], atol=1e-14)
    np.testing.assert_allclose(stored.squared_norms(vectors[:, 1].copy()), whole**2 @ vectors[:, 1], atol=1e-12)


@pytest.mark.parametrize("criterion", ["sse", "loo"])
@pytest.mark.parametrize("seed", range(14))
def test_a_path_to_the_end_of_the_rank_makes_the_plain_picks(criterion, seed):
    X, y, kernel, bias = random_problem(seed)
    X, y = X[-140:], y[-140:]
    X[:10] = X[10:20]
    pursuit = kmp.pursue(X, y, kernel, 125, criterion, bias)
    assert_plain_picks(X, y, kernel, bias, criterion, pursuit)
    vectors = pursuit.basis.vectors
    assert np.abs(vectors @ vectors.T - np.eye(len(vectors))).max() < 1e-12


@pytest.mark.parametrize("seed", range(21))
def test_screening_changes_no_pick(seed, request, monkeypatch):
    X, y, kernel, bias = random_problem(seed)
    plain = kmp.pursue(X, y, kernel, 70, "loo", bias)
    request.getfixturevalue("always_screened")
    if seed < 14:  # The others may fall back to the plain way.
        monkeypatch.setattr(ScreenedLeaveOneOut, "pays", True)
    screened = kmp.pursue(X, y, kernel, 70, "loo", bias)
    np.testing.assert_array_equal(screened.rows, plain.rows)
    assert screened.stop == plain.stop


@pytest.mark.parametrize("seed", range(21))
def test_float32_changes_no_pick_and_errs_within_its_bound(seed, request, monkeypatch):
    X, y, kernel, bias = random_problem(seed)
    plain, states, add = kmp.pursue(X, y, kernel, 70, "sse", bias), [], Remainders.add

    def recorded(self, *arguments):
        alive = np.flatnonzero(self.alive)
        if self.coarse:
            states.append((alive, np.sqrt(self.gains()[alive]), self.coarseness(alive) * self.basis.residual_norm))
        add(self, *arguments)

    request.getfixturevalue("always_screened")
    monkeypatch.setattr(Remainders, "add", recorded)
    screened = kmp.pursue(X, y, kernel, 70, "sse", bias)
    assert (list(screened.rows), screened.stop) == (list(plain.rows), plain.stop)
    assert bool(states) == isinstance(kernel, Gaussian)
    for (alive, coarse, error), (_, left, g, _) in zip(
        states, plain_steps(X, y, kernel, bias, plain.rows), strict=False
    ):
        assert np.all(np.abs(coarse - g[alive]) <= error)
        assert set(np.flatnonzero(left > 1e-9)) <= set(alive)


@pytest.mark.parametrize("gamma", [2.0**-8, 1.0, 2.0**12])
def test_float32_decides_no_tie(gamma, request):
    X = 0.3 * np.indices((12, 12)).reshape(2, -1).T
    y = np.where(X[:, :1] // 1 == np.arange(4), 1.0, -1.0)
    plain = kmp.pursue(X, y, Gaussian(gamma), 60).rows
    request.getfixturevalue("always_screened")
    np.testing.assert_array_equal(kmp.pursue(X, y, Gaussian(gamma), 60).rows, plain)


@pytest.mark.usefixtures("always_screened")
@pytest.mark.parametrize("seed", range(14))
def test_the_bound_on_errors_is_never_too_high(seed, monkeypatch):
    X, y, kernel, bias = random_problem(seed)
    bounds, least_errors = [], ErrorBounds.least_errors

    def recorded(self, *arguments):
        bounds.append((self.remainders.alive.copy(), least_errors(self, *arguments)))
        return bounds[-1][1]

    monkeypatch.setattr(ErrorBounds, "least_errors", recorded)
    monkeypatch.setattr(ScreenedLeaveOneOut, "pays", True)
    picks = kmp.pursue(X, y, kernel, 60, "loo", bias).rows
    for (alive, bound), (_, left, _, errors) in zip(bounds, plain_steps(X, y, kernel, bias, picks), strict=False):
        assert np.all((bound <= errors[alive]) | (left[alive] <= 1e-9))
    assert max(bound.max() for _, bound in bounds) > 0


@pytest.mark.usefixtures("always_screened")
@pytest.mark.parametrize("seed", range(7))
def test_the_bound_counts_no_row_that_is_right_by_a_hair(seed, monkeypatch):
    """Each step gives every row just enough slack for one candidate. Without its margin, float32 would count half."""
    X, y, kernel, bias = random_problem(seed)
    counts, least_errors, choose_rows = [], ErrorBounds.least_errors, ErrorBounds._choose_rows

    def by_a_hair(self, *arguments):
        basis, alive = self.basis, np.flatnonzero(self.remainders.alive)
        place, real_slack = np.random.default_rng(len(counts)).integers(len(alive)), basis.slack()[: len(X)]
        unit = basis.remainder(self.remainders.columns(alive[[place]])[0])
        unit /= np.linalg.norm(unit)
        with monkeypatch.context() as patch:
            patch.setattr(basis, "slack", lambda: unit**2 - (basis.residual @ unit) * basis.target[0] * unit + 1e-15)
            patch.setattr(self, "_choose_rows", lambda _, share: choose_rows(self, real_slack, share))
            counts.append((least_errors(self, *arguments)[place], len(self.rows)))
        return np.zeros(len(alive))

    monkeypatch.setattr(ErrorBounds, "least_errors", by_a_hair)
    monkeypatch.setattr(ScreenedLeaveOneOut, "pays", True)
    kmp.pursue(X, y, kernel, 60, "loo", bias)
    counted, watched = np.sum(counts, axis=0)
    assert counted == 0 < watched


@pytest.mark.usefixtures("always_screened")
def test_screening_rules_out_most_candidates_or_gives_way(monkeypatch):
    X, y = noisy_rings(600, n_features=6)
    plain_steps_taken, add_best = [], LeaveOneOut.add_best
    monkeypatch.setattr(LeaveOneOut, "add_best", lambda self: plain_steps_taken.append(1) or add_best(self))
    kmp.pursue(X, y, Gaussian(0.1), 40, "loo")
    assert not plain_steps_taken
    narrow = kmp.pursue(X, y, Gaussian(30.0), 40, "loo")
    assert len(plain_steps_taken) > 30
    assert_plain_picks(X, y, Gaussian(30.0), "none", "loo", narrow)


def test_a_wrong_forecast_changes_no_pick(monkeypatch):
    X, y = noisy_rings(300, n_features=12)
    right = kmp.pursue(X, y, Gaussian(0.1), 200).rows
    monkeypatch.setattr(squared_error, "forecast_picks", lambda *_: [*right[:150], *right[:149:-1]])
    np.testing.assert_array_equal(kmp.pursue(X, y, Gaussian(0.1), 200).rows, right)
    np.testing.assert_array_equal(kmp.pursue(X, y, Gaussian(0.1), 100).rows, right[:100])


@pytest.mark.parametrize("seed", range(4))
def test_rounding_does_not_part_equal_rows_of_unscaled_features(seed, monkeypatch):
    """Each row stands alone under this kernel, and its three copies have the labels +, +, -, which tie exactly."""
    X = np.repeat(np.random.default_rng(seed).normal(0, 1000, (40, 5)), 3, axis=0)
    y = np.tile([1.0, 1.0, -1.0], 40)
    assert list(kmp.pursue(X, y, Gaussian(0.5), 6, "loo").rows) == [0, 3, 6, 9, 12, 15]
    monkeypatch.setattr(kmp, "SCREENED_FROM", 0)
    assert list(kmp.pursue(X, y, Gaussian(0.5), 6, "loo").rows) == [0, 3, 6, 9, 12, 15]


def test_a_target_whose_squares_overflow_is_refused():
    X, y = noisy_rings(30, 0)
    with pytest.raises(ValueError, match="scale it down"):
        kmp.pursue(X, 1e160 * y, Gaussian(1.0), 3, numeric=True)
