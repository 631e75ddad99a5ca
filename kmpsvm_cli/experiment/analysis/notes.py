"""What a reader of a run's tables should be told about its tuning and its metrics."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...evaluation.metrics import METRICS
from ..entries import MethodPlan
from ..plan import Plan
from .selection import ScoredGrid
from .sweeps import Sweep


def grid_edge_notes(entry: MethodPlan, grids: Sequence[ScoredGrid]) -> Iterator[str]:
    """A better value may lie beyond the edge. Of two values, each is an edge, so that says nothing."""
    chosen = [grid.cells[grid.best] for grid in grids if grid.entry is entry and grid.chooses]
    for name, values in entry.searches[0].axes.items() if chosen else ():
        numbers = all(type(value) in (int, float) for value in values)
        if name in entry.parameters and numbers and len(values) > 2:
            at_edge = [cell[name] for cell in chosen if cell[name] in (min(values), max(values))]
            if at_edge:
                edges = " or ".join(f"{value:g}" for value in sorted(set(at_edge)))
                how_often = f", in {len(at_edge)} of {len(chosen)} realisations" if len(chosen) > 1 else ""
                yield f"the tuned {name} of {entry.label} lies on the grid's edge, at {edges}{how_often}"


def missing_metric_notes(plan: Plan, sweeps: Sequence[Sweep]) -> Iterator[str]:
    for name in plan.metrics:
        lacking = [sweep.entry.label for sweep in sweeps if np.isnan(sweep.stacked(name)).any()]
        if lacking:
            why = "it needs two or more test rows"
            if METRICS[name].needs_scores:
                why = "it needs two classes among the test rows and a score for each, which a chain or a vote lacks"
            yield f"{name} ({METRICS[name].title}) is left empty for {', '.join(dict.fromkeys(lacking))}: {why}"


def single_training_set_notes(plan: Plan) -> Iterator[str]:
    if plan.config.claims and not plan.dataset.population:
        first, last = (plan.splitter.rows(plan.dataset, number)[0] for number in (0, plan.n_realizations - 1))
        if np.array_equal(first, last):
            yield (
                "with one training set, a verdict compares these fitted models and not the methods, as other training "
                "rows may change it; set split.folds, or split.train with more realizations"
            )
