"""From format 1, which release 0.1 wrote, to format 2."""

import pandas as pd
import yaml

from .step import Json, Reader


def migrate_record(record: Json) -> Json:
    """Format 1 knew only classification by accuracy, and did not record where its data and methods came from."""
    methods = {label: {"parameters": []} | method for label, method in record["methods"].items()}
    return record | {"task": "classify", "metrics": ["accuracy"], "origin": _origin(record), "methods": methods}


def _origin(record: Json) -> Json:
    config = record["config"]
    entries = {}
    for label, entry in config["methods"].items():
        # The stored config left out its nulls. The method's options still tell which keys had one.
        options = record["methods"].get(label, {}).get("options", {})
        nulls = {key: None for key, value in options.items() if value is None}
        entries[label] = {"grid": None} | nulls | entry
    paths = [config["dataset"].get(key) for key in ("path", "labels", "test", "test_labels")]
    built_in = [label for label, method in record["methods"].items() if ":" not in method["method"]]
    return {
        "data_files": dict.fromkeys(filter(None, paths)),
        "versions": dict.fromkeys(built_in, "1"),
        "methods": yaml.safe_dump(entries, sort_keys=False),
        "tables": {},
    }


def migrate_table(read: Reader, name: str) -> pd.DataFrame:
    """Format 1 kept nothing of single rows, so its standard errors are those of the splits alone."""
    if name == "spot_check":
        return read("sweep")
    table = read(name)
    if name in ("summary", "variations"):
        spread = pd.to_numeric(table["std_accuracy"], errors="coerce")
        count = pd.to_numeric(table["realizations"], errors="coerce")
        return table.assign(standard_error=(spread / count**0.5).map(repr).replace("nan", ""))
    if name == "pairs":
        return table.assign(standard_error="")
    if name == "claims":
        return table.assign(low="", high="", by_size="", tried="")
    return table
