"""The keys that one method takes, and checking the values that a config gives them."""

from dataclasses import dataclass
from typing import Any

from ..core.errors import ConfigError, suggestion
from ..core.kernels import kernel_parameters
from ..methods.fields import Axes, Parameters, checked_axes, checked_value, validated
from ..methods.method import KernelOptions, Method


def checked_options(method: Method, given: dict[str, Any], place: str) -> dict[str, Any]:
    # An estimator's arguments are plain already, and JSON would turn the keys of its `class_weight` into text.
    mode = "python" if hasattr(method.options, "accepted") else "json"
    return validated(method.options, given, place).model_dump(mode=mode)


@dataclass(frozen=True)
class ConfiguredMethod:
    """A method with its options. Any option may also be fixed, tuned or varied, like a parameter."""

    name: str
    method: Method
    options: dict[str, Any]

    @property
    def _has_no_lambda(self) -> bool:
        takes_kernels = issubclass(self.method.options, KernelOptions)
        return takes_kernels and "gamma" not in kernel_parameters(self.options["kernel"])

    @property
    def needed(self) -> list[str]:
        """The parameters that must be given values."""
        return [key for key in self.method.parameters if not (key == "log2_lambda" and self._has_no_lambda)]

    @property
    def multiclass(self) -> str:
        """How it takes three or more classes: as a `chain`, with `shared` vectors, or by a scheme that it names."""
        if self.method.multiclass:
            return self.method.scheme
        return "shared" if self.options.get("multiclass") == "shared" else "chain"

    def checked_values(self, given: Parameters, place: str) -> Parameters:
        values = {key: checked_value(key, value, place) for key, value in given.items()}
        self.check({key: (value,) for key, value in values.items()}, place)
        return values

    def checked_axes(self, given: dict[str, Any], place: str) -> Axes:
        axes = checked_axes(given, place)
        self.check(axes, place)
        return axes

    def check(self, axes: Axes, place: str) -> None:
        """Refuse a key unless it is a parameter, or an option that takes all these values."""
        for key, values in axes.items():
            if key in self.method.parameters:
                continue
            if not self.method.has_option(key):
                known = [*self.method.parameters, *self.method.option_names]
                raise ConfigError(f"{place}: {self.name} has no {key}; {suggestion(key, known)}")
            if key == "kernel" and self._has_no_lambda:
                raise ConfigError(f"{place}.kernel: leave out the entry's own `kernel`, which has no lambda to share")
            for value in values:
                checked_options(self.method, self.options | {key: value}, place)
