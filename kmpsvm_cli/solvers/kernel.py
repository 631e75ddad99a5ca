"""The Gaussian kernel k(x, z) = exp(-gamma |x - z|^2), where gamma is the paper's lambda."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

CACHED_ENTRIES = 2**17
# Entries under exp(-69) = 1e-30 cannot affect a fit, but their products turn subnormal, which is very slow.
TRAINING_FLOOR = -69.0


def row_blocks(n_rows: int, width: int, entries: int = CACHED_ENTRIES) -> Iterator[slice]:
    """Slices that cut an (n_rows, width) matrix into pieces of about `entries` numbers."""
    step = max(1, entries // max(1, width))
    return (slice(start, start + step) for start in range(0, n_rows, step))


def gaussian_kernel(X: Floats, Z: Floats, gamma: float, floor: float = -np.inf) -> Floats:
    """The (len(X), len(Z)) kernel matrix, with exponents raised to `floor`."""
    origin = Z.mean(axis=0) if len(Z) else 0.0  # Centring keeps the expanded square from cancelling.
    X, Z = X - origin, Z - origin
    left = np.column_stack([X, np.einsum("ij,ij->i", X, X), np.ones(len(X))])
    right = gamma * np.column_stack([2 * Z, -np.ones(len(Z)), -np.einsum("ij,ij->i", Z, Z)])
    kernel = left @ right.T
    for rows in row_blocks(*kernel.shape):
        block = kernel[rows]
        np.exp(np.clip(block, floor, 0.0, out=block), out=block)
    return kernel


def kernel_columns(X: Floats, rows: Indices, gamma: float) -> Floats:
    """The training kernel's columns for `rows`, each stored as a row: (len(rows), len(X))."""
    columns = gaussian_kernel(X[rows], X, gamma, TRAINING_FLOOR)
    columns[np.arange(len(rows)), rows] = 1.0
    return columns


def kernel_matrix(X: Floats, gamma: float) -> Floats:
    """The training kernel, (len(X), len(X))."""
    return kernel_columns(X, np.arange(len(X)), gamma)
