import numpy as np
import pytest
from samples import noisy_rings, plain_kernel
from scipy.optimize import approx_fprime

from kmpsvm_cli.core.kernels import Gaussian
from kmpsvm_cli.solvers.compact.descent import STIFFNESS, Objective, move_vectors
from kmpsvm_cli.solvers.compact.selection import candidate_moments, greedy_picks, swapped
from kmpsvm_cli.solvers.pursuit.kmp import pursue


def problem(outputs, seed):
    generator = np.random.default_rng(seed)
    X, classes = generator.standard_normal((40, 3)), generator.integers(max(2, outputs), size=40)
    objective = Objective(X, 2 * np.eye(max(2, outputs))[classes][:, -outputs:] - 1, generator.random(40), 4, C=2.0)
    return objective, generator.standard_normal(3 + 4 * 3 + 5 * outputs) / 2


@pytest.mark.parametrize("outputs", [1, 3])
@pytest.mark.parametrize("seed", range(3))
def test_the_gradient_equals_finite_differences(outputs, seed):
    objective, parameters = problem(outputs, seed)
    differences = approx_fprime(parameters, lambda point: objective(point)[0], 1e-7)
    np.testing.assert_allclose(objective(parameters)[1], differences, atol=1e-4)


def test_the_objective_is_its_formula():
    objective, parameters = problem(1, 0)
    logs, centres, weights, bias = objective.unpack(parameters)
    X, Z = objective.X * np.exp(logs), centres * np.exp(logs)
    loss = np.sum(
        objective.row_weights * np.maximum(1 - objective.targets * (plain_kernel(X, Z) @ weights + bias), 0) ** 2
    )
    penalty = (weights.T @ plain_kernel(Z, Z) @ weights).item() / 2.0 + STIFFNESS * logs @ logs
    assert objective(parameters)[0] == pytest.approx((loss + penalty) / 2)


@pytest.mark.parametrize("seed", range(4))
def test_selection_is_kmp_sse_and_no_single_swap_improves_on_the_result(seed):
    X, y = noisy_rings(50, seed)

    def squared_error(rows):
        return np.linalg.lstsq(np.column_stack([plain_kernel(X, X[rows]), np.ones(50)]), y)[1].item()

    moments = candidate_moments(X, y[:, None], np.ones(50), np.arange(50), 1.0)
    greedy = greedy_picks(*moments, 3)
    assert greedy == list(pursue(X, y, Gaussian(1.0), 3, bias="free").rows)
    picks = swapped(*moments, greedy)
    swaps = [[*np.delete(picks, place), row] for place in range(3) for row in range(50) if row not in picks]
    assert squared_error(picks) <= min(map(squared_error, [greedy, *swaps])) + 1e-9


def test_a_vector_moves_to_the_middle_of_a_ring():
    X, y = noisy_rings(500)
    model = move_vectors(X, y[:, None], np.ones(500), np.array([[0.8, -0.6]]), 0.5, 10.0)
    assert np.abs(model.centres / model.transform.factors).max() < 0.1
