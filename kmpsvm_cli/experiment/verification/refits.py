"""Fitting models again at their recorded parameters. Nothing is tuned or judged."""

from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from math import isclose
from typing import Any

import numpy as np
import pandas as pd

from ...core.errors import RunError
from ...methods.fields import Parameters
from ...storage.errors import ResultsError
from ...storage.layout import parameter_column, parameter_table
from ...storage.results import Results
from ..entries import MethodPlan
from ..execution.footprint import task_bytes
from ..execution.pools import Pool
from ..execution.runner import Progress
from ..plan import Plan
from ..tasks import FitTask, Result
from .comparing import Finding, Unverifiable, compare_table

BUDGET = 20  # CPU seconds of the recorded run; further realisations are checked while an experiment stays within it


@dataclass
class Refits:
    results: Results
    plan: Plan
    finding: Finding
    sample: pd.DataFrame | None  # the rows of spot_check.csv that are checked; None if the whole summary is
    tasks: dict[tuple[str, str, int], FitTask]  # by method, setting and realisation
    task_bytes: int

    def seconds(self, label: str, setting: str) -> float:
        return self.results.run.seconds.get(label, {}).get(setting, 0.0)

    def compare(self, outcomes: dict[str, Result | str]) -> None:
        curves = []
        sizes = {entry.label: np.array(entry.sizes or [np.nan], dtype=float) for entry in self.plan.entries}
        for (label, setting, number), task in self.tasks.items():
            outcome = outcomes[task.key]
            if isinstance(outcome, str):
                self.finding.problems.append(f"a fit failed: {outcome}")
                continue
            places = {"method": label, "setting": setting, "realization": number, "n_sv": sizes[label]}
            curves.append(pd.DataFrame(places | {name: outcome[name] for name in ("n_used", *self.plan.metrics)}))
        if not curves:
            return
        record, found, keys = self.results.run, pd.concat(curves, ignore_index=True), ["method", "setting", "n_sv"]
        if record.outdated and len(record.data.classes) > 2:  # Vectors that nodes share may be counted otherwise.
            found = found.drop(columns="n_used")
        if self.sample is None:
            means = found.drop(columns="realization").groupby(keys, dropna=False, sort=False).mean(skipna=False)
            found = means.add_prefix("mean_").reset_index()
            compare_table("summary", self.results.table("summary")[found.columns], found, record, self.finding)
        else:
            found = found.merge(self.sample[keys].drop_duplicates().astype({"n_sv": float}))
            compare_table("spot_check", self.sample[found.columns], found, record, self.finding)


def plan_refits(results: Results, plan: Plan, pool: Pool, finding: Finding, quick: bool) -> Refits:
    """Of a few realisations, or of all."""
    record, sample, numbers = results.run, None, list(range(plan.n_realizations))
    finding.scope = "every model was fitted again, at the recorded parameters"
    if quick:
        sample = results.table("spot_check")
        if not (numbers := sorted(set(sample["realization"]).intersection(numbers))):
            raise Unverifiable("spot_check.csv is missing or empty; use the full check, without --quick")
        cost = sum(value for own in record.seconds.values() for setting, value in own.items() if setting != "tuning")
        numbers = [int(number) for number in numbers[: max(1, int(BUDGET / cost)) if cost else 1]]
        sample = sample[sample["realization"].isin(numbers)]
        listed = f"realisation{'s' if len(numbers) > 1 else ''} {', '.join(map(str, numbers))}"
        finding.scope = f"{listed} of {plan.n_realizations}, at the recorded parameters"
        _check_means(results, finding)
    recorded = results.table("parameters")
    tasks = {
        (entry.label, setting, number): plan.fit_task(entry, number, _parameters(entry, setting, number, recorded))
        for entry in plan.entries
        for setting in entry.settings
        for number in numbers
        if number in plan.numbers(entry, setting)
    }
    return Refits(results, plan, finding, sample, tasks, task_bytes(plan, pool.memory()))


def _check_means(results: Results, finding: Finding) -> None:
    """The summary must be the mean of the realisations' own values, where the folder has all of those."""
    keys, metrics = ["method", "setting", "n_sv"], results.run.metrics
    summary = results.table("summary")
    name = "sweep" if (results.folder / "sweep.csv").exists() else "spot_check"
    values = results.table(name)
    if values["realization"].nunique() < results.run.data.realizations:
        return
    both = summary.merge(values.groupby(keys, dropna=False)[metrics].mean().reset_index(), on=keys)
    for metric in metrics:
        # A metric that some realisation lacks has no mean.
        wrong = both[~np.isclose(both[f"mean_{metric}"].fillna(both[metric]), both[metric], 1e-9, 1e-11, True)]
        if len(wrong):
            methods = ", ".join(wrong["method"].unique())
            finding.problems.append(f"mean_{metric} in summary.csv is not the mean of {name}.csv, for {methods}")


def _parameters(entry: MethodPlan, setting: str, number: int, recorded: pd.DataFrame) -> list[Parameters]:
    """Those of each size, or one set for all. A table holds only their text, so they are looked up in the grid."""
    if setting == "fixed" or not entry.searches:
        return [entry.fixed or {}]
    own = recorded[(recorded["method"] == entry.label) & (recorded["setting"] == setting)]
    rows = own[own["realization"].isna() | (own["realization"] == number)].to_dict("records")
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
    timed = [(check.seconds(*place[:2]), task) for check in checks for place, task in check.tasks.items()]
    tasks = {task.key: task for _, task in sorted(timed, key=lambda pair: -pair[0])}
    datasets = {check.plan.dataset.digest: check.plan.dataset for check in checks}
    needed = max(check.task_bytes for check in checks) + sum(8 * each.features.size for each in datasets.values())
    outcomes = {}
    try:
        with (
            progress("fits", len(tasks), 0) as advance,
            pool.holding(list(datasets.values()), needed) as dispatch,
            dispatch(list(tasks.values())) as finished,
        ):
            for key, outcome in finished:
                outcomes[key] = outcome
                advance()
    except BrokenExecutor:
        raise RunError("a worker was killed, perhaps for memory; try a lower --jobs") from None
    for check in checks:
        check.compare(outcomes)
