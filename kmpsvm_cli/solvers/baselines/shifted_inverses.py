"""The diagonal of (A + r I)^-1 and its product with a few vectors, for many shifts r of one symmetric matrix A.

One orthogonal reduction A = Q T Q' serves every shift, since (A + r I)^-1 = Q (T + r I)^-1 Q'. For a small matrix, T is
the diagonal of its eigenvalues. For a large one, T is a band, which Householder reflections reach by matrix products
alone, whereas eigenvalues wait on memory.
"""

from contextlib import suppress
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve_banded, cholesky_banded
from scipy.linalg.blas import dsymm, dsyr2k
from scipy.linalg.lapack import dgeqrt

from ...core.arrays import Floats
from ..triangular import whitened_squares

BLOCK = 64  # A wider band speeds up the reduction, and slows down the work for each shift.
BLOCKS_TOGETHER = 4  # Their reflections are applied to Q in one product.
FEWEST_BLOCKED_ROWS = 1500


class Inverses(NamedTuple):
    diagonals: Floats  # (rows, shifts)
    products: Floats  # (rows, vectors, shifts)


class _Reflections(NamedTuple):
    """A product of Householder reflections of the last len(vectors) coordinates: I - vectors @ mixing @ vectors'."""

    vectors: Floats
    mixing: Floats


def shifted_inverses(matrix: Floats, vectors: Floats, shifts: Floats) -> Inverses:
    """Take the quicker way that applies. `vectors` is (rows, vectors, shifts), so each shift may have its own."""
    if len(matrix) >= FEWEST_BLOCKED_ROWS:
        with suppress(np.linalg.LinAlgError):
            return by_blocks(matrix, vectors, shifts)
    return by_eigenvalues(matrix, vectors, shifts)


def by_eigenvalues(matrix: Floats, vectors: Floats, shifts: Floats) -> Inverses:
    """Negative eigenvalues count as zero."""
    eigenvalues, basis = np.linalg.eigh(matrix)
    inverse = 1 / (np.maximum(eigenvalues, 0)[:, None] + shifts)
    coordinates = np.tensordot(basis.T, vectors, 1)
    products = np.tensordot(basis, inverse[:, None] * coordinates, 1)
    return Inverses(np.square(basis, out=basis) @ inverse, products)


def by_blocks(matrix: Floats, vectors: Floats, shifts: Floats) -> Inverses:
    """Raise LinAlgError unless every shift makes the matrix positive definite.

    With T + r I = L L', entry i of the inverse's diagonal is |L^-1 q|^2, where q is row i of Q.
    """
    band, reflections = _reduce_to_band(matrix)
    factors = [cholesky_banded(np.vstack([band[0] + shift, band[1:]]), lower=True) for shift in shifts]
    basis = _product_of(reflections, len(matrix))
    coordinates = np.tensordot(basis.T, vectors, 1)
    solved = [cho_solve_banded((factor, True), coordinates[..., k]) for k, factor in enumerate(factors)]
    return Inverses(whitened_squares(factors, basis), np.tensordot(basis, np.stack(solved, axis=-1), 1))


def _reduce_to_band(matrix: Floats) -> tuple[Floats, list[_Reflections]]:
    """Return T, stored with band[i - j, j] = T[i, j], and the reflections whose product is Q."""
    rest = matrix.copy().T  # This is the same matrix, in LAPACK's order. Only its lower half is kept up to date.
    band, reflections = np.zeros((BLOCK + 1, len(matrix))), []
    for start in range(0, len(matrix), BLOCK):
        band_columns = rest[:BLOCK, :BLOCK].copy()
        if len(rest) > BLOCK:
            count = min(BLOCK, len(rest) - BLOCK)
            panel, mixing, _ = dgeqrt(count, rest[BLOCK:, :BLOCK])
            band_columns = np.vstack([band_columns, panel[:count]])  # The band ends with this panel's triangle.
            reflections.append(_Reflections(np.tril(panel[:, :count], -1) + np.eye(len(panel), count), mixing))
            rest = _reflect_both_sides(_without_first_block(rest), reflections[-1])
        for offset in range(BLOCK + 1):
            diagonal = band_columns.diagonal(-offset)
            band[offset, start : start + len(diagonal)] = diagonal
    return band, reflections


def _reflect_both_sides(matrix: Floats, reflections: _Reflections) -> Floats:
    """Overwrite the lower half of A with that of H' A H, which is A - V W' - W V' for the W below."""
    V, mixing = reflections
    W = dsymm(1.0, matrix, V, lower=1) @ mixing
    W -= V @ (mixing.T @ (V.T @ W)) / 2
    return dsyr2k(-1.0, V, W, 1.0, matrix, lower=1, overwrite_c=1)


def _without_first_block(matrix: Floats) -> Floats:
    """Move the lower half of the rest to the front of the same memory, since BLAS is given only whole arrays."""
    size = len(matrix) - BLOCK
    rest = matrix.ravel(order="F")[: size**2].reshape((size, size), order="F")
    for start in range(0, size, BLOCK):
        rest[start:, start : start + BLOCK] = matrix[BLOCK:, BLOCK:][start:, start : start + BLOCK]
    return rest


def _product_of(reflections: list[_Reflections], size: int) -> Floats:
    """Multiply from the last to the first, so that each changes only a corner of the product.

    LAPACK's routine for this takes 32 reflections at a time, which is too few for a large matrix.
    """
    product, height = np.eye(size), BLOCKS_TOGETHER * BLOCK
    for first in reversed(range(0, len(reflections), BLOCKS_TOGETHER)):
        V, mixing = reduce(_joined, reflections[first : first + BLOCKS_TOGETHER])
        corner, count = product[-len(V) :, -len(V) :], len(mixing)
        # The corner's first `count` rows and columns are still those of the identity.
        W = mixing @ np.hstack([V[:count].T, V[count:].T @ corner[count:, count:]])
        for top in range(0, len(V), height):
            corner[top : top + height] -= V[top : top + height] @ W
    return product


def _joined(first: _Reflections, second: _Reflections) -> _Reflections:
    """Return the product of the two in the same form. The second reflects fewer coordinates."""
    skipped = len(first.vectors) - len(second.vectors)
    coupling = -first.mixing @ (first.vectors[skipped:].T @ second.vectors) @ second.mixing
    vectors = np.hstack([first.vectors, np.pad(second.vectors, ((skipped, 0), (0, 0)))])
    return _Reflections(vectors, np.block([[first.mixing, coupling], [np.zeros(coupling.T.shape), second.mixing]]))
