"""What the training files state about themselves. A model keeps it, so that later files can be checked against it."""

import re
import unicodedata

from pydantic import Field, PositiveFloat

from .columns import Record


class Step(Record):
    """The usual time from one row of a recording to the next."""

    size: PositiveFloat
    in_seconds: bool  # Otherwise the files do not say what unit their clock has.
    column: str | None = None  # the clock's, unless the format itself gives the rate

    @property
    def seconds(self) -> float | None:
        return self.size if self.in_seconds else None

    @property
    def description(self) -> str:
        """Words such as "20 ms (50 Hz)", or "250 in 'timestamp'" where the unit is not known."""
        if not self.in_seconds:
            return f"{self.size:.6g} in {self.column!r}"
        if self.size >= 1:
            return f"{self.size:,.6g} s"
        return f"{1000 * self.size:.4g} ms ({1 / self.size:,.5g} Hz)"


class Stated(Record):
    """Models from release 0.3 have none of this, so nothing is checked for them."""

    step: Step | None = None  # only in a model of windows
    units: dict[str, str] = Field(default_factory=dict)  # by column, where the files declare one
    names: str | None = None  # the pattern that `--names` gave


def same_unit(first: str, second: str) -> bool:
    """Return whether two spellings, such as m/s² and M/S^2, are one unit.

    Only the prefixes m and M differ by their case.
    """
    first, second = (re.sub(r"[\s^*]", "", unicodedata.normalize("NFKC", unit)) for unit in (first, second))
    milli_and_mega = {first[:1], second[:1]} == {"m", "M"} and first[1:] == second[1:] and first[1:2].isalpha()
    return first.casefold() == second.casefold() and not milli_and_mega
