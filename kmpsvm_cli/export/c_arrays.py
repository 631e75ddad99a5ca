"""A header's constant arrays. They are held in the C types, so that their size is known and a replay can read them."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.columns import Column
from ..core.errors import ModelError
from .expansion import Expansion
from .stream_plan import StreamPlan

LARGEST_ARRAY = 2**15 - 1  # bytes that avr-gcc takes, however much flash the chip has
LONGEST_STRING = 4095  # bytes that C99 promises
LARGEST_FLOAT = float(np.finfo(np.float32).max)
WIDTH = 108


@dataclass(frozen=True)
class CArray:
    """A constant array of the header, whose name there begins with the prefix."""

    name: str
    values: np.ndarray  # With named fields, it is an array of structs.

    @property
    def cut(self) -> int:
        """The row at which centres that are too many for an AVR go on in a second array, or else 0."""
        return len(self.values) // 2 if self.name == "centres" and self.values.nbytes > LARGEST_ARRAY else 0

    @property
    def arrays(self) -> list["CArray"]:
        if not self.cut:
            return [self]
        return [CArray(self.name, self.values[: self.cut]), CArray(f"{self.name}_rest", self.values[self.cut :])]


def record_table(name: str, fields: Mapping[str, type], rows: Iterable[Iterable[Any]]) -> CArray:
    return CArray(name, np.array([tuple(row) for row in rows], np.dtype(list(fields.items()), align=True)))


def index_tables(expansion: Expansion) -> list[CArray]:
    """Return the arrays that say where the inputs and their segments lie. Each is empty unless the model needs it."""
    lists = {"places": expansion.places if expansion.reordered else [], "firsts": expansion.first_segments}
    lists["gapless"] = list(map(int, expansion.gapless)) if len(set(expansion.gapless)) > 1 else []
    return _smallest_arrays(lists)


def stream_tables(plan: StreamPlan) -> list[CArray]:
    """Return the arrays that say, in either header, which sums a stream keeps and which statistics it makes of them."""
    lists = {
        "channels": plan.read if plan.read != list(range(len(plan.read))) else [],
        "gap_weights": plan.gap_weights,
        "addresses": plan.addresses,
        "pairs": [slot for pair in plan.pairs for slot in pair],
    }
    return _smallest_arrays(lists)


def _smallest_arrays(lists: Mapping[str, list[int]]) -> list[CArray]:
    return [CArray(name, np.array(items, np.min_scalar_type(max(items, default=0)))) for name, items in lists.items()]


def code_table(columns: Sequence[Column]) -> CArray:
    """Return each column's code for no reading, or nothing if none has one. The largest float stands for no code."""
    codes = [column.missing if column.kind == "number" else None for column in columns]
    listed = [LARGEST_FLOAT if code is None else np.clip(code, -LARGEST_FLOAT, LARGEST_FLOAT) for code in codes]
    return CArray("codes", np.array(listed if set(codes) != {None} else [], np.float32))


def total_bytes(tables: Iterable[CArray]) -> int:
    return sum(table.values.nbytes for table in tables)


def c_string(text: str) -> str:
    """Return a C literal in UTF-8 that is also safe inside a comment.

    No quote, backslash, trigraph or star is left bare.
    """
    data = text.encode(errors="replace")
    if len(data) > LONGEST_STRING:
        raise ModelError(f"the name {text[:40]!r}... is longer than C's limit of {LONGEST_STRING} bytes")
    return '"' + "".join(map(_in_a_literal, data)) + '"'


def _in_a_literal(byte: int) -> str:
    """Return a byte as its character if that is safe, and otherwise as an octal escape."""
    is_printable_ascii = 32 <= byte < 127
    if is_printable_ascii and byte not in b'"\\?*':
        return chr(byte)
    return f"\\{byte:03o}"


def c_real(value: float, real: str) -> str:
    number = np.float32(value) if real == "float" else np.float64(value)
    if np.isnan(number):
        return "NAN"
    if np.isinf(number):
        raise ModelError(f"one of its numbers is too large for a {real}, so nothing is written")
    if abs(value) < float(np.finfo(number.dtype).tiny):  # Compilers warn of constants that underflow.
        number = type(number)(0)
    return f"{number!s}f" if real == "float" else str(number)


def power_of_ten(number: float) -> str:
    exponent = round(np.log10(number))
    return f"{number:.{max(0, -exponent)}f}" if -4 <= exponent <= 4 else f"1e{exponent}"


def c_number(number: float) -> str:
    """Return a number as C text. A whole number gets no decimal point, so that it can initialise an integer."""
    return str(int(number)) if number.is_integer() and abs(number) < 2**31 else repr(number)


def c_type(kind: np.dtype) -> str:
    return {"float32": "float", "float64": "double"}.get(kind.name, f"{kind.name}_t")


def declaration(table: CArray, prefix: str) -> str:
    """Return the C that defines an array. An array of structs also gets a type, whose name ends in `_entry`."""
    values, name = table.values, f"{prefix}_{table.name}"
    kind, struct = c_type(values.dtype), ""
    if values.dtype.names:
        members = " ".join(f"{c_type(values.dtype[field])} {field};" for field in values.dtype.names)
        kind = f"{name}_entry"
        struct = f"typedef struct {{ {members} }} {kind};\n"
    shape = "".join(f"[{length}]" for length in values.shape)
    text = _initialiser(values)
    gap = "\n    " if values.ndim == 1 and len(text) > WIDTH // 2 else " "
    return f"{struct}static const {kind} {name}{shape} {prefix.upper()}_FLASH ={gap}{text};"


def _initialiser(values: np.ndarray) -> str:
    if values.ndim == 2:
        return "{\n    " + ",\n    ".join(_initialiser(row).replace("\n", "\n ") for row in values) + "\n}"
    lines = textwrap.wrap(", ".join(map(_item, values)), WIDTH, break_on_hyphens=False, break_long_words=False)
    return "{" + "\n    ".join(lines).replace("\0", " ") + "}"


def _item(value: Any) -> str:
    if value.dtype.names:
        return "{" + ",\0".join(map(_item, value)) + "}"  # The NULs keep a struct on one line.
    if value.dtype.kind == "f":
        return c_real(value, "float" if value.itemsize == 4 else "double")
    return str(value)
