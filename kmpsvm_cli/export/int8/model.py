"""A whole model in integers. Its weights are fitted again, to make up for the rounding of its centres."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, row_blocks
from ..expansion import Expansion
from ..probes import likely_rows
from ..tables import Table
from .grid import INT16_MAX
from .inputs import WholeInputs
from .replay import kernel_values

INT32_MAX = 2**31 - 1
REFIT_SEED = 1  # The rows that export reports on have another.
PULL = 1e-6  # towards the model's own weights, as a share of a kernel value's mean square


@dataclass(frozen=True)
class WholeModel:
    """sums = biases + kernel values @ weights, which fit in an int32 whatever the kernel values are.

    A classifier's outputs are sums * unit. A regressor's is (sums / divisor + offset) * unit, and unit is 10^-exponent.
    """

    inputs: WholeInputs
    weights: np.ndarray  # (vectors, outputs) int16
    biases: np.ndarray  # (outputs,) int32
    unit: float
    divisor: int = 1
    offset: int = 0
    exponent: int = 0

    def tables(self) -> list[Table]:
        return [*self.inputs.tables(), Table("weights", self.weights.T), Table("biases", self.biases)]

    def sums(self, rows: np.ndarray) -> np.ndarray:
        blocks = row_blocks(len(rows), len(self.weights), 2**20)
        return np.vstack([kernel_values(self.inputs, rows[block]) @ self.weights + self.biases for block in blocks])

    def whole_outputs(self, rows: np.ndarray) -> np.ndarray:
        sums = self.sums(rows)
        return np.sign(sums) * (np.abs(sums) // self.divisor) + self.offset  # C divides towards zero.

    def outputs(self, rows: np.ndarray) -> Floats:
        return self.whole_outputs(rows) * self.unit


def whole_model(expansion: Expansion) -> WholeModel:
    inputs = WholeInputs.of(expansion)
    probes = likely_rows(expansion, REFIT_SEED)
    values = kernel_values(inputs, probes.readings) / INT16_MAX
    gram = values.T @ values
    gram += (PULL * gram.diagonal().mean() or 1.0) * np.eye(len(gram))
    errors = probes.outputs - expansion.biases - values @ expansion.weights
    weights = expansion.weights + np.linalg.solve(gram, values.T @ errors)

    if not expansion.source.problem.numeric:
        scale = _largest_scale(weights, expansion.biases)
        biases = np.rint(expansion.biases * scale).astype(np.int32)
        return WholeModel(inputs, _rounded(weights * scale / INT16_MAX, gram), biases, 1 / scale)

    scale, bias = _largest_scale(weights, np.zeros(1)), expansion.biases[0]
    largest = abs(bias) + np.abs(weights).sum() or 1.0
    exponent = int(np.floor(np.log10(min(scale if weights.any() else np.inf, INT32_MAX / 2 / largest))))
    multiplier = 10.0**exponent
    divisor = 2 ** int(np.clip(np.log2(scale / multiplier), 0, 30))
    rounded = _rounded(weights * divisor * multiplier / INT16_MAX, gram)
    offset = round(bias * multiplier)
    return WholeModel(inputs, rounded, np.zeros(1, np.int32), 1 / multiplier, divisor, offset, exponent)


def _largest_scale(weights: Floats, biases: Floats) -> float:
    """The most that outputs can be multiplied by, with room for every weight to be rounded up by one."""
    extremes = np.maximum(np.maximum(weights, 0).sum(axis=0), np.maximum(-weights, 0).sum(axis=0)) + np.abs(biases)
    room = INT32_MAX - 1 - min(len(weights) * INT16_MAX, INT32_MAX // 2)
    scale = room / extremes.max() if extremes.any() else 1.0
    return min(scale, INT16_MAX * (INT16_MAX - 1) / np.abs(weights).max()) if weights.any() else scale


def _rounded(weights: Floats, gram: Floats) -> np.ndarray:
    """Each goes up or down, whichever better cancels the errors of those before it, as the Gram matrix weighs them."""
    factor = np.linalg.cholesky(gram).T
    rounded = weights.copy()
    for v in reversed(range(len(weights))):
        wanted = weights[v] - factor[v, v + 1 :] @ (rounded[v + 1 :] - weights[v + 1 :]) / factor[v, v]
        rounded[v] = np.clip(np.rint(wanted), np.floor(weights[v]), np.ceil(weights[v]))
    return rounded.astype(np.int16)
