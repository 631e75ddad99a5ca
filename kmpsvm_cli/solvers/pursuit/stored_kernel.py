"""The candidates' kernel columns, which never change: one triangle of a symmetric matrix, or a sample of columns."""

from collections.abc import Callable

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.kernels import Kernel
from ..compiled import ThreadTeam, compiled

BANDS = 24  # More would waste less room above the diagonal, but each costs a call of the kernel.
VECTORS_A_PASS = 4  # Memory sets the pace of a pass, so the product with this many takes little longer than with one.
MOST_PARTS = 8  # of a pass, for threads to share

Four = tuple[float, float, float, float]


class SampledColumns:
    """A row for each of some candidates, with an entry for every training row."""

    def __init__(self, X: Floats, rows: Indices, kernel: Kernel, threads: ThreadTeam) -> None:
        self.matrix, self.threads = kernel.columns(X, rows), threads

    def entries(self, candidates: Indices, rows: Indices) -> Floats:
        return self.matrix[np.ix_(candidates, rows)]

    def at_rows(self, rows: Indices) -> Floats:
        return self.matrix[:, rows].T

    def squared_norms(self, repeats: Floats) -> Floats:
        return np.einsum("ij,ij,j->i", self.matrix, self.matrix, repeats)

    def times(self, vectors: Floats) -> Floats:
        """(vectors, rows) to (vectors, candidates)."""
        products = np.empty((len(vectors), len(self.matrix)))

        def multiply(part: Indices) -> None:
            own = slice(part[0], part[-1] + 1)
            products[:, own] = vectors @ self.matrix[own].T

        self.threads.share(multiply, np.arange(len(self.matrix)), vectors.shape[1])
        return products


