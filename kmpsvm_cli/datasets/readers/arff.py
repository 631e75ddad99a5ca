"""Weka's ARFF files, dense or sparse, and KEEL's dialect of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ...core.notice import listed
from ..errors import DataError
from ..limits import check_size
from ..table import AS_DATES, Table, column_names
from .source import Source

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}},]|[^\s,{{}}%'"][^\s,{{}}%]*|['"]""")
_SPECIAL = re.compile(r"""['"%{}]""")
_DECLARATION = re.compile(rf"@attribute\s*({_QUOTED}|[^\s{{]+)\s*(\{{|[a-z]*)(.*)", re.IGNORECASE)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_GAPS = {"", "?", "<null>"}
_KINDS = {
    "{": "nominal",
    "numeric": "numeric",
    "real": "numeric",
    "integer": "numeric",
    "string": "string",
    "date": "date",
}


@dataclass
class Attribute:
    name: str
    kind: str
    values: list[str] = field(default_factory=list)  # the declared values, if it is nominal

    @property
    def zero(self) -> str:
        """The cell that a sparse row leaves out. For a nominal attribute, that is its first value."""
        return "0" if self.kind == "numeric" else next(iter(self.values), "?")


def is_arff(source: Source) -> bool:
    return bool(re.search(r"^[ \t]*@(relation|attribute)\b", source.text[:100_000], re.IGNORECASE | re.MULTILINE))


def read_arff(source: Source) -> Table:
    stripped = ((number, line.strip()) for number, line in enumerate(source.text.split("\n"), 1))
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    attributes, roles = _read_header(lines)
    check_size(source.text.count("\n") - len(attributes), len(attributes))
    zeros = [attribute.zero for attribute in attributes]
    numbers, rows, weights = [], [], []
    for number, line in lines:
        try:
            cells, weight = _read_row(line, zeros)
        except ValueError as error:
            raise DataError(f"line {number}: {error}") from None
        numbers.append(number)
        rows.append(cells)
        weights.append(weight)
    if not rows:
        raise DataError("there are no rows after @data")

    table = Table({}, lines=np.array(numbers), weights=np.array(weights) if set(weights) != {1.0} else None)
    names = column_names([attribute.name for attribute in attributes])
    for name, attribute, column in zip(names, attributes, zip(*rows, strict=True), strict=True):
        _add_column(table, name, attribute, column)
    table.label_is_last = True
    _follow_roles(table, roles)
    return table


def _read_header(lines: Iterator[tuple[int, str]]) -> tuple[list[Attribute], dict[str, list[str]]]:
    """Read the lines up to @data. Return the attributes, and the names that KEEL lists as "input" and "output"."""
    attributes: list[Attribute] = []
    roles: dict[str, list[str]] = {}
    for number, line in lines:
        keyword = re.split(r"[\s%'\"]", line.lower(), maxsplit=1)[0]
        try:
            if keyword == "@data" and attributes:
                return attributes, roles
            if keyword == "@attribute":
                attributes.append(_read_attribute(line, lines))
            elif keyword in ("@input", "@inputs", "@output", "@outputs"):
                roles[keyword.strip("@s")] = [_unquoted(name) for name in _tokens(line[len(keyword) :]) if name != ","]
            elif keyword != "@relation":
                raise ValueError(f"expected @attribute, or @data after the attributes, but found {line[:60]!r}")
        except ValueError as error:
            raise DataError(f"line {number}: {error}") from None
    raise DataError("there is no line @data")


def _read_attribute(line: str, lines: Iterator[tuple[int, str]]) -> Attribute:
    if not (declared := _DECLARATION.match(line)):
        raise ValueError("@attribute needs a name and a type")
    name, kind = _unquoted(declared[1]), declared[2].lower()
    if kind not in _KINDS:
        raise ValueError(f"{name!r} has the type {kind!r}; numeric, string, date and {{a list of values}} are read")
    if kind != "{":
        return Attribute(name, _KINDS[kind])
    tokens = added = _tokens(declared[3])
    while "}" not in added:  # A long list may go on over several lines.
        _, line = next(lines, (0, "@"))  # The end of the file counts as the next declaration.
        if line.startswith("@"):
            raise ValueError(f"the list of values of {name!r} has no closing brace")
        added = _tokens(line)
        tokens += added
    tokens = tokens[: tokens.index("}")]
    # Weka also parts values at spaces, and KEEL only at commas.
    values = [token for token in tokens if token != ","] + _between_commas(tokens)
    return Attribute(name, "nominal", values)


