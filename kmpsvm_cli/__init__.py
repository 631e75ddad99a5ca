"""Sparse least-squares SVMs. The names in `__all__` are the whole public interface."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that `kmpsvm --help` loads no numerical library.
_HOMES = {
    "KMPClassifier": "models.kmp",
    "CompactKernelClassifier": "models.compact",
    "LqLSSVMClassifier": "models.lq",
    "load_model": "models.model_file",
    "Method": "experiment.method",
    "KernelPath": "solvers.path",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
