"""The refusal of a data file or a split."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.notice import Fact, InputError, Notice


class DataError(InputError):
    """The message names the file, the place and the cause."""


def refusal(kind: str, wording: str, **facts: Fact) -> DataError:
    """For a message that names an option."""
    return DataError(Notice(kind, wording, facts))


@contextmanager
def naming(file: Path | str) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise DataError(error.notice.about(str(file))) from None


@contextmanager
def unreadable(kind: str) -> Iterator[None]:
    """Around a library that parses a binary format, since damage surfaces there as errors of many types."""
    try:
        yield
    except (DataError, MemoryError):
        raise
    except Exception as error:
        raise DataError(f"not a readable {kind} ({error})") from None
