"""The choice between float and double, made by running an export's arithmetic against the model's."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats, row_blocks
from ..core.errors import ModelError
from ..core.problem import Chain
from ..core.table_model import TableModel
from .agreement import Agreement, require_agreement, spread
from .expansion import Expansion
from .probe_rows import Given, ProbeRows, likely_rows, made_up_rows, searching_rows
from .stream_plan import WindowReadings

REALS: dict[str, type[np.floating]] = {"float": np.float32, "double": np.float64}
TOLERANCE = 1e-3  # of a score, or of a predicted value's standard deviation; relative, for outputs larger than that
SUBNORMAL = 1e-300  # Under this, the model's own doubles lose their digits.
Replay = Callable[[Floats, str], Floats]  # from readings and the name of a real, to outputs


@dataclass(frozen=True)
class Precision:
    """The floating-point type that an export computes in, and how well that follows the model."""

    real: str
    float_would_do: bool
    text: str
    agreement: Agreement


def choose_precision(
    expansion: Expansion, replay: Replay, requested: str | None, users: ProbeRows[Given] | None
) -> Precision:
    """Return the requested real, or else the smaller one that gives the model's scores and labels.

    The export is refused if none does.
    """

    def outputs(readings: Floats, real: str) -> Floats:
        blocks = row_blocks(len(readings), expansion.n_inputs * len(expansion.weights), 2**24)
        return np.vstack([replay(readings[block], real) for block in blocks])

    with np.errstate(all="ignore"):  # Overflow is one of the faults looked for.
        probes = searching_rows(expansion)
        fault, error = _fault(expansion, probes, outputs(probes.readings, "float"))
        float_would_do = not fault
        real = requested or ("float" if float_would_do else "double")
        if real == "double":
            fault, error = _fault(expansion, probes, outputs(probes.readings, real))
        if fault:
            raise ModelError(f"in {real}, {fault}, so nothing is written")
        agreement = require_agreement(
            expansion, users, lambda readings: outputs(_as_floats(expansion, readings), real), *coarse_float(expansion)
        )
    text = f"on {probes.name}, {_outputs_name(expansion.source)} are within {error:.1e} of the model's"
    return Precision(real, float_would_do, text, agreement)


def allowance(model: TableModel, outputs: Floats) -> Floats:
    """Return how far each of the model's outputs may be missed."""
    if not model.problem.numeric:
        return TOLERANCE * np.maximum(1, np.abs(outputs))
    rounding = np.finfo(np.float32).eps * np.abs(outputs)  # The value is returned as a float in any case.
    return TOLERANCE * np.maximum(spread(outputs), np.abs(outputs - np.median(outputs))) + rounding


def coarse_float(expansion: Expansion) -> tuple[str, str]:
    """Return the cause and the remedy to give if passing readings as floats, to which 500.00001 is 500, changes
    answers.
    """
    exact = likely_rows(expansion).readings
    rounded = _as_floats(expansion, exact)
    moves = {}
    for number in expansion.numbers:
        errors = number.positions(rounded[:, number.place]) - number.positions(exact[:, number.place])
        moves[number.column.name] = np.abs(errors).mean()
    worst = max(moves, key=lambda name: moves[name], default="")
    return f"a float cannot hold {worst!r} finely enough", "subtract a constant from that reading, and fit again"


def _as_floats(expansion: Expansion, readings: Given) -> Floats:
    """Return the model's inputs, once the readings have been passed as floats."""
    plan = expansion.plan
    if isinstance(readings, WindowReadings):
        assert plan
        readings = plan.exact_statistics(replace(readings, values=readings.values.astype(np.float32).astype(float)))
    elif plan:
        steps = np.spacing(np.abs([channel.fill for channel in expansion.channels], dtype=np.float32))
        exact = np.array([channel.whole for channel in expansion.channels]) & (steps <= 1)
        readings = plan.of_rounded_readings(readings, np.where(exact, 0.0, steps).tolist())
    return readings.astype(np.float32).astype(float)


def _outputs_name(model: TableModel) -> str:
    return "values" if model.problem.numeric else "scores"


def _fault(expansion: Expansion, probes: ProbeRows[Floats], outputs: Floats) -> tuple[str, float]:
    """Return what is wrong with `outputs`, if anything, and their largest error."""
    model, errors = expansion.source, np.abs(outputs - probes.outputs)
    worst = float(np.nan_to_num(errors, nan=np.inf, posinf=np.inf).max())
    if not np.all(errors <= allowance(model, probes.outputs)):
        return f"{_outputs_name(model)} would be off by up to {worst:.2g}", worst
    if model.problem.numeric:
        return "", worst

    differs = expansion.predictions(outputs) != expansion.predictions(probes.outputs)
    changed = np.mean(differs & _clear(expansion, probes))
    return f"{changed:.1%} of labels would change" if changed else "", worst


def _clear(expansion: Expansion, probes: ProbeRows[Floats]) -> np.ndarray:
    """Return the rows that are not on a boundary, where any rounding decides. Nearness is relative, as scores may be
    tiny.
    """
    model, cut = expansion.source, expansion.alarm.cut if expansion.alarm else 0.0
    unsigned = replace(model.model, weights=np.abs(model.model.weights), biases=np.abs(model.model.biases))
    sizes = made_up_rows(replace(model, model=unsigned), probes.readings).outputs
    margins = 2 * np.minimum(TOLERANCE * sizes, allowance(model, probes.outputs)) + SUBNORMAL
    if isinstance(model.problem, Chain) or sizes.shape[1] == 1:
        return np.all(np.abs(probes.outputs - cut) > margins, axis=1)
    second, first = np.sort(probes.outputs, axis=1)[:, -2:].T
    return first - second > margins.max(axis=1)
