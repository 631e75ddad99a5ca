"""The methods that choose their vectors by kernel matching pursuit."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from ..core.arrays import Floats
from ..core.problem import Regression
from ..evaluation.metrics import METRICS
from ..solvers.pursuit.basis import DEPENDENT
from ..solvers.pursuit.dual import fit_kmp_dual
from ..solvers.pursuit.kmp import Bias, Criterion, Pursuit, pursue, pursuit_bytes
from ..solvers.pursuit.swap import fit_kmp_swap
from .fields import Count, Number
from .fitted import node_outcome
from .method import Method, Request, SharingOptions, Tuner
from .tuners import KERNEL_AND_C, LSSVM_LOO, LeftOut


class _PursuitOptions(SharingOptions):
    candidates: Count | None = None
    threshold: Annotated[Number, Field(ge=1e-20, lt=1)] = DEPENDENT


class _SharedByDefault(_PursuitOptions):
    multiclass: Literal["chain", "shared"] = "shared"


def _candidates(request: Request) -> dict[str, Any]:
    """Return the arguments that say which rows may become vectors."""
    return {key: request.options[key] for key in ("candidates", "threshold")} | {"seed": request.seed}


def _memory(n_rows: int, request: Request) -> int:
    return pursuit_bytes(n_rows, request.sizes[-1], request.options["candidates"])


def _pursuit(X: Floats, y: Floats, request: Request) -> Pursuit:
    criterion, bias = request.options["criterion"], request.options["bias"]
    return pursue(
        X, y, request.kernel, request.sizes[-1], criterion, bias, numeric=request.numeric, **_candidates(request)
    )


def _path(X: Floats, y: Floats, request: Request, _: Floats) -> LeftOut:
    """Return the left-out outputs at the best size along the path. Its position is the loss, so ties go to fewer
    vectors.
    """
    if request.shares_vectors and len(request.class_names) > 2:
        raise ValueError("path-loo scores one class at a time, so it cannot tune shared vectors; tune by folds")
    outputs = _pursuit(X, y, request).left_out_outputs(len(y), request.numeric)
    if not outputs.size:
        return np.zeros((len(y), 1)), np.zeros(1)
    metric = METRICS[request.metric]
    best = metric.best(metric.values(node_outcome(outputs, y, request, Regression())))
    return outputs[:, [best]], np.array([float(best)])


PATH_LOO = Tuner("path-loo", ("log2_lambda",), _path)


def _kmp(title: str, default_criterion: Criterion, default_bias: Bias) -> Method:
    class Options(_PursuitOptions):
        criterion: Criterion = default_criterion
        bias: Bias = default_bias

    return Method(
        lambda X, y, r: _pursuit(X, y, r).path(r.sizes),
        title=title,
        options=Options,
        version=2,
        tuners=[LSSVM_LOO, PATH_LOO],
        in_paper=True,
        memory=_memory,
    )


PURSUITS = {
    "kmp-sse": _kmp("KMP-SSE", "sse", "none"),
    "kmp-loo": _kmp("KMP-LOO", "loo", "none"),
    "kmp-loowb": _kmp("KMP-LOOwb", "loo", "constrained"),
    "kmp-dual": Method(
        lambda X, y, r: fit_kmp_dual(X, y, r.kernel, r.C, r.sizes, **_candidates(r)),
        KERNEL_AND_C,
        "KMP-dual",
        options=_SharedByDefault,
        tuners=[LSSVM_LOO],
        memory=_memory,
    ),
    "kmp-swap": Method(
        lambda X, y, r: fit_kmp_swap(X, y, r.kernel, r.sizes, **_candidates(r)),
        title="KMP-swap",
        options=_SharedByDefault,
        tuners=[LSSVM_LOO],
        memory=_memory,
    ),
}
