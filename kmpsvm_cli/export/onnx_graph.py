"""A model as a graph of standard ONNX operators, from raw readings to labels or values."""

import json
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper

from ..core.problem import Chain
from .expansion import Expansion
from .onnx_nodes import Graph
from .onnx_statistics import window_statistics

OPSET, IR_VERSION = 15, 8
OUTPUTS = "outputs"  # the kernel expansion's, before they become a label or a value


def onnx_model(expansion: Expansion, real: str, from_statistics: bool = False) -> onnx.ModelProto:
    """Return the whole graph, which computes in the floating-point type `real`.

    A model of windows takes (windows, rows, channels). With `from_statistics`, it takes each window's statistics
    instead.
    """
    graph, model, kernel = Graph(real), expansion.source, expansion.kernel
    columns = model.columns
    shape: list[int | str] = [expansion.n_inputs]
    if expansion.plan and not from_statistics:
        length = "length" if expansion.plan.any_length else expansion.window
        columns, shape = expansion.channels, [length, len(expansion.channels)]
        graph.row = window_statistics(graph, expansion.plan)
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
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, ["rows", *shape])
    written = helper.make_model(
        helper.make_graph(graph.nodes, "kmpsvm", [x], results, graph.constants),
        producer_name="kmpsvm",
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
    )
    categories = {column.name: column.categories for column in model.columns if column.kind == "category"}
    listed: dict[str, Any] = {
        "inputs": [column.name for column in columns],
        "unused": [column.name for column in columns if column.unused],
        "categories": categories,
        "classes": model.classes,
    }
    if expansion.window:
        listed["window"] = expansion.window
    if expansion.alarm:
        listed |= {"threshold": expansion.alarm.threshold, "positive": model.classes[expansion.alarm.positive]}
    helper.set_model_props(written, {key: json.dumps(value) for key, value in listed.items()})
    return written


def _positions(graph: Graph, expansion: Expansion) -> str:
    """Add the nodes that transform the numeric inputs, and return the name of their result.

    Each input goes through straight segments and is clipped. One that is not finite is a gap, and takes its fill.
    """
    numbers = expansion.numbers
    given = graph("Gather", graph.row, [number.place for number in numbers], axis=1)
    readings, finite = graph.readings(given, [number.column for number in numbers])
    segments = [number.segments(graph.kind) for number in numbers]
    positions = ""
    for k in range(max(map(len, segments))):
        starts, levels, slopes = np.array([lines[min(k, len(lines) - 1)] for lines in segments]).T
        line = graph("Add", graph("Mul", graph("Sub", readings, starts), slopes), levels)
        positions = graph("Where", graph("Less", readings, starts), positions, line) if positions else line
    lows, highs, fills = np.array([(number.low, number.high, number.fill) for number in numbers]).T
    return graph("Where", finite, graph("Min", graph("Max", positions, lows), highs), fills)


def _number_sums(graph: Graph, expansion: Expansion) -> str:
    """Add the nodes that sum the kernel's terms over the numeric inputs, for each row and vector."""
    positions, centres = _positions(graph, expansion), np.array([number.centres for number in expansion.numbers])
    if expansion.kernel.term == "product":
        return graph("MatMul", positions, centres)
    differences = graph("Sub", graph("Unsqueeze", positions, [1]), centres.T)
    total = "ReduceSumSquare" if expansion.kernel.term == "square" else "ReduceL1"
    return graph(total, differences, axes=[2], keepdims=0)


def _category_sums(graph: Graph, expansion: Expansion) -> str:
    """Add the nodes that look up and sum the kernel's terms over the categorical inputs.

    All inputs share one table. Each has a row of it for every category, and one more for a category never seen.
    """
    categories = expansion.categories
    readings, finite = graph.readings(graph("Gather", graph.row, [category.place for category in categories], axis=1))
    counts, fills = np.array([(category.n_levels, category.fill) for category in categories], dtype=float).T
    levels = graph("Where", graph("Less", readings, 0.0), counts, graph("Min", readings, counts))
    levels = graph("Cast", graph("Where", finite, levels, fills), to=TensorProto.INT64)
    table_offsets = (np.cumsum(counts + 1) - counts - 1).astype(int)
    table = np.vstack([category.sums(expansion.kernel.term) for category in categories])
    return graph("ReduceSum", graph("Gather", table, graph("Add", levels, table_offsets)), [1], keepdims=0)


def _results(graph: Graph, expansion: Expansion) -> list[onnx.ValueInfoProto]:
    model = expansion.source
    if model.problem.numeric:
        graph("Cast", graph("Squeeze", OUTPUTS, [1]), to=TensorProto.FLOAT, name="value")
        return [helper.make_tensor_value_info("value", TensorProto.FLOAT, ["rows"])]

    names = np.array(model.classes, dtype=object)
    if isinstance(model.problem, Chain):  # The first node that accepts wins, and a last one accepts every row.
        accepts = graph("Cast", graph("Greater", OUTPUTS, 0.0), to=graph.tensor_type)
        scores, names = graph("Pad", accepts, [0, 0, 0, 1], 1.0), names[list(model.problem.order)]
    else:  # Two classes have one output, the second's lead, so the first gets a score of zero.
        scores = graph("Pad", OUTPUTS, [0, 1, 0, 0]) if len(names) == 2 else OUTPUTS
    if alarm := expansion.alarm:
        # An output that lies just at the cut goes to the positive class.
        comparison = "GreaterOrEqual" if alarm.positive == 1 else "Greater"
        is_second_class = graph(comparison, graph("Squeeze", OUTPUTS, [1]), alarm.cut)
        chosen = graph("Cast", is_second_class, to=TensorProto.INT64)
    else:
        chosen = graph("ArgMax", scores, axis=1, keepdims=0)
    graph("Gather", names, chosen, name="label")
    results = [helper.make_tensor_value_info("label", TensorProto.STRING, ["rows"])]
    if model.has_probabilities:
        graph("Cast", graph("Softmax", scores, axis=1), to=TensorProto.FLOAT, name="probabilities")
        results.append(helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, ["rows", len(names)]))
    return results
