"""Kernel matching pursuit, as in sections 3 and 4 of the KMP paper: one greedy loop with a criterion and a bias.

The constrained bias is the paper's equation 20, solved by least squares.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from itertools import islice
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
from .remainders import Remainders
from .screened_leave_one_out import ScreenedLeaveOneOut
from .squared_error import SquaredError

Criterion = Literal["sse", "loo"]
Bias = Literal["none", "free", "constrained"]

# Both criteria's screens read the basis more often and take more calls. So they pay only on many candidates, and many
# for each vector.
SCREENED_FROM = 1500
CANDIDATES_FOR_EACH_VECTOR = 6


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
        """Return the least-squares model at each size. Sizes past the end get the last model."""
        used = np.minimum(sizes, len(self.rows))
        bias_columns = len(self.basis) - len(self.rows)
        lengths = used + bias_columns
        by_output = [prefix_solutions(self.triangle, coordinates, lengths) for coordinates in self.basis.coordinates.T]
        solutions = np.stack(by_output, axis=-1).reshape(len(self.basis), len(used), *self.basis.output_shape)
        weights, biases = solutions[bias_columns:], solutions[:bias_columns].sum(axis=0)
        return KernelPath(self.centres, weights, biases, self.kernel, self.stop, used, self.rows)

    def left_out_outputs(self, n_rows: int, numeric: bool) -> Floats:
        """Return each row's output when it is left out of the fit of one target, as (rows, picks).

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

    Classes that share their vectors each have a column of y, and a candidate's gain is the sum over the columns.
    A free bias puts the all-ones column in the basis first. A constrained one also adds the equation sum(weights) = 0
    as one more row of the least-squares problem. `candidates` restricts the choice, not the fit, to a seeded sample.
    A candidate drops out once the basis explains all but `threshold` of its squared norm.
    """
    pool = candidate_rows(X, candidates, seed)
    constraint_rows = int(bias == "constrained")
    target = np.concatenate([y, np.zeros((constraint_rows, *y.shape[1:]))])
    basis = Basis(target, min(n_vectors, len(pool)) + 1)
    bias_columns = [] if bias == "none" else [np.pad(np.ones(len(X)), (0, constraint_rows))]
    for column in bias_columns:
        basis.add(column)

    with ThreadTeam() as threads:
        steps = _steps(X, pool, kernel, basis, threshold, threads, n_vectors, criterion, numeric)
        picks = list(islice(steps, n_vectors))
        steps.close()  # frees the kernel matrix

    rows = pool[picks]
    on_rows, on_constraint = np.hsplit(basis.vectors, [len(X)])
    chosen = on_rows @ kernel.columns(X, rows).T + on_constraint.sum(axis=1, keepdims=True)
    triangle = np.triu(np.column_stack([*(basis.vectors @ column for column in bias_columns), chosen]))
    return Pursuit(rows, X[rows], kernel, basis, triangle, Stop.SIZE if len(picks) == n_vectors else Stop.RANK)


def _steps(
    X: Floats,
    pool: Indices,
    kernel: Kernel,
    basis: Basis,
    threshold: float,
    threads: ThreadTeam,
    n_vectors: int,
    criterion: Criterion,
    numeric: bool,
) -> Generator[int, None, None]:
    """Add a candidate to the basis and yield its place in the pool, until all are dependent."""
    problem = (X, pool, kernel, basis, threshold)
    is_large = len(pool) >= max(SCREENED_FROM, CANDIDATES_FOR_EACH_VECTOR * n_vectors)
    if criterion == "sse":
        yield from iter(SquaredError(Remainders(*problem, threads, coarse=is_large), n_vectors).add_best, None)
        return
    has_two_classes = not numeric and len(basis.target) == 1
    if is_large and has_two_classes and len(pool) == len(candidate_rows(X)):
        screened = ScreenedLeaveOneOut(Remainders(*problem, threads))
        while screened.pays:
            if (best := screened.add_best()) is None:
                return
            yield best
        del screened  # frees its memory for the plain way
    yield from iter(LeaveOneOut(*problem, numeric, threads).add_best, None)


def pursuit_bytes(n_rows: int, n_vectors: int, candidates: int | None = None) -> int:
    """Return the memory that `pursue` needs for the candidates' columns and a few copies of the chosen ones."""
    pool = min(n_rows, candidates or n_rows)
    return 8 * n_rows * (pool + 4 * min(n_vectors, pool))
