"""What `kmpsvm run` shows: the plan and the closing table."""

from collections.abc import Iterable, Sequence
from typing import Any

import click
import numpy as np
import pandas as pd

from ..core.memory import gibibytes
from ..core.notice import Notice, as_key
from ..evaluation.metrics import METRICS
from ..experiment.analysis.study import StudyAnalysis
from ..experiment.analysis.tables import Analysis
from ..experiment.execution.provenance import as_notice, describe_method, plan_notices
from ..experiment.execution.runner import Run
from ..experiment.execution.study_run import StudyRun
from ..storage.ranking import main_ranking
from .console import note, print_table
from .progress import progress

SHOWN_SIZES = 5
_SWEEP = ["method", "setting"]


def carry_out(run: Run | StudyRun, dry_run: bool) -> None:
    name = run.plan.config.name
    if isinstance(run, Run):
        print_notices(name, plan_notices(run.plan))
        if dry_run:
            print_plan(run)
        else:
            print_outcome(run, run.complete(progress))
        return
    for plan in run.plan.sets:
        print_notices(f"{name}/{plan.config.name}", plan_notices(plan))
    if dry_run:
        print_study_plan(run)
    else:
        print_study_outcome(run, run.complete(progress))


def print_plan(run: Run) -> None:
    plan, rows = run.plan, []
    to_run, waiting = _count_tasks(run)
    for entry in plan.entries:
        described = describe_method(entry)
        counts = (len(list(plan.grid_tasks(entry))), plan.count_fits(entry))
        rows.append((entry.label, " and ".join(entry.settings), described.swept, described.tuning, *counts))
    training, test = plan.splitter.rows(plan.dataset, 0)
    print_table(
        f"{plan.config.name}: {plan.n_realizations} realisations of {len(training):,} training and {len(test):,} test "
        f"rows, into {run.folder}\n{len(run.results):,} tasks stored, {to_run:,} to run, and up to {waiting:,} more "
        f"once tuned; {run.pool.workers(run.task_bytes)} workers, each needing up to {gibibytes(run.task_bytes)}",
        ("method", "settings", "sizes", "tuning", "grid tasks", "fits"),
        rows,
    )


def _count_tasks(run: Run) -> tuple[int, int]:
    """Those to run, and the most that wait for tuning."""
    run.want_grids()
    run.want_sweeps()
    fits = sum(map(run.plan.count_fits, run.plan.entries))
    return len(run.waiting), fits - sum(len(sweep.tasks) for sweep in run.known_sweeps[1])


def print_study_plan(study: StudyRun) -> None:
    rows = []
    for run in study.runs:
        training, test = run.plan.splitter.rows(run.plan.dataset, 0)
        to_run, waiting = _count_tasks(run)
        shape = (run.plan.n_realizations, len(training), len(test), len(run.plan.dataset.classes) or "")
        rows.append((run.plan.config.name, *shape, len(run.results), to_run, waiting))
    print_table(
        f"{study.plan.config.name}: {len(rows)} sets, into {study.folder}\n"
        f"{study.runs[0].pool.workers(study.task_bytes)} workers, each needing up to {gibibytes(study.task_bytes)}",
        ("set", "realisations", "training", "test", "classes", "tasks stored", "to run", "more once tuned"),
        rows,
    )
    entries = study.runs[0].plan.entries
    methods = [(entry.label, " and ".join(entry.settings), describe_method(entry).tuning) for entry in entries]
    print_table("The methods", ("method", "settings", "tuning"), methods)


def print_study_outcome(study: StudyRun, analysis: StudyAnalysis) -> None:
    name = study.plan.config.name
    if ranking := main_ranking(analysis.tables):
        places = zip(ranking.ranks["method"], ranking.ranks["mean_rank"], strict=True)
        rows = [(method, f"{rank:.2f}", ", ".join(ranking.behind(method))) for method, rank in places]
        title = f"{study.folder}: {ranking.title(study.plan.config.recorded_metrics[0])}"
        print_table(title, ("method", "mean rank", "significantly ahead of"), rows)
        click.echo(ranking.conclusion)
    print_notices(name, analysis.notes)
    _note_tasks(name, study.runs)


def _note_tasks(name: str, runs: Sequence[Run]) -> None:
    computed = sum(run.n_computed for run in runs)
    note(f"{name}: ran {computed:,} tasks, and {sum(len(run.tasks) for run in runs) - computed:,} were stored")


def print_notices(name: str, notices: Iterable[Notice]) -> None:
    for notice in notices:
        note(f"{'warning: ' if notice.warning else ''}{name}: {notice.sentence(as_key)}")


def print_outcome(run: Run, analysis: Analysis) -> None:
    """No figure here is a best over the test rows."""
    tables, metric, name = analysis.tables, run.plan.metrics[0], run.plan.config.name
    title = f"{run.folder}: mean test {METRICS[metric].title}"
    if "selected" in tables:
        title += " at the size that each training set chose"
        header, figures = [METRICS[metric].title, "size"], _at_chosen_sizes(tables["selected"], metric)
    elif tables["summary"]["n_sv"].notna().any():
        title += " by size; with `choose_size: true`, the training rows choose one"
        header, figures = _by_size(tables["summary"], metric)
    else:
        header, figures = [METRICS[metric].title, "size"], _at_chosen_sizes(tables["sweep"], metric)
    parameters, stops = (dict(list(tables[table].groupby(_SWEEP))) for table in ("parameters", "stops"))
    rows = [(*key, *cells, _values(parameters[key]), _usual_stop(stops[key])) for key, cells in figures.items()]
    print_table(title, ("method", "setting", *header, "parameters", "stopped at"), rows)
    print_notices(name, map(as_notice, analysis.notes))
    _note_tasks(name, [run])


def _at_chosen_sizes(models: pd.DataFrame, metric: str) -> dict[Any, list[str]]:
    means = models.groupby(_SWEEP, sort=False)[[metric, "n_used"]].mean(skipna=False)
    return {key: [_figure(row[metric]), _figure(row["n_used"], ",.0f")] for key, row in means.iterrows()}


def _by_size(summary: pd.DataFrame, metric: str) -> tuple[list[str], dict[Any, list[str]]]:
    """A few of the swept sizes, more of them small, and a column for the methods that have no size."""
    swept = np.sort(summary["n_sv"].dropna().unique())
    if len(swept) > SHOWN_SIZES:
        # The sizes that most methods have come first, and each method's largest is always shown.
        counts = summary["n_sv"].value_counts()
        common = np.sort(counts.index[counts == counts.max()])
        places = np.geomspace(1, len(common), SHOWN_SIZES).round().astype(int) - 1
        swept = np.union1d(common[places], summary.groupby("method")["n_sv"].max().dropna())
    sizes = [*swept, *([0] if summary["n_sv"].isna().any() else [])]
    figures = {}
    for key, curve in summary.fillna({"n_sv": 0}).groupby(_SWEEP, sort=False):
        figures[key] = list(map(_figure, curve.set_index("n_sv")[f"mean_{metric}"].reindex(sizes)))
    return [f"{size:,.0f}" if size else "no size" for size in sizes], figures


def _figure(value: float, form: str = ".4f") -> str:
    if pd.isna(value):
        return ""
    return f"{value:.4g}" if 0 < abs(value) < 0.01 else format(value, form)


def _values(used: pd.DataFrame) -> str:
    values = (
        used.drop(columns=["method", "setting", "realization", "n_sv"], errors="ignore")
        .dropna(axis=1)
        .drop_duplicates()
    )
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
