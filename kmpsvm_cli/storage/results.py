"""The format of a results folder. This is all that figures and reports know of an experiment."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel

from ..core.metrics import METRICS
from .errors import ResultsError
from .migrations import FORMAT_VERSION, migrate_record, migrate_table

RUN_FILE = "run.json"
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
    "grid": ["method", "realization", "criterion", _PARAMETERS, "score", "chosen"],
    "parameters": ["method", "setting", "realization", _PARAMETERS],
    "stops": ["method", "setting", "reason", "realizations", "mean_size"],
    "claims": [*_VERDICTS, "low", "high", "by_size", "tried"],
    "pairs": ["method", "setting", "n_sv_1", "n_sv_2", _SPREADS, "standard_error"],
    "variations": ["method", "setting", _PARAMETERS, *_MEANS],
    "features": ["method", "setting", "feature", "times_chosen", "realizations"],
    "models": ["method", "setting", "n_sv", "accuracy", "gamma", "bias", "x1", "x2", "weight"],
    "points": ["x1", "x2", "label"],
    "timings": ["task", "stage", "solver", "realization", "seconds"],
}
_TEXT = {"method", "setting", "criterion", "reason", "claim", "kind", "verdict", "detail", "feature", "label"}
_TEXT |= {"task", "stage", "solver", "by_size", "tried"}
_REMEDY = "delete it and run the experiment again"
_FLAGS = {"chosen", "chosen_on_test"}
_SIGNED_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


class MethodRecord(BaseModel):
    method: str
    title: str
    linear: bool
    in_paper: bool
    options: dict[str, Any]
    parameters: list[str] = []  # its columns in the tables
    sizes: str
    tuning: str
    shared_tuning: bool


class DataRecord(BaseModel):
    sha256: str
    rows: int
    features: int
    classes: list[str]
    training_rows: int
    test_rows: int
    realizations: int


class Origin(BaseModel):
    """What `kmpsvm verify` needs beside the config."""

    config_folder: str | None  # from the results' folder
    named_folder: str  # the same, from where the command was run
    data_files: dict[str, str]  # each one's path from the config's folder, and its SHA-256
    plugins: list[str]  # the files of those in the config's folder
    versions: dict[str, str]  # of each method; a plug-in's holds a hash of its source
    methods: str  # the config's, in YAML, which unlike `config` keeps nulls and keys that are numbers
    tables: dict[str, str]  # a hash of each that is committed


class RunRecord(BaseModel):
    format_version: int = FORMAT_VERSION  # as stored, which tells the migrations that its tables need
    name: str
    description: str
    overrides: list[str]
    notes: list[str]
    task: str = "classify"
    metrics: list[str] = ["accuracy"]  # the first tunes, ranks and is drawn
    data: DataRecord
    methods: dict[str, MethodRecord]
    seconds: dict[str, dict[str, float]] = {}  # for each method, of one fit at each setting and of its `tuning`
    selected_errors: dict[str, dict[str, float]] = {}  # for each method and setting, of the mean in selected.csv
    task_seconds: float  # of all tasks, stored or not
    wall_seconds: float  # of the run that wrote this
    tasks: int
    tasks_computed: int
    versions: dict[str, str]
    blas: list[str]
    git_commit: str | None
    hardware: str
    instruction_set: str | None = None
    origin: Origin | None = None
    config: dict[str, Any]

    def table_names(self) -> list[str]:
        names = tables_called_for(self.config, any(method.linear for method in self.methods.values()))
        return [name for name in names if self.origin or name != "spot_check"]

    @property
    def own_parameters(self) -> list[str]:
        """The columns of parameters other than the papers'. They may hold numbers or text."""
        names = dict.fromkeys(name for method in self.methods.values() for name in method.parameters)
        return [name for name in names if name not in PARAMETERS]

    @property
    def parameters(self) -> list[str]:
        return PARAMETERS + self.own_parameters

    def columns(self, table: str) -> list[str]:
        spreads = [f"{kind}_{metric}" for metric in self.metrics for kind in ("mean", "std")]
        meanings = {_PARAMETERS: self.parameters, _METRICS: self.metrics, _SPREADS: spreads}
        return [column for name in TABLES[table] for column in meanings.get(name, [name])]


def parameter_column(name: str) -> str:
    """A parameter's own name, unless a table has another use for that."""
    taken = {column for table in ("grid", "parameters", "variations") for column in TABLES[table]}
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


def spreadsheet_safe(text: str) -> str:
    """An apostrophe before text that a spreadsheet would run. Signed numbers are left alone."""
    return f"'{text}" if _looks_like_formula(text) else text


def unescaped(text: str) -> str:
    return text.removeprefix("'") if _looks_like_formula(text) else text


def _looks_like_formula(text: str) -> bool:
    # Apostrophes in front are ignored, so that escaping can be undone exactly.
    return text.lstrip("' ").startswith(("=", "+", "-", "@", "\t", "\r")) and not _SIGNED_NUMBER.fullmatch(text)


def table_bytes(name: str, table: pd.DataFrame, run: RunRecord) -> bytes:
    return csv_bytes(table, run.columns(name))


def csv_bytes(table: pd.DataFrame, columns: Sequence[str]) -> bytes:
    table = table.reindex(columns=columns)
    for column, kind in table.dtypes.items():
        texts = table[column].unique() if kind.kind == "O" else ()
        if any(isinstance(cell, str) and _looks_like_formula(cell) for cell in texts):
            table[column] = table[column].map(lambda cell: spreadsheet_safe(cell) if isinstance(cell, str) else cell)
    return table.to_csv(index=False, float_format="%.12g", lineterminator="\n").encode()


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


@dataclass(frozen=True)
class Results:
    folder: Path
    run: RunRecord

    def table(self, name: str) -> pd.DataFrame:
        """Empty if the experiment has no such table. Only the summary must exist."""
        file, columns = self.folder / f"{name}.csv", self.run.columns(name)
        text_columns = _TEXT.union(self.run.own_parameters).intersection(columns)
        types = {column: str if column in text_columns else bool if column in _FLAGS else float for column in columns}
        stored = name in self.run.table_names() and file.exists()
        if name != "summary" and not stored:
            return pd.DataFrame(columns=columns).astype(types)
        try:
            gaps = {column: [""] for column in columns if column not in _TEXT}
            table = pd.read_csv(file, dtype=types, keep_default_na=False, na_values=gaps)
            table = migrate_table(name, table, self.run.format_version)[columns]
        except (OSError, ValueError, KeyError) as error:
            raise ResultsError(f"{file}: cannot read this table ({error}); {_REMEDY}") from None
        for column in text_columns:
            table[column] = table[column].map(unescaped, na_action="ignore")
            if column not in _TEXT:
                with suppress(ValueError):  # A parameter's values need not be numbers.
                    table[column] = table[column].astype(float)
        if name == "summary" and (table.empty or table["realizations"].isna().any()):
            raise ResultsError(f"{file}: this table is cut short; {_REMEDY}")
        if "method" in table and not table["method"].isin(self.run.methods).all():
            raise ResultsError(f"{file}: it has methods that {RUN_FILE} lacks; {_REMEDY}")
        return table


def read_record(file: Path) -> RunRecord | None:
    """None if the file is missing, damaged or not ours. A newer format is refused."""
    try:
        record = json.loads(file.read_bytes())
        version = record["format_version"]
        if version <= FORMAT_VERSION:
            return RunRecord.model_validate(migrate_record(record, version))
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, ValueError, LookupError, TypeError):
        return None
    raise ResultsError(f"{file}: format {version} is from a newer kmpsvm; upgrade to use it")
