"""A recording in Edge Impulse's data acquisition format, as JSON."""

import json

import numpy as np

from ..errors import unreadable
from ..limits import check_size
from ..table import Table, column_names
from .source import Source


def is_edge_impulse(source: Source) -> bool:
    return source.suffix == ".json"


def read_edge_impulse(source: Source) -> Table:
    check_size(source.text.count(","), 1)
    with unreadable("Edge Impulse recording, with `sensors` and `values` under `payload`"):
        payload = json.loads(source.text)["payload"]
        names = column_names([str(sensor["name"]) for sensor in payload["sensors"]])
        values = np.array(payload["values"], dtype=float).reshape(len(payload["values"]), -1)
        return Table(dict(zip(names, values.T, strict=True)))
