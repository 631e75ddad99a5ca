"""The arrays of the C header, and a replay of its arithmetic that decides whether float is precise enough."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Floats, row_blocks
from ..core.columns import CategoryColumn, NumberColumn
from ..core.table_model import ModelError, TableModel

TOLERANCE = 1e-3  # in a score, which is a log-odds
PROBES = 2000
RADII = (0.05, 0.3, 1.0, 2.0, 4.0, 12.0)  # from a vector, in kernel widths


@dataclass(frozen=True)
class Arrays:
    """A number has one slot, for the vector's coordinate. A category has one for each of its values and one for any
    other, each holding that value's squared distance from the vector."""

    levels: list[int]  # (inputs,) the number of categories, or 0 for a number
    fills: Floats  # (inputs,)
    offsets: Floats
    factors: Floats
    slots: Floats  # (vectors, slots)
    weights: Floats  # (vectors, outputs)
    biases: Floats  # (outputs,)

    @property
    def reals(self) -> dict[str, Floats]:
        return {name: values for name, values in vars(self).items() if name != "levels"}

    def replay(self, inputs: Floats, real: Any) -> Floats:
        """The header's outputs, by the same operations in the same order and precision."""
        fills, offsets, factors, slots, weights, biases = (values.astype(real) for values in self.reals.values())
        distances, slot = np.zeros((len(inputs), len(slots)), real), 0
        for j, (levels, values) in enumerate(zip(self.levels, inputs.T.astype(real), strict=True)):
            values = np.where(np.isnan(values), fills[j], values)
            if levels:
                distances += slots[:, slot + values.astype(int)].T
            else:
                distances += (((values - offsets[j]) * factors[j])[:, None] - slots[:, slot]) ** 2
            slot += levels + 1
        outputs = np.tile(biases, (len(inputs), 1))
        for kernel, row in zip(np.exp(-distances).T, weights, strict=True):
            outputs += kernel[:, None] * row
        return outputs.astype(float)


def header_arrays(model: TableModel) -> Arrays:
    expansion = model.model
    # C has no empty arrays, so a model that is only a bias gets one vector of no weight.
    centres, weights = (np.pad(a, ((0, int(not len(a))), (0, 0))) for a in (expansion.centres, expansion.weights))
    inputs, slots, start = [], [], 0
    for column in model.columns:
        features = slice(start, start := start + len(column.feature_names))
        offsets, factors = expansion.transform.offsets[features], expansion.transform.factors[features]
        if isinstance(column, NumberColumn):
            inputs.append((0, column.fill, offsets[0], factors[0]))
            slots.append(centres[:, features])
        else:
            points = (np.eye(len(offsets) + 1, len(offsets)) - offsets) * factors
            inputs.append((len(offsets), column.categories.index(column.fill), 0.0, 0.0))
            slots.append(np.sum((centres[:, None, features] - points) ** 2, axis=2))
    levels, fills, offsets, factors = np.array(inputs, dtype=float).T
    return Arrays(levels.astype(int).tolist(), fills, offsets, factors, np.hstack(slots), weights, expansion.biases)


@dataclass(frozen=True)
class Precision:
    real: str  # "float" or "double"
    error: float  # the largest in a score
    probes: int
    input_error: float  # the largest in a score that comes of rounding the inputs to float


def check_precision(model: TableModel, arrays: Arrays, reals: tuple[str, ...]) -> Precision:
    """The first of `reals` that gives the model's scores and labels on inputs near to and far from every vector."""
    exact_inputs = _probes(arrays)
    with np.errstate(all="ignore"):  # Overflow is one of the faults looked for.
        inputs = exact_inputs.astype(np.float32).astype(float)
        wanted = _model_scores(model, inputs)
        ordered = np.sort(wanted, axis=1)
        # On the boundary itself any rounding decides. Nearness is relative, as all scores may be tiny.
        clear = ordered[:, -1] - ordered[:, -2] > 2 * TOLERANCE * np.minimum(1, np.median(np.abs(wanted).max(axis=1)))
        clear |= (ordered[:, -1] > ordered[:, -2]) & (not arrays.biases.any()) & (np.abs(wanted).max(axis=1) < 1e-30)
        for real in reals:
            kind = np.float32 if real == "float" else np.float64
            blocks = row_blocks(len(inputs), len(arrays.slots), 2**20)
            scores = model.problem.scores(np.vstack([arrays.replay(inputs[rows], kind) for rows in blocks]))
            error = np.abs(scores - wanted).max()
            changed = np.mean((scores.argmax(axis=1) != wanted.argmax(axis=1)) & clear)
            in_range = all(np.isfinite(values.astype(kind)).all() for values in arrays.reals.values())
            if error <= TOLERANCE and not changed and in_range:
                return Precision(real, error, len(inputs), np.abs(_model_scores(model, exact_inputs) - wanted).max())
    raise ModelError(
        f"in {real}, scores would be off by up to {error:.2g} and {changed:.1%} of test labels would change, so "
        "nothing is written"
    )


def _probes(arrays: Arrays) -> Floats:
    generator = np.random.default_rng(0)
    count = max(50, min(PROBES, 2**22 // arrays.slots.shape[1]))
    around = arrays.slots[generator.integers(len(arrays.slots), size=count)]
    radii = generator.choice(RADII, count) / np.sqrt(len(arrays.levels))
    inputs, slot = np.empty((count, len(arrays.levels))), 0
    for j, levels in enumerate(arrays.levels):
        if levels:
            noise = radii[:, None] * generator.gumbel(size=(count, levels + 1))
            inputs[:, j] = np.argmin(around[:, slot : slot + levels + 1] - noise, axis=1)
        else:
            scaled = around[:, slot] + radii * generator.standard_normal(count)
            inputs[:, j] = arrays.offsets[j] + (scaled / arrays.factors[j] if arrays.factors[j] else 0.0)
        slot += levels + 1
    inputs[0] = np.nan
    return np.clip(inputs, -1e38, 1e38)


def _model_scores(model: TableModel, inputs: Floats) -> Floats:
    table = {}
    for column, values in zip(model.columns, inputs.T, strict=True):
        if isinstance(column, CategoryColumn):
            names = np.array([*column.categories, "\0never seen", None], dtype=object)
            values = names[np.nan_to_num(values, nan=-1).astype(int)]
        table[column.name] = values
    return model.scores(pd.DataFrame(table))
