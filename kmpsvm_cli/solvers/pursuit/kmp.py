"""Kernel matching pursuit: one greedy loop with a criterion and a bias."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, Stop
from ..candidates import candidate_rows
from ..compiled import ThreadTeam
from ..ridge import prefix_solutions
from .basis import DEPENDENT, Basis
from .leave_one_out import LeaveOneOut
from .squared_error import SquaredError

Criterion = Literal["sse", "loo"]
Bias = Literal["none", "free", "constrained"]


@dataclass(frozen=True)
class Pursuit:
    """A whole greedy run. Its first m picks are the run that would have stopped at m."""

    rows: Indices  # (picks,) training rows in order of selection
    centres: Floats  # (picks, features)
    kernel: Kernel
    basis: Basis  # Q in the QR factorisation of the chosen columns, the bias column first if there is one
    triangle: Floats  # R
    stop: Stop

    def path(self, sizes: Sequence[int]) -> KernelPath:
        """The least-squares model at each size. Sizes past the end get the last model."""
        used = np.minimum(sizes, len(self.rows))
        bias_columns = len(self.basis) - len(self.rows)
        solutions = prefix_solutions(self.triangle, np.array(self.basis.coordinates), used + bias_columns)
        biases = solutions[:bias_columns].sum(axis=0)
        return KernelPath(self.centres, solutions[bias_columns:], biases, self.kernel, self.stop, used)

    def left_out_outputs(self, n_rows: int, numeric: bool) -> Floats:
        """Each row's output when it is left out of the fit, after each pick: (rows, picks).

        These are optimistic, since the same rows chose the picks.
        """
        return self.basis.left_out_outputs(numeric)[:n_rows, len(self.basis) - len(self.rows) :]


def pursue(
    X: Floats,
    y: Floats,
    kernel: Kernel,
    n_vectors: int,
    criterion: Criterion = "sse",
    bias: Bias = "none",
    candidates: int | None = None,
    seed: int = 0,
    *,
    numeric: bool = False,
    threshold: float = DEPENDENT,
) -> Pursuit:
    """Choose up to `n_vectors` rows of X (rows, features) for targets y, which are -1 and +1 unless `numeric`.

    A free bias puts the all-ones column in the basis first. A constrained one also adds the equation sum(weights) = 0
    as one more row of the least-squares problem. `candidates` restricts the choice, not the fit, to a seeded sample.
    A candidate drops out once the basis explains all but `threshold` of its squared norm.
    """
    pool = candidate_rows(X, candidates, seed)
    constraint_rows = int(bias == "constrained")
    basis = Basis(np.pad(y.astype(float), (0, constraint_rows)), min(n_vectors, len(pool)) + 1)
    bias_columns = [] if bias == "none" else [np.pad(np.ones(len(X)), (0, constraint_rows))]
    for column in bias_columns:
        basis.add(column)

    picks: list[int] = []
    with ExitStack() as stack:
        scorer: SquaredError | LeaveOneOut
        if criterion == "sse":
            scorer = SquaredError(X, pool, kernel, basis, threshold)
        else:
            scorer = LeaveOneOut(X, pool, kernel, basis, threshold, numeric, stack.enter_context(ThreadTeam()))
        if not np.isfinite(scorer.norms).all():
            raise ValueError("the kernel's values overflow; scale the features, or lower gamma or the degree")
        while len(picks) < n_vectors and (best := scorer.take_best()):
            candidate, column = best
            picks.append(candidate)
            basis.add(column)
    del scorer  # frees the kernel matrix

    rows = pool[picks]
    chosen = np.pad(kernel.columns(X, rows), ((0, 0), (0, constraint_rows)), constant_values=1.0)
    triangle = np.triu(basis.vectors @ np.vstack([*bias_columns, chosen]).T)
    return Pursuit(rows, X[rows], kernel, basis, triangle, Stop.SIZE if len(picks) == n_vectors else Stop.RANK)


def pursuit_bytes(n_rows: int, n_vectors: int, candidates: int | None = None) -> int:
    """The memory that `pursue` needs: the candidates' columns, and a few copies of the chosen ones."""
    pool = min(n_rows, candidates or n_rows)
    return 8 * n_rows * (pool + 4 * min(n_vectors, pool))
