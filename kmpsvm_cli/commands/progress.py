"""A progress bar on standard error, with the time left."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn


@contextmanager
def progress(stage: str, total: int, done: int) -> Iterator[Callable[[], None]]:
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(elapsed_when_finished=True))
    console = Console(stderr=True, force_jupyter=False)  # rich's own way in a notebook needs ipywidgets.
    with Progress(*columns, console=console, speed_estimate_period=3600, refresh_per_second=2) as bar:
        line = bar.add_task(stage, total=total, completed=done)
        yield lambda: bar.advance(line)
