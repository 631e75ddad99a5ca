"""Python values as C source."""

import textwrap
from typing import Any

import numpy as np

from ...core.table_model import ModelError
from ..tables import Table

LONGEST_STRING = 4095  # bytes that C99 promises
WIDTH = 108


def c_string(text: str) -> str:
    """A literal in UTF-8 that is also safe inside a comment: no quote, backslash, trigraph or star is left bare."""
    data = text.encode(errors="replace")
    if len(data) > LONGEST_STRING:
        raise ModelError(f"the name {text[:40]!r}... is longer than C's limit of {LONGEST_STRING} bytes")
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\?*' else f"\\{b:03o}" for b in data) + '"'


def c_real(value: float, real: str) -> str:
    number = np.float32(value) if real == "float" else np.float64(value)
    if np.isnan(number):
        return "NAN"
    if np.isinf(number):
        raise ModelError(f"one of its numbers is too large for a {real}, so nothing is written")
    if abs(value) < float(np.finfo(number.dtype).tiny):  # Compilers warn of constants that underflow.
        number = type(number)(0)
    return f"{number!s}f" if real == "float" else str(number)


def power_of_ten(exponent: int) -> str:
    return f"{10.0**exponent:.{max(0, -exponent)}f}" if -4 <= exponent <= 4 else f"1e{exponent}"


def c_type(kind: np.dtype) -> str:
    return {"float32": "float", "float64": "double"}.get(kind.name, f"{kind.name}_t")


def declaration(table: Table, prefix: str) -> str:
    """An array of structs also gets a type, named for it with `_entry`."""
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
