"""Kernel matching pursuit: one greedy loop with a criterion and a bias."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .basis import Basis
from .candidates import candidate_rows
from .compiled import Team
from .kernel import Floats, Indices, kernel_columns
from .kmp_loo import LeaveOneOut
from .kmp_sse import SquaredError
from .path import KernelPath, Stop, prefix_solutions

Criterion = Literal["sse", "loo"]
Bias = Literal["none", "free", "constrained"]


@dataclass(frozen=True)
class Pursuit:
    """A whole greedy run. Its first m picks are the run that would have stopped at m."""

    rows: Indices  # (picks,) training rows in order of selection
    centres: Floats  # (picks, features)
    gamma: float
    triangle: Floats  # R in the QR factorisation of the chosen columns, the bias column first if there is one
    coordinates: Floats  # Q'y
    loo_errors: Indices  # (picks,) after each pick; optimistic, since the same rows chose the picks
    stop: Stop

    def path(self, sizes: Sequence[int]) -> KernelPath:
        """The least-squares model at each size. Sizes past the end get the last model."""
        used = np.minimum(sizes, len(self.rows))
        bias_columns = len(self.coordinates) - len(self.rows)
        solutions = prefix_solutions(self.triangle, self.coordinates, used + bias_columns)
        biases = solutions[:bias_columns].sum(axis=0)
        return KernelPath(self.centres, solutions[bias_columns:], biases, self.gamma, self.stop, used)


def pursue(
    X: Floats,
    y: Floats,
    gamma: float,
    n_vectors: int,
    criterion: Criterion = "sse",
    bias: Bias = "none",
    candidates: int | None = None,
    seed: int = 0,
) -> Pursuit:
    """Choose up to `n_vectors` rows of X (rows, features) for labels y in {-1, +1}.

    A free bias puts the all-ones column in the basis first. A constrained one also adds the equation sum(weights) = 0
    as one more row of the least-squares problem. `candidates` restricts the choice, not the fit, to a seeded sample.
    """
    pool = candidate_rows(X, candidates, seed)
    target = np.append(y, 0.0) if bias == "constrained" else y.astype(float)
    basis = Basis(target, min(n_vectors, len(pool)) + 1)
    bias_columns = [] if bias == "none" else [np.abs(target)]
    for column in bias_columns:
        basis.add(column)

    picks: list[int] = []
    loo_errors = []
    with ExitStack() as stack:
        scorer: SquaredError | LeaveOneOut
        if criterion == "sse":
            scorer = SquaredError(X, pool, gamma, basis)
        else:
            scorer = LeaveOneOut(X, pool, gamma, basis, stack.enter_context(Team()))
        while len(picks) < n_vectors and (best := scorer.take_best()):
            picks.append(best[0])
            basis.add(best[1])
            loo_errors.append(np.count_nonzero(basis.slack()[: len(X)] <= 0))
    del scorer  # frees the kernel matrix

    rows = pool[picks]
    chosen = np.pad(kernel_columns(X, rows, gamma), ((0, 0), (0, len(target) - len(X))), constant_values=1.0)
    triangle = np.triu(basis.vectors @ np.vstack([*bias_columns, chosen]).T)
    stop = Stop.SIZE if len(picks) == n_vectors else Stop.RANK
    return Pursuit(rows, X[rows], gamma, triangle, np.array(basis.coordinates), np.array(loo_errors), stop)


def pursuit_bytes(n_rows: int, n_vectors: int, candidates: int | None = None) -> int:
    """The memory that `pursue` needs: the candidates' columns, and a few copies of the chosen ones."""
    pool = min(n_rows, candidates or n_rows)
    return 8 * n_rows * (pool + 4 * min(n_vectors, pool))
