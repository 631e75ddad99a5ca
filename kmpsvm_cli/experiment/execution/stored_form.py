"""A task's result as the named arrays that its file holds, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...evaluation.metrics import METRICS
from ..row_scores import RowScores
from ..task_results import FitResult, GridResult, ModelScores, Result, SizeResult

Arrays = Mapping[str, np.ndarray]
PAIRS = "pair_"  # begins the names of the scores at pairs of sizes


def as_arrays(result: Result) -> Arrays:
    """Return the arrays of a task that did not fail. What the result lacks has no array."""
    values: dict[str, Any] = {"seconds": result.seconds}
    if isinstance(result, SizeResult):
        values["position"] = result.position
    elif isinstance(result, GridResult):
        values |= {"score": result.scores, "loss": result.losses, "held_out": result.held_out}
        values |= _rows_as_arrays(result.rows, "rows")
    elif isinstance(result, FitResult):
        values |= {
            "n_used": result.n_used,
            "stop": result.stop,
            "length": result.length,
            "fit_seconds": result.fit_seconds,
            "predicted": result.predicted,
            "scores": result.class_scores,
            "features": None if result.features is None else np.array(result.features, dtype=str),
            "drawn": result.drawn,
        }
        values |= _scores_as_arrays(result.scores, "") | _scores_as_arrays(result.pair_scores, PAIRS)
    return {name: np.asarray(value) for name, value in values.items() if value is not None}


def from_arrays(stage: str, arrays: Arrays) -> Result:
    """Return the result of a task of this stage."""
    seconds = float(arrays["seconds"])
    if stage == "size":
        return SizeResult(int(arrays["position"]), seconds=seconds)
    if stage == "grid":
        rows = _rows_from(arrays, "rows")
        return GridResult(arrays["score"], arrays["loss"], held_out=arrays.get("held_out"), rows=rows, seconds=seconds)
    pair_scores = _scores_from(arrays, PAIRS)
    return FitResult(
        scores=_scores_from(arrays, ""),
        n_used=arrays["n_used"],
        stop=str(arrays["stop"]),
        length=float(arrays["length"]),
        fit_seconds=float(arrays["fit_seconds"]),
        pair_scores=pair_scores if pair_scores.values else None,
        predicted=arrays.get("predicted"),
        class_scores=arrays.get("scores"),
        features=tuple(arrays["features"].tolist()) if "features" in arrays else None,
        drawn=arrays.get("drawn"),
        seconds=seconds,
    )


def _scores_as_arrays(scores: ModelScores | None, prefix: str) -> dict[str, Any]:
    if scores is None:
        return {}
    values = {prefix + metric: by_model for metric, by_model in scores.values.items()}
    return values | _rows_as_arrays(scores.rows, f"{prefix}rows")


def _scores_from(arrays: Arrays, prefix: str) -> ModelScores:
    values = {metric: arrays[prefix + metric] for metric in METRICS if prefix + metric in arrays}
    return ModelScores(values, _rows_from(arrays, f"{prefix}rows"))


def _rows_as_arrays(rows: RowScores | None, name: str) -> dict[str, Any]:
    if rows is None:
        return {}
    return {name: np.frombuffer(rows.compressed, np.uint8), f"{name}_shape": rows.shape, f"{name}_steps": rows.scale}


def _rows_from(arrays: Arrays, name: str) -> RowScores | None:
    if name not in arrays:
        return None
    n_rows, n_models = arrays[f"{name}_shape"].tolist()
    return RowScores(arrays[name].tobytes(), (n_rows, n_models), arrays.get(f"{name}_steps"))
