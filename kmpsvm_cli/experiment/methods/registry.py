"""The methods that configs can name."""

import hashlib
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path as FilePath
from typing import Any

import numpy as np

from ...core.problem import OneVsOne, OneVsRest
from ...estimators.compact import compact_path
from ...solvers.baselines.fslssvm import fit_fslssvm
from ...solvers.baselines.l0lssvm import fit_l0lssvm
from ...solvers.baselines.lssvm import fit_lssvm
from ...solvers.baselines.plssvm import fit_plssvm
from ...solvers.baselines.spsvm import fit_spsvm
from ...solvers.baselines.svm import fit_committee, fit_svm
from ...solvers.linear import comparators as linear
from ...solvers.linear.lq_lssvm import fit_lq_lssvm
from ...solvers.pursuit.kmp import Bias, Criterion, pursue, pursuit_bytes
from ..config.fields import Count, Section
from ..errors import ConfigError, suggestion
from .method import Method, Path, kernel_matrices
from .tuners import KERNEL_AND_C, LSSVM_LOO, PATH_LOO, PIVOT_LOO, PROTOTYPE_LOO


def _kmp(title: str, default_criterion: Criterion, default_bias: Bias) -> Method:
    class Options(Section):
        criterion: Criterion = default_criterion
        bias: Bias = default_bias
        candidates: Count | None = None

    return Method(
        lambda X, y, r: pursue(X, y, r.kernel, r.sizes[-1], seed=r.seed, **r.options).path(r.sizes),
        title=title,
        options=Options,
        tuners=[LSSVM_LOO, PATH_LOO],
        in_paper=True,
        memory=lambda rows, r: pursuit_bytes(rows, r.sizes[-1], r.options["candidates"]),
    )


def _baseline(title: str, fit: Callable[..., Path], **traits: Any) -> Method:
    return Method(fit, KERNEL_AND_C, title, in_paper=True, **traits)


def _along_C(title: str, fit_each_C: Callable[..., Sequence[Path]], **traits: Any) -> Method:
    return _baseline(title, lambda X, y, r: fit_each_C(X, y, r, np.array([r.C]))[0], fit_each_C=fit_each_C, **traits)


def _linear(title: str, fit: Callable[..., Path], *parameters: str) -> Method:
    return Method(fit, (*parameters, "log2_C"), title, sized=False, linear=True, in_paper=True, memory=lambda *_: 0)


_COMMITTEE: dict[str, Any] = {"sized": False, "multiclass": True, "memory": kernel_matrices(2)}

METHODS = {
    "kmp-sse": _kmp("KMP-SSE", "sse", "none"),
    "kmp-loo": _kmp("KMP-LOO", "loo", "none"),
    "kmp-loowb": _kmp("KMP-LOOwb", "loo", "constrained"),
    "lssvm": _baseline("LS-SVM", lambda X, y, r: fit_lssvm(X, y, r.kernel, r.C), sized=False, tuners=[LSSVM_LOO]),
    "svm": _along_C("SVM", lambda X, y, r, Cs: fit_svm(X, y, r.kernel, Cs), sized=False),
    "spsvm": _along_C("spSVM", lambda X, y, r, Cs: fit_spsvm(X, y, r.kernel, Cs, r.sizes, r.seed)),
    "fs-lssvm": _baseline(
        "FS-LSSVM", lambda X, y, r: fit_fslssvm(X, y, r.kernel, r.C, r.sizes, r.seed), tuners=[PROTOTYPE_LOO]
    ),
    "l0-lssvm": _along_C("L0 LS-SVM", lambda X, y, r, Cs: fit_l0lssvm(X, y, r.kernel, Cs, r.sizes, r.seed)),
    "p-lssvm": _baseline(
        "P-LSSVM",
        lambda X, y, r: fit_plssvm(X, y, r.kernel, r.C, r.sizes),
        tuners=[PIVOT_LOO],
        memory=kernel_matrices(0),
    ),
    "svm-ovr": _along_C(
        "SVM, one-vs-rest", lambda X, y, r, Cs: fit_committee(X, y, OneVsRest(y.max() + 1), r.kernel, Cs), **_COMMITTEE
    ),
    "svm-ovo": _along_C(
        "SVM, one-vs-one", lambda X, y, r, Cs: fit_committee(X, y, OneVsOne(y.max() + 1), r.kernel, Cs), **_COMMITTEE
    ),
    "kmp-compact": Method(
        lambda X, y, r: compact_path(X, y, r.sizes, r.seed),
        (),
        "KMP-compact",
        multiclass=True,
        memory=kernel_matrices(0),
    ),
    "lq-lssvm": _linear("Lq-norm LS-SVM", lambda X, y, r: fit_lq_lssvm(X, y, r.q, r.rho, r.C)[0], "q", "log2_rho"),
    "linear-lssvm": _linear("Linear LS-SVM", lambda X, y, r: linear.fit_linear_lssvm(X, y, r.C)),
    "linear-svm": _linear("Linear SVM", lambda X, y, r: linear.fit_linear_svm(X, y, r.C)),
    "l1-svm": _linear("L1-norm SVM", lambda X, y, r: linear.fit_l1_svm(X, y, r.C)),
    "lq-svm": _linear("Lq-norm SVM", lambda X, y, r: linear.fit_lq_svm(X, y, r.q, r.C), "q"),
}


def find_method(name: str, folder: str) -> Method:
    """A built-in method, or `module:NAME` from a module that is installed or lies in `folder`."""
    if name in METHODS:
        return METHODS[name]
    module, colon, attribute = name.partition(":")
    if not colon:
        raise ConfigError(f"unknown method {name!r}; {suggestion(name, METHODS)}")
    if folder not in sys.path:
        sys.path.append(folder)
    try:
        method = getattr(import_module(module), attribute)
    except Exception as error:  # The module is the user's, and may raise anything.
        raise ConfigError(f"cannot import {name!r}: {type(error).__name__}: {error}") from None
    if not isinstance(method, Method):
        raise ConfigError(f"{name!r} is not a kmpsvm_cli.Method")
    return method


def solver_version(name: str, method: Method) -> str:
    """For a user's method this covers its module's source, so that an edit is never answered from the store."""
    source = None if name in METHODS else sys.modules[name.partition(":")[0]].__file__
    return f"{method.version}" + (f"-{hashlib.sha256(FilePath(source).read_bytes()).hexdigest()}" if source else "")
