"""Writing the C header."""

import re
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...core.kernels import kernel_name
from ...core.problem import Chain
from ...core.table_model import ModelError, TableModel
from ..expansion import Expansion, expand
from ..format import Export, Request
from ..int8.grid import HALVINGS
from ..int8.judging import judge
from ..int8.model import whole_model
from ..int8.replay import POWERS, first_sum
from ..precision import choose_precision
from ..tables import Table, total_bytes
from . import literals
from .floating import TINY, VANISHES, floating_tables, replay
from .self_test import floating_self_test, integer_self_test

BLOCK = 32  # vectors whose sums are on the stack at once


def export_header(model: TableModel, request: Request) -> Export:
    prefix = "kmpsvm" if request.prefix is None else request.prefix
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,39}", prefix):
        raise ModelError(f"--prefix {prefix!r}: use a letter, then up to 39 letters, digits and underscores")
    write = _integer_header if request.precision == "int8" else _floating_header
    return write(expand(model), request, prefix)


def _floating_header(expansion: Expansion, request: Request, prefix: str) -> Export:
    precision = choose_precision(expansion, partial(replay, expansion), request)
    with np.errstate(over="ignore"):  # Writing an infinite number is refused.
        tables = floating_tables(expansion, precision.real)
    facts = {"size": f"{total_bytes(tables):,} bytes of numbers, in {precision.real}"} | precision.facts
    if request.self_test:
        tables += floating_self_test(expansion, precision.real)
    constants = {"real": precision.real, "vanishes": VANISHES, "tiny": TINY}
    text = _render("floating", expansion, prefix, tables, facts, precision=precision, **constants)
    warnings = list(precision.warnings)
    if not precision.float_would_do:
        warnings.append("this model needs a 64-bit double, so the header will refuse to compile for most AVR boards")
    return Export(text, facts, warnings)


def _integer_header(expansion: Expansion, request: Request, prefix: str) -> Export:
    whole = whole_model(expansion)
    tables, (facts, warnings) = whole.tables(), judge(whole, request.rows)
    facts = {"size": f"{total_bytes(tables):,} bytes of numbers, in int8"} | facts
    tables.append(Table("exp_table", POWERS.astype(np.uint16)))
    if request.self_test:
        tables += integer_self_test(whole)
    grid = whole.inputs.grid
    constants = {"first_sum": first_sum(grid.bits), "halvings": HALVINGS}
    return Export(
        _render("int8", expansion, prefix, tables, facts, whole=whole, grid=grid, **constants), facts, warnings
    )


def _render(
    template: str, expansion: Expansion, prefix: str, tables: list[Table], facts: dict[str, str], **context: Any
) -> bytes:
    model = expansion.source
    context |= {
        "p": prefix,
        "P": prefix.upper(),
        "model": model,
        "expansion": expansion,
        "kernel_name": kernel_name(model.model.kernel),
        "chain": model.problem.order if isinstance(model.problem, Chain) else None,
        "facts": facts,
        "tables": {table.name: table for table in tables},
        "all_bytes": total_bytes(tables),
        "vectors": len(expansion.weights),
        "outputs": len(expansion.biases),
        "numbers": len(expansion.numbers),
        "used": len(expansion.places),
        "block_size": min(BLOCK, len(expansion.weights)),
    }
    return _environment().get_template(f"{template}.h.jinja").render(context).encode()


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "c_string": literals.c_string,
        "c_real": literals.c_real,
        "power_of_ten": literals.power_of_ten,
        "declaration": literals.declaration,
    }
    return environment
