"""A few rows and their answers, for a header to check itself with on the user's board."""

import numpy as np

from ...core.arrays import Floats
from ..expansion import Expansion
from ..int8.model import WholeModel
from ..int8.replay import multiplied
from ..precision import allowance
from ..probes import likely_rows
from ..tables import Table
from .floating import replay

ROWS = 4


def floating_self_test(expansion: Expansion, real: str) -> list[Table]:
    """Another board's exp rounds differently, so each output has a range."""
    rows = _rows(expansion)
    outputs = replay(expansion, rows, real)
    likely = likely_rows(expansion).outputs
    margins = 2 * allowance(expansion.source, np.vstack([outputs, likely]))[: len(rows)]
    ends = {"test_least": outputs - margins, "test_most": outputs + margins}
    return [Table("test_rows", rows), *(Table(name, values.astype(np.float32)) for name, values in ends.items())]


def integer_self_test(model: WholeModel) -> list[Table]:
    """Integers are the same on every board, so the sums must be equal."""
    rows = _rows(model.inputs.expansion)
    whole_rows = multiplied(model.inputs, rows.astype(float))
    rows = np.nan_to_num(rows)  # NAN needs math.h, which a bare compiler lacks.
    return [
        Table("test_rows", rows),
        Table("test_sums", model.sums(rows).astype(np.int32)),
        Table("test_rows_q", whole_rows),
        Table("test_sums_q", model.sums(whole_rows).astype(np.int32)),
    ]


def _rows(expansion: Expansion) -> Floats:
    """Made-up rows, so that the header gives no data away, with a range of predictions. The last has a gap."""
    probes = likely_rows(expansion)
    order = np.argsort(expansion.source.problem.predictions(probes.outputs), kind="stable")
    rows = probes.readings[order[np.linspace(0, len(order) - 1, ROWS).astype(int)]]
    rows[-1, expansion.places[0]] = np.nan
    return rows.astype(np.float32)
