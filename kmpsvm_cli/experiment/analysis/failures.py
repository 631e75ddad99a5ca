"""The fits that failed. Each costs only itself."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from ...methods.fields import Parameters
from ...storage.layout import parameter_table
from ..task_results import Failed, GridResult, Result
from ..tasks import Task
from ..tuning import cells_of
from .selection import ScoredGrid
from .sweeps import Sweep


class Failure(NamedTuple):
    method: str
    realization: int
    stage: str  # `grid` for a cell that was passed over, and `sweep` for models that the other tables lack
    parameters: Parameters
    error: str


def failure_table(grids: Sequence[ScoredGrid], sweeps: Sequence[Sweep], results: Mapping[str, Result]) -> pd.DataFrame:
    """Return a row for each failure, with its message whole. Cells are withheld from it when it is stored."""
    failures = list(_of_grids(grids, results))
    for sweep in sweeps:
        failures += _of_tasks(sweep.entry.label, sweep.tasks, results)
    rows = [
        {"method": label, "realization": number, "stage": stage, "error": error}
        | {name: values.iloc[0] for name, values in parameter_table([parameters]).items()}
        for label, number, stage, parameters, error in failures
    ]
    return pd.DataFrame(rows).drop_duplicates()


def _of_tasks(label: str, tasks: Sequence[Task], results: Mapping[str, Result]) -> Iterator[Failure]:
    for task in tasks:
        result = results[task.key]
        if isinstance(result, Failed):
            yield Failure(label, task.realization.number, "sweep", task.parameters, result.error)


def _of_grids(grids: Sequence[ScoredGrid], results: Mapping[str, Result]) -> Iterator[Failure]:
    for grid in grids:
        label, number = grid.entry.label, grid.realization
        if grid.column == 0:  # The bands share their tasks.
            yield from _of_tasks(label, grid.tasks, results)
            for task in grid.tasks:
                result = results[task.key]
                errors = result.errors if isinstance(result, GridResult) else ()
                for cell, error in zip(cells_of(task.axes), errors, strict=False):
                    if error:
                        yield Failure(label, number, "grid", cell, error)
        if grid.chooses and grid.best is None:
            yield Failure(label, number, "sweep", {}, "every cell of the grid failed")
