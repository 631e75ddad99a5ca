"""What commands print, and the exit status of what goes wrong."""

import errno
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from ..core.notice import Notice
    from ..storage.folder import Changes

_MACHINE_FAULTS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO}
_SHOWN_FILES = 6


class Refusal(click.ClickException):
    exit_code = 2


@contextmanager
def refusing(*mistakes: type[Exception]) -> Iterator[None]:
    """Turn the user's mistakes into status 2, and the machine's faults into status 1, both without a traceback."""
    try:
        yield
    except mistakes as error:
        raise Refusal(str(error)) from None
    except MemoryError:
        raise click.ClickException("out of memory") from None
    except BrokenPipeError:
        raise  # click ends quietly
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        if error.errno in _MACHINE_FAULTS:
            raise click.ClickException(message) from None
        raise Refusal(message) from None


def note(text: str) -> None:
    click.echo(text, err=True)


def print_notices(notices: Iterable["Notice"]) -> None:
    for notice in sorted(notices, key=lambda notice: notice.warning):
        note(f"{'warning' if notice.warning else 'note'}: {notice.sentence()}")


def note_kept(kept: Mapping[Path, Path]) -> None:
    for file, copy in kept.items():
        note(f"note: {file} may have held work of yours, so it is kept as {copy}")


def note_changes(changes: "Changes") -> None:
    note_kept(changes.kept)
    if changes.removed:
        names = ", ".join(map(str, changes.removed[:_SHOWN_FILES]))
        if len(changes.removed) > _SHOWN_FILES:
            names += f" and {len(changes.removed) - _SHOWN_FILES:,} more"
        note(f"note: removed what showed earlier results, which `plot` and `report` make afresh: {names}")


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    table = Table(*header, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(str, row))
    console.print(title, table, "", sep="\n")
