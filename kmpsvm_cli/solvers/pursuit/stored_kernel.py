"""The candidates' kernel columns, which never change: one triangle of a symmetric matrix, or a sample of columns."""

from collections.abc import Callable

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ..compiled import ThreadTeam, compiled, unsigned

BANDS = 24  # More would waste less room above the diagonal, but each costs a call of the kernel.
FEW_VECTORS = 3  # Up to here, a pass for each is quicker than BLAS's product with all.
MOST_PARTS = 8  # of a pass, for threads to share
COLUMNS_IN_TURN = 128
UNIT = 2.0**-24  # float32's rounding


class SampledColumns:
    """Holds the columns of a sample of candidates, each stored as a row with an entry for every training row."""

    coarse = False  # always

    def __init__(self, X: Floats, rows: Indices, kernel: Kernel, threads: ThreadTeam) -> None:
        self.matrix, self.threads = kernel.columns(X, rows), threads

    def entries(self, candidates: Indices, rows: Indices) -> Floats:
        return self.matrix[np.ix_(candidates, rows)]

    def at_rows(self, rows: Indices) -> Floats:
        return self.matrix[:, rows].T

    def squared_norms(self, repeats: Floats) -> Floats:
        return np.einsum("ij,ij,j->i", self.matrix, self.matrix, repeats)

    def times(self, vectors: Floats) -> Floats:
        """Return each vector's product with every candidate's column, as (vectors, candidates)."""
        products = np.empty((len(vectors), len(self.matrix)))

        def multiply(part: Indices) -> None:
            columns = slice(part[0], part[-1] + 1)
            products[:, columns] = vectors @ self.matrix[columns].T

        self.threads.share(multiply, np.arange(len(self.matrix)), vectors.shape[1])
        return products


