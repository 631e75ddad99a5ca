"""What a byte budget counts of an int8 header: its arrays but the table of exp and the labels, and a window's code."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from ...core.table_model import TableModel
from ...core.windowing import Windowing
from ..c_arrays import total_bytes
from ..expansion import expand
from ..stream_plan import StreamPlan
from .integer_inputs import BOUND_FIELDS, INPUT_FIELDS, SEGMENT_FIELDS, IntegerInputs
from .integer_model import integer_model

# The most flash that each part of the streaming code takes on an Uno or a Cortex-M0, in bytes.
STREAM_CODE = 500  # that every model of windows has
FAMILY_CODE = {"basic": 1150, "correlations": 1500, "bands": 1250, "shape": 1800}
CLIP_CODE = 1600  # for windows of any length, and for spotting
FILL_AND_GAP, STEP_WEIGHT = 3, 4  # of a channel
STATISTIC = 6  # its address, origin and shift
FILTER, PAIR, FLOOR = 8, 2, 4
WEIGHT, BIAS, PLACE = 2, 4, 1
MULTIPLIER, CHOICE_OF_MULTIPLIER, USUAL_MULTIPLIERS = 4, 1, 3
INPUT = sum(
    np.dtype(kind).itemsize for fields in (INPUT_FIELDS, SEGMENT_FIELDS, BOUND_FIELDS) for kind in fields.values()
)


def int8_bytes(model: TableModel) -> int:
    """Return the size that export will report for this model. Raise ModelError if the model has no int8 form."""
    expansion = expand(model)
    inputs = IntegerInputs.of(expansion)
    if inputs.coarse:
        integer_model(expansion).agreements(None)
    numbers = total_bytes(inputs.tables()) + WEIGHT * expansion.weights.size + BIAS * len(expansion.biases)
    return numbers + (stream_code(expansion.plan) if expansion.plan else 0)


def stream_code(plan: StreamPlan) -> int:
    """Return the bytes of code that a budget counts for a model of windows."""
    return _code({statistic.family for statistic in plan.statistics}, plan.any_length)


def planned_bytes(
    vectors: int, inputs: int, outputs: int, some_unused: bool = False, windowing: Windowing | None = None
) -> int:
    """Return a guess at `int8_bytes` for `inputs` used numbers with the plain scaling, or as many statistics of a
    window.
    """
    given = min(inputs, len(windowing.channels)) if windowing else inputs
    entry = CHOICE_OF_MULTIPLIER * given + MULTIPLIER * min(given, USUAL_MULTIPLIERS)
    model = vectors * (inputs + WEIGHT * outputs) + INPUT * inputs + BIAS * outputs
    if windowing:
        return model + entry + _planned_stream(windowing, inputs, given)
    return model + entry + (PLACE * inputs if some_unused else 0)


def _planned_stream(windowing: Windowing, inputs: int, channels: int) -> int:
    """Return the bytes that measuring a window takes, if the inputs are spread over the families as its columns are."""
    counts = Counter(statistic.family for statistic in windowing.layout)
    share_used = inputs / counts.total()
    of_clips = windowing.window.whole or windowing.spotter is not None
    filters = share_used * counts["bands"]
    if counts["shape"]:
        filters += channels * len(windowing.resonators)
    pairs = share_used * counts["correlations"]
    bytes_a_channel = FILL_AND_GAP
    if of_clips:
        bytes_a_channel += STEP_WEIGHT
    if windowing.families != ["basic"]:
        bytes_a_channel += FLOOR
    arrays = bytes_a_channel * channels + STATISTIC * inputs + FILTER * filters + PAIR * pairs
    return round(arrays) + _code(windowing.families, of_clips)


def _code(families: Iterable[str], of_clips: bool) -> int:
    return STREAM_CODE + sum(FAMILY_CODE[family] for family in families) + (CLIP_CODE if of_clips else 0)
