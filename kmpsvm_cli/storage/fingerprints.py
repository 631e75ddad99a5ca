"""A *fingerprint* is a short hash of all that figures and reports show of some results.

Ledgers and studies store fingerprints, so the way that one is computed must never change.
"""

import json
from collections.abc import Mapping

from .ownership import LOCAL_FILES, digest
from .run_record import RunRecord

_SHOWN_KEYS = {"name", "description", "overrides", "notes", "data", "methods", "config"}


def fingerprint(run: RunRecord, files: Mapping[str, bytes]) -> str:
    """Return the fingerprint of a record and its tables, which `files` holds by name.

    It is taken from the files as they are stored, so no migration changes it. Times and hardware do not count, nor do
    the tables that a git clone lacks.
    """
    record = json.loads(files[run.file_name])
    if run.sets:  # A study's record has no times, and has the hashes of all its tables.
        return _short_hash(json.dumps(record, separators=(",", ":"), ensure_ascii=False))
    tables = {name: digest(data) for name, data in files.items() if name not in LOCAL_FILES}
    shown = {key: record[key] for key in _SHOWN_KEYS}
    return _short_hash(json.dumps([shown, tables], sort_keys=True))


def fingerprint_of_times(run: RunRecord) -> str:
    """Return the fingerprint for the few views that show times, which change whenever a task is computed again."""
    return _short_hash(json.dumps([run.seconds, run.hardware], sort_keys=True))


def _short_hash(text: str) -> str:
    return digest(text.encode())[:16]
