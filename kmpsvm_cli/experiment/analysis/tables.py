"""From finished sweeps to the tables of a results folder."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...core.notice import Notice
from ...evaluation.estimate import Estimate
from ...storage.layout import parameter_table
from ..entries import MethodPlan
from ..plan import Plan
from ..task_results import ModelScores, Result
from ..tasks import Task
from .claims import judge_claims
from .failures import failure_table
from .notes import failure_notices, grid_edge_notices, metric_notices
from .selection import ScoredGrid, grid_table
from .sweeps import Sweep

Columns = dict[str, Any]
SPOT_SIZES = 20


@dataclass(frozen=True)
class Analysis:
    tables: dict[str, pd.DataFrame]
    notices: list[Notice]  # for whoever reads the tables
    seconds: dict[str, dict[str, float]]
    selected_errors: dict[str, dict[str, float]]
    sweeps: list[Sweep]  # the main ones, from which a study makes its paired comparisons

    @property
    def n_failed_fits(self) -> int:
        """The number of fits that failed. A grid's failed cells do not count, since another cell is chosen."""
        failures = self.tables["failures"]
        return int((failures["stage"] != "grid").sum()) if len(failures) else 0


def analyse(
    plan: Plan,
    grids: Sequence[ScoredGrid],
    planned: Sequence[Sweep],
    tasks: Mapping[str, Task],
    results: Mapping[str, Result],
) -> Analysis:
    failures = failure_table(grids, planned, results)
    sweeps = [sweep for sweep in (sweep.finished(results) for sweep in planned) if sweep.fits]
    main = [sweep for sweep in sweeps if sweep.role == "main"]
    verdicts = judge_claims(plan, sweeps, grids)
    notices = [*verdicts.notices, *failure_notices(failures), *metric_notices(plan, main)]
    for entry in plan.entries:
        notices += grid_edge_notices(entry, grids, results)
    tables = {
        "sweep": _joined(every_model, main),
        "spot_check": _joined(_spot_check, main),
        "summary": _joined(_summary, main),
        "grid": grid_table(grids),
        "parameters": _joined(_parameters, main),
        "stops": _joined(_stops, main),
        "claims": verdicts.claims,
        "trials": verdicts.trials,
        "failures": failures,
        "timings": pd.DataFrame(_timing(task, results[key]) for key, task in tasks.items()),
    }
    optional = {
        "selected": _joined(_selected, main if plan.config.choose_size else []),
        "pairs": _joined(_pairs, (sweep for sweep in main if sweep.has_pairs)),
        "variations": _joined(_variation, (sweep for sweep in sweeps if sweep.role == "variation")),
        "features": _joined(_features, (sweep for sweep in main if _has_features(sweep))),
        "models": _joined(_models, (sweep for sweep in main if sweep.results[0].drawn is not None)),
        "points": _points(plan) if plan.config.regions else pd.DataFrame(),
    }
    tables |= {name: table for name, table in optional.items() if len(table)}
    seconds = {entry.label: _mean_seconds(entry, grids, main) for entry in plan.entries}
    return Analysis(tables, notices, seconds, _selected_errors(main if plan.config.choose_size else []), main)


def _selected_errors(sweeps: Sequence[Sweep]) -> dict[str, dict[str, float]]:
    errors: dict[str, dict[str, float]] = {}
    for sweep in sweeps:
        if np.isfinite(error := sweep.standard_errors(sweep.at_chosen_size)[0]):
            errors.setdefault(sweep.entry.label, {})[sweep.setting] = float(f"{error:.5g}")
    return errors


def _mean_seconds(entry: MethodPlan, grids: Sequence[ScoredGrid], sweeps: Sequence[Sweep]) -> dict[str, float]:
    """Return the CPU time of fitting one path at each setting, and of `tuning` on one training set."""
    seconds = {}
    for sweep in sweeps:
        if sweep.entry is entry:
            seconds[sweep.setting] = np.mean([result.fit_seconds for result in sweep.results])
    if choosing := [grid for grid in grids if grid.entry is entry and grid.chooses]:
        seconds["tuning"] = np.mean([sum(result.seconds for result in grid.task_results) for grid in choosing])
    return {name: float(f"{value:.4g}") for name, value in seconds.items()}


def _joined(part: Callable[[Sweep], Columns], sweeps: Iterable[Sweep]) -> pd.DataFrame:
    parts = [pd.DataFrame(part(sweep) | {"method": sweep.entry.label, "setting": sweep.setting}) for sweep in sweeps]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _sizes(sweep: Sweep) -> np.ndarray:
    return np.array(sweep.entry.sizes or [np.nan], dtype=float)


def _spread(sweep: Sweep, estimates: Estimate, by_realization: Sequence[ModelScores]) -> Columns:
    """Return each metric's mean and deviation over the realisations, and the first metric's standard error."""
    # Errors rest on rounded row scores, so they get fewer digits.
    columns: Columns = {"standard_error": [float(f"{error:.5g}") for error in sweep.standard_errors(estimates)]}
    for name in sweep.plan.metrics:
        values = np.array([scores.values[name] for scores in by_realization])
        deviation = values.std(axis=0, ddof=1) if len(values) > 1 else np.full(values.shape[1], np.nan)
        if len(values) > 1:
            deviation[np.ptp(values, axis=0) == 0] = 0.0  # Rounding leaves a trace where all are equal.
        if name in sweep.plan.pooled_metrics:  # A fold has no value of its own.
            deviation[:] = np.nan
        columns |= {f"mean_{name}": values.mean(axis=0), f"std_{name}": deviation}
    return columns