class SymmetricColumns:
    """Holds the matrix of the distinct rows as bands of rows that each end at the diagonal, in half the memory.

    A `coarse` one has two layers in the same memory: the nearest float32, and what that leaves, which together are
    right to 4e-15. Until `coarse` is turned off, norms and products read only the first.
    """

    def __init__(self, X: Floats, kernel: Kernel, threads: ThreadTeam, coarse: bool = False) -> None:
        self.size, self.threads, self.coarse = len(X), threads, coarse
        self.padded = len(X) + -len(X) % 8  # by rows of zeros, since a pass takes eight at a time
        self.height = max(64, 8 * (self.padded // (8 * BANDS) + 1))
        widths = np.minimum((np.arange(self.padded) // self.height + 1) * self.height, self.padded)
        self.starts = np.append(0, np.cumsum(widths))  # of each row in a layer
        self.layers = np.zeros((2, self.starts[-1]), np.float32) if coarse else np.zeros((1, self.starts[-1]))
        self.tops = np.arange(0, len(X), self.height)
        # A pass is cut into parts of equal area. Each has separate sums, so no total depends on the number of threads.
        parts = min(MOST_PARTS, 2 ** int(np.log2(1 + self.starts[-1] // threads.WORTH_SHARING)))
        self.edges = 8 * np.rint(self.padded / 8 * np.sqrt(np.linspace(0, 1, parts + 1))).astype(np.intp)

        def fill(bands: Indices) -> None:
            for top in self.tops[bands]:
                band = self._band(top)
                values = kernel.columns(X[: band.shape[2]], np.arange(top, band.shape[2]))
                band[0] = values
                if coarse:
                    np.subtract(values, band[0], out=band[1])

        numbers = np.arange(len(self.tops))  # Wide and narrow bands take turns, so that threads get equal shares.
        turns = np.column_stack([numbers[::-1], numbers]).ravel()[: len(numbers)]
        threads.share(fill, turns, self.starts[-1] // len(turns))

    @property
    def _in_use(self) -> slice:
        return slice(1 if self.coarse else None)

    def entries(self, candidates: Indices, rows: Indices) -> Floats:
        """Return these candidates' entries at these rows, which are exact even while the matrix is coarse."""
        return _whole_rows(self.layers, self.starts, candidates, self.size).take(rows, axis=1)

    def at_rows(self, rows: Indices) -> Floats:
        """Return all the candidates' entries at these rows, as (rows, candidates)."""
        return _whole_rows(self.layers[self._in_use], self.starts, rows, self.size)

    def squared_norms(self, repeats: Floats) -> Floats:
        """Return each candidate's squared norm, with each row counted as often as it `repeats`."""
        return self._pass(_add_squares, repeats)

    def times(self, vectors: Floats) -> Floats:
        """Return each vector's product with every candidate's column, as (vectors, candidates)."""
        if len(vectors) <= FEW_VECTORS:
            return np.array([self._pass(_multiply, vector) for vector in vectors])
        products = np.zeros(vectors.shape)
        for top in self.tops.tolist():
            layers = self._band(top)[self._in_use]
            band = layers[0] if len(layers) == 1 else np.add(*layers, dtype=float)
            products[:, top : top + self.height] += vectors[:, : band.shape[1]] @ band.T
            products[:, :top] += vectors[:, top : top + self.height] @ band[:, :top]
        return products

    def _pass(self, loop: Callable[..., None], vector: Floats) -> Floats:
        """Run a compiled loop over the whole triangle, in parts, and return the sum of the parts' sums."""
        padded, sums = np.zeros(self.padded), np.zeros((len(self.edges) - 1, self.padded))
        padded[: self.size] = vector

        def add_up(parts: Indices) -> None:
            for part in parts:
                loop(self.layers[self._in_use], self.starts, self.edges[part], self.edges[part + 1], padded, sums[part])

        self.threads.share(add_up, np.arange(len(sums)), self.layers.shape[1] // len(sums))
        return sums.sum(axis=0)[: self.size]

    def _band(self, top: int) -> np.ndarray:
        """Return a view of the band that starts at this row, as (layers, rows, columns)."""
        bottom = min(top + self.height, self.padded)
        band = self.layers[:, self.starts[top] : self.starts[bottom]].reshape(-1, bottom - top, bottom)
        return band[:, : self.size - top, : self.size]


@compiled
def _whole_rows(layers: np.ndarray, starts: Indices, rows: Indices, size: int) -> Floats:
    """Return some rows of the symmetric matrix.

    Right of the diagonal, each entry lies in another part of memory. So all the rows take a few columns in turn.
    """
    entries = np.zeros((len(rows), size))
    for values in layers:
        for i, row in enumerate(rows):
            stored = values[starts[row] :]
            for j in range(row):
                entries[i, j] += stored[j]
        for left in range(0, size, COLUMNS_IN_TURN):
            for i, row in enumerate(rows):
                for j in range(max(left, row), min(left + COLUMNS_IN_TURN, size)):
                    entries[i, unsigned(j)] += values[unsigned(starts[unsigned(j)] + row)]
    return entries


@compiled
def _add_squares(layers: np.ndarray, starts: Indices, top: int, bottom: int, repeats: Floats, sums: Floats) -> None:
    entries = np.empty(bottom)
    for row in range(top, bottom):
        entries[: row + 1] = 0.0
        for layer in range(len(layers)):
            values = layers[layer, starts[row] :]
            for i in range(row + 1):
                entries[i] += values[i]
        row_repeats, total = repeats[row], 0.0
        for i in range(row):
            total += entries[i] ** 2 * repeats[i]
            sums[i] += entries[i] ** 2 * row_repeats
        sums[row] += total + entries[row] ** 2 * row_repeats


@compiled
def _multiply(layers: np.ndarray, starts: Indices, top: int, bottom: int, vector: Floats, sums: Floats) -> None:
    """Every entry left of the diagonal serves its row and its column. Memory serves eight rows faster than one."""
    for layer in range(len(layers)):
        values = layers[layer]
        for row in range(top, bottom, 8):
            first, step = values[starts[row] :], starts[row + 1] - starts[row]
            r0, r1, r2, r3 = first, first[step:], first[2 * step :], first[3 * step :]
            r4, r5, r6, r7 = first[4 * step :], first[5 * step :], first[6 * step :], first[7 * step :]
            w0, w1, w2, w3, w4, w5, w6, w7 = vector[row : row + 8]
            a0 = a1 = a2 = a3 = a4 = a5 = a6 = a7 = 0.0
            for i in range(row):
                v = vector[i]
                a0, a1, a2, a3 = a0 + r0[i] * v, a1 + r1[i] * v, a2 + r2[i] * v, a3 + r3[i] * v
                a4, a5, a6, a7 = a4 + r4[i] * v, a5 + r5[i] * v, a6 + r6[i] * v, a7 + r7[i] * v
                upper = w0 * r0[i] + w1 * r1[i] + w2 * r2[i] + w3 * r3[i]
                sums[i] += upper + w4 * r4[i] + w5 * r5[i] + w6 * r6[i] + w7 * r7[i]
            for i, left in enumerate((a0, a1, a2, a3, a4, a5, a6, a7)):
                for k in range(row, row + 8):  # the block on the diagonal
                    left += first[i * step + k] * vector[k]
                sums[row + i] += left
