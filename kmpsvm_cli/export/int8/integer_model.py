"""A model in integers, and a replay of the header's arithmetic, bit for bit.

Its weights are fitted again, to make up for the rounding of its centres.
"""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, row_blocks
from ...core.notice import listed
from ..agreement import Agreement, require_agreement
from ..c_arrays import CArray
from ..expansion import TERMS, Expansion
from ..precision import coarse_float
from ..probe_rows import Given, ProbeRows, likely_rows, self_test_rows
from ..stream_plan import WindowReadings
from .fixed_point import GAP, INT16_MAX, UINT32_MAX
from .integer_inputs import HALVINGS, IntegerInputs

INT32_MAX = 2**31 - 1
REFIT_SEED = 1  # The rows that export reports on have another.
PULL = 1e-6  # towards the model's own weights, as a share of a kernel value's mean square
POWERS = np.rint(2 * INT16_MAX * 2.0 ** -np.linspace(0, 1, 33)).astype(np.int64)  # of a half, from the 0th to the 1st


@dataclass(frozen=True)
class IntegerModel:
    """A model whose sums, biases + kernel values @ weights, fit in an int32 whatever the kernel values are.

    A classifier's outputs are sums * unit. A regressor's is (sums / divisor + offset) * unit, a power of ten.
    """

    inputs: IntegerInputs
    weights: np.ndarray  # (vectors, outputs) int16
    biases: np.ndarray  # (outputs,) int32
    unit: float
    divisor: int = 1
    offset: int = 0

    def tables(self) -> list[CArray]:
        return [*self.inputs.tables(), CArray("weights", self.weights.T), CArray("biases", self.biases)]

    def sums(self, given: Given) -> np.ndarray:
        rows = self.inputs.received(given) if isinstance(given, WindowReadings) else given
        blocks = row_blocks(len(rows), len(self.weights), 2**20)
        return np.vstack([self._sums(distances(self.inputs, rows[block])) for block in blocks])

    def _sums(self, distances: np.ndarray) -> np.ndarray:
        bits = self.inputs.grid.bits
        if not self.inputs.expansion.decided_by_signs:
            return kernel_values(distances, bits) @ self.weights + self.biases
        sums = np.zeros((len(distances), len(self.biases)), np.int64)
        nearest = np.full_like(sums, UINT32_MAX)
        for distance, weights in zip(distances.T[:, :, None], self.weights, strict=True):
            halvings, terms = distance >> bits, kernel_values(distance % 2**bits, bits) * weights
            least = np.where(weights != 0, np.minimum(nearest, halvings), nearest)
            sums, nearest = _halved(sums, nearest - least) + _halved(terms, halvings - least), least
        return _halved(sums, nearest)

    def integer_outputs(self, rows: Given) -> np.ndarray:
        sums = self.sums(rows)
        return np.sign(sums) * (np.abs(sums) // self.divisor) + self.offset  # C divides towards zero.

    def outputs(self, rows: Given) -> Floats:
        return self.integer_outputs(rows) * self.unit

    def agreements(self, users: ProbeRows[Given] | None) -> tuple[Agreement, Agreement]:
        """Compare the int16 entry and the float entry with the model, and refuse if either strays too far."""
        inputs, expansion = self.inputs, self.inputs.expansion
        cause, remedy = "int8 cannot hold this model", "use --precision float"
        if inputs.coarse:
            cause = f"an int16 cannot hold {listed(inputs.coarse, 5)} finely enough"
            remedy += ", or take the logarithm of a very skewed column and fit again"
        by_integers = require_agreement(
            expansion, users, lambda readings: self.outputs(inputs.multiplied(readings)), cause, remedy
        )
        if any(scale.offset for scale in inputs.entry.scales):  # Only then can a float be coarser than an int16.
            cause, remedy = coarse_float(expansion)
        return by_integers, require_agreement(expansion, users, self.outputs, cause, remedy)

    def self_test(self) -> list[CArray]:
        """Return the self-test's rows and their sums, which every board must give exactly."""
        floats = self_test_rows(self.inputs.expansion)
        integers = self.inputs.multiplied(floats.astype(float))
        tables = [CArray("test_rows_q", integers), CArray("test_sums_q", self.sums(integers).astype(np.int32))]
        if self.inputs.stream:
            return tables
        floats = np.nan_to_num(floats)  # NAN needs math.h, which a bare compiler lacks.
        return [*tables, CArray("test_rows", floats), CArray("test_sums", self.sums(floats).astype(np.int32))]


def integer_model(expansion: Expansion) -> IntegerModel:
    """Round a model, and correct its weights by ridge regression on made-up rows."""
    inputs = IntegerInputs.of(expansion)
    probes = likely_rows(expansion, REFIT_SEED)
    values = kernel_values(distances(inputs, inputs.multiplied(probes.readings)), inputs.grid.bits) / INT16_MAX
    gram = values.T @ values
    gram += (PULL * gram.diagonal().mean() or 1.0) * np.eye(len(gram))
    errors = probes.outputs - expansion.biases - values @ expansion.weights
    weights = expansion.weights.copy()
    for output, its_vectors in enumerate(expansion.weights.T != 0):  # In a chain, each output has vectors of its own.
        its_gram = gram[np.ix_(its_vectors, its_vectors)]
        weights[its_vectors, output] += np.linalg.solve(its_gram, values.T[its_vectors] @ errors[:, output])

    if not expansion.source.problem.numeric:
        scale = _largest_scale(weights, expansion.biases)
        biases = np.rint(expansion.biases * scale).astype(np.int32)
        return IntegerModel(inputs, _rounded(weights * scale / INT16_MAX, gram), biases, 1 / scale)

    scale, bias = _largest_scale(weights, np.zeros(1)), expansion.biases[0]
    largest = abs(bias) + np.abs(weights).sum() or 1.0
    exponent = int(np.floor(np.log10(min(scale if weights.any() else np.inf, INT32_MAX / 2 / largest))))
    multiplier = 10.0**exponent
    divisor = 2 ** int(np.clip(np.log2(scale / multiplier), 0, 30))
    rounded = _rounded(weights * divisor * multiplier / INT16_MAX, gram)
    offset = round(bias * multiplier)
    return IntegerModel(inputs, rounded, np.zeros(1, np.int32), 1 / multiplier, divisor, offset)


def distances(inputs: IntegerInputs, given: np.ndarray) -> np.ndarray:
    """Return the distances (rows, vectors). Rows of int16 take the integer entry, and any others the float entry."""
    expansion, bits, rows = inputs.expansion, inputs.grid.bits, inputs.received(given)
    sums = np.full((len(rows), len(expansion.weights)), first_sum(bits))
    for number, integer in zip(expansion.numbers, inputs.numbers, strict=True):
        positions = integer.positions(rows[:, number.place])
        sums += TERMS[expansion.kernel.term](positions[:, None], integer.centres.astype(np.int64) * integer.step)
    for category, (by_level, step) in zip(expansion.categories, inputs.categories, strict=True):
        levels = category.levels_of(np.where(rows[:, category.place] == GAP, np.nan, rows[:, category.place]))
        sums += (by_level[levels].astype(np.int64) * step) ** 2
    return sums


def kernel_values(sums: np.ndarray, bits: int) -> np.ndarray:
    """32767 times a half to the power of sums / 2^bits."""
    exponents = sums >> bits - 16 if bits >= 16 else sums << 16 - bits
    halvings, index, rest = np.minimum(exponents >> 16, HALVINGS), exponents >> 11 & 31, exponents & 2047
    power = POWERS[index] - ((POWERS[index] - POWERS[index + 1]) * rest >> 11)
    return np.where(halvings < HALVINGS, (power >> halvings) + 1 >> 1, 0)


def _halved(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Halve the values so many times, rounding away from 0."""
    return np.sign(values) * ((np.abs(values) - 1 >> np.clip(times, 0, 31)) + 1)


def first_sum(bits: int) -> int:
    """Half of what the exponent's shift drops, to round it. It is never 0, which compilers would store by memset."""
    return 1 << max(0, bits - 17)


def _largest_scale(weights: Floats, biases: Floats) -> float:
    """Return the most that outputs can be multiplied by, with room for every weight to be rounded up by one."""
    extremes = np.maximum(np.maximum(weights, 0).sum(axis=0), np.maximum(-weights, 0).sum(axis=0)) + np.abs(biases)
    room = INT32_MAX - 1 - min(len(weights) * INT16_MAX, INT32_MAX // 2)
    scale = room / extremes.max() if extremes.any() else 1.0
    return min(scale, INT16_MAX * (INT16_MAX - 1) / np.abs(weights).max()) if weights.any() else scale


def _rounded(weights: Floats, gram: Floats) -> np.ndarray:
    """Round each weight up or down, whichever better cancels the errors of those before it.

    This is Babai's nearest-plane rounding, with the errors weighed by the Gram matrix.
    """
    factor = np.linalg.cholesky(gram).T
    rounded = weights.copy()
    for v in reversed(range(len(weights))):
        wanted = weights[v] - factor[v, v + 1 :] @ (rounded[v + 1 :] - weights[v + 1 :]) / factor[v, v]
        rounded[v] = np.clip(np.rint(wanted), np.floor(weights[v]), np.ceil(weights[v]))
    return rounded.astype(np.int16)