def every_model(sweep: Sweep) -> Columns:
    sizes, count = _sizes(sweep), len(sweep.fits)
    places = {"realization": np.repeat(sweep.numbers, len(sizes)), "n_sv": np.tile(sizes, count)}
    values = {name: sweep.values(name).ravel() for name in sweep.plan.metrics}
    return places | {"n_used": sweep.n_used.ravel()} | values


def _spot_check(sweep: Sweep) -> Columns:
    """Keep the first, middle and last realisation at a few sizes, for `verify --quick`. Git can hold so few."""
    count, n_sizes = len(sweep.fits), len(_sizes(sweep))
    numbers = np.unique([0, count // 2, count - 1])
    # Squares crowd the small sizes, where curves change most.
    positions = np.unique(np.round(np.linspace(0, 1, SPOT_SIZES) ** 2 * (n_sizes - 1)).astype(int))
    kept = (numbers[:, None] * n_sizes + (positions if n_sizes > SPOT_SIZES else np.arange(n_sizes))).ravel()
    return {name: values[kept] for name, values in every_model(sweep).items()}


def _selected(sweep: Sweep) -> Columns:
    columns: Columns = {"n_used": np.concatenate([result.n_used for result in sweep.chosen_results])}
    for name in sweep.plan.metrics:
        columns[name] = np.concatenate([result.scores.values[name] for result in sweep.chosen_results])
    return columns | {"realization": sweep.numbers, "n_sv": _sizes(sweep)[sweep.chosen_positions]}


def _summary(sweep: Sweep) -> Columns:
    sizes = {"n_sv": _sizes(sweep), "mean_n_used": sweep.n_used.mean(axis=0)}
    return sizes | _spread(sweep, sweep.curve, sweep.size_scores) | {"realizations": len(sweep.fits)}


def _variation(sweep: Sweep) -> Columns:
    return _summary(sweep) | dict(parameter_table([sweep.varied] * len(_sizes(sweep))))


def _parameters(sweep: Sweep) -> Columns:
    """List the values that were used. `realization` and `n_sv` are empty where the values serve all of them."""
    entry = sweep.entry
    if sweep.setting == "fixed":
        return dict(parameter_table([entry.fixed or {}])) | {"realization": [np.nan], "n_sv": [np.nan]}
    by_size = bool(entry.searches and entry.bands(entry.searches[0])[0].sizes)
    rows = [
        (task.realization.number, size, span.parameters)
        for task in sweep.fits
        for span in task.spans
        for size in (span.sizes if by_size else [np.nan])
    ]
    numbers, sizes, values = zip(*rows, strict=True)
    return dict(parameter_table(values)) | {"realization": numbers, "n_sv": sizes}


def _stops(sweep: Sweep) -> Columns:
    reasons, places, counts = np.unique(
        [result.stop for result in sweep.results], return_inverse=True, return_counts=True
    )
    return {
        "reason": reasons,
        "realizations": counts,
        "mean_size": np.bincount(places, [result.length for result in sweep.results]) / counts,
    }


def _pairs(sweep: Sweep) -> Columns:
    spread = _spread(sweep, sweep.every_model, sweep.pair_scores)
    rounded = {name: np.round(values, 6) for name, values in spread.items()}
    return {"n_sv_1": sweep.model_sizes[:, 0], "n_sv_2": sweep.model_sizes[:, 1]} | rounded


def _has_features(sweep: Sweep) -> bool:
    return all(result.features is not None for result in sweep.results)


def _features(sweep: Sweep) -> Columns:
    counts = Counter(name for result in sweep.results for name in result.features or ())
    names = sorted(counts, key=lambda name: (-counts[name], name))
    return {"feature": names, "times_chosen": [counts[name] for name in names], "realizations": len(sweep.fits)}


def _models(sweep: Sweep) -> Columns:
    """List the first realisation's models, with a row for each vector."""
    result = sweep.results[0]
    assert result.drawn is not None
    positions, *others = result.drawn.T
    columns = dict(zip(("gamma", "bias", "x1", "x2", "weight"), others, strict=True))
    return columns | {
        "n_sv": _sizes(sweep)[positions.astype(int)],
        "accuracy": result.scores.values["accuracy"][positions.astype(int)],
    }


def _points(plan: Plan) -> pd.DataFrame:
    training = plan.realization(0).encoded(plan.dataset)[0]
    return pd.DataFrame(training.X, columns=["x1", "x2"]).assign(label=np.array(plan.dataset.classes)[training.labels])


def _timing(task: Task, result: Result) -> dict[str, object]:
    described = {"task": task.key, "stage": task.stage, "solver": task.method, "realization": task.realization.number}
    return described | {"seconds": round(result.seconds, 4)}
