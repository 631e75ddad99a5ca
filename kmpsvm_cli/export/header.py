"""Writing the C header."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..core.arrays import Floats
from ..core.table_model import ModelError, TableModel
from .arithmetic import Precision, check_precision, header_arrays

LONGEST_STRING = 4095  # bytes that C99 promises


@dataclass(frozen=True)
class Header:
    text: str
    precision: Precision
    constant_bytes: int  # of the numbers, without code or names


def c_header(model: TableModel, prefix: str, reals: tuple[str, ...] = ("float", "double")) -> Header:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,39}", prefix):
        raise ModelError(f"--prefix {prefix!r}: use a letter, then up to 39 letters, digits and underscores")
    if not model.has_probabilities:
        raise ModelError("only kmp-compact's classifiers can be exported")
    arrays = header_arrays(model)
    precision = check_precision(model, arrays, reals)
    single = precision.real == "float"
    size = (4 if single else 8) * sum(values.size for values in arrays.reals.values()) + 2 * len(arrays.levels)

    def c_numbers(values: Floats) -> str:
        if values.ndim == 2:
            return "{\n    " + ",\n    ".join(c_numbers(row).replace("\n", "\n    ") for row in values) + "\n}"
        smallest = np.finfo(np.float32 if single else float).tiny  # Compilers warn of constants that underflow.
        values = np.where(np.abs(values) < smallest, 0.0, values)
        return _braced([f"{np.float32(value)!s}f" if single else repr(value) for value in values.tolist()])

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"c_string": c_string, "c_numbers": c_numbers, "braced": _braced}
    text = environment.get_template("model.h.jinja").render(
        model=model, arrays=arrays, precision=precision, size=size, p=prefix, P=prefix.upper(), real=precision.real
    )
    return Header(text, precision, size)


def c_string(text: str) -> str:
    """A literal in UTF-8 that is also safe inside a comment: no quote, backslash, trigraph or star is left bare."""
    data = text.encode(errors="replace")
    if len(data) > LONGEST_STRING:
        raise ModelError(f"the name {text[:40]!r}... is longer than C's limit of {LONGEST_STRING} bytes")
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\?*' else f"\\{b:03o}" for b in data) + '"'


def _braced(items: list[object]) -> str:
    return "{" + "\n    ".join(textwrap.wrap(", ".join(map(str, items)), 108, break_on_hyphens=False)) + "}"
