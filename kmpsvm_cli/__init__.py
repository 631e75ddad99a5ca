"""Sparse least-squares SVMs. The names in `__all__` are the whole public interface."""

from importlib import import_module
from typing import Any

__version__ = "0.4.0"

# Imported on first use, so that `kmpsvm --help` loads no numerical library.
_HOMES = {
    "KMPClassifier": "estimators.kmp",
    "KMPRegressor": "estimators.kmp",
    "CompactKernelClassifier": "estimators.compact",
    "CompactKernelRegressor": "estimators.compact",
    "LSSVMClassifier": "estimators.lssvm",
    "LSSVMRegressor": "estimators.lssvm",
    "SparseLSSVMClassifier": "estimators.lssvm",
    "SparseLSSVMRegressor": "estimators.lssvm",
    "LqLSSVMClassifier": "estimators.lq",
    "load_model": "storage.model_file",
    "save_model": "estimators.saving",
    "run_experiment": "notebook",
    "load_results": "notebook",
    "load_dataset": "datasets.bundled",
    "Method": "methods.method",
    "KernelOptions": "methods.method",
    "SharingOptions": "methods.method",
    "KernelPath": "core.path",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
