"""Eight float64 numbers as one value, for compiled loops that must keep their sums in the processor's registers.

Numba vectorises only a function's innermost loop. A product of small matrices is quick only if the loop around that one
keeps a tile of the result in registers, so these functions state the vectors outright. LLVM maps them to whatever
instructions the processor has. They can be called only from compiled code, and they do not check their indices.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic, models, register_model

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: _LanesType) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_LANES = _LanesType()


def _operation(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function for compiled code. Its definition gets one more argument than its callers give, the first."""
    return intrinsic(definition)


def _is_flat(array: Any) -> bool:
    return isinstance(array, types.Array) and (array.dtype, array.ndim, array.layout) == (types.float64, 1, "C")


def _address(context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> Any:
    first = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(first, [start]), _VECTOR.as_pointer())


def _repeated(builder: Any, number: Any) -> Any:
    in_first_lane = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(in_first_lane, in_first_lane, ir.VectorType(ir.IntType(32), LANES)(None))


@_operation
def load(_: Any, array: Any, start: Any) -> Any:
    """`load(array, start)` gives array[start : start + 8], of a contiguous array with one axis."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=8)

    return (_LANES(array, types.intp), generate) if _is_flat(array) else None


@_operation
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    """`store(array, start, lanes)` sets array[start : start + 8]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=8)

    return (types.none(array, types.intp, _LANES), generate) if _is_flat(array) else None


@_operation
def times(_: Any, number: Any, lanes: Any) -> Any:
    """`times(number, lanes)` gives number * lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fmul(_repeated(builder, arguments[0]), arguments[1])

    return _LANES(types.float64, _LANES), generate


@_operation
def less(_: Any, total: Any, number: Any, lanes: Any) -> Any:
    """`less(total, number, lanes)` gives total - number * lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        product = builder.fmul(_repeated(builder, arguments[1]), arguments[2], flags=("contract",))
        return builder.fsub(arguments[0], product, flags=("contract",))

    return _LANES(_LANES, types.float64, _LANES), generate
