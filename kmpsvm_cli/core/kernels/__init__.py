"""The kernels, by the names that estimators, configs and model files use."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from .gaussian import Gaussian
from .kernel import DecayingKernel as DecayingKernel
from .kernel import Kernel
from .laplacian import Laplacian
from .linear import Linear
from .polynomial import Polynomial

KERNELS: dict[str, type[Kernel]] = {
    "gaussian": Gaussian,
    "laplacian": Laplacian,
    "polynomial": Polynomial,
    "linear": Linear,
}


def kernel_parameters(name: str) -> list[str]:
    return [field.name for field in fields(KERNELS[name])]


def make_kernel(name: str, values: Mapping[str, Any]) -> Kernel:
    """Return the named kernel, with those of `values` that are its parameters and are not None."""
    return KERNELS[name](**{key: values[key] for key in kernel_parameters(name) if values.get(key) is not None})


def kernel_name(kernel: Kernel) -> str:
    return next(name for name, kind in KERNELS.items() if type(kernel) is kind)
