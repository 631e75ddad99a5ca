"""Building an ONNX graph one operator at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from ..core.columns import NumberColumn
from .precision import REALS


class Graph:
    """Adds a node for each call, and returns the name of its result. An operand that is not a name is a constant."""

    def __init__(self, real: str, prefix: str = "") -> None:
        self.real, self.prefix = real, prefix
        self.kind = REALS[real]
        self.tensor_type = helper.np_dtype_to_tensor_dtype(np.dtype(self.kind))
        self.row = "x"  # the name of the model's inputs, of shape (rows, inputs)
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def __call__(self, operator: str, *operands: Any, name: str = "", **attributes: Any) -> str:
        names = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        name = name or f"{self.prefix}{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def inner(self, prefix: str) -> "Graph":
        """Return a graph for the body of a loop. The prefix keeps its names apart from those of this one."""
        return Graph(self.real, prefix)

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        kind = {"f": self.kind, "i": np.int64}.get(array.dtype.kind, array.dtype)
        self.constants.append(
            numpy_helper.from_array(array.astype(kind), f"{self.prefix}constant_{len(self.constants)}")
        )
        return self.constants[-1].name

    def readings(self, given: str, columns: Sequence[NumberColumn] = ()) -> tuple[str, str]:
        """Return the floats as reals, and where they are known.

        A gap, an infinity or a code for no reading becomes 0.
        """
        values = self("Cast", given, to=self.tensor_type)
        gaps = self("Or", self("IsNaN", given), self("IsInf", given))
        if any(column.missing is not None for column in columns):
            codes = np.array([column.missing for column in columns], dtype=float).astype(np.float32)
            gaps = self("Or", gaps, self("Equal", values, codes))  # Nothing equals the NaN of a column with no code.
        known = self("Not", gaps)
        return self("Where", known, values, 0.0), known
