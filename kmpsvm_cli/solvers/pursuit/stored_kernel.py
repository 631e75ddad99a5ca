"""The candidates' kernel columns, which never change: one triangle of a symmetric matrix, or a sample of columns."""

from collections.abc import Callable

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ..compiled import ThreadTeam, compiled

BANDS = 24  # More would waste less room above the diagonal, but each costs a call of the kernel.


class SampledColumns:
    """A row for each of some candidates, with an entry for every training row."""

    def __init__(self, X: Floats, rows: Indices, kernel: Kernel, team: ThreadTeam) -> None:
        self.matrix, self.team = kernel.columns(X, rows), team

    def entries(self, candidates: Indices, rows: Indices) -> Floats:
        return self.matrix[np.ix_(candidates, rows)]

    def squared_norms(self, repeats: Floats) -> Floats:
        return np.einsum("ij,ij,j->i", self.matrix, self.matrix, repeats)

    def times(self, vectors: Floats) -> Floats:
        """For one vector, or several as columns."""
        products = np.empty((len(self.matrix), *vectors.shape[1:]))

        def multiply(part: Indices) -> None:
            own = slice(part[0], part[-1] + 1)
            products[own] = self.matrix[own] @ vectors

        self.team.share(multiply, np.arange(len(self.matrix)), len(vectors))
        return products


class SymmetricColumns:
    """The matrix of distinct rows, as bands of rows that each end at the diagonal. That halves memory and its traffic.

    Rows of zeros make the size a multiple of four.
    """

    def __init__(self, X: Floats, kernel: Kernel, team: ThreadTeam) -> None:
        self.size, self.team = len(X), team
        self.padded = len(X) + -len(X) % 4
        self.height = max(64, 4 * (self.padded // (4 * BANDS) + 1))
        widths = np.minimum((np.arange(self.padded) // self.height + 1) * self.height, self.padded)
        self.starts = np.append(0, np.cumsum(widths))  # of each row in `values`
        self.values = np.zeros(self.starts[-1])
        self.tops = np.arange(0, len(X), self.height)

        def fill(bands: Indices) -> None:
            for top in self.tops[bands]:
                band = self._band(top)
                band[:] = kernel.columns(X[: band.shape[1]], np.arange(top, band.shape[1]))

        self._share(fill)

    def entries(self, candidates: Indices, rows: Indices) -> Floats:
        return _gather(self.values, self.starts, candidates, rows)

    def squared_norms(self, repeats: Floats) -> Floats:
        sums = np.zeros((len(self.tops), self.size))

        def add_up(bands: Indices) -> None:
            for number in bands:
                top = int(self.tops[number])
                squares, rows = self._band(top) ** 2, slice(top, top + self.height)
                sums[number, rows] = squares @ repeats[: squares.shape[1]]
                sums[number, :top] = repeats[rows] @ squares[:, :top]

        self._share(add_up)
        return sums.sum(axis=0)

    def times(self, vectors: Floats) -> Floats:
        """For one vector, or several as columns."""
        if vectors.ndim == 1:
            return self._times_one(vectors)
        products = np.zeros(vectors.shape)
        for top in self.tops.tolist():
            band = self._band(top)
            products[top : top + self.height] += band @ vectors[: band.shape[1]]
            products[:top] += band[:, :top].T @ vectors[top : top + self.height]
        return products

    def _times_one(self, vector: Floats) -> Floats:
        """Each band has its own sums, so that the total does not depend on the number of threads."""
        vector = np.append(vector, np.zeros(self.padded - self.size))
        sums = np.zeros((len(self.tops), self.padded))
        self._share(lambda bands: _multiply(bands, self.values, self.starts, self.height, vector, sums))
        return sums.sum(axis=0)[: self.size]

    def _share(self, loop: Callable[[Indices], None]) -> None:
        """Wide and narrow bands take turns, so that threads get equal shares."""
        numbers = np.arange(len(self.tops))
        turns = np.column_stack([numbers[::-1], numbers]).ravel()[: len(numbers)]
        self.team.share(loop, turns, len(self.values) // len(numbers))

    def _band(self, top: int) -> Floats:
        bottom = min(top + self.height, self.padded)
        band = self.values[self.starts[top] : self.starts[bottom]].reshape(bottom - top, bottom)
        return band[: self.size - top, : self.size]


@compiled
def _gather(values: Floats, starts: Indices, rows: Indices, columns: Indices) -> Floats:
    entries = np.empty((len(rows), len(columns)))
    for i, row in enumerate(rows):
        for j, column in enumerate(columns):
            entries[i, j] = values[starts[max(row, column)] + min(row, column)]
    return entries


@compiled
def _multiply(bands: Indices, values: Floats, starts: Indices, height: int, vector: Floats, sums: Floats) -> None:
    """Every entry left of the diagonal serves its row and its column. Memory serves four rows faster than one."""
    for band in bands:
        own = sums[band]
        for row in range(band * height, min((band + 1) * height, len(vector)), 4):
            first, second = values[starts[row] :], values[starts[row + 1] :]
            third, fourth = values[starts[row + 2] :], values[starts[row + 3] :]
            w, x, y, z = vector[row], vector[row + 1], vector[row + 2], vector[row + 3]
            a = b = c = d = 0.0
            for i in range(row):
                a += first[i] * vector[i]
                b += second[i] * vector[i]
                c += third[i] * vector[i]
                d += fourth[i] * vector[i]
                own[i] += w * first[i] + x * second[i] + y * third[i] + z * fourth[i]
            for i, left in enumerate((a, b, c, d)):
                k = row + i
                own[k] += left + w * first[k] + x * second[k] + y * third[k] + z * fourth[k]
