"""The tables of a results folder: their columns, and what each column's cells may hold."""

import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import Field

from ..evaluation.metrics import METRICS
from .claim_columns import CLAIM_CELLS, CLAIM_COLUMNS, TRIAL_COLUMNS

PARAMETERS = ["log2_lambda", "q", "log2_rho", "log2_C"]  # Every run has columns for these, and then for any others.
# In a table's layout, these stand for the columns that depend on the run.
_PARAMETERS, _METRICS, _SPREADS = "<parameters>", "<metrics>", "<spreads>"
_MEANS = ["n_sv", "mean_n_used", _SPREADS, "realizations", "standard_error"]
_MODELS = ["method", "setting", "realization", "n_sv", "n_used", _METRICS]
_REMARKS = ["by_size", "tried", "remark", "on_average", "agrees_at", "holds_at", "fails_at"]
_SOURCES = ["reason", "source", "topic", "reading", "holds_under", "fails_under"]
TABLES = {
    "sweep": _MODELS,
    "summary": ["method", "setting", *_MEANS],
    "selected": _MODELS,
    "spot_check": _MODELS,
    "grid": ["method", "realization", "n_sv", "criterion", _PARAMETERS, "score", "chosen"],
    "parameters": ["method", "setting", "realization", "n_sv", _PARAMETERS],
    "failures": ["method", "realization", _PARAMETERS, "error", "stage"],
    "stops": ["method", "setting", "reason", "realizations", "mean_size"],
    "claims": CLAIM_COLUMNS,
    "trials": TRIAL_COLUMNS,
    "pairs": ["method", "setting", "n_sv_1", "n_sv_2", _SPREADS, "standard_error"],
    "variations": ["method", "setting", _PARAMETERS, *_MEANS],
    "features": ["method", "setting", "feature", "times_chosen", "realizations"],
    "models": ["method", "setting", "n_sv", "accuracy", "gamma", "bias", "x1", "x2", "weight"],
    "points": ["x1", "x2", "label"],
    "timings": ["task", "stage", "solver", "realization", "seconds"],
}
# Here an empty n_sv stands for the sizes that the training rows chose.
STUDY_TABLES = {
    "ranks": ["method", "setting", "n_sv", "mean_rank", "sets"],
    "pairwise": ["method", "against", "setting", "n_sv", "wins", "ties", "losses", "p_value", "p_holm", "ahead"],
    "friedman": ["setting", "n_sv", "methods", "sets", "statistic", "p_value", "sets_needed"],
    "scores": ["set", "method", "setting", "n_sv", "mean", "standard_error", "mean_n_used", "rank", "deficit_margin"],
    "failures": ["set", "method", "realization", _PARAMETERS, "error", "stage"],
}
ONLY_WITH_ROWS = {"failures", "trials"}  # Otherwise they are not written.
# The columns that tell a table's rows apart, in the order that the rows have.
KEYS = {
    "summary": ["method", "setting", "n_sv"],
    "sweep": ["method", "setting", "realization", "n_sv"],
    "selected": ["method", "setting", "realization"],
    "parameters": ["method", "setting", "realization", "n_sv"],
    "stops": ["method", "setting", "reason"],
    "pairs": ["method", "setting", "n_sv_1", "n_sv_2"],
}

LARGEST = 1e150  # Its square is still a number.
Number = Annotated[float, Field(allow_inf_nan=False, ge=-LARGEST, le=LARGEST)]
Amount = Annotated[float, Field(allow_inf_nan=False, ge=0, le=LARGEST)]
Count = Annotated[int, Field(ge=0, le=2**53)]
Size = Annotated[int, Field(ge=1, le=2**53)]
_TEXT = ["method", "against", "ahead", "set", "criterion", "reason", "feature", "label", "error"]
_TEXT += ["claim", "kind", "detail", "cause", "change", *_REMARKS, *_SOURCES, "task", "stage", "solver"]
CELLS: dict[str, Any] = {
    **dict.fromkeys(_TEXT, str),
    **dict.fromkeys(["chosen", "chosen_on_test"], bool),
    **dict.fromkeys(["n_sv_1", "n_sv_2", "times_chosen", "number", "sets", "methods"], Size),
    **dict.fromkeys(["wins", "ties", "losses", "sets_needed"], Count),
    **dict.fromkeys(["x1", "x2", "weight", "bias"], Number),
    **dict.fromkeys(["n_used", "mean_n_used", "mean_size", "standard_error", "seconds", "gamma"], Amount | None),
    **dict.fromkeys(["n_sv", "n_sv_last", "realizations", "figure"], Size | None),
    "realization": Count | None,
    "score": float | None,  # A cell of a grid may be too bad to score.
    "setting": Literal["fixed", "tuned", "either"],
    "verdict": Literal["holds", "does not hold", "inconclusive", "see benchmark", "not counted"],
    **CLAIM_CELLS,
}


def cell_type(column: str) -> Any:
    """Return the type of a column's cells, in which None stands for an empty cell."""
    if metric := METRICS.get(column.removeprefix("mean_")):
        low, high = max(metric.limits[0] - 1e-9, -LARGEST), min(metric.limits[1] + 1e-9, LARGEST)  # for rounding
        return Annotated[float, Field(allow_inf_nan=False, ge=low, le=high)] | None
    if column in CELLS:
        return CELLS[column]
    return Amount | None if column.startswith("std_") else Number | None


def table_columns(layout: Sequence[str], parameters: Sequence[str], metrics: Sequence[str]) -> list[str]:
    """Return a table's columns for one run, with its parameters and metrics in place of their stand-ins."""
    spreads = [f"{kind}_{metric}" for metric in metrics for kind in ("mean", "std")]
    meanings = {_PARAMETERS: parameters, _METRICS: metrics, _SPREADS: spreads}
    return [column for name in layout for column in meanings.get(name, [name])]


def tables_called_for(config: Mapping[str, Any], any_linear: bool) -> list[str]:
    """Return the tables that a run of this config may write. A file named like any other is not one of its results."""
    if "datasets" in config:
        return list(STUDY_TABLES)
    wanted = {
        "selected": bool(config.get("choose_size")),
        "trials": bool(config.get("claims")),
        "pairs": len(config.get("node_sweeps") or ()) == 2,
        "variations": any(entry.get("vary") for entry in config.get("methods", {}).values()),
        "features": any_linear,
        "models": bool(config.get("regions")),
        "points": bool(config.get("regions")),
    }
    return [name for name in TABLES if wanted.get(name, True)]


def parameter_column(name: str) -> str:
    """Return the column for a parameter, which is its name unless a table has another use for that."""
    taken = {column for table in ("grid", "parameters", "variations") for column in TABLES[table]}
    taken |= {*STUDY_TABLES["failures"], *(f"{kind}_{metric}" for metric in METRICS for kind in ("mean", "std"))}
    if name in taken or not name.isidentifier():
        return f"parameter_{name}"
    return name


def parameter_table(settings: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """Return a row for each setting. Numbers and text stand as they are, and other values as in YAML."""

    def cell(value: Any) -> Any:
        return value if type(value) in (int, float, str) else json.dumps(value)

    columns = {parameter_column(name): [cell(setting[name]) for setting in settings] for name in settings[0]}
    return pd.DataFrame(columns, range(len(settings)))
