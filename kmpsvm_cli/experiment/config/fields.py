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

from ..errors import ConfigError, suggestion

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
    """A list from {from, to, step}, a list or one number."""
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
