"""The statistics of core/statistics.py as ONNX operators, for the families and the channels that a model uses."""

from functools import cached_property
from typing import Any

import numpy as np
from onnx import TensorProto, helper

from ..core.statistics import FAMILIES, Statistic
from ..core.windows import QUARTERS
from .onnx_nodes import Graph
from .stream_plan import LARGEST_READING, StreamPlan


def window_statistics(graph: Graph, plan: StreamPlan) -> str:
    """Add the nodes that turn the input (windows, rows, channels) into floats (windows, statistics in use).

    The windows of one call are taken as one recording, in which a gap repeats the reading before it.
    """
    signals = _Signals(graph, plan)
    formulas = {"basic": signals.basic, "correlations": signals.correlations}
    formulas |= {"bands": signals.bands, "shape": signals.shape}
    tables, computed = [], []
    for family in dict.fromkeys(statistic.family for statistic in plan.statistics):
        tables.append(graph("Flatten", formulas[family](), axis=1))
        computed += FAMILIES[family].layout(len(plan.read), len(plan.windowing.resonators))
    places = [computed.index(_by_slots(statistic, plan)) for statistic in plan.statistics]
    return graph("Cast", graph("Gather", graph("Concat", *tables, axis=1), places, axis=1), to=TensorProto.FLOAT)


def _by_slots(statistic: Statistic, plan: StreamPlan) -> Statistic:
    slots = tuple(plan.read.index(channel) for channel in statistic.channels)
    return Statistic(statistic.family, statistic.kind, slots, statistic.quarter, statistic.band)


class _Signals:
    """Each method adds the nodes of one step, and gives the name of its result. Axis 1 is the rows of a window."""

    def __init__(self, graph: Graph, plan: StreamPlan) -> None:
        self.graph, self.plan = graph, plan
        given = graph("Gather", "x", plan.read, axis=2)
        readings, known = graph.readings(graph("Reshape", given, [-1, len(plan.read)]), plan.channels)
        clamped = graph("Min", graph("Max", readings, -LARGEST_READING), LARGEST_READING)
        self.x = graph("Reshape", self._held(clamped, known), graph("Shape", given))
        self.rows = graph("Shape", given, start=1, end=2)
        self.first = self._part(self.x, [0], [1])
        self.changes = graph("Sub", self.x, self.first)  # so that a large steady value keeps its small spread

    def basic(self) -> str:
        graph = self.graph
        steps = graph("Sub", self._part(self.x, [1], self.rows), self._part(self.x, [0], [-1]))
        found = [
            graph("Add", self.first, self._mean(self.changes)),
            self._spreads,
            graph("ReduceMin", self.x, axes=[1]),
            graph("ReduceMax", self.x, axes=[1]),
            self._mean(graph("Abs", steps)),
            graph("Add", self.first, self._quarter_means(self.changes)),
        ]
        return graph("Transpose", graph("Concat", *found, axis=1), perm=[0, 2, 1])

    def correlations(self) -> str:
        graph = self.graph
        scaled = graph("Div", self._deviations, graph("Add", self._spreads, self.plan.floors))
        firsts, seconds = (graph("Gather", scaled, slots, axis=2) for slots in np.triu_indices(len(self.plan.read), 1))
        return self._mean(graph("Mul", firsts, seconds))

    def bands(self) -> str:
        return self._levels(self._mean(self._band_sizes))

    def shape(self) -> str:
        graph = self.graph
        levels = graph("Transpose", self._levels(self._quarter_means(self._band_sizes)), perm=[0, 2, 1, 3])
        means = graph("ReduceMean", levels, axes=[3])
        loudness = graph("Sub", means, graph("ReduceMean", means, axes=[2]))
        return graph("Concat", graph("Sub", levels, means), loudness, axis=3)

    @cached_property
    def _deviations(self) -> str:
        return self.graph("Sub", self.changes, self._mean(self.changes))

    @cached_property
    def _spreads(self) -> str:
        return self.graph("Sqrt", self._mean(self.graph("Mul", self._deviations, self._deviations)))

    @cached_property
    def _band_sizes(self) -> str:
        """Add a Scan over the rows that gives the resonators' absolute outputs (windows, rows, channels, bands)."""
        graph, resonators = self.graph, self.plan.windowing.resonators
        gain, feedback, damping = np.array([(band.gain, band.feedback, band.damping) for band in resonators]).T
        two_rows_before = self._part(graph("Pad", self.changes, [0, 2, 0, 0, 0, 0]), [0], self.rows)
        drive = graph("Mul", graph("Unsqueeze", graph("Sub", self.changes, two_rows_before), [3]), gain)
        at_rest = graph("Gather", drive, 0, axis=1)  # The first row's drive is 0.

        step = graph.inner("resonator_")
        echo = step("Sub", step("Mul", "last", feedback), step("Mul", "before", damping))
        output = step("Add", "drive", echo)
        inputs, outputs = (
            [helper.make_tensor_value_info(name, graph.tensor_type, None) for name in names]
            for names in (("last", "before", "drive"), (output, step("Identity", "last"), step("Abs", output)))
        )
        body = helper.make_graph(step.nodes, "resonators", inputs, outputs, step.constants)
        axes: dict[str, Any] = {"scan_input_axes": [1], "scan_output_axes": [1]}
        results = ["final_last", "final_before", "band_sizes"]
        scan = helper.make_node("Scan", [at_rest, at_rest, drive], results, body=body, num_scan_inputs=1, **axes)
        graph.nodes.append(scan)
        return results[-1]

    def _levels(self, sizes: str) -> str:
        graph = self.graph
        above_floor = graph("Add", graph("Div", sizes, self.plan.floors[:, None]), 1.0)
        return graph("Div", graph("Log", above_floor), np.log(2))

    def _mean(self, values: str) -> str:
        return self.graph("ReduceMean", values, axes=[1])

    def _part(self, values: str, start: str | list[int], end: str | list[int]) -> str:
        return self.graph("Slice", values, start, end, [1])

    def _quarter_means(self, values: str) -> str:
        graph = self.graph
        bounds = [
            graph("Div", graph("Add", graph("Mul", self.rows, quarter), QUARTERS - 1), QUARTERS)
            for quarter in range(QUARTERS + 1)
        ]
        means = [self._mean(self._part(values, bounds[quarter], bounds[quarter + 1])) for quarter in range(QUARTERS)]
        return graph("Concat", *means, axis=1)

    def _held(self, readings: str, known: str) -> str:
        """Add the nodes that replace each gap by the last known reading.

        Each column's known readings are packed under its fill. A row takes the one that their count points at.
        """
        graph = self.graph
        flags = graph("Cast", known, to=TensorProto.INT64)
        counts = graph("CumSum", flags, 0)
        spare = graph("Concat", [[channel.fill for channel in self.plan.channels]], readings, readings, axis=0)
        # Gaps go to places of their own past the packed ones, since ONNX leaves repeated places undefined.
        gap_places = graph("Add", graph("CumSum", graph("Sub", 1, flags), 0), graph("Shape", readings, end=1))
        packed = graph("ScatterElements", spare, graph("Where", known, counts, gap_places), readings, axis=0)
        return graph("GatherElements", packed, counts, axis=0)
