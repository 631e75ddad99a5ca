"""The refusal of a data file or a split."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.notice import Fact, InputError, Notice


class DataError(InputError):
    """A file or a split that cannot be used. The message names the file, the place and the cause."""


def refusal(kind: str, wording: str, **facts: Fact) -> DataError:
    """Return an error whose message may name an option, such as `{--target}`, and facts from the user's data."""
    return DataError(Notice(kind, wording, facts))


@contextmanager
def naming(file: Path | str) -> Iterator[None]:
    """Put the file's name before the message of any refusal inside the block."""
    try:
        yield
    except DataError as error:
        raise DataError(error.notice.about(str(file))) from None


@contextmanager
def unreadable(format_name: str) -> Iterator[None]:
    """Turn any error of a library that parses a format into a refusal, since damage raises errors of many types."""
    try:
        yield
    except (DataError, MemoryError):
        raise
    except Exception as error:
        raise DataError(f"not a readable {format_name} ({error})") from None
