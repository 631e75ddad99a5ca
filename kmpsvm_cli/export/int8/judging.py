"""What rounding to integers has cost, measured by the replay."""

from ...core.table_model import ModelError
from ..agreement import MOST_CHANGE, MOST_POINTS, compare
from ..precision import coarse_float_warnings
from ..probes import likely_rows
from ..rows import Rows
from .model import WholeModel
from .replay import multiplied

MOST_NAMES = 5


def judge(whole: WholeModel, users_rows: Rows | None) -> tuple[dict[str, str], list[str]]:
    """Facts and warnings. It refuses a model that the rounding ruins."""
    expansion, coarse = whole.inputs.expansion, whole.inputs.coarse
    model, made_up = expansion.source, likely_rows(expansion)
    rows = users_rows or made_up
    by_floats = compare(model, rows, whole.outputs(rows.readings))
    by_integers = compare(model, rows, whole.outputs(multiplied(whole.inputs, rows.readings)))
    warnings = coarse_float_warnings(expansion)

    # One label changed among a handful of the user's rows is no proof of ruin.
    if by_floats.ruined and (general := compare(model, made_up, whole.outputs(made_up.readings))).ruined:
        advice = warnings[0] if warnings else "use float, or fit with `kmpsvm fit`, whose weights stay small"
        raise ModelError(f"int8 cannot hold this model, so nothing is written: {general.text}; {advice}")

    facts = {"agreement": by_floats.text}
    if by_integers.text != by_floats.text:
        facts = {"agreement, from floats": by_floats.text, "agreement, from int16": by_integers.text}
    if coarse and not by_integers.good:
        names = ", ".join(map(repr, coarse[:MOST_NAMES])) + (" and others" if len(coarse) > MOST_NAMES else "")
        warnings.append(
            f"an int16 cannot hold {names} finely enough, so the functions that end in _q are less exact than those "
            "that take floats; subtract a constant from a column that lies far from zero, or take the logarithm of a "
            "very skewed one, and fit again"
        )
    if expansion.decided_by_signs and not users_rows:
        warnings.append(
            "this model has no bias, so far from every vector its label hangs on values too small for int8, and real "
            "rows may change far more often than made-up ones; check it on a data file"
        )
    if not by_floats.good or not (by_integers.good or coarse):
        target = f"values within {MOST_CHANGE:.0%} of their spread"
        if not model.problem.numeric:
            target = f"under {MOST_CHANGE:.0%} of labels changed and at most {MOST_POINTS} points of accuracy lost"
        warnings.append(f"on {rows}, int8 misses its target of {target}; --precision float follows the model exactly")
    return facts, warnings
