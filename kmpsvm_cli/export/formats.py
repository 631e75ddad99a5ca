"""The export formats. Each is a function from a model and its `ExportOptions` to an `Export`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ..core.arrays import Floats
from ..core.errors import ModelError
from ..core.notice import Notice
from ..core.table_model import Alarm, TableModel
from .agreement import Agreement
from .c_arrays import CArray, total_bytes
from .c_float import floating_self_test, floating_tables, replay
from .c_header import avr_obstacle, floating_source, integer_source
from .expansion import Expansion, expand
from .int8.integer_model import POWERS, integer_model
from .int8.size import stream_code
from .precision import Precision, choose_precision
from .probe_rows import Given, ProbeRows, UserTable, users_rows


@dataclass(frozen=True)
class ExportOptions:
    """What the user asked of an export."""

    precision: str | None = None  # "float", "double" or "int8"; None leaves the choice to the format
    prefix: str | None = None
    self_test: bool = False
    alarm: Alarm | None = None
    table: UserTable | None = None  # on which to compare the export with the model


@dataclass(frozen=True)
class Export:
    """The bytes of the file to write, and what to tell the user about it."""

    content: bytes
    facts: dict[str, str]  # to print, by heading
    notices: list[Notice] = field(default_factory=list)


def export_header(model: TableModel, options: ExportOptions) -> Export:
    prefix = "kmpsvm" if options.prefix is None else options.prefix
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,39}", prefix):
        raise ModelError(f"--prefix {prefix!r}: use a letter, then up to 39 letters, digits and underscores")
    expansion = expand(model, options.alarm)
    users = users_rows(expansion, options.table) if options.table else None
    write = _integer_header if options.precision == "int8" else _floating_header
    return write(expansion, users, options, prefix)


def _floating_header(
    expansion: Expansion, users: ProbeRows[Given] | None, options: ExportOptions, prefix: str
) -> Export:
    precision = choose_precision(expansion, partial(replay, expansion), options.precision, users)
    with np.errstate(over="ignore"):  # Writing an infinite number is refused.
        tables = floating_tables(expansion, precision.real)
    facts = {"size": f"{total_bytes(tables):,} bytes of numbers, in {precision.real}", "precision": precision.text}
    if options.self_test:
        tables += floating_self_test(expansion, precision.real)
    notices = _avr_notices(tables)
    if not precision.float_would_do:
        wording = "this model needs a 64-bit double, so the header will refuse to compile for most AVR boards"
        notices.append(Notice("needs-double", wording, warning=True))
    source = floating_source(expansion, precision, prefix, tables, facts)
    return Export(source, facts | _users_agreement(precision, users), notices)


def _integer_header(
    expansion: Expansion, users: ProbeRows[Given] | None, options: ExportOptions, prefix: str
) -> Export:
    integer = integer_model(expansion)
    tables, (by_integers, by_floats) = integer.tables(), integer.agreements(users)
    size = total_bytes(tables)
    facts = {"size": f"{size:,} bytes of numbers, in int8"}
    if expansion.plan:
        total = size + stream_code(expansion.plan)
        facts["size"] = f"{total:,} bytes in int8: {size:,} of numbers, and the code for windows"
    if by_integers.text == by_floats.text:
        facts["agreement"] = by_floats.text
    else:
        facts |= {"agreement, from floats": by_floats.text, "agreement, from int16": by_integers.text}
    tables.append(CArray("exp_table", POWERS.astype(np.uint16)))
    if options.self_test:
        tables += integer.self_test()

    notices, entry = _avr_notices(tables), integer.inputs.entry
    if shifted := [column.name for column, scale in zip(entry.columns, entry.scales, strict=True) if scale.offset]:
        wording = "for the functions that end in _q, subtract the offsets in {macro} from these inputs: {columns}"
        notices.append(Notice("offsets", wording, {"macro": f"{prefix.upper()}_OFFSETS", "columns": shifted}))
    if not users:
        notices.append(Notice("made-up-rows", "to measure the change on real rows, name a data file after the model"))
    return Export(integer_source(integer, prefix, tables, facts), facts | _by_class(by_integers), notices)


def export_onnx(model: TableModel, options: ExportOptions) -> Export:
    for_c = {
        "--precision int8": options.precision == "int8",
        "--prefix": options.prefix,
        "--self-test": options.self_test,
    }
    if given := [option for option, value in for_c.items() if value]:
        raise ModelError(f"{given[0]} is for a C header, and has no meaning in ONNX")
    if not find_spec("onnx"):
        raise ModelError("writing ONNX needs the extra kmpsvm[onnx]: run `pip install onnx`")
    from onnx.reference import ReferenceEvaluator

    from .onnx_graph import OUTPUTS, onnx_model

    expansion = expand(model, options.alarm)
    users = users_rows(expansion, options.table) if options.table else None

    @cache
    def evaluator(real: str) -> ReferenceEvaluator:
        return ReferenceEvaluator(onnx_model(expansion, real, from_statistics=True))

    def run(readings: Floats, real: str) -> Floats:
        (outputs,) = evaluator(real).run([OUTPUTS], {"x": readings.astype(np.float32)})
        return np.array(outputs, dtype=float)

    precision = choose_precision(expansion, run, options.precision, users)
    content = onnx_model(expansion, precision.real).SerializeToString()
    facts = {"size": f"{len(content):,} bytes, computed in {precision.real}", "precision": precision.text}
    if expansion.plan:
        rows = "rows" if expansion.plan.any_length else expansion.window
        facts["x"] = f"raw readings, of shape (windows, {rows}, {len(expansion.channels)})"
    return Export(content, facts | _users_agreement(precision, users))


def _users_agreement(precision: Precision, users: ProbeRows[Given] | None) -> dict[str, str]:
    return {"agreement": precision.agreement.text} | _by_class(precision.agreement) if users else {}


def _by_class(agreement: Agreement) -> dict[str, str]:
    return {"changed in each predicted class": agreement.classes_text} if agreement.by_class else {}


def _avr_notices(tables: list[CArray]) -> list[Notice]:
    if obstacle := avr_obstacle(tables):
        return [Notice("too-large-for-avr", "the header will not compile for an AVR: {cause}", {"cause": obstacle})]
    return []


Format = Callable[[TableModel, ExportOptions], Export]
C_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".c", ".cc", ".cpp", ".cxx", ".ino")
FORMATS: dict[str, Format] = {**dict.fromkeys(C_SUFFIXES, export_header), ".onnx": export_onnx}


def format_for(file: Path) -> Format:
    """Return the format that a file's suffix asks for. A name with no suffix, such as /dev/stdout, gets a header."""
    suffix = file.suffix.lower() or ".h"
    if suffix not in FORMATS:
        raise ModelError(f"{file}: export cannot write a {suffix} file; end the name in .h or .onnx")
    return FORMATS[suffix]
