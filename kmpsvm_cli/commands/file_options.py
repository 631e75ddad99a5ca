"""The options that `fit`, `predict` and `export` share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from .console import Refusal

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, path_type=Path)
_READING = [
    click.option("--target", metavar="COLUMN", help="The label: a name, a number from 1, or a .mat or .npz variable."),
    click.option("--labels", type=INPUT, help="A separate file that holds the labels."),
    click.option("--features", metavar="NAME", help="The matrix in a .mat or .npz file."),
    click.option("--header/--no-header", default=None, help="Whether the first row names the columns."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--encoding", metavar="NAME", help="If it is not UTF-8, UTF-16 or Windows-1252."),
]


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_READING):
        command = option(command)
    return command


def check_output(output: Path, *inputs: Path | None) -> None:
    """Before any work, so that none is lost."""
    if not output.parent.is_dir():
        raise Refusal(f"{output}: there is no folder {output.parent}")
    if output.exists() and any(file and output.samefile(file) for file in inputs):
        raise Refusal(f"{output}: this is an input, and would be overwritten; choose another name")
