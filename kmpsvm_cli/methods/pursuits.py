"""The methods that choose their vectors by kernel matching pursuit."""

from typing import Annotated

import numpy as np
from pydantic import Field

from ..core.arrays import Floats
from ..core.problem import Regression
from ..evaluation.metrics import METRICS
from ..solvers.pursuit.basis import DEPENDENT
from ..solvers.pursuit.kmp import Bias, Criterion, Pursuit, pursue, pursuit_bytes
from .fields import Count, Number
from .fitted import node_outcome
from .method import KernelOptions, Method, Request, Tuner
from .tuners import LSSVM_LOO, LeftOut


def requested_pursuit(X: Floats, y: Floats, request: Request) -> Pursuit:
    settings = {key: request.options[key] for key in ("criterion", "bias", "candidates", "threshold")}
    return pursue(X, y, request.kernel, request.sizes[-1], seed=request.seed, numeric=request.numeric, **settings)


def _path(X: Floats, y: Floats, request: Request, _: Floats) -> LeftOut:
    """At the best size along the path; of equals, the one with fewer vectors."""
    outputs = requested_pursuit(X, y, request).left_out_outputs(len(y), request.numeric)
    if not outputs.size:
        return np.zeros((len(y), 1)), np.zeros(1)
    metric = METRICS[request.metric]
    best = metric.best(metric.values(node_outcome(outputs, y, request, Regression())))
    return outputs[:, [best]], np.array([float(best)])


PATH_LOO = Tuner("path-loo", ("log2_lambda",), _path, whole_path=True)


def _kmp(title: str, default_criterion: Criterion, default_bias: Bias) -> Method:
    class Options(KernelOptions):
        criterion: Criterion = default_criterion
        bias: Bias = default_bias
        candidates: Count | None = None
        threshold: Annotated[Number, Field(ge=1e-20, lt=1)] = DEPENDENT

    return Method(
        lambda X, y, r: requested_pursuit(X, y, r).path(r.sizes),
        title=title,
        options=Options,
        version=2,
        tuners=[LSSVM_LOO, PATH_LOO],
        in_paper=True,
        memory=lambda rows, r: pursuit_bytes(rows, r.sizes[-1], r.options["candidates"]),
    )


PURSUITS = {
    "kmp-sse": _kmp("KMP-SSE", "sse", "none"),
    "kmp-loo": _kmp("KMP-LOO", "loo", "none"),
    "kmp-loowb": _kmp("KMP-LOOwb", "loo", "constrained"),
}
