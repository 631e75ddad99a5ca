"""What an export format is: a function from a model and a `Request` to an `Export`."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..core.table_model import TableModel
from .rows import Rows


@dataclass(frozen=True)
class Request:
    precision: str | None = None  # "float", "double" or "int8"; None leaves the choice to the format
    prefix: str | None = None
    self_test: bool = False
    rows: Rows | None = None  # the user's, on which to compare the export with the model


@dataclass(frozen=True)
class Export:
    content: bytes
    facts: dict[str, str]  # to print, by heading
    warnings: list[str] = field(default_factory=list)


Format = Callable[[TableModel, Request], Export]
