"""A recording in Edge Impulse's data acquisition format, as JSON, and the labels that its exports come with."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import DataError, naming, unreadable
from ..limits import check_bytes, check_size
from ..table import StatedClock, Table, column_names, declared_units
from .source import Source

LABELS_FILE = "info.labels"


def is_edge_impulse(source: Source) -> bool:
    return source.suffix == ".json"


def read_edge_impulse(source: Source) -> Table:
    check_size(source.text.count(","), 1)
    with unreadable("Edge Impulse recording, with `sensors` and `values` under `payload`"):
        payload = json.loads(source.text)["payload"]
        names = column_names([str(sensor["name"]) for sensor in payload["sensors"]])
        values = np.array(payload["values"], dtype=float).reshape(len(payload["values"]), -1)
        table = Table(dict(zip(names, values.T, strict=True)))
        table.units = declared_units(names, [str(sensor.get("units") or "") for sensor in payload["sensors"]])
        if (interval := float(payload.get("interval_ms") or 0)) > 0:
            table.clock = StatedClock.at_intervals(interval / 1000, len(table))
        return table


def exported_labels(files: Sequence[Path]) -> list[str] | None:
    """Return each file's label from an info.labels in its folder or the one above, or None if no file is listed."""
    folders = {file.absolute().parent for file in files}
    labels: dict[Path, str] = {}
    for folder in [*sorted({folder.parent for folder in folders}), *sorted(folders)]:  # The nearer list wins.
        if (folder / LABELS_FILE).is_file():
            with naming(folder / LABELS_FILE):
                labels |= _listed_labels(folder)
    if not any(file.absolute() in labels for file in files):
        return None
    return [labels.get(file.absolute(), "") for file in files]


def _listed_labels(folder: Path) -> dict[Path, str]:
    file = folder / LABELS_FILE
    check_bytes(file.stat().st_size)
    with unreadable("list of labels, with a `path` and a `label` for each of its `files`"):
        entries = json.loads(file.read_bytes())["files"]
        if any(entry["label"].get("type") == "multi-label" for entry in entries):
            raise DataError("some files have several labels; split them in Edge Impulse, or export them with a column")
        return {folder / entry["path"]: str(entry["label"].get("label") or "") for entry in entries}
