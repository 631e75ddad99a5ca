"""What the fits for neighbouring sizes, or for several values of C, share."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dgeqrt

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ...core.path import KernelPath, RowModel, pooled_path

NEIGHBOURS = 32  # this many sets share one QR factorisation


class PooledColumns:
    """The kernel columns of all the sets' prototypes, centred, which eliminates the free bias."""

    def __init__(self, matrix: Floats, y: Floats, sets: Sequence[Indices]) -> None:
        self.y, self.rows = y, np.unique(np.concatenate(sets))
        self.places = [np.searchsorted(self.rows, rows) for rows in sets]
        self.columns = matrix[self.rows]
        self.means = self.columns.mean(axis=1)
        self.columns -= self.means[:, None]
        self.moments = self.columns @ y
        self._neighbours = range(0)

    @cached_property
    def gram(self) -> Floats:
        return self.columns @ self.columns.T

    def bias(self, places: Indices, weights: Floats) -> float:
        return self.y.mean() - self.means[places] @ weights

    def shortened(self, position: int) -> tuple[Indices, Floats]:
        """Rising places that include the set at `position`, and the R of the QR factorisation of [their columns, y].

        R's columns are short, and have the same inner products.
        """
        if position not in self._neighbours:
            self._neighbours = range(position, position + NEIGHBOURS)
            self._covered = np.unique(np.concatenate(self.places[position : position + NEIGHBOURS]))
            data = np.vstack([self.columns[self._covered], self.y]).T
            factor = dgeqrt(min(32, *data.shape), data, overwrite_a=True)[0][: data.shape[1]]
            self._triangle = np.zeros((data.shape[1], data.shape[1]), order="F")
            self._triangle[: len(factor)] = np.triu(factor)
        return self._covered, self._triangle


def paths_on_one_pool(
    X: Floats, lines: Sequence[Sequence[RowModel]], kernel: Kernel, stops: Sequence[str]
) -> list[KernelPath]:
    """A path for each line of models. They hold one array of centres, so that one kernel matrix can score them all."""
    whole = pooled_path(X, [model for line in lines for model in line], kernel, stops[0])
    parts = np.hsplit(whole.weights, len(lines)), np.split(whole.biases, len(lines)), np.split(whole.n_used, len(lines))
    return [
        KernelPath(whole.centres, weights, biases, kernel, stop, used)
        for weights, biases, used, stop in zip(*parts, stops, strict=True)
    ]
