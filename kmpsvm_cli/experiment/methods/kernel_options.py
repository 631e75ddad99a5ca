"""The config keys that choose a kernel: `kernel`, and the parameters of every registered one."""

from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any, Self

from pydantic import create_model, model_validator

from ...core.kernels import KERNELS, kernel_parameters, make_kernel
from ..config.fields import Section
from ..errors import suggestion

_OWN_KEYS: dict[str, Any] = {
    field.name: (field.type | None, None)  # type: ignore[operator]
    for kind in KERNELS.values()
    for field in fields(kind)
    if field.name != "gamma"
}
if TYPE_CHECKING:
    _KernelKeys = Section
else:
    _KernelKeys = create_model("KernelKeys", __base__=Section, **_OWN_KEYS)


class KernelOptions(_KernelKeys):
    """The options of a method that works with any kernel, which it reads from `request.kernel`."""

    kernel: str = "gaussian"

    @model_validator(mode="after")
    def _names_a_kernel(self) -> Self:
        if self.kernel not in KERNELS:
            raise ValueError(f"unknown kernel {self.kernel!r}; {suggestion(self.kernel, KERNELS)}")
        for key in _OWN_KEYS:
            if getattr(self, key) is not None and key not in kernel_parameters(self.kernel):
                raise ValueError(f"the {self.kernel} kernel has no {key}")
        try:
            kernel = make_kernel(self.kernel, dict(self) | {"gamma": 1.0})
        except TypeError:
            raise ValueError(f"the {self.kernel} kernel needs {', '.join(kernel_parameters(self.kernel))}") from None
        if not kernel.positive_semidefinite:
            raise ValueError(f"with these values the {self.kernel} kernel is not positive semidefinite")
        return self


def kernel_keys(options: Mapping[str, Any]) -> dict[str, Any]:
    return {key: options[key] for key in KernelOptions.model_fields if key in options}
