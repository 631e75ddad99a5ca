"""The tables of a results folder, and their columns."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ..evaluation.metrics import METRICS

PARAMETERS = ["log2_lambda", "q", "log2_rho", "log2_C"]  # Every run has columns for these, and then for any others.
# In a table's layout, these stand for the columns that depend on the run.
_PARAMETERS, _METRICS, _SPREADS = "<parameters>", "<metrics>", "<spreads>"
_MEANS = ["n_sv", "mean_n_used", _SPREADS, "realizations", "standard_error"]
_MODELS = ["method", "setting", "realization", "n_sv", "n_used", _METRICS]
_VERDICTS = ["claim", "kind", "paper", "ours", "standard_error", "verdict", "chosen_on_test", "detail"]
TABLES = {
    "sweep": _MODELS,
    "summary": ["method", "setting", *_MEANS],
    "selected": _MODELS,
    "spot_check": _MODELS,
    "grid": ["method", "realization", "n_sv", "criterion", _PARAMETERS, "score", "chosen"],
    "parameters": ["method", "setting", "realization", "n_sv", _PARAMETERS],
    "failures": ["method", "realization", _PARAMETERS, "error", "stage"],
    "stops": ["method", "setting", "reason", "realizations", "mean_size"],
    "claims": [*_VERDICTS, "low", "high", "by_size", "tried"],
    "pairs": ["method", "setting", "n_sv_1", "n_sv_2", _SPREADS, "standard_error"],
    "variations": ["method", "setting", _PARAMETERS, *_MEANS],
    "features": ["method", "setting", "feature", "times_chosen", "realizations"],
    "models": ["method", "setting", "n_sv", "accuracy", "gamma", "bias", "x1", "x2", "weight"],
    "points": ["x1", "x2", "label"],
    "timings": ["task", "stage", "solver", "realization", "seconds"],
}
TEXT_COLUMNS = {"method", "setting", "criterion", "reason", "claim", "kind", "verdict", "detail", "feature", "label"}
TEXT_COLUMNS |= {"task", "stage", "solver", "by_size", "tried", "error"}
FLAG_COLUMNS = {"chosen", "chosen_on_test"}


def table_columns(table: str, parameters: Sequence[str], metrics: Sequence[str]) -> list[str]:
    spreads = [f"{kind}_{metric}" for metric in metrics for kind in ("mean", "std")]
    meanings = {_PARAMETERS: parameters, _METRICS: metrics, _SPREADS: spreads}
    return [column for name in TABLES[table] for column in meanings.get(name, [name])]


def tables_called_for(config: Mapping[str, Any], any_linear: bool) -> list[str]:
    """The tables that a run of this config may write. A file named like any other is not part of its results."""
    wanted = {
        "selected": bool(config.get("choose_size")),
        "pairs": len(config.get("node_sweeps") or ()) == 2,
        "variations": any(entry.get("vary") for entry in config.get("methods", {}).values()),
        "features": any_linear,
        "models": bool(config.get("regions")),
        "points": bool(config.get("regions")),
    }
    return [name for name in TABLES if wanted.get(name, True)]


def parameter_column(name: str) -> str:
    """A parameter's own name, unless a table has another use for that."""
    taken = {column for table in ("grid", "parameters", "variations", "failures") for column in TABLES[table]}
    taken |= {f"{kind}_{metric}" for metric in METRICS for kind in ("mean", "std")}
    if name in taken or not name.isidentifier():
        return f"parameter_{name}"
    return name


def parameter_table(settings: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """A row for each setting. Numbers and text stand as they are, and other values as in YAML."""

    def cell(value: Any) -> Any:
        return value if type(value) in (int, float, str) else json.dumps(value)

    columns = {parameter_column(name): [cell(setting[name]) for setting in settings] for name in settings[0]}
    return pd.DataFrame(columns, range(len(settings)))
