"""The C header's text, from the templates."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..core.kernels import kernel_name
from ..core.problem import Chain
from .c_arrays import LARGEST_ARRAY, CArray, c_number, c_real, c_string, declaration, power_of_ten, total_bytes
from .c_float import TINY, VANISHES
from .expansion import Expansion
from .int8.integer_inputs import HALVINGS
from .int8.integer_model import INT32_MAX, IntegerModel, first_sum
from .precision import Precision
from .probe_rows import LARGEST
from .stream_plan import LARGEST_READING

BLOCK = 32  # vectors whose sums are on the stack at once
MOST_AVR_BYTES = 60_000  # of the first 64 KB, which is all the flash that an AVR's pointers reach


def floating_source(
    expansion: Expansion, precision: Precision, prefix: str, tables: list[CArray], facts: dict[str, str]
) -> bytes:
    context = {"precision": precision, "real": precision.real, "vanishes": VANISHES, "tiny": TINY}
    context["largest_reading"] = c_real(LARGEST_READING, "float")
    if expansion.alarm:
        context["cut"] = c_real(np.clip(expansion.alarm.cut, -LARGEST, LARGEST), precision.real)
    return _render("floating", expansion, prefix, tables, facts, context)


def integer_source(integer: IntegerModel, prefix: str, tables: list[CArray], facts: dict[str, str]) -> bytes:
    expansion, grid = integer.inputs.expansion, integer.inputs.grid
    context = {"integer": integer, "grid": grid, "first_sum": first_sum(grid.bits), "halvings": HALVINGS}
    context["stream"] = integer.inputs.stream
    if alarm := expansion.alarm:
        cut = np.clip(alarm.cut / integer.unit, -INT32_MAX, INT32_MAX)
        context["cut"] = int(np.ceil(cut) if alarm.positive else np.floor(cut))
    return _render("int8", expansion, prefix, tables, facts, context)


def avr_obstacle(tables: list[CArray]) -> str:
    """Return the reason why no AVR can hold these arrays, or an empty string if one can."""
    remedy = "use --precision int8, or fewer vectors or inputs"
    if (size := total_bytes(tables)) > MOST_AVR_BYTES:
        return f"it has {size:,} bytes of numbers, and an AVR reads only the first 64 KB of its flash; {remedy}"
    if (size := max(array.values.nbytes for table in tables for array in table.arrays)) > LARGEST_ARRAY:
        return f"it has an array of {size:,} bytes, and avr-gcc takes none of over {LARGEST_ARRAY:,}; {remedy}"
    return ""


def _render(
    template: str, expansion: Expansion, prefix: str, tables: list[CArray], facts: dict[str, str], extra: dict[str, Any]
) -> bytes:
    model = expansion.source
    shared = {
        "p": prefix,
        "P": prefix.upper(),
        "model": model,
        "expansion": expansion,
        "kernel_name": kernel_name(model.model.kernel),
        "chain": model.problem.order if isinstance(model.problem, Chain) else None,
        "facts": facts,
        "tables": {table.name: table for table in tables},
        "avr_obstacle": avr_obstacle(tables),
        "vectors": len(expansion.weights),
        "outputs": len(expansion.biases),
        "numbers": len(expansion.numbers),
        "used": len(expansion.places),
        "block_size": min(BLOCK, len(expansion.weights)),
        "self_test": any(table.name.startswith("test_") for table in tables),
        "columns": expansion.channels or model.columns,
        "window": expansion.window,
        "plan": expansion.plan,
        # The public functions take a row, or else the stream that holds the last window's statistics.
        "parameter": f"const {prefix}_stream *s" if expansion.window else "const float *x",
        "row": "s->statistics" if expansion.window else "x",
    }
    return _environment().get_template(f"{template}.h.jinja").render(shared | extra).encode()


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    filters = (c_string, c_real, c_number, power_of_ten, declaration)
    environment.filters |= {function.__name__: function for function in filters}
    return environment
