"""What `kmpsvm run` shows: the plan and the closing table."""

import pandas as pd

from ..core.memory import gibibytes
from ..core.metrics import METRICS
from ..experiment.analysis.tables import Analysis
from ..experiment.execution.provenance import describe_method
from ..experiment.execution.runner import Run
from ..storage.best import best_models
from .console import note, print_table


def print_plan(run: Run) -> None:
    plan, rows = run.plan, []
    to_run = len(run.pending(task for entry in plan.entries for task in plan.grid_tasks(entry)))
    sweeps = run.known_sweeps()[1]
    to_run += len(run.pending(task for sweep in sweeps for task in sweep.tasks))
    waiting = sum(map(plan.count_fits, plan.entries)) - sum(len(sweep.tasks) for sweep in sweeps)
    for entry in plan.entries:
        described = describe_method(entry)
        counts = (len(list(plan.grid_tasks(entry))), plan.count_fits(entry))
        rows.append((entry.label, " and ".join(entry.settings), described.sizes, described.tuning, *counts))
    training, test = plan.splitter.rows(plan.dataset, 0)
    print_table(
        f"{plan.config.name}: {plan.n_realizations} realisations of {len(training):,} training and {len(test):,} test "
        f"rows, into {run.folder}\n{len(run.results):,} tasks stored, {to_run:,} to run, and up to {waiting:,} more "
        f"once tuned; {run.pool.workers(run.task_bytes)} workers, each needing up to {gibibytes(run.task_bytes)}",
        ("method", "settings", "sizes", "tuning", "grid tasks", "fits"),
        rows,
    )


def print_outcome(run: Run, analysis: Analysis) -> None:
    tables, metric, name = analysis.tables, run.plan.metrics[0], run.plan.config.name
    best, rows = best_models(tables["summary"], tables.get("pairs"), metric), []
    parameters, stops = (tables[table].groupby(["method", "setting"], sort=False) for table in ("parameters", "stops"))
    for row in best.to_dict("records"):
        key = row["method"], row["setting"]
        score, size = _figure(row[f"mean_{metric}"]), row["size"]
        if "selected" in tables:
            chosen = tables["selected"].groupby(["method", "setting"]).get_group(key)
            score, size = _figure(chosen[metric].mean(skipna=False)), _figure(chosen["n_used"].mean(), ".0f")
        rows.append((*key, _values(parameters.get_group(key)), score, size, _usual_stop(stops.get_group(key))))
    title = f"{run.folder}: mean test {METRICS[metric].title}"
    if "selected" in tables:
        title += " at the size that each training set chose"
    elif best["chosen_on_test"].any():
        title += " at the best size, which is chosen on the test rows"
    print_table(title, ("method", "setting", "parameters", METRICS[metric].title, "size", "stopped at"), rows)
    for text in analysis.notes:
        note(f"{name}: {text}")
    note(f"{name}: ran {run.n_computed:,} tasks, and {len(run.tasks) - run.n_computed:,} were stored")


def _figure(value: float, form: str = ".4f") -> str:
    if pd.isna(value):
        return ""
    return f"{value:.4g}" if 0 < abs(value) < 0.01 else format(value, form)


def _values(used: pd.DataFrame) -> str:
    values = used.drop(columns=["method", "setting", "realization"]).dropna(axis=1).drop_duplicates()
    if len(values) > 1 and len(values.columns):
        return "varies"
    texts = []
    for name, value in values.iloc[0].items():
        shown = f"{value:g}" if isinstance(value, float) else value
        texts.append(f"{name.removeprefix('log2_')} 2^{shown}" if name.startswith("log2_") else f"{name} {shown}")
    return ", ".join(texts)


def _usual_stop(stops: pd.DataFrame) -> str:
    usual = stops.loc[stops["realizations"].idxmax()]
    return "" if pd.isna(usual["mean_size"]) else f"{usual['mean_size']:.0f}: {usual['reason']}"
