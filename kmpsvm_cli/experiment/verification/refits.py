"""Fitting models again at their recorded parameters. Nothing is tuned or judged."""

from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from math import isclose
from typing import Any

import numpy as np
import pandas as pd

from ...core.errors import ResultsError, RunError
from ...methods.fields import Parameters
from ...storage.layout import parameter_column, parameter_table
from ...storage.results import Results
from ..analysis.sweeps import Sweep
from ..analysis.tables import every_model
from ..entries import MethodPlan
from ..execution.scheduling import Progress, task_bytes
from ..execution.workers import Pool
from ..plan import Plan
from ..task_results import Failed, Result
from .comparing import Finding, Unverifiable, compare_table

BUDGET = 20  # CPU seconds of the recorded run; further realisations are checked while an experiment stays within it


@dataclass
class Refits:
    """The fits that check one experiment, and what to compare them with."""

    results: Results
    plan: Plan
    finding: Finding
    sample: pd.DataFrame | None  # the rows of spot_check.csv that are checked; None if the whole summary is
    sweeps: list[Sweep]
    task_bytes: int

    def seconds(self, sweep: Sweep) -> float:
        return self.results.run.seconds.get(sweep.entry.label, {}).get(sweep.setting, 0.0)

    def compare(self, task_results: dict[str, Result]) -> None:
        record, recorded = self.results.run, self.results.table("failures")
        known = set(zip(recorded["method"], recorded["realization"], strict=True))
        for sweep in self.sweeps:
            for task in sweep.fits:
                result = task_results[task.key]
                if isinstance(result, Failed) and (sweep.entry.label, task.realization.number) not in known:
                    self.finding.problems.append(f"a fit failed: {task}: {result.error}")
        finished = [sweep.finished(task_results) for sweep in self.sweeps]
        if not (curves := [_models(sweep) for sweep in finished if sweep.fits]):
            return
        found, keys = pd.concat(curves, ignore_index=True), ["method", "setting", "n_sv"]
        if not record.follows_todays_rules:
            # Pooled metrics, and the vectors that nodes share, may have been counted otherwise.
            found = found.drop(columns=list(self.plan.pooled_metrics))
            if len(record.data.classes) > 2:
                found = found.drop(columns="n_used")
        if self.sample is None:
            means = found.drop(columns="realization").groupby(keys, dropna=False, sort=False).mean(skipna=False)
            found = means.add_prefix("mean_").reset_index()
            compare_table("summary", self.results.table("summary")[found.columns], found, record, self.finding)
        else:
            found = found.merge(self.sample[[*keys, "realization"]].astype({"n_sv": float}))
            compare_table("spot_check", self.sample[found.columns], found, record, self.finding)


def _models(sweep: Sweep) -> pd.DataFrame:
    return pd.DataFrame(every_model(sweep)).assign(method=sweep.entry.label, setting=sweep.setting)


