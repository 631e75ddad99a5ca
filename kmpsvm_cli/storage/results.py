"""The format of a results folder. This is all that figures and reports know of an experiment."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel, ValidationError

FORMAT_VERSION = 1
RUN_FILE = "run.json"
PARAMETERS = ["log2_lambda", "q", "log2_rho", "log2_C"]
_MEANS = ["n_sv", "mean_n_used", "mean_accuracy", "std_accuracy", "realizations"]
TABLES = {
    "sweep": ["method", "setting", "realization", "n_sv", "n_used", "accuracy"],
    "summary": ["method", "setting", *_MEANS],
    "grid": ["method", "realization", "criterion", *PARAMETERS, "score", "chosen"],
    "parameters": ["method", "setting", "realization", *PARAMETERS],
    "stops": ["method", "setting", "reason", "realizations", "mean_size"],
    "claims": ["claim", "kind", "paper", "ours", "standard_error", "verdict", "chosen_on_test", "detail"],
    "pairs": ["method", "setting", "n_sv_1", "n_sv_2", "mean_accuracy", "std_accuracy"],
    "variations": ["method", "setting", *PARAMETERS, *_MEANS],
    "features": ["method", "setting", "feature", "times_chosen", "realizations"],
    "models": ["method", "setting", "n_sv", "accuracy", "gamma", "bias", "x1", "x2", "weight"],
    "points": ["x1", "x2", "label"],
    "timings": ["task", "stage", "solver", "realization", "seconds"],
}
_TEXT = {"method", "setting", "criterion", "reason", "claim", "kind", "verdict", "detail", "feature", "label"}
_TEXT |= {"task", "stage", "solver"}
_FLAGS = {"chosen", "chosen_on_test"}
_SIGNED_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


class ResultsError(ValueError):
    """A results folder cannot be read or replaced."""


class MethodRecord(BaseModel):
    method: str
    title: str
    linear: bool
    in_paper: bool
    options: dict[str, Any]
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


class RunRecord(BaseModel):
    format_version: int = FORMAT_VERSION
    name: str
    description: str
    overrides: list[str]
    notes: list[str]
    data: DataRecord
    methods: dict[str, MethodRecord]
    task_seconds: float  # of all tasks, stored or not
    wall_seconds: float  # of the run that wrote this
    tasks: int
    tasks_computed: int
    versions: dict[str, str]
    blas: list[str]
    git_commit: str | None
    hardware: str
    config: dict[str, Any]


def spreadsheet_safe(text: str) -> str:
    """An apostrophe before text that a spreadsheet would run. Signed numbers are left alone."""
    return f"'{text}" if _looks_like_formula(text) else text


def _looks_like_formula(text: str) -> bool:
    # Apostrophes in front are ignored, so that escaping can be undone exactly.
    return text.lstrip("' ").startswith(("=", "+", "-", "@", "\t", "\r")) and not _SIGNED_NUMBER.fullmatch(text)


def table_bytes(name: str, table: pd.DataFrame) -> bytes:
    table = table.reindex(columns=TABLES[name])
    for column in _TEXT.intersection(table):
        table[column] = table[column].map(spreadsheet_safe)
    return table.to_csv(index=False, float_format="%.12g", lineterminator="\n").encode()


@dataclass(frozen=True)
class Results:
    folder: Path
    run: RunRecord

    def table(self, name: str) -> pd.DataFrame:
        """Empty if the experiment has no such table. Only the summary must exist."""
        file, columns = self.folder / f"{name}.csv", TABLES[name]
        types = {column: str if column in _TEXT else bool if column in _FLAGS else float for column in columns}
        if name != "summary" and not file.exists():
            return pd.DataFrame(columns=columns).astype(types)
        try:
            gaps = {column: [""] for column in columns if column not in _TEXT}
            table = pd.read_csv(file, usecols=columns, dtype=types, keep_default_na=False, na_values=gaps)
        except (OSError, ValueError) as error:
            raise ResultsError(f"{file}: cannot read this table ({error}); run the experiment again") from None
        for column in _TEXT.intersection(table):
            table[column] = table[column].map(
                lambda text: text.removeprefix("'") if _looks_like_formula(text) else text
            )
        if name == "summary" and (table.empty or table[["mean_accuracy", "mean_n_used"]].isna().any(axis=None)):
            raise ResultsError(f"{file}: this table is cut short; run the experiment again")
        if "method" in table and not table["method"].isin(self.run.methods).all():
            raise ResultsError(f"{file}: it has methods that {RUN_FILE} lacks; run the experiment again")
        return table


def _read_record(file: Path) -> Any:
    """The JSON, or None if it is damaged. A newer format is refused."""
    try:
        record = json.loads(file.read_bytes())
        newer = record["format_version"] > FORMAT_VERSION
    except (ValueError, LookupError, TypeError):
        return None
    if newer:
        raise ResultsError(f"{file}: format {record['format_version']} is from a newer kmpsvm; upgrade to use it")
    return record


def check_replaceable(folder: Path) -> None:
    if (folder / RUN_FILE).exists():
        _read_record(folder / RUN_FILE)


def find_results(folder: Path) -> list[Results]:
    """One experiment's folder, or a folder of them."""
    files = [folder / RUN_FILE] if (folder / RUN_FILE).exists() else sorted(folder.glob(f"*/{RUN_FILE}"))
    if not files:
        raise ResultsError(f"{folder}: no finished experiment here (no {RUN_FILE}); `kmpsvm run` makes one")
    found = []
    for file in files:
        try:
            found.append(Results(file.parent, RunRecord.model_validate(_read_record(file))))
        except ValidationError:
            raise ResultsError(f"{file}: damaged, or not written by kmpsvm; run the experiment again") from None
    return found
