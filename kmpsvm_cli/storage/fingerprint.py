"""One hash for all that figures and reports show of an experiment, which tells when they are out of date."""

import json
from collections.abc import Mapping

from .ownership import LOCAL_FILES, digest
from .results import Results
from .run_record import RunRecord

_SHOWN = {"name", "description", "overrides", "notes", "data", "methods", "config"}


def fingerprint(record: RunRecord, files: Mapping[str, bytes]) -> str:
    """Times and hardware do not count, nor do the tables that a git clone lacks."""
    names = {f"{name}.csv" for name in record.table_names()} - LOCAL_FILES
    tables = {name: digest(data) for name, data in files.items() if name in names}
    return digest(json.dumps([record.model_dump(mode="json", include=_SHOWN), tables], sort_keys=True).encode())[:16]


def fingerprint_of_times(record: RunRecord) -> str:
    """For the few views that show times, which change whenever a task is computed again."""
    return digest(json.dumps([record.seconds, record.hardware], sort_keys=True).encode())[:16]


def stored_fingerprint(results: Results) -> str:
    files = [results.folder / f"{name}.csv" for name in results.run.table_names()]
    return fingerprint(results.run, {file.name: file.read_bytes() for file in files if file.is_file()})
