"""The bytes of an int8 header's arrays, without the table of exp and the labels' text."""

import numpy as np

from ...core.table_model import TableModel
from ..expansion import expand
from ..tables import total_bytes
from .inputs import BOUND_FIELDS, INPUT_FIELDS, SEGMENT_FIELDS, WholeInputs

WEIGHT, BIAS, PLACE = 2, 4, 1
MULTIPLIER, CHOICE_OF_MULTIPLIER, USUAL_MULTIPLIERS = 4, 1, 3
INPUT = sum(
    np.dtype(kind).itemsize for fields in (INPUT_FIELDS, SEGMENT_FIELDS, BOUND_FIELDS) for kind in fields.values()
)


def int8_bytes(model: TableModel) -> int:
    """Exactly what export will report. It raises ModelError if the model has no int8 form."""
    expansion = expand(model)
    return (
        total_bytes(WholeInputs.of(expansion).tables()) + WEIGHT * expansion.weights.size + BIAS * len(expansion.biases)
    )


def planned_bytes(vectors: int, inputs: int, outputs: int, some_unused: bool = False) -> int:
    """For `inputs` used numbers with the plain scaling. The different multipliers are a guess, at 4 bytes each."""
    each_input = INPUT + CHOICE_OF_MULTIPLIER + (PLACE if some_unused else 0)
    shared = BIAS * outputs + MULTIPLIER * min(inputs, USUAL_MULTIPLIERS)
    return vectors * (inputs + WEIGHT * outputs) + each_input * inputs + shared
