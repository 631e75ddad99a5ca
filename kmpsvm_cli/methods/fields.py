"""The kinds of value that configs hold, and the wording of their refusal."""

import math
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from ..core.errors import ConfigError, suggestion

MAX_RANGE = 10_000


class Section(BaseModel):
    """A mapping whose keys are all known."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        given = {} if given is None else given
        if not isinstance(given, dict):
            raise ValueError(f"expected keys and values, as in {{{next(iter(cls.model_fields), 'key')}: ...}}")
        for key in given:
            if key not in cls.model_fields and cls.model_config["extra"] == "forbid":
                raise ValueError(f"unknown key {key!r}; {suggestion(key, cls.model_fields)}")
        return given


def number(value: Any) -> Any:
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise ValueError(f"expected a number, not {value!r}")
    return value


def expand_range(given: Any) -> Any:
    """Return the list that {from, to, step}, a list or one number stands for."""
    if isinstance(given, str):
        raise ValueError(f"{given!r} is not a range; write it as {{from: -10, to: 10}}, perhaps with a step, or a list")
    if not isinstance(given, dict):
        return given if isinstance(given, list | tuple) else [given]
    for key in given:
        if key not in ("from", "to", "step"):
            raise ValueError(f"unknown key {key!r}; {suggestion(key, ['from', 'to', 'step'])}")
    if not {"from", "to"} <= set(given):
        raise ValueError("a range needs both `from` and `to`")
    first, last, step = number(given["from"]), number(given["to"]), number(given.get("step", 1))
    if step <= 0 or last < first:
        raise ValueError("a range runs upwards: `to` at least `from`, and a positive `step`")
    if (last - first) / step >= MAX_RANGE:
        raise ValueError(f"a range may hold at most {MAX_RANGE:,} values")
    return [round(first + k * step, 12) for k in range(int((last - first) / step + 1e-9) + 1)]


_Value = TypeVar("_Value")
Values = Annotated[
    tuple[_Value, ...],
    Field(min_length=1, max_length=MAX_RANGE),
    BeforeValidator(expand_range),
    AfterValidator(lambda values: tuple(sorted(set(values)))),
]
Number = Annotated[float, BeforeValidator(number), AfterValidator(lambda value: value + 0.0)]
Count = Annotated[int, Field(ge=1, le=10**9), BeforeValidator(number)]
Exponent = Annotated[float, Field(ge=-40, le=30), BeforeValidator(number), AfterValidator(lambda value: value + 0.0)]
Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str | int | float) else given)
]
Fraction = Annotated[float, Field(gt=0, lt=1), BeforeValidator(number)]

_Section = TypeVar("_Section")


def validated(kind: type[_Section] | TypeAdapter[_Section], given: Any, *place: str) -> _Section:
    try:
        return kind.validate_python(given) if isinstance(kind, TypeAdapter) else kind.model_validate(given)  # type: ignore[attr-defined]
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, (*place, *first["loc"])))
        cause = "this key is required" if first["type"] == "missing" else first["msg"].removeprefix("Value error, ")
        if first["type"] == "string_type" and not isinstance(first["input"], dict | list):
            cause = "expected text; put it in quotes, since YAML reads it as a number, true, false or null"
        raise ConfigError(f"{where}: {cause}" if where else cause) from None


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
    """Return the value in Python's own types, so that it hashes and travels alike wherever it came from."""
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
    """Return the values to try for each parameter, which may be given as a range, a list or one value.

    The papers' parameters are sorted, and others keep their order.
    """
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