def _tokens(line: str) -> list[str]:
    """Split a line into words, quoted text, commas and braces, up to a comment."""
    tokens = []
    for match in _TOKEN.finditer(line):
        if match[0] in ("'", '"'):
            raise ValueError("a quotation mark is not closed")
        if not match[0].startswith("%"):
            tokens.append(match[0])
    return tokens


def _between_commas(tokens: list[str]) -> list[str]:
    cells: list[list[str]] = [[]]
    for token in tokens:
        if token == ",":
            cells.append([])
        else:
            cells[-1].append(token)
    return [" ".join(cell) for cell in cells]


def _unquoted(token: str) -> str:
    if not token.startswith(("'", '"')):
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1]).strip()


def _read_row(line: str, zeros: list[str]) -> tuple[list[str], float]:
    """Return a row's cells, still in their quotes, and its weight. `zeros` has a cell for each attribute."""
    if not _SPECIAL.search(line) and len(cells := line.replace(",", " ").split()) == len(zeros):
        return cells, 1.0
    tokens, weight = _tokens(line), 1.0
    ends_in_a_weight = len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}"
    if ends_in_a_weight:
        weight, tokens = _weight(tokens[-2]), tokens[:-3]
    words = [token for token in tokens if token != ","]
    if words[:1] == ["{"]:
        return _sparse_cells(words, zeros), weight
    if len(words) == len(zeros):
        return words, weight
    cells = _between_commas(tokens)  # Other programs leave cells empty, or leave spaces unquoted.
    if len(cells) < len(zeros) or any(cells[len(zeros) :]):
        raise ValueError(f"the row has {len(words)} values, where {len(zeros)} attributes are declared")
    return cells[: len(zeros)], weight


def _weight(text: str) -> float:
    if not re.fullmatch(r"\+?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text) or np.isinf(float(text)):
        raise ValueError(f"a row's weight must be a number, zero or more, and this is {text[:60]!r}")
    return float(text)


def _sparse_cells(words: list[str], zeros: list[str]) -> list[str]:
    if words[-1] != "}" or len(words) % 2:
        raise ValueError("a sparse row must be pairs of an index and a value, within braces")
    cells = zeros.copy()
    for index, value in zip(words[1:-1:2], words[2:-1:2], strict=True):
        if not index.isdecimal() or int(index) >= len(cells):
            raise ValueError(f"the index {index[:60]!r} is not one of the attributes, 0 to {len(cells) - 1}")
        cells[int(index)] = value
    return cells


def _add_column(table: Table, name: str, attribute: Attribute, cells: tuple[str, ...]) -> None:
    declared = dict.fromkeys(map(_unquoted, attribute.values))
    values: dict[str, float | str] = {}
    for cell in dict.fromkeys(cells):
        text = "" if cell in _GAPS else _unquoted(cell)
        if attribute.kind == "nominal" and text not in declared and text not in _GAPS:
            place = table.place(cells.index(cell), name)
            raise DataError(f"{place}: {text[:60]!r} is not one of the declared values, {listed([*declared])}")
        try:
            values[cell] = float(text or "nan") if attribute.kind == "numeric" else text
        except ValueError:
            raise DataError(f"{table.place(cells.index(cell), name)}: {text[:60]!r} is not a number") from None
    table.columns[name] = np.array([values[cell] for cell in cells], float if attribute.kind == "numeric" else object)
    if attribute.kind == "nominal":
        table.categorical.add(name)
    elif attribute.kind == "date":
        table.set_aside[name] = AS_DATES


def _follow_roles(table: Table, roles: dict[str, list[str]]) -> None:
    """Take the label and the features from KEEL's @inputs and @outputs.

    Some of KEEL's own files list names that they never declare, and such a list says nothing.
    """
    inputs, outputs = ([table.find(name) for name in roles.get(role, [])] for role in ("input", "output"))
    if len(outputs) == 1:
        table.target = outputs[0]
    if inputs and all(inputs):
        others = [name for name in table.columns if name not in inputs]
        table.set_aside |= dict.fromkeys(others, "as @inputs does not list them")
        if not table.target and len(others) == 1:
            table.target = others[0]
