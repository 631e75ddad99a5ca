"""run.json: what an experiment ran, with what, and on what."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError, field_validator

from ..evaluation.metrics import METRICS
from .errors import Damage, ResultsError
from .layout import PARAMETERS, table_columns, tables_called_for
from .migrations import FORMAT_VERSION, migrate_record
from .stored_config import StoredConfig
from .table_checks import LARGEST

RUN_FILE = "run.json"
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
        return table_columns(table, self.parameters, self.metrics)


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
