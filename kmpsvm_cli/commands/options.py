"""The arguments and options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
DATA = click.Path(exists=True, path_type=Path)  # a file, or a folder of them
OUTPUT = click.Path(dir_okay=False, path_type=Path)
RESULTS = click.argument("folder", metavar="RESULTS", type=click.Path(exists=True, file_okay=False, path_type=Path))
FORCE = click.option("--force", is_flag=True, help="Replace a file that is not this command's own earlier output.")
FORCE_IN_FOLDER = click.option("--force", is_flag=True, help="Rename a file of yours that is in the way to NAME.bak.")
JOBS = click.option("--jobs", type=click.IntRange(1, 1024), metavar="N", help="Worker processes.  [default: all cores]")
CONFIG_FOLDER = click.option(
    "--config-folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where the config lay, from which its data files and plug-ins are found.  [default: as recorded]",
)

_READING = [
    click.option("--target", metavar="COLUMN", help="The label: a name, a number from 1, or a .mat or .npz variable."),
    click.option(
        "--names",
        metavar="PATTERN",
        help="The files to read, and which part of a path is the class or the group, as in '{group}/{class}_*.csv'.",
    ),
    click.option("--labels", type=INPUT, help="A separate file that holds the labels."),
    click.option("--features", metavar="NAME", help="The matrix in a .mat or .npz file."),
    click.option("--struct", metavar="NAME", help="The struct in a .mat file."),
    click.option("--header/--no-header", default=None, help="Whether the first row names the columns."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--encoding", metavar="NAME", help="If it is not UTF-8, UTF-16 or Windows-1252."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook: a name, or a number from 1."),
]
_TRAINING = [
    click.option(
        "--task",
        type=click.Choice(["classify", "regress"]),
        help="Predict classes or a quantity.  [default: by the label's values]",
    ),
    click.option(
        "--group", metavar="COLUMN", help="Rows that share its value, such as a subject, are held out together."
    ),
    click.option(
        "--missing",
        metavar="VALUE|none",
        help="The number that stands for no reading, in every column.  [default: one such as -999, if found]",
    ),
    click.option("--class-per-file", is_flag=True, help="Take each DATA file as one class, whatever its columns hold."),
    click.option(
        "--class-from",
        type=click.Choice(["folder", "name"]),
        help="What gives the class of a file that has no label.  [default: its folder, or else its name]",
    ),
    click.option("--keep-case", is_flag=True, help="Take no difference in case for a slip, however rare."),
    click.option("--categorical", metavar="COLUMN", multiple=True, help="Take its values as categories, as typed."),
    click.option("--ignore", metavar="COLUMN", multiple=True, help="Leave it out."),
    click.option(
        "--keep", metavar="COLUMN", multiple=True, help="Use it although it looks like an ID, a time or a subject."
    ),
]


def _probability(_context: click.Context, _option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 <= value <= 1:  # click's FloatRange lets NaN through.
        raise click.BadParameter("give a probability from 0 to 1")
    return value


THRESHOLD = click.option(
    "--threshold",
    type=float,
    callback=_probability,
    metavar="P",
    help="Of two classes, predict the positive one if its probability is at least P.",
)
POSITIVE = click.option("--positive", metavar="CLASS", help="The class that --threshold is for.  [default: the second]")


def check_positive(positive: str | None, threshold: float | None) -> None:
    if positive is not None and threshold is None:
        raise click.BadParameter("it names the class for --threshold, which is missing", param_hint="--positive")


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options for reading any data file. All but `labels` are fields of `ReadOptions`."""
    return _with_options(command, _READING)


def training_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options for the other fields of `ReadOptions`, which only a training file needs."""
    return _with_options(command, _TRAINING)


def _with_options(command: Callable[..., Any], options: list[Any]) -> Callable[..., Any]:
    for option in reversed(options):
        command = option(command)
    return command
