"""Progress bars on standard error."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, Task, TextColumn, TimeRemainingColumn
from rich.text import Text

if TYPE_CHECKING:
    from ..experiment.execution.run import Run


@contextmanager
def progress(stage: str, total: int, done: int) -> Iterator[Callable[[], None]]:
    """Show a bar for one stage of the work, and yield the function to call after each of its steps."""
    with _bars() as bars:
        line = bars.add_task(stage, total=total, completed=done)
        yield lambda: bars.advance(line)


@contextmanager
def progress_among(
    runs: Sequence["Run"], position: int, stage: str, total: int, done: int
) -> Iterator[Callable[[], None]]:
    """Show a stage of the run at this position, and below it a bar for the tasks of all the runs together."""
    planned = sum(run.n_planned_tasks for run in runs)
    of_earlier_runs = sum(run.n_planned_tasks for run in runs[:position])
    title = f"all tasks (experiment {position + 1} of {len(runs)})" if len(runs) > 1 else "all tasks"
    with _bars() as bars:
        line = bars.add_task(stage, total=total, completed=done)
        whole = bars.add_task(
            title, total=planned, completed=of_earlier_runs + runs[position].n_finished_tasks, timed=False
        )

        def advance() -> None:
            bars.advance(line)
            bars.update(whole, completed=of_earlier_runs + runs[position].n_finished_tasks)

        yield advance


class _TimeLeft(TimeRemainingColumn):
    """The tasks of one set may take a hundred times as long as another's, so a stage's pace does not time the whole."""

    def render(self, task: Task) -> Text:
        return super().render(task) if task.fields.get("timed", True) else Text(f"{task.remaining:,} left")


def _bars() -> Progress:
    description = TextColumn("{task.description}", markup=False)
    columns = (description, BarColumn(), MofNCompleteColumn(), _TimeLeft(elapsed_when_finished=True))
    console = Console(stderr=True, force_jupyter=False)  # rich's own way in a notebook needs ipywidgets.
    return Progress(*columns, console=console, speed_estimate_period=3600, refresh_per_second=2)
