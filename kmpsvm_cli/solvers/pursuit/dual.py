"""Kernel matching pursuit on the LS-SVM's own linear system, as section 3.2 of the paper describes it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath
from .basis import DEPENDENT
from .kmp import pursue


@dataclass(frozen=True)
class _Regularised(Kernel):
    """The kernel whose matrix is K + I / C, for rows whose last feature is their number."""

    kernel: Kernel
    C: float

    def matrix(self, X: Floats, Z: Floats) -> Floats:
        return self.kernel.matrix(X[:, :-1], Z[:, :-1]) + (X[:, -1:] == Z[:, -1]) / self.C

    def columns(self, X: Floats, rows: Indices) -> Floats:
        columns = self.kernel.columns(X[:, :-1], rows)
        columns[np.arange(len(rows)), rows] += 1 / self.C
        return columns


def fit_kmp_dual(
    X: Floats,
    y: Floats,
    kernel: Kernel,
    C: float,
    sizes: Sequence[int],
    candidates: int | None = None,
    seed: int = 0,
    threshold: float = DEPENDENT,
) -> KernelPath:
    """Fit (y, 0) by least squares on greedily chosen columns of [K + I / C, 1; 1', 0], the bias's first.

    That is KMP-SSE with a constrained bias, on K + I / C. Equal rows have different columns there, so each of them is a
    candidate. The models predict with K alone, and with every row they are the full LS-SVM.
    """
    numbered, regularised = np.column_stack([X, np.arange(len(X))]), _Regularised(kernel, C)
    pursuit = pursue(numbered, y, regularised, max(sizes), "sse", "constrained", candidates, seed, threshold=threshold)
    return replace(pursuit, centres=X[pursuit.rows], kernel=kernel).path(sizes)
