"""What a user may say about a data file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ReadOptions:
    """Each field is a flag of the commands and a key of a config. A column is named, or numbered from 1."""

    target: str | None = None
    features: str | None = None  # the matrix in a .mat or .npz file
    struct: str | None = None  # the struct in a .mat file
    header: bool | None = None
    decimal: str | None = None
    encoding: str | None = None
    categorical: Sequence[str] = ()
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    task: Literal["classify", "regress"] | None = None  # None leaves it to the label's values
    group: str | None = None  # the column that says which rows belong together
    missing: str | None = None  # a number that stands for no reading, or "none"; None looks for one
    keep_case: bool = False
    sheet: str | None = None
    names: str | None = None  # a pattern that picks the files, and says which part of a path is the class or the group
    class_per_file: bool = False
    class_from: Literal["folder", "name"] | None = None  # of files that have no label
