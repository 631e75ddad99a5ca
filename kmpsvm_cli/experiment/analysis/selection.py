"""Choosing parameters from the scored grid."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..config.schema import Grid
from ..execution.tasks import Result
from ..methods.entries import MethodPlan
from ..methods.method import Tuner
from ..plan import Plan


def grid_table(plan: Plan, entry: MethodPlan, grid: Grid, results: Mapping[str, Result]) -> pd.DataFrame:
    """Every cell's score, with the chosen cells marked. `realization` is empty where all share one setting."""
    numbers = plan.tuning_sets(grid)
    groups = {number: [number] for number in numbers} if grid.realizations == "each" else {None: list(numbers)}
    parts = []
    for tuner in entry.tuners:
        for realization, members in groups.items():
            cells = _mean_scores(plan, entry, grid, tuner, members, results)
            # Equal counts of errors must tie, whatever order they were summed in.
            best = np.lexsort([cells["loss"], -cells["score"].round(10)])[0]
            cells["chosen"] = (cells.index == best) & (tuner is entry.tuners[0])
            parts.append(cells.assign(method=entry.label, realization=realization, criterion=tuner.criterion))
    return pd.concat(parts, ignore_index=True).astype({"realization": "Int64"})


def _mean_scores(
    plan: Plan, entry: MethodPlan, grid: Grid, tuner: Tuner, numbers: list[int], results: Mapping[str, Result]
) -> pd.DataFrame:
    lines = [plan.grid_lines(entry, grid, tuner, number) for number in numbers]
    cells = pd.DataFrame([task.parameters | {"log2_C": log2_C} for task in lines[0] for log2_C in task.log2_Cs])
    means = {
        name: np.mean([[results[task.key][name] for task in tasks] for tasks in lines], axis=0).ravel()
        for name in ("score", "loss")
    }
    return cells[list(tuner.parameters)].assign(**means)


def tuned_parameters(plan: Plan, entry: MethodPlan, table: pd.DataFrame | None) -> list[dict[str, float]]:
    """For each realisation."""
    if table is None:
        return [{}] * plan.n_realizations
    chosen = table.loc[table["chosen"], list(entry.method.parameters)].to_dict("records")
    return chosen * (plan.n_realizations // len(chosen))
