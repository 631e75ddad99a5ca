"""The format of a results folder. This is all that figures and reports know of an experiment."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import BaseModel, Field, ValidationError, field_validator

from ..core.metrics import METRICS
from .errors import Damage, ResultsError
from .migrations import FORMAT_VERSION, migrate_record, migrate_table
from .stored_config import StoredConfig
from .table_cells import read_cells, typed
from .table_checks import LARGEST, check_cells, check_summary, in_order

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
REMEDY = "restore the file, or delete it and run the experiment again"
_FLAGS = {"chosen", "chosen_on_test"}
_SIGNED_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")

Amount = Annotated[float, Field(ge=0, le=LARGEST)]
Count = Annotated[int, Field(ge=0, le=2**53)]


class MethodRecord(BaseModel):
    method: str
    title: str
    linear: bool
    in_paper: bool
    options: dict[str, Any]
    parameters: list[str] = []  # its columns in the tables
    sizes: str = Field(pattern=r"^([0-9]+ from [0-9]+ to [0-9]+|[0-9, ]*)$")  # as "40 from 1 to 40", or each one
    tuning: str
    shared_tuning: bool

    @property
    def n_sizes(self) -> int:
        words = self.sizes.split()
        return int(words[0]) if "from" in words else len(words)


class DataRecord(BaseModel):
    sha256: str
    rows: Count
    features: Count
    classes: list[str]
    training_rows: Count
    test_rows: Count
    realizations: Annotated[Count, Field(ge=1)]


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
    methods: dict[str, MethodRecord] = Field(min_length=1)
    seconds: dict[str, dict[str, Amount]] = {}  # for each method, of one fit at each setting and of its `tuning`
    selected_errors: dict[str, dict[str, Amount]] = {}  # for each method and setting, of the mean in selected.csv
    task_seconds: Amount  # of all tasks, stored or not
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

    @field_validator("metrics")
    @classmethod
    def _known_metrics(cls, metrics: list[str]) -> list[str]:
        if not metrics or len(METRICS.keys() & metrics) < len(metrics):
            raise ValueError(f"expected some of {', '.join(METRICS)}, each once")
        return metrics

    @field_validator("config")
    @classmethod
    def _readable_config(cls, config: dict[str, Any]) -> dict[str, Any]:
        StoredConfig.model_validate(config)
        return config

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

    def has(self, name: str) -> bool:
        return name in self.run.table_names() and (self.folder / f"{name}.csv").exists()

    def table(self, name: str) -> pd.DataFrame:
        """Empty if the experiment has no such table. Only the summary must exist."""
        file, columns = self.folder / f"{name}.csv", self.run.columns(name)
        if name != "summary" and not self.has(name):
            return self._typed(pd.DataFrame(columns=columns, dtype=str), columns)
        try:
            table = self._migrated(name, self._typed(read_cells(file), columns))
            check_cells(table, self.run.methods, self.run.own_parameters if _PARAMETERS in TABLES[name] else ())
            table = in_order(name, table, list(self.run.methods))
            if name == "summary":
                n_sizes = {label: method.n_sizes for label, method in self.run.methods.items()}
                check_summary(table, n_sizes, self.run.metrics[0])
        except Damage as damage:
            raise ResultsError(f"{file}: {damage}; {REMEDY}") from None
        return table.reset_index(drop=True)

    def _typed(self, cells: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
        own = self.run.own_parameters if PARAMETERS[0] in columns else []
        text = _TEXT.union(own)
        table = typed(cells, columns, text, _FLAGS)
        for column in text.intersection(table):
            table[column] = table[column].map(unescaped).astype(str)
            if column in own:
                table[column] = table[column].replace("", None)
                with suppress(ValueError):  # A parameter's values need not be numbers.
                    table[column] = table[column].astype(float)
        return table

    def _migrated(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        try:
            table = migrate_table(name, table, self.run.format_version)
            return pd.concat([table[column] for column in self.run.columns(name)], axis=1)
        except KeyError as column:
            raise Damage(f"it has no column {column}") from None


def parse_record(file: Path) -> RunRecord:
    """Raises `Damage` if the file is damaged or not ours. A newer format is refused."""
    try:
        record = json.loads(file.read_bytes())
    except ValueError as error:
        raise Damage(f"it is not JSON: {error}") from None
    version = record.get("format_version") if isinstance(record, dict) else None
    if type(version) is not int or version < 1:
        raise Damage("format_version: expected a whole number from 1 up")
    if version > FORMAT_VERSION:
        raise ResultsError(f"{file}: format {version} is from a newer kmpsvm; upgrade to use it")
    try:
        return RunRecord.model_validate(migrate_record(record, version))
    except ValidationError as error:
        first = error.errors()[0]
        raise Damage(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def read_record(file: Path) -> RunRecord | None:
    """None if the file is missing, damaged or not ours."""
    try:
        return parse_record(file)
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, Damage):
        return None
