"""What a reader of a run's tables should be told about its tuning, its metrics and its failures."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from ...core.notice import Fact, Notice
from ...evaluation.metrics import METRICS
from ..entries import MethodPlan
from ..plan import Plan
from ..task_results import GridResult, Result
from .selection import ScoredGrid
from .sweeps import Sweep


def grid_edge_notices(
    entry: MethodPlan, grids: Sequence[ScoredGrid], results: Mapping[str, Result]
) -> Iterator[Notice]:
    """Yield a notice for each parameter that was tuned to an end of its grid.

    With `grid.beyond`, it also says what going past that end gains, by the criterion that tuned.
    """
    choices = [grid for grid in grids if grid.entry is entry and grid.chooses]
    for name in entry.parameters:
        if not (at_edge := [grid for grid in choices if name in grid.edges]):
            continue
        edges = " or ".join(f"{value:g}" for value in sorted({grid.edges[name] for grid in at_edge}))
        facts: dict[str, Fact] = {"method": entry.label, "parameter": name, "edges": edges}
        facts |= {"count": len(at_edge), "choices": len(choices)}
        wording = "the tuned {parameter} of {method} lies on the grid's edge, at {edges}"
        wording += ", in {count} of {choices} choices" if len(choices) > 1 else ""
        gains = np.array([_gain_beyond(grid, name, results) for grid in at_edge])
        if entry.grid and np.isfinite(gains).any():
            gains = gains[np.isfinite(gains)] * METRICS[choices[0].plan.metrics[0]].sign
            mean, most = (round(float(gain), 4) + 0.0 for gain in (gains.mean(), gains.max()))
            facts |= {"beyond": entry.grid.beyond, "mean_gain": mean, "most_gain": most}
            wording += "; {beyond} further, the tuning score gains {mean_gain:+.4f} on average"
            wording += " and {most_gain:+.4f} at most"
        yield Notice("grid-edge", wording, facts)


def _gain_beyond(grid: ScoredGrid, name: str, results: Mapping[str, Result]) -> float:
    """Return how the score changes when this parameter moves past the grid's edge, or NaN if that is not known."""
    task = grid.beyond_edges.get(name)
    further = results[task.key] if task else None
    return further.scores.item() - grid.scores[grid.best] if isinstance(further, GridResult) else np.nan


def metric_notices(plan: Plan, sweeps: Sequence[Sweep]) -> Iterator[Notice]:
    if plan.pooled_metrics:
        wording = "a set of test rows is too small or lacks a class, so {metrics} is taken over all held-out rows"
        opening = "each of " if len(plan.pooled_metrics) > 1 else ""
        yield Notice("pooled-metrics", wording, {"metrics": opening + ", ".join(plan.pooled_metrics)})
    for name in plan.metrics:
        lacking = [sweep.entry.label for sweep in sweeps if np.isnan(sweep.values(name)).any()]
        if lacking:
            why = "it needs test rows that differ in their label"
            if METRICS[name].needs_scores:
                why = "it needs two classes among the test rows and a score for each, which a chain or a vote lacks"
            facts = {"metric": name, "title": METRICS[name].title, "methods": ", ".join(dict.fromkeys(lacking))}
            yield Notice("missing-metric", "{metric} ({title}) is left empty for {methods}: " + why, facts)


def failure_notices(failures: pd.DataFrame) -> Iterator[Notice]:
    for (label, stage), failed in failures.groupby(["method", "stage"], sort=False) if len(failures) else ():
        facts: dict[str, Fact] = {"method": label, "count": len(failed), "error": failed["error"].iloc[0][:300]}
        if stage == "grid":
            wording = "{method} failed at {count} of its grids' cells, which were not chosen; see failures.csv. {error}"
            yield Notice("failed-cells", wording, facts)
        else:
            wording = "{method} failed in {count} of its fits, which the tables lack; see failures.csv. {error}"
            yield Notice("failed-fits", wording, facts, warning=True)
