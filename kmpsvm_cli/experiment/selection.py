"""Choosing parameters from the scored grid."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from .arms import Arm
from .config import Grid
from .method import Tuner
from .plan import Plan
from .tasks import Result


def grid_table(plan: Plan, arm: Arm, grid: Grid, results: Mapping[str, Result]) -> pd.DataFrame:
    """Every cell's score, with the chosen cells marked. `realization` is empty where all share one setting."""
    numbers = plan.tuning_sets(grid)
    groups = {number: [number] for number in numbers} if grid.realizations == "each" else {None: list(numbers)}
    parts = []
    for tuner in arm.tuners:
        for realization, members in groups.items():
            cells = _mean_scores(plan, arm, grid, tuner, members, results)
            # Equal counts of errors must tie, whatever order they were summed in.
            best = np.lexsort([cells["loss"], -cells["score"].round(10)])[0]
            cells["chosen"] = (cells.index == best) & (tuner is arm.tuners[0])
            parts.append(cells.assign(method=arm.label, realization=realization, criterion=tuner.criterion))
    return pd.concat(parts, ignore_index=True).astype({"realization": "Int64"})


def _mean_scores(
    plan: Plan, arm: Arm, grid: Grid, tuner: Tuner, numbers: list[int], results: Mapping[str, Result]
) -> pd.DataFrame:
    lines = [plan.grid_lines(arm, grid, tuner, number) for number in numbers]
    cells = pd.DataFrame([task.parameters | {"log2_C": log2_C} for task in lines[0] for log2_C in task.log2_Cs])
    means = {
        name: np.mean([[results[task.key][name] for task in tasks] for tasks in lines], axis=0).ravel()
        for name in ("score", "loss")
    }
    return cells[list(tuner.parameters)].assign(**means)


def tuned_parameters(plan: Plan, arm: Arm, table: pd.DataFrame | None) -> list[dict[str, float]]:
    """For each realisation."""
    if table is None:
        return [{}] * plan.n_realizations
    chosen = table.loc[table["chosen"], list(arm.method.parameters)].to_dict("records")
    return chosen * (plan.n_realizations // len(chosen))
