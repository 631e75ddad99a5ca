"""What one step of migration is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

Json = dict[str, Any]
Reader = Callable[[str], pd.DataFrame]  # from a table's name to its cells, all as text
OLDER_RULES = "older-rules"  # the kind of the note that warns of an early release's errors and verdicts


@dataclass(frozen=True)
class Step:
    """The way from one version of the format to the next.

    `record` changes the contents of run.json or study.json, and leaves their `format_version` alone. `table` gives a
    table of the newer version by its name, and may read any table of the older one.
    """

    record: Callable[[Json], Json]
    table: Callable[[Reader, str], pd.DataFrame]
