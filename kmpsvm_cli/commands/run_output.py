"""What `kmpsvm run` shows: the plan and the closing table."""

import pandas as pd

from ..core.memory import gibibytes
from ..experiment.execution.provenance import describe_method, skipped_claims
from ..experiment.execution.runner import Run
from ..storage.results import PARAMETERS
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


def print_outcome(run: Run, tables: dict[str, pd.DataFrame]) -> None:
    rows = []
    by_sweep = {
        name: tables[name].groupby(["method", "setting"], sort=False) for name in ("summary", "parameters", "stops")
    }
    for key, curve in by_sweep["summary"]:
        best = curve.loc[curve["mean_accuracy"].idxmax()]
        used, stops = by_sweep["parameters"].get_group(key), by_sweep["stops"].get_group(key)
        values = used.reindex(columns=PARAMETERS).dropna(axis=1).drop_duplicates()
        setting = (
            ", ".join(
                f"{name.removeprefix('log2_')} {'2^' * (name != 'q')}{value:g}"
                for name, value in values.iloc[0].items()
            )
            if len(values) == 1
            else "varies"
        )
        end = stops.loc[stops["realizations"].idxmax()]
        rows.append(
            (
                *key,
                setting,
                f"{best['mean_accuracy']:.4f}",
                f"{best['mean_n_used']:.0f}",
                f"{end['mean_size']:.0f}: {end['reason']}",
            )
        )
    title = f"{run.folder}: mean test accuracy"
    if len(tables["summary"]) > len(rows):
        title += " at the best size, which is chosen on the test rows"
    print_table(title, ("method", "setting", "parameters", "accuracy", "size", "stopped at"), rows)
    for text in skipped_claims(run.plan, tables):
        note(f"{run.plan.config.name}: {text}")
    note(f"{run.plan.config.name}: ran {run.n_computed:,} tasks, and {len(run.tasks) - run.n_computed:,} were stored")
