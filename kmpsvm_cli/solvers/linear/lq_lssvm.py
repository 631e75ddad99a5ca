"""The Lq-norm LS-SVM: a linear LS-SVM made sparse in features.

With Z = [X, 1], u = [w; b], H = Z'Z + diag(1/C, ..., 1/C, 0) and d = Z'y, it seeks a stationary point of

    |H u - d|^2 / 2 + rho sum_j (EPSILON + u_j^2)^(q/2).

H is as in equation 9 of the Lq-norm paper, and the iteration is that of its authors' published code.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ...core.arrays import Floats, row_blocks
from ...core.path import ModelPath, Stop, linear_path

EPSILON = 1e-6
START = 0.5
TOLERANCE = 1e-8
ROUNDS = 1000
ZERO_BELOW = 1e-3


def _spectrum(X: Floats, y: Floats, C: float) -> tuple[Floats, Floats, Floats]:
    """Return V with orthonormal columns, h and V'd, where H = I/C + V diag(h - 1/C) V'.

    H differs from I/C only on the span of Z's rows and the bias axis, so V has min(rows, features) + 1 columns.
    """
    Z = np.column_stack([X, np.ones(len(X))])
    bias_axis = np.eye(1, Z.shape[1], Z.shape[1] - 1)
    span = np.linalg.qr(np.vstack([Z, bias_axis]).T)[0] if len(X) < X.shape[1] else np.eye(Z.shape[1])
    inside = Z @ span
    shifts, rotation = np.linalg.eigh(inside.T @ inside - np.outer(span[-1], span[-1]) / C)
    return span @ rotation, shifts + 1 / C, y @ inside @ rotation


def lq_iterates(X: Floats, y: Floats, q: float, rho: float, C: float) -> Iterator[Floats]:
    """Yield the solutions of (H'H + diag(q rho (EPSILON + u^2)^(q/2 - 1))) u_new = H'd, without end.

    The matrix is D + V S V' with D diagonal, and the right side is V t, so u = D^-1 V (I + S V'D^-1 V)^-1 t. This form
    of Woodbury's identity subtracts nothing, and a round costs features * min(rows, features)^2.
    """
    vectors, eigenvalues, moments = _spectrum(X, y, C)
    stretch, right_side = eigenvalues**2 - C**-2, eigenvalues * moments
    row_scale = 1 / (1 + np.abs(stretch))  # Evens out the rows, so that pivoting compares like with like.
    blocks = list(row_blocks(len(vectors), vectors.shape[1], max(2**15, vectors.shape[1] ** 2)))
    solution = np.full(len(vectors), START)
    while True:
        inverse = 1 / (C**-2 + q * rho * (EPSILON + solution**2) ** (q / 2 - 1))
        roots = np.sqrt(inverse)[:, None]
        gram = sum(scaled.T @ scaled for scaled in (vectors[rows] * roots[rows] for rows in blocks))
        system = np.diag(row_scale) + (row_scale * stretch)[:, None] * gram
        solution = inverse * (vectors @ np.linalg.solve(system, row_scale * right_side))
        yield solution


def fit_lq_lssvm(
    X: Floats, y: Floats, q: float, rho: float, C: float, rounds: int = ROUNDS, tolerance: float = TOLERANCE
) -> tuple[ModelPath, int]:
    """Return the model, with weights under ZERO_BELOW set to zero, and the number of rounds that it took."""
    previous, stop, taken = np.full(X.shape[1] + 1, START), Stop.ROUNDS, 0
    for solution in islice(lq_iterates(X, y, q, rho, C), rounds):
        change = np.abs(solution - previous).max()
        previous, taken = solution, taken + 1
        if change <= tolerance:
            stop = Stop.CONVERGED
            break
    weights = np.where(np.abs(previous[:-1]) < ZERO_BELOW, 0.0, previous[:-1])
    return linear_path(weights, previous[-1], stop), taken
