"""Writing an ONNX file, which needs the `onnx` extra."""

from functools import cache
from importlib.util import find_spec

import numpy as np

from ..core.arrays import Floats
from ..core.table_model import ModelError, TableModel
from .expansion import expand
from .format import Export, Request
from .precision import choose_precision


def export_onnx(model: TableModel, request: Request) -> Export:
    for_c = {
        "--precision int8": request.precision == "int8",
        "--prefix": request.prefix,
        "--self-test": request.self_test,
    }
    if given := [option for option, value in for_c.items() if value]:
        raise ModelError(f"{given[0]} is for a C header, and has no meaning in ONNX")
    if not find_spec("onnx"):
        raise ModelError("writing ONNX needs the extra kmpsvm[onnx]: run `pip install onnx`")
    from onnx.reference import ReferenceEvaluator

    from .onnx_graph import OUTPUTS, onnx_model

    expansion = expand(model)

    @cache
    def evaluator(real: str) -> ReferenceEvaluator:
        return ReferenceEvaluator(onnx_model(expansion, real))

    def replay(readings: Floats, real: str) -> Floats:
        (outputs,) = evaluator(real).run([OUTPUTS], {"x": readings.astype(np.float32)})
        return np.array(outputs, dtype=float)

    precision = choose_precision(expansion, replay, request)
    content = onnx_model(expansion, precision.real).SerializeToString()
    facts = {"size": f"{len(content):,} bytes, computed in {precision.real}"} | precision.facts
    return Export(content, facts, precision.warnings)
