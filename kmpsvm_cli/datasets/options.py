"""What a user may say about a data file."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """Each is a flag of the commands and a key under a config's `dataset`."""

    target: str | None = None
    features: str | None = None  # the matrix in a .mat or .npz file
    header: bool | None = None
    decimal: str | None = None
    encoding: str | None = None
    categorical: Sequence[str] = ()
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
