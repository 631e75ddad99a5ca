"""What `kmpsvm run` shows: the plan and the closing table."""

from collections.abc import Iterable
from typing import Any

import click
import numpy as np
import pandas as pd

from ..core.memory import gibibytes
from ..core.notice import Notice, as_key
from ..evaluation.metrics import METRICS
from ..experiment.execution.provenance import describe_method
from ..experiment.execution.run import Run
from ..storage.ranking import leaders_table, main_ranking, rankings_by_size
from ..storage.results import Results
from .console import note, print_table

NO_SIZE = 0  # stands for the size of a method that has none
SHOWN_SIZES = 5
_SWEEP = ["method", "setting"]


def print_run_notices(name: str, notices: Iterable[Notice]) -> None:
    for notice in notices:
        note(f"{'warning: ' if notice.warning else ''}{name}: {notice.sentence(as_key)}")


def print_plan(run: Run) -> None:
    sets = []
    for work in run.sets:
        plan = work.plan
        work.queue_grids()  # This loads the stored tasks, and runs none.
        work.queue_sweeps()
        n_fits = sum(map(plan.count_fits, plan.entries))
        _, sweeps = work.known_sweeps
        n_known = sum(len(sweep.tasks) for sweep in sweeps)
        later = n_fits - n_known
        training, test = plan.splits[0]
        counts = plan.n_realizations, len(training), len(test), len(work.results), len(work.waiting), later
        sets.append((plan.config.name, len(plan.dataset.classes) or "", *(f"{count:,}" for count in counts)))
    extent = f"{len(sets)} sets" if len(sets) > 1 else "one set"
    print_table(
        f"{run.name}: {extent}, into {run.folder}\n"
        f"{run.pool.workers(run.task_bytes)} workers, each needing up to {gibibytes(run.task_bytes)}",
        ("set", "classes", "realisations", "training", "test", "tasks stored", "to run", "more once tuned"),
        sets,
    )
    plan = run.sets[0].plan
    records = [describe_method(entry, plan) for entry in plan.entries]
    methods = [
        (entry.label, " and ".join(map(record.setting_in_words, entry.settings)), record.swept, entry.tuning)
        for entry, record in zip(plan.entries, records, strict=True)
    ]
    print_table("The methods", ("method", "settings", "sizes", "tuning"), methods)


def print_outcome(run: Run, results: Results) -> None:
    if results.sets:
        _print_ranks(results)
    else:
        _print_scores(results)
    print_run_notices(run.name, run.notices)
    computed = sum(work.n_computed for work in run.sets)
    stored = sum(len(work.tasks) for work in run.sets) - computed
    note(f"{run.name}: ran {computed:,} tasks, and reused {stored:,} that were stored")


def _print_ranks(study: Results) -> None:
    tables = study.tables()
    if len(rankings := rankings_by_size(tables)) > 1:
        sized = [label for label, method in study.run.methods.items() if method.sizes]
        labels = {label: label for label in study.run.methods}
        print_table(f"{study.folder}: who is ahead at each size", *leaders_table(rankings, labels, sized))
    if ranking := main_ranking(tables):
        places = zip(ranking.ranks["method"], ranking.ranks["mean_rank"], strict=True)
        rows = [(method, f"{rank:.2f}", ", ".join(ranking.beaten_by(method))) for method, rank in places]
        title = f"{study.folder}: {ranking.title(study.run.metrics[0])}"
        print_table(title, ("method", "mean rank", "significantly ahead of"), rows)
        click.echo(ranking.conclusion)


def _print_scores(results: Results) -> None:
    """Print each method's mean test score. No figure is a best over the test rows."""
    summary, metric = results.table("summary"), results.run.metrics[0]
    title = f"{results.folder}: mean test {METRICS[metric].title}"
    if results.has("selected"):
        title += " at the size that each training set chose"
        header, figures = [METRICS[metric].title, "size"], _at_chosen_sizes(results.table("selected"), metric)
    elif summary["n_sv"].notna().any():
        title += " by size; with `choose_size: true`, the training rows choose one"
        header, figures = _by_size(summary, metric)
    else:
        header, figures = [METRICS[metric].title, "size"], _at_chosen_sizes(results.table("sweep"), metric)
    parameters = dict(list(results.table("parameters").groupby(_SWEEP)))
    stops = dict(list(results.table("stops").groupby(_SWEEP)))
    rows = []
    for (label, setting), cells in figures.items():
        name = results.run.methods[label].setting_in_words(setting)
        rows.append(
            (label, name, *cells, _parameters_text(parameters[label, setting]), _usual_stop(stops[label, setting]))
        )
    print_table(title, ("method", "setting", *header, "parameters", "stopped at"), rows)


def _at_chosen_sizes(models: pd.DataFrame, metric: str) -> dict[Any, list[str]]:
    means = models.groupby(_SWEEP, sort=False)[[metric, "n_used"]].mean(skipna=False)
    return {key: [_figure(row[metric]), _figure(row["n_used"], ",.0f")] for key, row in means.iterrows()}


def _by_size(summary: pd.DataFrame, metric: str) -> tuple[list[str], dict[Any, list[str]]]:
    """Return the header and each sweep's scores at a few sizes, more of them small.

    Methods that have no size get a column of their own.
    """
    swept = np.sort(summary["n_sv"].dropna().unique())
    if len(swept) > SHOWN_SIZES:
        # The sizes that most methods have come first, and each method's largest is always shown.
        counts = summary["n_sv"].value_counts()
        common = np.sort(counts.index[counts == counts.max()])
        places = np.geomspace(1, len(common), SHOWN_SIZES).round().astype(int) - 1
        swept = np.union1d(common[places], summary.groupby("method")["n_sv"].max().dropna())
    sizes = [*swept, NO_SIZE] if summary["n_sv"].isna().any() else list(swept)
    figures = {}
    for key, curve in summary.fillna({"n_sv": NO_SIZE}).groupby(_SWEEP, sort=False):
        figures[key] = list(map(_figure, curve.set_index("n_sv")[f"mean_{metric}"].reindex(sizes)))
    return [f"{size:,.0f}" if size != NO_SIZE else "no size" for size in sizes], figures


def _figure(value: float, form: str = ".4f") -> str:
    if pd.isna(value):
        return ""
    return f"{value:.4g}" if 0 < abs(value) < 0.01 else format(value, form)


def _parameters_text(used: pd.DataFrame) -> str:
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
