"""Choosing parameters from the scored grid."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
import pandas as pd

from ...evaluation.estimate import Estimate, Sample
from ...evaluation.metrics import METRICS
from ...methods.fields import Parameters
from ...storage.layout import parameter_table
from ..entries import MethodPlan, Search
from ..plan import Plan
from ..row_scores import Result, unpacked
from ..tasks import GridTask


@dataclass
class ScoredGrid:
    """One search's cells, scored on the training sets that share a choice."""

    plan: Plan
    entry: MethodPlan
    search: Search
    realization: int | None  # None where all share one setting
    lines: list[list[GridTask]]  # for each training set
    results: Mapping[str, Result]

    @cached_property
    def cells(self) -> list[Parameters]:
        cells = (task.parameters | {"log2_C": log2_C} for task in self.lines[0] for log2_C in task.log2_Cs)
        return [{name: cell[name] for name in self.search.axes} for cell in cells]

    def each_set(self, name: str) -> np.ndarray:
        return np.array([np.hstack([self.results[task.key][name] for task in tasks]) for tasks in self.lines])

    @cached_property
    def scores(self) -> np.ndarray:
        return self.each_set("score").mean(axis=0)

    @cached_property
    def best(self) -> int:
        """Values that differ only by rounding tie, so that the processor does not choose. Then the first cell wins."""
        shortfall = np.nan_to_num(-METRICS[self.plan.metrics[0]].sign * self.scores, nan=np.inf)
        tied = shortfall <= shortfall.min() + 1e-10 * abs(shortfall.min())
        losses = np.where(tied, self.each_set("loss").mean(axis=0), np.inf)
        return int(np.argmax(losses <= losses.min() * (1 + 1e-9)))

    @property
    def chooses(self) -> bool:
        return self.search is self.entry.searches[0]


def grid_table(grids: Sequence[ScoredGrid]) -> pd.DataFrame:
    parts = []
    for (label, criterion), members in groupby(grids, lambda grid: (grid.entry.label, grid.search.criterion)):
        own = list(members)
        cells = np.arange(len(own[0].cells))
        columns = {
            "method": label,
            "realization": np.repeat(np.array([grid.realization for grid in own], dtype=float), len(cells)),
            "criterion": criterion,
            "score": np.concatenate([grid.scores for grid in own]),
            "chosen": np.concatenate([(cells == grid.best) & grid.chooses for grid in own]),
        }
        parts.append(pd.DataFrame(dict(parameter_table(own[0].cells * len(own))) | columns))
    return pd.concat(parts) if parts else pd.DataFrame()


def scored_grids(plan: Plan, entry: MethodPlan, results: Mapping[str, Result]) -> list[ScoredGrid]:
    if entry.grid is None:
        return []
    numbers = plan.tuning_sets(entry.grid)
    sharing = {number: [number] for number in numbers} if entry.grid.realizations == "each" else {None: list(numbers)}
    return [
        ScoredGrid(
            plan, entry, search, realization, [plan.grid_lines(entry, search, each) for each in members], results
        )
        for search in entry.searches
        for realization, members in sharing.items()
    ]


def tuned_parameters(plan: Plan, entry: MethodPlan, grids: list[ScoredGrid]) -> list[Parameters]:
    """For each realisation."""
    cells = [grid.cells[grid.best] for grid in grids if grid.chooses] or [{}]
    chosen = [{name: cell[name] for name in entry.parameters if name in cell} for cell in cells]
    return chosen * (plan.n_realizations // len(chosen))


def grid_estimates(grids: list[ScoredGrid]) -> Estimate | None:
    """The score of every cell of one search, over all the training sets that it saw."""
    plan, results = grids[0].plan, grids[0].results
    lines = [tasks for grid in grids for tasks in grid.lines]
    if not all("rows" in results[task.key] for tasks in lines for task in tasks):
        return None
    tested = [
        plan.splitter.rows(plan.dataset, tasks[0].realization.number)[0][results[tasks[0].key]["places"]]
        for tasks in lines
    ]
    row_scores = (np.hstack([unpacked("rows", results[task.key]) for task in tasks]) for tasks in lines)  # type: ignore[misc]
    values = np.vstack([grid.each_set("score") for grid in grids])
    sample = Sample(tested, plan.dataset.groups, most_units=plan.dataset.most_independent)
    return sample.estimates(values, row_scores, not plan.config.numeric)