def plan_refits(results: Results, plan: Plan, pool: Pool, finding: Finding, quick: bool) -> Refits:
    """Plan to fit every realisation again, or with `quick` only a few."""
    sample = _sample(results, finding) if quick else None
    finding.scope = finding.scope or "every model was fitted again, at the recorded parameters"
    parameters, sweeps = results.table("parameters"), []
    # A pooled metric needs all the folds of a cross-validation.
    together = (plan.splitter.folds or plan.n_realizations) if plan.pooled_metrics else 1
    for entry in plan.entries:
        for setting in entry.settings:
            recorded = _of_sweep(parameters, entry, setting)
            serves_all = recorded["realization"].isna().any()
            numbers = list(range(plan.n_realizations)) if serves_all else recorded["realization"]
            if sample is not None:
                checked = set(_of_sweep(sample, entry, setting)["realization"] // together)
                numbers = [number for number in numbers if number // together in checked]
            numbers = sorted(set(map(int, numbers)).intersection(range(plan.n_realizations)))
            fits = [plan.fit_task(entry, number, _parameters(entry, setting, number, recorded)) for number in numbers]
            sweeps.append(Sweep(plan, entry, setting, fits))
    return Refits(results, plan, finding, sample, sweeps, task_bytes(plan, pool.memory()))


def _of_sweep(table: pd.DataFrame, entry: MethodPlan, setting: str) -> pd.DataFrame:
    return table[(table["method"] == entry.label) & (table["setting"] == setting)]


def _sample(results: Results, finding: Finding) -> pd.DataFrame:
    """Return each sweep's first realisation in spot_check.csv, and its others while the budget lasts."""
    record, sample = results.run, results.table("spot_check")
    if results.table("summary").empty:
        finding.scope = "every fit failed on this set, so there is no model to check"
        return sample
    if sample.empty:
        raise Unverifiable("spot_check.csv is missing or empty; use the full check, without --quick")
    cost = sum(value for times in record.seconds.values() for setting, value in times.items() if setting != "tuning")
    places = sample.groupby(["method", "setting"])["realization"].rank(method="dense")
    affordable = max(1, int(BUDGET / cost)) if cost else 1
    sample = sample[places <= affordable]
    numbers = sorted(set(sample["realization"]))
    listed = f"realisation{'s' if len(numbers) > 1 else ''} {', '.join(map(str, numbers))}"
    finding.scope = f"{listed} of {record.data.realizations}, at the recorded parameters"
    _check_means(results, finding)
    return sample


def _check_means(results: Results, finding: Finding) -> None:
    """Check that the summary is the mean of the realisations' values, where the folder has all of those."""
    keys, metrics = ["method", "setting", "n_sv"], results.run.metrics
    summary = results.table("summary")
    name = "sweep" if (results.folder / "sweep.csv").exists() else "spot_check"
    models = results.table(name).groupby(keys, dropna=False)
    means = models[metrics].mean().assign(realizations=models.size()).reset_index()
    both = summary.merge(means, on=[*keys, "realizations"])
    for metric in metrics:
        # A metric that some realisation lacks has no mean.
        stored_means = both[f"mean_{metric}"].fillna(both[metric])
        wrong = both[~np.isclose(stored_means, both[metric], rtol=1e-9, atol=1e-11, equal_nan=True)]
        if len(wrong):
            methods = ", ".join(wrong["method"].unique())
            finding.problems.append(f"mean_{metric} in summary.csv is not the mean of {name}.csv, for {methods}")


def _parameters(entry: MethodPlan, setting: str, number: int, recorded: pd.DataFrame) -> list[Parameters]:
    """Return one realisation's parameters for each size, or one set for all sizes.

    parameters.csv holds only their text, so the values themselves are looked up in the grid.
    """
    if setting == "fixed" or not entry.searches:
        return [entry.fixed or {}]
    rows = recorded[recorded["realization"].isna() | (recorded["realization"] == number)].to_dict("records")
    if len(rows) not in {1, len(entry.sizes) or 1}:
        raise ResultsError(f"parameters.csv lacks values for {entry.label}")
    chosen: list[Parameters] = [{} for _ in rows]
    for name, values in entry.searches[0].axes.items():
        if name in entry.parameters:
            cells = parameter_table([{name: value} for value in values])[parameter_column(name)].tolist()
            for row, parameters in zip(rows, chosen, strict=True):
                cell = row.get(parameter_column(name))
                matches = [value for value, written in zip(values, cells, strict=True) if _is_written_as(written, cell)]
                if not matches:
                    raise ResultsError(f"parameters.csv has no {name} from the grid for {entry.label}")
                parameters[name] = matches[0]
    return chosen


def _is_written_as(value: Any, cell: Any) -> bool:
    try:
        return isclose(float(value), float(cell), rel_tol=1e-11)
    except (ValueError, TypeError):
        return value == cell


def run_refits(checks: Sequence[Refits], pool: Pool, progress: Progress) -> None:
    """All experiments share one set of workers, and the longest fits go first."""
    timed = [(check.seconds(sweep), task) for check in checks for sweep in check.sweeps for task in sweep.fits]
    tasks = {task.key: task for _, task in sorted(timed, key=lambda pair: -pair[0])}
    datasets = {check.plan.dataset.digest: check.plan.dataset for check in checks}
    needed = max(check.task_bytes for check in checks) + sum(8 * data.features.size for data in datasets.values())
    task_results = {}
    try:
        with (
            progress("fits", len(tasks), 0) as advance,
            pool.holding(list(datasets.values()), needed) as dispatch,
            dispatch(list(tasks.values())) as finished,
        ):
            for key, result in finished:
                task_results[key] = result
                advance()
    except BrokenExecutor:
        raise RunError("a worker was killed, perhaps for memory; try a lower --jobs") from None
    for check in checks:
        check.compare(task_results)
