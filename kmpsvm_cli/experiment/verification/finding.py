"""What checking one experiment or study found."""

from dataclasses import dataclass, field
from pathlib import Path


class Unverifiable(Exception):
    """The check cannot be made, which says nothing of whether the results are right."""


@dataclass
class Difference:
    """Between the stored and the new tables, for one method."""

    largest: float  # in any metric
    allowed: float
    agrees: bool = True  # in all its figures, the metrics or not


@dataclass
class Finding:
    folder: Path
    scope: str = ""  # what was computed again
    methods: dict[str, Difference] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # Any of these fails the check.
    notes: list[str] = field(default_factory=list)
    obstacle: str | None = None  # why the check could not be made
