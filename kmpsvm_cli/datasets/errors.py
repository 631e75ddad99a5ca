"""The refusal of a data file or a split."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path


class DataError(ValueError):
    """The message names the file, the place and the cause."""


@contextmanager
def naming(file: Path | str) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise DataError(f"{file}: {error}") from None


def listed(names: Sequence[str], most: int = 12) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


@contextmanager
def unreadable(kind: str) -> Iterator[None]:
    """Around a library that parses a binary format, since damage surfaces there as errors of many types."""
    try:
        yield
    except (DataError, MemoryError):
        raise
    except Exception as error:
        raise DataError(f"not a readable {kind} ({error})") from None
