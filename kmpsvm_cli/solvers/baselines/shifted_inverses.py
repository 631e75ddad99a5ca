"""The diagonal of (A + r I)^-1 and its product with a few vectors, for many shifts r of one symmetric matrix."""

from contextlib import suppress

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.blas import dgemm, dsymm, dsyr2k, dtrmm
from scipy.linalg.lapack import dgeqrt, dorgqr, dtrtri

from ...core.arrays import Floats

BLOCK = 64  # Wider blocks speed up the reduction, and slow down the work for each shift.
FEWEST_BLOCKED_ROWS = 1500
Inverses = tuple[Floats, Floats]  # the diagonals (rows, shifts) and the products (vectors, rows, shifts)


def shifted_inverses(matrix: Floats, vectors: Floats, shifts: Floats) -> Inverses:
    """By the quicker way that applies."""
    if len(matrix) >= FEWEST_BLOCKED_ROWS:
        with suppress(np.linalg.LinAlgError):
            return by_blocks(matrix, vectors, shifts)
    return by_eigenvalues(matrix, vectors, shifts)


def by_eigenvalues(matrix: Floats, vectors: Floats, shifts: Floats) -> Inverses:
    """Negative eigenvalues count as zero."""
    eigenvalues, basis = np.linalg.eigh(matrix)
    inverse = 1 / (np.maximum(eigenvalues, 0)[:, None] + shifts)
    products = basis @ (inverse * (vectors @ basis)[:, :, None])
    return np.square(basis, out=basis) @ inverse, products


def by_blocks(matrix: Floats, vectors: Floats, shifts: Floats) -> Inverses:
    """Raises LinAlgError unless every shift makes the matrix positive definite.

    With A = Q T Q' and T + r I = L L', the inverse is Z Z' for Z = Q L'^-1. As T is block tridiagonal, each block of
    Z's columns follows from the one before. All of this is matrix products, whereas eigenvalues wait on memory.
    """
    basis, on_diagonal, below = _block_tridiagonal(matrix)
    diagonals, products = np.zeros((len(shifts), len(basis))), np.zeros((len(shifts), *vectors.shape))
    for shift, diagonal, product in zip(shifts, diagonals, products, strict=True):
        columns, inverse = basis[:, :0], np.zeros((0, 0))
        for start, block, coupling in zip(range(0, len(basis), BLOCK), on_diagonal, below, strict=True):
            link = coupling @ inverse.T  # L's block to the left of the diagonal
            inverse = dtrtri(cholesky(block + shift * np.eye(len(block)) - link @ link.T, lower=True), lower=1)[0]
            columns = dgemm(-1.0, columns, link, 1.0, basis[:, start : start + BLOCK], trans_b=1)
            columns = dtrmm(1.0, inverse, columns, side=1, lower=1, trans_a=1, overwrite_b=1)
            diagonal += np.einsum("ij,ij->i", columns, columns)
            product += vectors @ columns @ columns.T
    return diagonals.T, np.moveaxis(products, 0, -1)


def _block_tridiagonal(matrix: Floats) -> tuple[Floats, list[Floats], list[Floats]]:
    """Q, and each block row of T: the lower half of its block on the diagonal, and the block to the left of that."""
    rest = matrix.copy().T  # The same matrix, in LAPACK's order. Only its lower half is kept up to date.
    on_diagonal, below = [rest[:BLOCK, :BLOCK].copy()], [np.zeros((min(BLOCK, len(matrix)), 0))]
    reflectors, scales = np.zeros(matrix.shape, order="F"), np.zeros(len(matrix))  # Q leaves the first block alone.
    for start in range(BLOCK, len(matrix), BLOCK):
        width = min(BLOCK, len(rest) - BLOCK)
        panel, mixing, _ = dgeqrt(width, rest[BLOCK:, :BLOCK])
        rest = _without_first_block(rest)
        # The panel's reflections together are I - V mixing V', and are applied to both sides of the rest at once.
        V = np.tril(panel[:, :width], -1) + np.eye(len(panel), width)
        W = dsymm(1.0, rest, V, lower=1) @ mixing
        W -= V @ (mixing.T @ (V.T @ W)) / 2
        rest = dsyr2k(-1.0, V, W, 1.0, rest, lower=1, overwrite_c=1)
        on_diagonal.append(rest[:BLOCK, :BLOCK].copy())
        below.append(np.triu(panel[:width]))
        reflectors[start:, start : start + width], scales[start : start + width] = V, mixing.diagonal()
    return dorgqr(reflectors, scales, lwork=BLOCK * len(matrix), overwrite_a=1)[0], on_diagonal, below


def _without_first_block(matrix: Floats) -> Floats:
    """BLAS is given whole arrays, so the rest's lower half moves to the front of the same memory."""
    size = len(matrix) - BLOCK
    rest = matrix.ravel(order="F")[: size**2].reshape((size, size), order="F")
    for start in range(0, size, BLOCK):
        rest[start:, start : start + BLOCK] = matrix[BLOCK:, BLOCK:][start:, start : start + BLOCK]
    return rest
