"""The choice between float and double, made by running an export's arithmetic against the model's."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats, row_blocks
from ..core.problem import Chain
from ..core.table_model import ModelError, TableModel
from .agreement import compare, spread
from .expansion import Expansion
from .format import Request
from .probes import likely_rows, searching_rows
from .rows import Rows, made_up_rows

REALS: dict[str, type[np.floating]] = {"float": np.float32, "double": np.float64}
TOLERANCE = 1e-3  # of a score, or of a predicted value's standard deviation; relative, for outputs larger than that
SUBNORMAL = 1e-300  # Under this, the model's own doubles lose their digits.
Replay = Callable[[Floats, str], Floats]  # from readings and the name of a real, to outputs


@dataclass(frozen=True)
class Precision:
    real: str
    float_would_do: bool
    facts: dict[str, str]
    warnings: list[str]


def choose_precision(expansion: Expansion, replay: Replay, request: Request) -> Precision:
    """The requested real or else the smaller one that gives the model's scores and labels. It refuses if none does."""
    model = expansion.source

    def outputs(rows: Rows, real: str) -> Floats:
        blocks = row_blocks(len(rows.readings), expansion.n_inputs * len(expansion.weights), 2**24)
        return np.vstack([replay(rows.readings[block], real) for block in blocks])

    with np.errstate(all="ignore"):  # Overflow is one of the faults looked for.
        probes = searching_rows(expansion)
        fault, error = _fault(model, probes, outputs(probes, "float"))
        float_would_do = not fault
        real = request.precision or ("float" if float_would_do else "double")
        if real == "double":
            fault, error = _fault(model, probes, outputs(probes, real))
        if fault:
            raise ModelError(f"in {real}, {fault}, so nothing is written")

        facts = {"precision": f"on {probes}, {_outputs_name(model)} are within {error:.1e} of the model's"}
        if request.rows:
            facts["agreement"] = compare(model, request.rows, outputs(request.rows, real)).text
        return Precision(real, float_would_do, facts, coarse_float_warnings(expansion))


def allowance(model: TableModel, outputs: Floats) -> Floats:
    """How far each of the model's outputs may be missed."""
    if not model.problem.numeric:
        return TOLERANCE * np.maximum(1, np.abs(outputs))
    rounding = np.finfo(np.float32).eps * np.abs(outputs)  # The value is returned as a float in any case.
    return TOLERANCE * np.maximum(spread(outputs), np.abs(outputs - np.median(outputs))) + rounding


def coarse_float_warnings(expansion: Expansion) -> list[str]:
    """Every export takes its inputs as floats, which cannot tell 500.00001 from 500."""
    model, exact = expansion.source, likely_rows(expansion)
    rounded = made_up_rows(model, exact.readings.astype(np.float32).astype(float))
    errors = np.abs(rounded.outputs - exact.outputs)
    if not expansion.numbers or np.all(errors <= 10 * allowance(model, exact.outputs)):
        return []
    moves = [
        np.abs(number.positions(rounded.readings[:, number.place]) - number.positions(exact.readings[:, number.place]))
        for number in expansion.numbers
    ]
    worst = expansion.numbers[int(np.mean(moves, axis=1).argmax())].column.name
    return [
        f"a float cannot hold {worst!r} finely enough, which moves {_outputs_name(model)} by up to {errors.max():.2g}; "
        "subtract a constant from columns that lie far from zero, and fit again"
    ]


def _outputs_name(model: TableModel) -> str:
    return "values" if model.problem.numeric else "scores"


def _fault(model: TableModel, probes: Rows, outputs: Floats) -> tuple[str, float]:
    """What is wrong with `outputs`, if anything, and their largest error."""
    errors = np.abs(outputs - probes.outputs)
    worst = float(np.nan_to_num(errors, nan=np.inf, posinf=np.inf).max())
    if not np.all(errors <= allowance(model, probes.outputs)):
        return f"{_outputs_name(model)} would be off by up to {worst:.2g}", worst
    if model.problem.numeric:
        return "", worst

    differs = model.problem.predictions(outputs) != model.problem.predictions(probes.outputs)
    changed = np.mean(differs & _clear(model, probes))
    return f"{changed:.1%} of labels would change" if changed else "", worst


def _clear(model: TableModel, probes: Rows) -> np.ndarray:
    """The rows that are not on a boundary, where any rounding decides. Nearness is relative, as scores may be tiny."""
    unsigned = replace(model.model, weights=np.abs(model.model.weights), biases=np.abs(model.model.biases))
    sizes = made_up_rows(replace(model, model=unsigned), probes.readings).outputs
    margins = 2 * np.minimum(TOLERANCE * sizes, allowance(model, probes.outputs)) + SUBNORMAL
    if isinstance(model.problem, Chain) or sizes.shape[1] == 1:
        return np.all(np.abs(probes.outputs) > margins, axis=1)
    second, first = np.sort(probes.outputs, axis=1)[:, -2:].T
    return first - second > margins.max(axis=1)
