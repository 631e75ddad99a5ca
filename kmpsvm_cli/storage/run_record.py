"""What was run, with what and on what: an experiment's run.json, or a study's study.json."""

import json
import re
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, FiniteFloat, PositiveInt, ValidationError, field_validator, model_validator

from ..core.errors import Damage, ResultsError
from ..core.notice import Notice
from ..evaluation.metrics import METRICS
from .layout import PARAMETERS, STUDY_TABLES, TABLES, Amount, Count, table_columns, tables_called_for
from .migrations import FORMAT_VERSION, migrate_record
from .writing import one_key_a_line

RUN_FILE, STUDY_FILE = "run.json", "study.json"
UNNAMED_FILE = "[file {}]"  # in place of the name of a data file that was found in a folder


class StoredClaim(BaseModel, extra="allow"):
    """A claim of the config, with types for the keys that reports read."""

    claim: str
    kind: str
    method: list[str] = []
    setting: str | None = None
    paper: FiniteFloat | None = None
    size: PositiveInt | None = None
    node: int | None = None


class StoredConfig(BaseModel, extra="allow"):
    """The whole config, with types for the parts that are read without running it."""

    source: str = ""
    figures: list[int] = []
    readings: list[str] = []
    claims: list[StoredClaim] = []
    methods: dict[str, dict[str, Any]] = {}
    choose_size: bool = False
    control: str | None = None
    node_sweeps: list[list[PositiveInt]] | None = None

    def as_given(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)


class MethodRecord(BaseModel):
    """One entry of the config's `methods`, as it was run."""

    method: str
    title: str
    linear: bool
    in_paper: bool
    options: dict[str, Any]
    parameters: list[str]  # its columns in the tables
    sizes: list[PositiveInt]  # of the whole model; empty if it has none
    node_sizes: list[list[PositiveInt]] = []  # of each node of a chain, where each was given its own
    tuning: str
    at_defaults: bool = False  # whether nothing chose its values, although its rows have the setting `tuned`
    multiclass: str = ""  # how it took three or more classes, such as `chain` or `shared`; empty if there were fewer

    def setting_in_words(self, setting: str) -> str:
        """Return what to call a setting where it is shown, since a method that ran at its defaults was not tuned."""
        return "defaults" if self.at_defaults and setting == "tuned" else setting

    @property
    def swept(self) -> str:
        """The sizes in a few words."""
        sizes = self.sizes
        return f"{len(sizes)} from {sizes[0]} to {sizes[-1]}" if len(sizes) > 5 else ", ".join(map(str, sizes))


class DataRecord(BaseModel):
    """The size of the data set and of its first split, and a hash of its contents."""

    sha256: str = ""
    rows: Count = 0
    features: Count = 0
    classes: list[str] = []
    training_rows: Count = 0
    test_rows: Count = 0
    realizations: Count = 0
    protocol: str = ""  # how the rows were divided, in words; empty in the results of earlier releases


class Origin(BaseModel):
    """What `kmpsvm verify` needs beside the config."""

    config_folder: str | None = None  # from the results' folder
    named_folder: str = "."  # the same, from where the command was run
    data_files: dict[str, str | None] = {}  # each one's path from the config's folder, and its SHA-256 if known
    plugins: list[str] = []  # the files of those in the config's folder
    versions: dict[str, str] = {}  # of each method; a plug-in's holds a hash of its source
    methods: str = "{}"  # the config's, in YAML, which unlike `config` keeps nulls and keys that are numbers

    @property
    def data_paths(self) -> list[str]:
        """The data files, with their folder in place of those whose names are withheld."""
        return list(dict.fromkeys(re.sub(r"(^|/)\[file \d+\]$", "", name) or "." for name in self.data_files))


class RunRecord(BaseModel):
    """The contents of run.json or study.json.

    A study's record has `sets`, and leaves the data, the origin and the times to the record of each set.
    """

    model_config = ConfigDict(revalidate_instances="always")

    format_version: int  # as stored, which tells the migrations that its tables need
    rules: int = FORMAT_VERSION  # the format in which the results were first written, whose rules tuned and judged them
    holds_cells: bool = False  # whether the notes and tables may quote cells of the user's data
    name: str
    description: str
    overrides: list[str]
    notes: list[Notice]
    task: str
    metrics: list[str]  # the first tunes, ranks and is drawn
    sets: dict[str, str] = {}  # each one's folder, and the fingerprint of the results there that were ranked
    data: DataRecord = DataRecord()
    methods: dict[str, MethodRecord]
    seconds: dict[str, dict[str, Amount]] = {}  # for each method, of one fit at each setting and of its `tuning`
    selected_errors: dict[str, dict[str, Amount]] = {}  # for each method and setting, of the mean in selected.csv
    task_seconds: Amount = 0  # of all tasks, stored or not
    wall_seconds: float = 0  # of the run that wrote this
    tasks: int = 0
    tasks_computed: int = 0
    versions: dict[str, str] = {}
    blas: list[str] = []
    git_commit: str | None = None
    hardware: str = ""
    instruction_set: str | None = None
    origin: Origin = Origin()
    tables: dict[str, str] = {}  # a hash of each that is committed
    config: StoredConfig

    @field_validator("metrics")
    @classmethod
    def _known_metrics(cls, metrics: list[str]) -> list[str]:
        known = METRICS.keys() & metrics
        if not metrics or len(known) < len(metrics):
            raise ValueError(f"expected some of {', '.join(METRICS)}, each once")
        return metrics

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        is_experiment = bool(self.methods and self.data.realizations)
        if not (is_experiment or self.sets):
            raise ValueError("expected `methods` and `data`, or a study's `sets`")
        for notice in self.notes:
            try:
                notice.sentence()
            except (LookupError, AttributeError, TypeError) as error:
                raise ValueError(f"a note lacks one of its facts: {error}") from None
        return self

    @property
    def file_name(self) -> str:
        return STUDY_FILE if self.sets else RUN_FILE

    @property
    def follows_todays_rules(self) -> bool:
        """Whether running its config again should give the same tuning, errors and verdicts."""
        return self.rules == FORMAT_VERSION

    def to_bytes(self) -> bytes:
        return one_key_a_line(self.model_dump(exclude_unset=True))

    def notices(self, kind: str) -> list[Notice]:
        return [notice for notice in self.notes if notice.kind == kind]

    def table_names(self) -> list[str]:
        return tables_called_for(self.config.as_given(), any(method.linear for method in self.methods.values()))

    @property
    def further_parameters(self) -> list[str]:
        """The columns of parameters other than the papers'. They may hold numbers or text."""
        names = dict.fromkeys(name for method in self.methods.values() for name in method.parameters)
        return [name for name in names if name not in PARAMETERS]

    @property
    def parameters(self) -> list[str]:
        return PARAMETERS + self.further_parameters

    def columns(self, table: str) -> list[str]:
        return table_columns((STUDY_TABLES if self.sets else TABLES)[table], self.parameters, self.metrics)


def record_file(folder: Path) -> Path | None:
    return next((folder / name for name in (RUN_FILE, STUDY_FILE) if (folder / name).exists()), None)


def parse_record(file: Path) -> RunRecord:
    """Read a record of any earlier format. Raise `Damage` if it is damaged or not ours, and refuse a newer format."""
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
        place = ".".join(map(str, first["loc"]))
        raise Damage(f"{place}: {first['msg']}" if place else first["msg"]) from None


def read_record(file: Path) -> RunRecord | None:
    """Read a record, or return None if the file is missing, damaged or not ours."""
    try:
        return parse_record(file)
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, Damage):
        return None
