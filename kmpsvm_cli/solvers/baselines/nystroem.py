"""Nystroem's features with ridge regression: a reduced LS-SVM on rows chosen at random."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, Stop, pooled_path
from ..candidates import candidate_rows
from .fslssvm import reduced_lssvm


def random_basis(X: Floats, kernel: Kernel, size: int, seed: int) -> tuple[Indices, Floats]:
    """An order of the rows that begins with the basis, and the basis's kernel columns in that order, (size, rows)."""
    basis = np.random.default_rng(seed).permutation(candidate_rows(X))[:size]
    order = np.concatenate([basis, np.delete(np.arange(len(X)), basis)])
    return order, kernel.columns(X[order], np.arange(len(basis)))


def fit_nystroem(X: Floats, y: Floats, kernel: Kernel, C: float, sizes: Sequence[int], seed: int) -> KernelPath:
    """The bases are nested."""
    order, columns = random_basis(X, kernel, sizes[-1], seed)
    models = [reduced_lssvm(columns, y[order], np.arange(min(size, len(columns))), C) for size in sizes]
    return pooled_path(X[order], models, kernel, Stop.SIZE if len(columns) == sizes[-1] else Stop.ROWS)
