"""What the basis leaves of each candidate's column, followed without ever changing the kernel matrix."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats, Indices, row_blocks
from ...core.kernels import Kernel
from ..candidates import distinct_rows
from ..compiled import ThreadTeam, compiled
from .basis import Basis, add_multiple, dot, refuse_overflow
from .stored_kernel import VECTORS_A_PASS, SampledColumns, SymmetricColumns

STALE = 1e-8  # a squared norm that has shrunk by this factor since it was last computed has lost half its digits
BLOCK = 2**19  # entries of remainders that are formed at once
CACHED = 64  # runners-up whose products are kept
MOST_GROWTH = 16.0  # of the rounding errors in a cached product, over those of a fresh one


class CachedProduct(NamedTuple):
    size: int  # of the basis when it was made
    remainder: Floats
    products: Floats  # of the remainder with every candidate


class Remainders:
    """Each candidate's remaining squared norm, and its product with the residual.

    With p the newest basis vector and a = K p, the first falls by a_j^2, and the second by a_j (p'y).

    The pass over K that gives a also multiplies the remainders of a few runners-up. If one of them is picked later, its
    p is a combination of that remainder and the vectors added since, and so its a needs no pass.
    """

    def __init__(
        self, X: Floats, rows: Indices, kernel: Kernel, basis: Basis, threshold: float, threads: ThreadTeam
    ) -> None:
        self.basis, self.threads, self.n_rows = basis, threads, len(X)
        distinct, group = distinct_rows(X)
        self.matrix: SymmetricColumns | SampledColumns
        if len(rows) == len(distinct):  # Storing equal rows once leaves a symmetric matrix.
            self.matrix, self.group = SymmetricColumns(X[rows], kernel, threads), group
        else:
            self.matrix, self.group = SampledColumns(X, rows, kernel, threads), np.arange(len(X))
        self.repeats = np.bincount(self.group).astype(float)
        # Every column has 1 in the constraint row, if there is one. A copy of the first row holds its place.
        constraint_rows = len(basis.leverage) - len(X)
        self.group = np.pad(self.group, (0, constraint_rows))
        with np.errstate(over="ignore", invalid="ignore"):
            self.norms = self.matrix.squared_norms(self.repeats) + constraint_rows
        refuse_overflow(self.norms)
        self.first_norms, self.computed_norms = self.norms.copy(), self.norms.copy()
        self.dependent_below = threshold * self.norms
        self.alive = self.norms > self.dependent_below
        self.correlations = self.products(basis.target)  # (outputs, candidates)
        self.projections = np.empty((basis.capacity, len(rows)))  # each basis vector's a
        self.growths = np.ones(basis.capacity)  # of the rounding errors in each
        self.cache: dict[int, CachedProduct] = {}
        if len(basis):
            self.follow()

    def add(self, best: int, merits: Floats | None = None) -> None:
        """Extends the basis by a candidate. Those with the highest `merits` are the runners-up."""
        self.alive[best] = False
        if merits is None:
            self.basis.add(self.columns(np.array([best]))[0])
            self.follow()
        elif not self._add_cached(best):
            self._fill_cache(best, merits)
            self._add_cached(best)

    def _add_cached(self, best: int) -> bool:
        if best not in self.cache:
            return False
        size, remainder, products = self.cache.pop(best)
        since = slice(size, len(self.basis))
        growth = _catch_up(remainder, products, self.basis.vectors[since], self.projections[since], self.growths[since])
        if not growth <= MOST_GROWTH:
            return False
        self.growths[len(self.basis)] = growth
        self.basis.add(remainder)
        self.follow(products)
        return True

    def _fill_cache(self, best: int, merits: Floats) -> None:
        self.cache = {kept: self.cache[kept] for kept in list(self.cache)[-CACHED:]}
        is_new = self.alive.copy()
        is_new[list(self.cache)] = False
        others = np.flatnonzero(is_new)
        if len(others) >= VECTORS_A_PASS:
            others = others[np.argpartition(-merits[others], VECTORS_A_PASS - 1)[: VECTORS_A_PASS - 1]]
        candidates = np.append(best, others)
        remainders = self.basis.reorthogonalised(self.columns(candidates))
        for candidate, remainder, products in zip(candidates, remainders, self.products(remainders), strict=True):
            self.cache[candidate] = CachedProduct(len(self.basis), remainder, products)

    def follow(self, products: Floats | None = None) -> None:
        """After the basis has grown. Its new vector's `products` may be known already."""
        newest = len(self.basis) - 1
        self.projections[newest] = self.products(self.basis.vectors[newest:])[0] if products is None else products
        state = (self.norms, self.correlations, self.computed_norms, self.dependent_below, self.alive)
        if _downdate(self.projections[newest], self.basis.coordinates[newest], *state):
            self.recompute(np.flatnonzero(self.alive & (self.norms < STALE * self.computed_norms)))
            self.alive &= self.norms > self.dependent_below

    def recompute(self, candidates: Indices) -> None:
        for block in row_blocks(len(candidates), self.n_rows, BLOCK):
            own = candidates[block]
            columns = self.columns(own)
            self.norms[own] = self.computed_norms[own] = np.einsum("ij,ij->i", columns, columns)
            self.correlations[:, own] = self.basis.residual @ columns.T

    def gains(self) -> Floats:
        """How much each candidate would lower the squared error, or -1 if it is chosen or dependent."""
        return gains_of(self.correlations, self.norms, self.alive)

    def columns(self, candidates: Indices) -> Floats:
        """The remainders themselves, (candidates, rows of the least-squares problem)."""
        columns = self.matrix.entries(candidates, self.group)
        columns[:, self.n_rows :] = 1.0
        if len(candidates) == 1:
            return self.basis.remainder(columns[0])[None]
        if len(self.basis):
            columns -= self.projections[: len(self.basis), candidates].T @ self.basis.vectors
        return columns

    def at_rows(self, rows: Indices) -> Floats:
        """All the remainders at some of those rows, (rows, candidates)."""
        entries = self.matrix.at_rows(self.group[rows])
        entries[rows >= self.n_rows] = 1.0
        if len(self.basis):
            entries -= self.basis.vectors[:, rows].T @ self.projections[: len(self.basis)]
        return entries

    def products(self, vectors: Floats) -> Floats:
        """Each vector's inner product with every candidate, (vectors, candidates)."""
        grouped = vectors[:, : self.n_rows]
        if len(self.repeats) < self.n_rows:
            grouped = np.array([np.bincount(self.group[: self.n_rows], vector) for vector in grouped])
        products = self.matrix.times(grouped)
        if vectors.shape[1] > self.n_rows:
            products += vectors[:, self.n_rows :]
        return products


@compiled
def _catch_up(remainder: Floats, products: Floats, vectors: Floats, projections: Floats, growths: Floats) -> float:
    """Turns a remainder into the next unit vector, and its products with it. Returns how much their errors grow."""
    variance = dot(remainder, remainder)
    for k in range(len(vectors)):
        overlap = dot(remainder, vectors[k])
        add_multiple(remainder, -overlap, vectors[k])
        add_multiple(products, -overlap, projections[k])
        variance += (overlap * growths[k]) ** 2
    scale = 1 / math.sqrt(dot(remainder, remainder))
    for i in range(len(remainder)):
        remainder[i] *= scale
    for j in range(len(products)):
        products[j] *= scale
    return math.sqrt(variance) * scale


@compiled
def _downdate(
    products: Floats,
    coordinates: Floats,
    norms: Floats,
    correlations: Floats,
    computed_norms: Floats,
    dependent_below: Floats,
    alive: NDArray[np.bool_],
) -> bool:
    """Returns whether a norm is stale. Such a candidate stays alive until its norm is known."""
    for output in range(len(coordinates)):
        add_multiple(correlations[output], -coordinates[output], products)
    any_stale = False
    for j in range(len(norms)):
        norms[j] -= products[j] ** 2
        is_stale = norms[j] < STALE * computed_norms[j]
        any_stale |= alive[j] & is_stale
        alive[j] &= is_stale | (norms[j] > dependent_below[j])
    return any_stale


@compiled
def gains_of(correlations: Floats, norms: Floats, alive: NDArray[np.bool_]) -> Floats:
    gains = np.zeros(len(norms))
    for output in range(len(correlations)):
        for j in range(len(norms)):
            gains[j] += correlations[output, j] ** 2
    for j in range(len(norms)):
        gains[j] = gains[j] / norms[j] if alive[j] else -1.0
    return gains
