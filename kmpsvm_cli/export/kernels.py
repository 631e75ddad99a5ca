"""The kernels that can be exported. Each is a sum of one term for each feature, and then a function of that sum."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.kernels import Kernel, kernel_name
from ..core.table_model import ModelError

TERMS: dict[str, Callable[[Any, Any], Any]] = {
    "square": lambda position, centre: (position - centre) ** 2,
    "absolute": lambda position, centre: np.abs(position - centre),
    "product": lambda position, centre: position * centre,
}


@dataclass(frozen=True)
class KernelForm:
    """With s the sum of terms: exp(-s) if the terms are distances, and (gain s + constant)^degree if products."""

    term: str
    scale: float = 1.0  # multiplies the features and the centres, and so absorbs gamma
    gain: float = 1.0
    constant: float = 0.0
    degree: int = 1

    @property
    def decays(self) -> bool:
        return self.term != "product"

    def finish(self, sums: np.ndarray) -> np.ndarray:
        if self.decays:
            return np.exp(-sums)
        return (self.gain * sums + self.constant) ** self.degree


FORMS: dict[str, Callable[[Any], KernelForm]] = {
    "gaussian": lambda kernel: KernelForm("square", scale=float(np.sqrt(kernel.gamma))),
    "laplacian": lambda kernel: KernelForm("absolute", scale=float(kernel.gamma)),
    "polynomial": lambda kernel: KernelForm("product", 1, float(kernel.gamma), float(kernel.coef0), int(kernel.degree)),
    "linear": lambda kernel: KernelForm("product"),
}


def kernel_form(kernel: Kernel) -> KernelForm:
    name = kernel_name(kernel)
    if name not in FORMS:
        raise ModelError(f"the {name} kernel cannot be exported; these can: {', '.join(FORMS)}")
    if getattr(kernel, "gamma", 0) < 0:
        raise ModelError("a kernel whose gamma is negative cannot be exported")
    return FORMS[name](kernel)
