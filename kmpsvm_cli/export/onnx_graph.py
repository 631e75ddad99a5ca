"""A model as a graph of standard ONNX operators, from raw readings to labels or values."""

import json
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from ..core.problem import Chain
from .expansion import Expansion
from .precision import REALS

OPSET, IR_VERSION = 15, 8
OUTPUTS = "outputs"  # the kernel expansion's, before they become a label or a value


class Graph:
    """Adds a node for each call, and returns the name of its result. An operand that is not a name is a constant."""

    def __init__(self, real: str) -> None:
        self.kind = REALS[real]
        self.tensor_type = helper.np_dtype_to_tensor_dtype(np.dtype(self.kind))
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def __call__(self, operator: str, *operands: Any, name: str = "", **attributes: Any) -> str:
        names = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        name = name or f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        kind = {"f": self.kind, "i": np.int64}.get(array.dtype.kind, array.dtype)
        self.constants.append(numpy_helper.from_array(array.astype(kind), f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def readings(self, places: list[int]) -> tuple[str, str]:
        """Some columns of x with 0 for a gap or an infinity, and where they hold neither."""
        given = self("Gather", "x", places, axis=1)
        finite = self("Not", self("Or", self("IsNaN", given), self("IsInf", given)))
        return self("Where", finite, self("Cast", given, to=self.tensor_type), 0.0), finite


def onnx_model(expansion: Expansion, real: str) -> onnx.ModelProto:
    graph, model, kernel = Graph(real), expansion.source, expansion.kernel
    parts = [_number_sums(graph, expansion)] if expansion.numbers else []
    if expansion.categories:
        parts.append(_category_sums(graph, expansion))
    sums = graph("Add", *parts) if len(parts) == 2 else parts[0]
    if kernel.decays:
        values = graph("Exp", graph("Neg", sums))
    else:
        values = graph("Pow", graph("Add", graph("Mul", sums, kernel.gain), kernel.constant), float(kernel.degree))
    graph("Add", graph("MatMul", values, expansion.weights), expansion.biases, name=OUTPUTS)

    results = _results(graph, expansion)
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, ["rows", expansion.n_inputs])
    written = helper.make_model(
        helper.make_graph(graph.nodes, "kmpsvm", [x], results, graph.constants),
        producer_name="kmpsvm",
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
    )
    categories = {column.name: column.categories for column in model.columns if column.kind == "category"}
    listed = {"inputs": model.inputs, "unused": model.unused, "categories": categories, "classes": model.classes}
    helper.set_model_props(written, {key: json.dumps(value) for key, value in listed.items()})
    return written


def _positions(graph: Graph, expansion: Expansion) -> str:
    numbers = expansion.numbers
    readings, finite = graph.readings([number.place for number in numbers])
    segments = [number.segments(graph.kind) for number in numbers]
    positions = ""
    for k in range(max(map(len, segments))):
        starts, levels, slopes = np.array([own[min(k, len(own) - 1)] for own in segments]).T
        line = graph("Add", graph("Mul", graph("Sub", readings, starts), slopes), levels)
        positions = graph("Where", graph("Less", readings, starts), positions, line) if positions else line
    lows, highs, fills = np.array([(number.low, number.high, number.fill) for number in numbers]).T
    return graph("Where", finite, graph("Min", graph("Max", positions, lows), highs), fills)


def _number_sums(graph: Graph, expansion: Expansion) -> str:
    positions, centres = _positions(graph, expansion), np.array([number.centres for number in expansion.numbers])
    if expansion.kernel.term == "product":
        return graph("MatMul", positions, centres)
    differences = graph("Sub", graph("Unsqueeze", positions, [1]), centres.T)
    total = "ReduceSumSquare" if expansion.kernel.term == "square" else "ReduceL1"
    return graph(total, differences, axes=[2], keepdims=0)


def _category_sums(graph: Graph, expansion: Expansion) -> str:
    categories = expansion.categories
    readings, finite = graph.readings([category.place for category in categories])
    counts, fills = np.array([(category.n_levels, category.fill) for category in categories], dtype=float).T
    levels = graph("Where", graph("Less", readings, 0.0), counts, graph("Min", readings, counts))
    levels = graph("Cast", graph("Where", finite, levels, fills), to=TensorProto.INT64)
    firsts = (np.cumsum(counts + 1) - counts - 1).astype(int)
    table = np.vstack([category.sums(expansion.kernel.term) for category in categories])
    return graph("ReduceSum", graph("Gather", table, graph("Add", levels, firsts)), [1], keepdims=0)


def _results(graph: Graph, expansion: Expansion) -> list[onnx.ValueInfoProto]:
    model = expansion.source
    if model.problem.numeric:
        graph("Cast", graph("Squeeze", OUTPUTS, [1]), to=TensorProto.FLOAT, name="value")
        return [helper.make_tensor_value_info("value", TensorProto.FLOAT, ["rows"])]

    names = np.array(model.classes, dtype=object)
    if isinstance(model.problem, Chain):  # The first node that accepts wins, and a last one accepts every row.
        accepts = graph("Cast", graph("Greater", OUTPUTS, 0.0), to=graph.tensor_type)
        scores, names = graph("Pad", accepts, [0, 0, 0, 1], 1.0), names[list(model.problem.order)]
    else:
        scores = graph("Pad", OUTPUTS, [0, 1, 0, 0]) if len(names) == 2 else OUTPUTS
    graph("Gather", names, graph("ArgMax", scores, axis=1, keepdims=0), name="label")
    results = [helper.make_tensor_value_info("label", TensorProto.STRING, ["rows"])]
    if model.has_probabilities:
        graph("Cast", graph("Softmax", scores, axis=1), to=TensorProto.FLOAT, name="probabilities")
        results.append(helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, ["rows", len(names)]))
    return results