class SymmetricColumns:
    """The matrix of distinct rows, as bands of rows that each end at the diagonal. That halves memory and its traffic.

    Rows of zeros make the size a multiple of four.
    """

    def __init__(self, X: Floats, kernel: Kernel, threads: ThreadTeam) -> None:
        self.size, self.threads = len(X), threads
        self.padded = len(X) + -len(X) % 4
        self.height = max(64, 4 * (self.padded // (4 * BANDS) + 1))
        widths = np.minimum((np.arange(self.padded) // self.height + 1) * self.height, self.padded)
        self.starts = np.append(0, np.cumsum(widths))  # of each row in `values`
        self.values = np.zeros(self.starts[-1])
        self.tops = np.arange(0, len(X), self.height)
        parts = min(MOST_PARTS, 2 ** int(np.log2(1 + len(self.values) // threads.WORTH_SHARING)))
        self.edges = 4 * np.rint(self.padded / 4 * np.sqrt(np.linspace(0, 1, parts + 1))).astype(np.intp)  # equal areas

        def fill(bands: Indices) -> None:
            for top in self.tops[bands]:
                band = self._band(top)
                band[:] = kernel.columns(X[: band.shape[1]], np.arange(top, band.shape[1]))

        self._share(fill)

    def entries(self, candidates: Indices, rows: Indices) -> Floats:
        return _gather(self.values, self.starts, candidates, rows)

    def at_rows(self, rows: Indices) -> Floats:
        return self.entries(rows, np.arange(self.size))

    def squared_norms(self, repeats: Floats) -> Floats:
        sums = np.zeros((len(self.tops), self.size))

        def add_up(bands: Indices) -> None:
            for number in bands:
                top = int(self.tops[number])
                _add_squares(self.values, self.starts, top, min(top + self.height, self.size), repeats, sums[number])

        self._share(add_up)
        return sums.sum(axis=0)

    def times(self, vectors: Floats) -> Floats:
        """(vectors, rows) to (vectors, candidates)."""
        if len(vectors) <= VECTORS_A_PASS:
            return self._times_few(vectors)
        products = np.zeros(vectors.shape)
        for top in self.tops.tolist():
            band = self._band(top)
            products[:, top : top + self.height] += vectors[:, : band.shape[1]] @ band.T
            products[:, :top] += vectors[:, top : top + self.height] @ band[:, :top]
        return products

    def _times_few(self, vectors: Floats) -> Floats:
        """Each part has its own sums, so that the total does not depend on the number of threads."""
        padded = np.zeros((VECTORS_A_PASS, self.padded))
        padded[: len(vectors), : self.size] = vectors
        sums = np.zeros((len(self.edges) - 1, *padded.shape))

        def multiply(parts: Indices) -> None:
            for part in parts:
                _multiply(self.values, self.starts, self.edges[part], self.edges[part + 1], padded, sums[part])

        self.threads.share(multiply, np.arange(len(sums)), len(self.values) // len(sums))
        return sums[:, : len(vectors), : self.size].sum(axis=0)

    def _share(self, loop: Callable[[Indices], None]) -> None:
        """Wide and narrow bands take turns, so that threads get equal shares."""
        numbers = np.arange(len(self.tops))
        turns = np.column_stack([numbers[::-1], numbers]).ravel()[: len(numbers)]
        self.threads.share(loop, turns, len(self.values) // len(numbers))

    def _band(self, top: int) -> Floats:
        bottom = min(top + self.height, self.padded)
        band = self.values[self.starts[top] : self.starts[bottom]].reshape(bottom - top, bottom)
        return band[: self.size - top, : self.size]


@compiled
def _gather(values: Floats, starts: Indices, rows: Indices, columns: Indices) -> Floats:
    """Right of the diagonal, each column lies in another page of memory. So all rows take a few columns in turn."""
    entries = np.empty((len(rows), len(columns)))
    for left in range(0, len(columns), 32):
        for i, row in enumerate(rows):
            for j in range(left, min(left + 32, len(columns))):
                entries[i, j] = values[starts[max(row, columns[j])] + min(row, columns[j])]
    return entries


@compiled
def _add_squares(values: Floats, starts: Indices, top: int, bottom: int, repeats: Floats, sums: Floats) -> None:
    for row in range(top, bottom):
        entries, own_repeats, total = values[starts[row] :], repeats[row], 0.0
        for i in range(row):
            total += entries[i] ** 2 * repeats[i]
            sums[i] += entries[i] ** 2 * own_repeats
        sums[row] += total + entries[row] ** 2 * own_repeats


@compiled
def _multiply(values: Floats, starts: Indices, top: int, bottom: int, vectors: Floats, sums: Floats) -> None:
    """Four rows by four vectors at a time, in registers. An entry left of the diagonal serves its row and column."""
    v0, v1, v2, v3 = vectors[0], vectors[1], vectors[2], vectors[3]
    s0, s1, s2, s3 = sums[0], sums[1], sums[2], sums[3]
    for row in range(top, bottom, 4):
        first, second = values[starts[row] :], values[starts[row + 1] :]
        third, fourth = values[starts[row + 2] :], values[starts[row + 3] :]
        w0, w1, w2, w3 = _four(v0, row), _four(v1, row), _four(v2, row), _four(v3, row)
        a0 = a1 = a2 = a3 = (0.0, 0.0, 0.0, 0.0)
        for i in range(row):
            entries = first[i], second[i], third[i], fourth[i]
            a0, a1 = _plus_multiple(a0, v0[i], entries), _plus_multiple(a1, v1[i], entries)
            a2, a3 = _plus_multiple(a2, v2[i], entries), _plus_multiple(a3, v3[i], entries)
            s0[i] += _inner(w0, entries)
            s1[i] += _inner(w1, entries)
            s2[i] += _inner(w2, entries)
            s3[i] += _inner(w3, entries)
        for i in range(4):
            k = row + i
            entries = first[k], second[k], third[k], fourth[k]
            s0[k] += a0[i] + _inner(w0, entries)
            s1[k] += a1[i] + _inner(w1, entries)
            s2[k] += a2[i] + _inner(w2, entries)
            s3[k] += a3[i] + _inner(w3, entries)


@compiled
def _four(vector: Floats, start: int) -> Four:
    return vector[start], vector[start + 1], vector[start + 2], vector[start + 3]


@compiled
def _inner(a: Four, b: Four) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


@compiled
def _plus_multiple(a: Four, factor: float, b: Four) -> Four:
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2], a[3] + factor * b[3]
