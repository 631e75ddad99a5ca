"""Choosing parameters from the scored grid."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
import pandas as pd

from ...evaluation.estimate import Estimate
from ...evaluation.resampling import Resampling
from ...methods.fields import Parameters
from ...methods.grid_scores import best_cell
from ...storage.layout import parameter_table
from ..entries import Band, MethodPlan, Search
from ..plan import Plan
from ..task_results import GridResult, Result
from ..tuning import GridTask, cells_of, is_numeric_axis


@dataclass
class ScoredGrid:
    """One search's cells, scored on one realisation's training rows for one band of sizes."""

    plan: Plan
    entry: MethodPlan
    search: Search
    realization: int
    band: Band
    tasks: list[GridTask]  # whose cells, one after another, are the search's
    results: Mapping[str, Result]

    @property
    def cells(self) -> list[Parameters]:
        return self.search.cells

    @property
    def column(self) -> int:
        """Where this band stands in its tasks' results."""
        return self.tasks[0].bands.index(self.band.probes)

    @cached_property
    def task_results(self) -> list[GridResult]:
        """The result of each task. One that failed has NaN for all its cells."""
        found = []
        for task in self.tasks:
            result = self.results[task.key]
            if not isinstance(result, GridResult):
                not_scored = np.full((len(cells_of(task.axes)), len(task.bands)), np.nan)
                result = GridResult(not_scored, not_scored)
            found.append(result)
        return found

    @cached_property
    def scores(self) -> np.ndarray:
        return np.concatenate([result.scores[:, self.column] for result in self.task_results])

    @cached_property
    def losses(self) -> np.ndarray:
        return np.concatenate([result.losses[:, self.column] for result in self.task_results])

    @cached_property
    def best(self) -> int | None:
        """The position of the best cell, or None if every cell failed."""
        return best_cell(self.scores, self.losses, self.plan.metrics[0])

    def row_scores(self) -> np.ndarray:
        """Return each held-out row's score at each cell. Every task must have kept its row scores."""
        all_bands = np.hstack([result.rows.unpack() for result in self.task_results if result.rows])
        return all_bands[:, self.column :: len(self.tasks[0].bands)]

    @property
    def chooses(self) -> bool:
        """Whether this search sets the tuned values. An entry's other searches are only recorded."""
        return self.search is self.entry.searches[0]

    @property
    def chosen(self) -> Parameters:
        cell = {} if self.best is None else self.cells[self.best]
        return {name: cell[name] for name in self.entry.parameters if name in cell}

    @cached_property
    def edges(self) -> Parameters:
        """The chosen values past which a better one may lie. Of two values each is an edge, so that says nothing."""
        axes = self.search.axes if self.chooses else {}
        long = {name: values for name, values in axes.items() if len(values) > 2 and is_numeric_axis(values)}
        ends = {name: (min(values), max(values)) for name, values in long.items()}
        return {name: value for name, value in self.chosen.items() if value in ends.get(name, ())}

    @cached_property
    def beyond_edges(self) -> dict[str, GridTask]:
        """For each exponent on an edge, the chosen cell with it moved `grid.beyond` further, to be recorded."""
        tasks, distance = {}, self.entry.grid.beyond if self.entry.grid else 0
        for name, value in self.edges.items():
            if distance and name.startswith("log2_") and self.best is not None:
                moved = value + (distance if value == max(self.search.axes[name]) else -distance)
                axes = {key: (single,) for key, single in (self.cells[self.best] | {name: moved}).items()}
                tasks[name] = self.plan.grid_task(self.entry, self.search, self.realization, axes, [self.band])
        return tasks


def scored_grids(plan: Plan, entry: MethodPlan, results: Mapping[str, Result]) -> Iterator[ScoredGrid]:
    for search in entry.searches:
        for number in plan.numbers(entry, "tuned"):
            tasks = plan.search_tasks(entry, search, number)
            for band in entry.bands(search):
                yield ScoredGrid(plan, entry, search, number, band, tasks, results)


def tuned_parameters(plan: Plan, entry: MethodPlan, grids: Sequence[ScoredGrid]) -> dict[int, list[Parameters]]:
    """Return each realisation's values for each size, or one set for all sizes, wherever a choice could be made."""
    if not entry.searches:
        return {number: [{}] for number in plan.numbers(entry, "tuned")}
    tuned = {}
    for number, members in groupby((grid for grid in grids if grid.chooses), lambda grid: grid.realization):
        bands = list(members)
        if all(grid.best is not None for grid in bands):
            tuned[number] = [grid.chosen for grid in bands for _ in range(max(1, len(grid.band.sizes)))]
    return tuned


def grid_table(grids: Sequence[ScoredGrid]) -> pd.DataFrame:
    """Make grid.csv, with a row for each scored cell. `n_sv` is the largest size that is swept in the band."""
    parts = []
    for (label, criterion), members in groupby(grids, lambda grid: (grid.entry.label, grid.search.criterion)):
        of_search = list(members)
        cells = np.arange(len(of_search[0].cells))
        table = parameter_table(of_search[0].cells).iloc[np.tile(cells, len(of_search))]
        table = table.assign(
            method=label,
            realization=np.repeat([grid.realization for grid in of_search], len(cells)),
            n_sv=np.repeat([max(grid.band.sizes, default=np.nan) for grid in of_search], len(cells)),
            criterion=criterion,
            score=np.concatenate([grid.scores for grid in of_search]),
            chosen=np.concatenate([(cells == grid.best) & grid.chooses for grid in of_search]),
        )
        parts.append(table[~np.isnan(np.concatenate([grid.losses for grid in of_search]))])
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def grid_estimates(grids: Sequence[ScoredGrid]) -> Estimate | None:
    """Estimate every cell's score in one search's last band, or return None if its tasks kept no row scores."""
    grids = [grid for grid in grids if grid.band == grids[-1].band]
    if not all(result.rows for grid in grids for result in grid.task_results):
        return None
    plan = grids[0].plan
    held_out = [np.asarray(grid.task_results[0].held_out) for grid in grids]
    resampling = Resampling(held_out, plan.groups, most_units=plan.dataset.most_independent)
    row_scores = (grid.row_scores() for grid in grids)
    return resampling.estimates(np.array([grid.scores for grid in grids]), row_scores, not plan.config.numeric)
