"""What a byte budget counts of an int8 header: its arrays but the table of exp and the labels, and a window's code."""

from typing import Any

import numpy as np

from ...core.table_model import TableModel
from ..c_arrays import total_bytes
from ..expansion import expand
from .integer_inputs import BOUND_FIELDS, INPUT_FIELDS, SEGMENT_FIELDS, IntegerInputs
from .integer_model import integer_model

STREAM_CODE = 1300  # bytes: the most that `push_q` adds to a prediction on an Uno or a Cortex-M0
FILL_AND_GAP, ORIGIN_AND_SHIFT = 3, 5
WEIGHT, BIAS, PLACE = 2, 4, 1
MULTIPLIER, CHOICE_OF_MULTIPLIER, USUAL_MULTIPLIERS = 4, 1, 3
INPUT = sum(
    np.dtype(kind).itemsize for fields in (INPUT_FIELDS, SEGMENT_FIELDS, BOUND_FIELDS) for kind in fields.values()
)


def int8_bytes(model: TableModel) -> int:
    """Exactly what export will report. It raises ModelError if the model has no int8 form."""
    expansion = expand(model)
    inputs = IntegerInputs.of(expansion)
    if inputs.coarse:
        integer_model(expansion).agreements(None)
    numbers = total_bytes(inputs.tables()) + WEIGHT * expansion.weights.size + BIAS * len(expansion.biases)
    return numbers + (STREAM_CODE if expansion.window else 0)


def planned_bytes(vectors: int, inputs: int, outputs: int, some_unused: bool = False, windowing: Any = None) -> int:
    """For `inputs` used numbers with the plain scaling, or as many statistics of a window's `channels`.

    The different multipliers are a guess, at 4 bytes each.
    """
    channels = min(inputs, len(windowing.channels)) if hasattr(windowing, "channels") else windowing or 0
    given = channels or inputs
    entry = CHOICE_OF_MULTIPLIER * given + MULTIPLIER * min(given, USUAL_MULTIPLIERS)
    stream = STREAM_CODE + FILL_AND_GAP * channels + ORIGIN_AND_SHIFT * inputs if channels else 0
    each_input = INPUT + (PLACE if some_unused else 0)
    return vectors * (inputs + WEIGHT * outputs) + each_input * inputs + BIAS * outputs + entry + stream
