"""The values of a method's parameters. Any name may be one; the papers' four have a range and a default grid."""

import math
from typing import Any

from pydantic import TypeAdapter

from ..errors import ConfigError
from .fields import MAX_RANGE, Exponent, Fraction, expand_range, validated

Parameters = dict[str, Any]
Axes = dict[str, tuple[Any, ...]]  # the values to try for each parameter

_POWERS = tuple(map(float, range(-10, 11)))
DEFAULT_AXES: Axes = {
    "log2_lambda": _POWERS,
    "q": (0.5,),
    "log2_rho": tuple(map(float, range(0, 13, 2))),
    "log2_C": _POWERS,
}
_RANGES: dict[str, TypeAdapter[float]] = {
    name: TypeAdapter(Fraction if name == "q" else Exponent) for name in DEFAULT_AXES
}


def plain(value: Any) -> Any:
    """The value in Python's own types, so that it hashes and travels alike wherever it came from."""
    if isinstance(value, dict):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    for kind in (bool, int, float, str):
        if isinstance(value, kind):
            return kind(value)
    return value.item() if hasattr(value, "item") else value  # numpy's scalars, in a method's default grid


def checked_value(name: str, given: Any, place: str) -> Any:
    if name in _RANGES:
        return validated(_RANGES[name], given, place, name)
    if isinstance(given, float) and not math.isfinite(given):
        raise ConfigError(f"{place}.{name}: expected a finite number")
    return plain(given)


def checked_axes(given: dict[str, Any], place: str) -> Axes:
    """Each may be a range, a list or one value. The papers' parameters are sorted, and others keep their order."""
    axes = {}
    for name, values in given.items():
        try:
            listed = [values] if isinstance(values, str) and name not in _RANGES else expand_range(values)
        except ValueError as error:
            raise ConfigError(f"{place}.{name}: {error}") from None
        if not 1 <= len(listed) <= MAX_RANGE:
            raise ConfigError(f"{place}.{name}: expected from 1 to {MAX_RANGE:,} values")
        distinct = {repr(value): value for value in (checked_value(name, value, place) for value in listed)}
        axes[name] = tuple(sorted(distinct.values()) if name in _RANGES else distinct.values())
    return axes


def described(values: Parameters) -> str:
    return ", ".join(
        f"{name} = {value:g}" if type(value) is float else f"{name} = {value}" for name, value in values.items()
    )
