"""The methods that configs can name."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from ..core.arrays import Floats
from ..core.path import ModelPath
from ..core.problem import OneVsOne, OneVsRest, Problem
from ..solvers.baselines.fs_lssvm import fit_fs_lssvm, fit_nystroem
from ..solvers.baselines.fsa_lssvm import fit_fsa_lssvm
from ..solvers.baselines.fvs_lssvm import fit_fvs_lssvm
from ..solvers.baselines.l0_lssvm import fit_l0_lssvm
from ..solvers.baselines.lssvm import fit_lssvm
from ..solvers.baselines.p_lssvm import TRACE_TOLERANCE, fit_p_lssvm, holds_whole_matrix
from ..solvers.baselines.pruned_lssvm import Criterion, fit_pruned_lssvm
from ..solvers.baselines.spsvm import fit_spsvm
from ..solvers.baselines.svm import fit_committee, fit_svm
from ..solvers.linear import comparators as linear
from ..solvers.linear.lq_lssvm import fit_lq_lssvm
from .compact import fit_compact_to_arrays, fit_compact_to_rows
from .fields import Number
from .method import KernelOptions, Method, Request, SharingOptions, kernel_matrices
from .pursuits import PURSUITS
from .tuners import KERNEL_AND_C, LSSVM_LOO, PIVOT_LOO, PROTOTYPE_LOO, RANDOM_BASIS_LOO


class _PLSSVMOptions(SharingOptions):
    threshold: Annotated[Number, Field(ge=0)] = TRACE_TOLERANCE


class _SVROptions(KernelOptions):
    epsilon: Annotated[Number, Field(ge=0)] = 0.1


class _SharedByDefault(SharingOptions):
    multiclass: Literal["chain", "shared"] = "shared"


class _PruningOptions(_SharedByDefault):
    criterion: Criterion = "weight"


def _along_C(title: str, fit_each_C: Callable[..., Sequence[ModelPath]], **traits: Any) -> Method:
    """Return a kernel method whose fits for several values of C share work."""

    def fit(X: Floats, y: Floats, request: Request) -> ModelPath:
        return fit_each_C(X, y, request, np.array([request.C]))[0]

    usual: dict[str, Any] = {"in_paper": True, "options": SharingOptions}
    return Method(fit, KERNEL_AND_C, title, fit_each_C=fit_each_C, **(usual | traits))


def _svm(title: str, fit_each_C: Callable[..., Sequence[ModelPath]], **traits: Any) -> Method:
    usual: dict[str, Any] = {"sized": False, "options": KernelOptions, "tasks": ("classify",), "version": 2}
    return _along_C(title, fit_each_C, **(usual | traits))


def _committee(scheme: str, kind: Callable[[int], Problem]) -> Method:
    def fit_each_C(X: Floats, y: np.ndarray, request: Request, Cs: Floats) -> Sequence[ModelPath]:
        return fit_committee(X, y, kind(y.max() + 1), request.kernel, Cs)

    return _svm(f"SVM, {scheme}", fit_each_C, multiclass=True, scheme=scheme, memory=kernel_matrices(2))


def _linear(
    title: str, fit: Callable[..., ModelPath], *parameters: str, tasks: tuple[str, ...] = ("classify",)
) -> Method:
    traits: dict[str, Any] = {"sized": False, "linear": True, "in_paper": True, "memory": lambda *_: 0}
    return Method(fit, (*parameters, "log2_C"), title, tasks=tasks, **traits)


_BOTH_TASKS = ("classify", "regress")

METHODS = {
    **PURSUITS,
    "lssvm": _along_C(
        "LS-SVM",
        lambda X, y, request, Cs: fit_lssvm(X, y, request.kernel, Cs),
        sized=False,
        version=2,
        tuners=[LSSVM_LOO],
        memory=kernel_matrices(2),
    ),
    "svm": _svm("SVM", lambda X, y, request, Cs: fit_svm(X, y, request.kernel, Cs)),
    "svr": _svm(
        "SVR",
        lambda X, y, request, Cs: fit_svm(X, y, request.kernel, Cs, request.options["epsilon"]),
        options=_SVROptions,
        in_paper=False,
        tasks=("regress",),
    ),
    "spsvm": _along_C(
        "spSVM",
        lambda X, y, request, Cs: fit_spsvm(X, y, request.kernel, Cs, request.sizes, request.seed),
        version=3,
        tasks=("classify",),
    ),
    "fs-lssvm": _along_C(
        "FS-LSSVM",
        lambda X, y, request, Cs: fit_fs_lssvm(X, y, request.kernel, Cs, request.sizes, request.seed),
        version=3,
        tuners=[PROTOTYPE_LOO],
    ),
    "l0-lssvm": _along_C(
        "L0 LS-SVM",
        lambda X, y, request, Cs: fit_l0_lssvm(X, y, request.kernel, Cs, request.sizes, request.seed),
        version=3,
    ),
    "p-lssvm": _along_C(
        "P-LSSVM",
        lambda X, y, request, Cs: fit_p_lssvm(X, y, request.kernel, Cs, request.sizes, request.options["threshold"]),
        options=_PLSSVMOptions,
        version=3,
        tuners=[PIVOT_LOO],
        memory=lambda rows, request: kernel_matrices(holds_whole_matrix(rows, request.sizes[-1]))(rows, request),
    ),
    "nystroem": _along_C(
        "Nystroem",
        lambda X, y, request, Cs: fit_nystroem(X, y, request.kernel, Cs, request.sizes, request.seed),
        tuners=[RANDOM_BASIS_LOO],
        in_paper=False,
        memory=kernel_matrices(0),
    ),
    "pruned-lssvm": _along_C(
        "Pruned LS-SVM",
        lambda X, y, request, Cs: fit_pruned_lssvm(
            X, y, request.kernel, Cs, request.sizes, request.options["criterion"]
        ),
        options=_PruningOptions,
        in_paper=False,
        memory=kernel_matrices(2),
    ),
    "fsa-lssvm": _along_C(
        "FSA-LSSVM",
        lambda X, y, request, Cs: fit_fsa_lssvm(X, y, request.kernel, Cs, request.sizes),
        options=_SharedByDefault,
        in_paper=False,
    ),
    "fvs-lssvm": _along_C(
        "FVS-LSSVM",
        lambda X, y, request, Cs: fit_fvs_lssvm(X, y, request.kernel, Cs, request.sizes),
        options=_SharedByDefault,
        in_paper=False,
    ),
    "svm-ovr": _committee("one-vs-rest", OneVsRest),
    "svm-ovo": _committee("one-vs-one", OneVsOne),
    "kmp-compact": Method(
        fit_compact_to_arrays,
        (),
        "KMP-compact",
        multiclass=True,
        scheme="shared",
        tunes_itself=True,
        fit_to_rows=fit_compact_to_rows,
        memory=kernel_matrices(0),
        version=4,
    ),
    "lq-lssvm": _linear(
        "Lq-norm LS-SVM",
        lambda X, y, request: fit_lq_lssvm(X, y, request.q, request.rho, request.C)[0],
        "q",
        "log2_rho",
        tasks=_BOTH_TASKS,
    ),
    "linear-lssvm": _linear(
        "Linear LS-SVM", lambda X, y, request: linear.fit_linear_lssvm(X, y, request.C), tasks=_BOTH_TASKS
    ),
    "linear-svm": _linear("Linear SVM", lambda X, y, request: linear.fit_linear_svm(X, y, request.C)),
    "l1-svm": _linear("L1-norm SVM", lambda X, y, request: linear.fit_l1_svm(X, y, request.C)),
    "lq-svm": _linear("Lq-norm SVM", lambda X, y, request: linear.fit_lq_svm(X, y, request.q, request.C), "q"),
}
