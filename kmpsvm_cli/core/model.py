"""The one form of fitted model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .arrays import CACHED_ENTRIES, Floats, row_blocks
from .kernels import Kernel
from .scaling import Transform

FEWEST_BLOCK_ROWS = 256  # Fewer would not repay the work that each block does on the centres.
ROUNDING = 1e-12  # a term this small beside the largest weight is noise


@dataclass(frozen=True)
class Model:
    """f(x) = sum_j weights[j] k(T(x), centres[j]) + biases. A `Problem` says what the outputs mean."""

    kernel: Kernel
    centres: Floats  # (vectors, features), already transformed
    weights: Floats  # (vectors, outputs)
    biases: Floats  # (outputs,)
    transform: Transform

    @classmethod
    def plain(cls, kernel: Kernel, centres: Floats, weights: Floats, biases: Floats) -> "Model":
        """Return a model that takes X as it is given, with no transform."""
        return cls(kernel, centres, weights, biases, Transform.identity(centres.shape[1]))

    def outputs(self, X: Floats) -> Floats:
        """Return f(x) as (len(X), outputs). It works in blocks, so memory does not grow with rows times vectors."""
        values = np.empty((len(X), len(self.biases)))
        for rows, matrix in self._kernel_blocks(X):
            values[rows] = matrix @ self.weights + self.biases
        return values

    def settled_outputs(self, X: Floats) -> Floats:
        """Return the outputs, with exactly zero where only rounding, and so the processor, would give one its sign.

        That happens where equal training rows have opposite labels. Far from all centres, an output with no bias is
        tiny and yet has a sign, so its floor follows the kernel's entries.
        """
        floors = ROUNDING * np.abs(self.weights).max(axis=0, initial=0.0)
        weights, biases = (np.where(np.abs(terms) < floors, 0.0, terms) for terms in (self.weights, self.biases))
        values = np.empty((len(X), len(biases)))
        for rows, matrix in self._kernel_blocks(X):
            block = np.matmul(matrix, weights, out=values[rows])
            block += biases
            entries = np.abs(matrix)
            # A cheap bound on each output's floor picks out the few rows that need the exact one.
            all_entries = entries.sum(axis=1, keepdims=True) + 1
            doubtful = np.flatnonzero((np.abs(block) < floors * all_entries).any(axis=1))
            used_entries = entries[doubtful] @ (weights != 0) + (biases != 0)
            block[doubtful] = np.where(np.abs(block[doubtful]) < floors * used_entries, 0.0, block[doubtful])
        return values

    def _kernel_blocks(self, X: Floats) -> Iterator[tuple[slice, Floats]]:
        width = len(self.centres) + X.shape[1]
        for rows in row_blocks(len(X), width, max(CACHED_ENTRIES // 2, FEWEST_BLOCK_ROWS * width)):
            yield rows, self.kernel.matrix(self.transform.apply(X[rows]), self.centres)


def outputs_of_each(models: Sequence[Model], X: Floats) -> list[Floats]:
    """Return the outputs of several models of one problem.

    If they differ only in their weights and biases, one kernel matrix serves them all.
    """
    first = models[0]
    same_inputs = all(model.centres is first.centres and model.transform is first.transform for model in models)
    if not same_inputs or any(model.kernel != first.kernel for model in models):
        return [model.outputs(X) for model in models]
    weights, biases = np.hstack([m.weights for m in models]), np.concatenate([m.biases for m in models])
    return np.hsplit(replace(first, weights=weights, biases=biases).outputs(X), len(models))
