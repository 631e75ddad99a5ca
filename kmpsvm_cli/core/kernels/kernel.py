"""What a kernel is: a formula, with its parameters as the fields of a frozen dataclass."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices, row_blocks

# Entries under exp(-69) = 1e-30 cannot affect a fit, but their products turn subnormal, which is very slow.
TRAINING_FLOOR = -69.0
BAND_ROWS = 192  # A square matrix is computed this many rows at a time.


@dataclass(frozen=True)
class Kernel(ABC):
    """A new kernel needs only `matrix`. A field named `gamma` is the paper's lambda, which experiments tune."""

    @abstractmethod
    def matrix(self, X: Floats, Z: Floats) -> Floats:
        """Return k(x, z) for every pair of rows, as (len(X), len(Z))."""

    @property
    def positive_semidefinite(self) -> bool:
        """Whether no matrix of this kernel has a negative eigenvalue, which every method but KMP needs."""
        return True

    def training_matrix(self, X: Floats, Z: Floats) -> Floats:
        """Return the same as `matrix`, except that entries too small to affect a fit may be raised."""
        return self.matrix(X, Z)

    def diagonal(self, X: Floats) -> Floats:
        """Return k(x, x) for every row."""
        values = np.empty(len(X))
        for rows in row_blocks(len(X), 1, 64):
            values[rows] = self.matrix(X[rows], X[rows]).diagonal()
        return values

    def columns(self, X: Floats, rows: Indices) -> Floats:
        """Return the training matrix's columns for `rows`, each stored as a row: (len(rows), len(X))."""
        columns = self.training_matrix(X[rows], X)
        columns[np.arange(len(rows)), rows] = self.diagonal(X[rows])
        return columns

    def square(self, X: Floats) -> Floats:
        """Return the whole training matrix, (len(X), len(X)). It is symmetric, so about half of it is copied."""
        matrix = np.empty((len(X), len(X)))
        for top in range(0, len(X), BAND_ROWS):
            bottom = min(top + BAND_ROWS, len(X))
            band = self.columns(X[:bottom], np.arange(top, bottom))
            matrix[top:bottom, :bottom] = band
            matrix[:top, top:bottom] = band[:, :top].T
        return matrix


@dataclass(frozen=True)
class DecayingKernel(Kernel):
    """k(x, z) = exp(-gamma d(x, z)), for some distance d."""

    gamma: float

    @abstractmethod
    def exponents(self, X: Floats, Z: Floats) -> Floats:
        """Return -gamma d(x, z) for every pair of rows."""

    def matrix(self, X: Floats, Z: Floats) -> Floats:
        return exponentiate(self.exponents(X, Z), -np.inf)

    def training_matrix(self, X: Floats, Z: Floats) -> Floats:
        return exponentiate(self.exponents(X, Z), TRAINING_FLOOR)

    def diagonal(self, X: Floats) -> Floats:
        return np.ones(len(X))


def exponentiate(exponents: Floats, floor: float) -> Floats:
    """Take exp in place, in blocks that stay in cache. Exponents that rounding has made positive count as zero."""
    for rows in row_blocks(*exponents.shape):
        block = exponents[rows]
        np.exp(np.clip(block, floor, 0.0, out=block), out=block)
    return exponents
