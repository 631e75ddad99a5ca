import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from samples import noisy_rings, plain_kernel
from scipy.optimize import minimize
from scipy.special import huber, log_softmax

from kmpsvm_cli.core.kernels import Gaussian
from kmpsvm_cli.solvers.compact.calibration import guess, judge, probabilities
from kmpsvm_cli.solvers.compact.descent import descend
from kmpsvm_cli.solvers.compact.feature_selection import feature_effects
from kmpsvm_cli.solvers.compact.greedy import greedy_picks, pruned
from kmpsvm_cli.solvers.compact.objective import RIDGE, Objective, Penalty, exponentiate
from kmpsvm_cli.solvers.compact.parameters import Parameters, WeightedRows
from kmpsvm_cli.solvers.pursuit.kmp import pursue

PENALTY = Penalty(norm=0.5, spread=2.0, level=3.0, anchor=-0.4)
KINDS = pytest.mark.parametrize(("outputs", "numeric"), [(1, True), (1, False), (3, False)])


def problem(outputs, numeric, seed=0):
    """300 rows, which fill two blocks and leave some padding."""
    random = np.random.default_rng(seed)
    X = random.standard_normal((300, 3))
    values = 2 * np.sin(X @ random.standard_normal((3, outputs)))
    rows = WeightedRows(X, values if numeric else probabilities(values), random.random(300), numeric)
    return rows, Parameters(*(random.standard_normal(shape) / 2 for shape in (3, (4, 3), (4, outputs), outputs)))


def plain_objective(rows, at, cutoff=np.inf):
    X, Z = rows.X * at.scales, at.centres * at.scales
    outputs, targets = plain_kernel(X, Z) @ at.weights + at.biases, rows.targets
    if rows.numeric:
        losses = huber(cutoff, outputs - targets)
    elif outputs.shape[1] == 1:
        losses = np.logaddexp(0, outputs) - targets * outputs
    else:
        losses = -targets * log_softmax(outputs, axis=1)
    norm = np.trace(at.weights.T @ (plain_kernel(Z, Z) + RIDGE * np.eye(len(Z))) @ at.weights)
    mean = at.log_scales.mean()
    penalties = norm, np.sum((at.log_scales - mean) ** 2), (mean - PENALTY.anchor) ** 2
    return rows.weights @ losses.sum(axis=1) + np.dot(PENALTY[:3], penalties) / 2


def test_the_compiled_exponential_is_right_to_single_precision():
    exponents = np.linspace(-30, 0, 3001, dtype=np.float32)[None]
    values = exponents.copy()
    exponentiate(values)
    np.testing.assert_allclose(values, np.exp(exponents.astype(float)), rtol=3e-6)


@KINDS
@pytest.mark.parametrize(("seed", "cutoff"), [(0, np.inf), (1, np.inf), (1, 0.7)])
def test_the_objective_and_its_gradient_are_those_of_the_formula(outputs, numeric, seed, cutoff):
    rows, at = problem(outputs, numeric, seed)
    value, gradient = Objective(rows, at, PENALTY, cutoff)(at.flat())
    assert value == pytest.approx(plain_objective(rows, at, cutoff), rel=1e-5)
    steps = 1e-5 * np.eye(len(gradient))
    up, down = (
        [plain_objective(rows, at.viewing(at.flat() + step), cutoff) for step in side] for side in (steps, -steps)
    )
    np.testing.assert_allclose(gradient, np.subtract(up, down) / 2e-5, atol=1e-3)


@KINDS
def test_scipy_gains_little_from_where_the_descent_ends(outputs, numeric):
    rows, found = problem(outputs, numeric)
    for _ in range(10):  # From a random start, rounding decides how many calls it takes to cross a plateau.
        found = descend(rows, found, PENALTY, 50)
    further = minimize(Objective(rows, found, PENALTY), found.flat(), jac=True, method="L-BFGS-B")
    assert plain_objective(rows, found) < 1.01 * further.fun


def test_freshly_compiled_code_rounds_as_the_code_kept_on_disk_does(tmp_path):
    """The descent would magnify any difference, so that a user's first fit could not be repeated."""
    script = (
        "from test_compact import *; rows, at = problem(1, True); "
        "print(Objective(rows, at, PENALTY)(at.flat())[1].tolist())"
    )
    here = str(Path(__file__).parent)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": os.pathsep.join([*sys.path, here])}
    first, second = (subprocess.check_output([sys.executable, "-c", script], env=environment) for _ in range(2))
    assert first == second and list(tmp_path.rglob("*.nbc"))


@pytest.mark.parametrize("seed", range(4))
def test_selection_is_kmp_sse(seed):
    X, y = noisy_rings(50, seed)
    picks = greedy_picks(plain_kernel(X, X), y[:, None], np.ones(50), 6)
    assert picks == list(pursue(X, y, Gaussian(1.0), 6, bias="free").rows)


def test_pruning_removes_the_vectors_that_do_nothing():
    rows, model = problem(3, False)
    model.weights[[0, 2]] = 0.0
    model.centres[:] *= 3
    assert sorted(map(tuple, pruned(rows, model, 2).centres)) == sorted(map(tuple, model.centres[[1, 3]]))


def test_a_vector_moves_to_the_middle_of_a_ring():
    X, y = noisy_rings(500)
    rows = WeightedRows(X, (y[:, None] + 1) / 2, np.ones(500), numeric=False)
    start = Parameters(
        np.zeros(2), np.array([[0.8, -0.6]]), np.full((1, 1), y[np.abs(X).sum(axis=1).argmin()]), np.zeros(1)
    )
    assert np.abs(descend(rows, start, PENALTY, 100).centres).max() < 0.1


def test_effects_are_those_of_finite_differences():
    rows, at = problem(1, True)
    slopes = np.hstack([at.outputs(rows.X + step) - at.outputs(rows.X - step) for step in 1e-5 * np.eye(3)]) / 2e-5
    expected = rows.X.var(axis=0) * np.average(slopes**2, axis=0, weights=rows.weights)
    np.testing.assert_allclose(feature_effects(rows, at), expected, rtol=1e-5)


@pytest.mark.parametrize("outputs", [1, 3])
def test_the_slope_undoes_overconfidence_and_silences_noise(outputs):
    random = np.random.default_rng(0)
    log_odds = random.standard_normal((5000, outputs))
    rows = WeightedRows(log_odds, probabilities(log_odds), np.ones(5000), numeric=False)
    assert judge(4 * log_odds, rows, guess(rows)).slope == pytest.approx(0.25, abs=0.01)
    assert judge(random.permutation(log_odds), rows, guess(rows)).slope < 0.05
