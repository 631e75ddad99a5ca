"""The lines that `kmpsvm fit` prints, from the same records that --json writes."""

import math

import click

from ..core.notice import listed
from ..evaluation.metrics import METRICS
from ..fitting.scores import OperatingPoint
from ..fitting.steps import Examples, FitReport
from ..fitting.validation import DoubtfulLabels, Validation, leading_metric
from .console import print_notices
from .scores_output import aligned, confusion_table, decimals, metric_text, shown

MOST_INPUTS = 10


def print_examples(examples: Examples) -> None:
    dataset = examples.dataset
    click.echo(f"rows: {examples.n_rows:,}\nlabel: {examples.layout.label!r}")
    click.echo(f"{'channels' if dataset.windows else 'columns used'}: {len(dataset.input_names):,}")
    if dataset.windows:
        window = dataset.windows.windowing.window
        extent = "a whole recording" if window.whole else "a stretch"
        length = f" of {window.rows:,} rows" if window.rows else ""
        click.echo(f"windows: {len(dataset.labels):,}, each {extent}{length}")
    if dataset.stated.step:
        click.echo(f"step: {dataset.stated.step.description}")
    if counts := examples.class_counts:
        unit = " windows" if dataset.windows else ""
        click.echo("classes: " + ", ".join(f"{name!r} ({count:,}{unit})" for name, count in counts.items()))
    print_notices(examples.notices)


def print_model(report: FitReport) -> None:
    fitted, budget = report.fitted, report.settings.budget
    if fitted.model.windowing:
        chosen = fitted.model.windowing.description
        if len(fitted.family_scores) > 1:
            _print_statistics_tried(report, chosen)
        click.echo(f"measures: {chosen}")
    if len(fitted.tried) > 1:
        _print_sizes_tried(report)
    click.echo(f"vectors: {fitted.model.n_vectors}")
    if budget is not None:
        click.echo(f"bytes: {fitted.bytes:,} of {budget:,}, as `export` counts them for the int8 header")
    if fitted.left_out:
        click.echo(f"rows not learnt from, as their labels lie far from the rest: {len(fitted.left_out):,}")
    if unused := fitted.model.unused:
        click.echo(f"unused inputs ({len(unused):,} of {len(fitted.model.inputs):,}): {listed(unused)}")


def _print_statistics_tried(report: FitReport, chosen: str) -> None:
    scores = report.fitted.family_scores
    rows = [[name, decimals(score), "chosen" if name == chosen else ""] for name, score in scores.items()]
    click.echo(f"statistics tried, from the cheapest, with their held-out scores in tuning:\n{aligned(rows)}")


def _print_sizes_tried(report: FitReport) -> None:
    budget_columns = [] if report.settings.budget is None else ["inputs", "bytes"]
    rows = [["vectors", *budget_columns, report.tuning_metric.title, ""]]
    for size in report.fitted.tried:
        counts = (f"{count:,}" for count in (size.vectors, size.inputs, size.bytes) if count is not None)
        rows.append([*counts, decimals(size.score), "chosen" if size.chosen else ""])
    click.echo(f"sizes tried, with their held-out scores in tuning:\n{aligned(rows)}")


def print_estimate(report: FitReport) -> None:
    validation, dataset, holdout = report.validation, report.examples.dataset, report.examples.holdout
    title = METRICS[leading_metric(dataset)].title
    if report.if_independent:
        click.echo("if the rows are independent, as in a table that was only sorted, fit with --scheme rows to get:")
        _print_score(title, report.if_independent)
        click.echo("if the rows are a log, which this model and the rest of this report assume:")
    if validation is None:
        unit = {"rows": "row", "copies": "distinct row"}.get(holdout.scheme, "group")
        reason = f"no class has a second {unit}" if dataset.classes else f"there is no second {unit}"
        click.echo(f"cross-validated {title}: unknown, as {reason} to hold out")
        return
    if report.within_recordings:
        click.echo(f"{title} on a new recording: unknown, as a class was recorded only once")
        click.echo(f"{title} within these recordings: {decimals(validation.score.estimate)}, which may be drift alone")
    else:
        _print_score(title, validation)
    if validation.doubtful_labels:
        _print_doubtful_labels(title, validation.doubtful_labels)
    if validation.stream:
        click.echo("\n".join(validation.stream.lines(report.seconds_a_row)))
    click.echo(f"held out: {holdout.description}")
    on_examples = "on held-out windows" if dataset.windows else "on held-out rows"
    _print_metrics(validation, "within these recordings" if report.within_recordings else on_examples)
    if validation.confusion:
        click.echo(confusion_table(validation.confusion))
    if validation.thresholds:
        _print_thresholds(validation.thresholds)
    _print_importance(validation, set(report.fitted.model.unused), "a channel" if dataset.windows else "an input")


def _print_score(title: str, validation: Validation) -> None:
    score = validation.score
    low, high = score.interval
    click.echo(  # Rounding outwards never shows more certainty than there is.
        f"cross-validated {title}: {decimals(score.estimate)} ± {max(score.standard_error, 0.001):.3f} "
        f"(standard error; {validation.folds} folds, each tuned afresh)\n"
        f"95% interval: {math.floor(1000 * low) / 1000:.3f} to {math.ceil(1000 * high) / 1000:.3f}"
    )


def _print_doubtful_labels(title: str, doubtful: DoubtfulLabels) -> None:
    score, count = doubtful.score_without, len(doubtful.places)
    labels = "the label" if count == 1 else f"the {count:,} labels"
    click.echo(
        f"{title} without {labels} that no other row foretells, and that may be mistyped: "
        f"{decimals(score.estimate)} ± {max(score.standard_error, 0.001):.3f}"
    )
    for place in doubtful.places[:MOST_INPUTS]:
        click.echo(f"  {place}")


def _print_metrics(validation: Validation, where: str) -> None:
    rows = [["", "model", "guess"]]
    for name, score in validation.scores.items():
        values = score.estimate, validation.guessing.get(name)
        rows.append([METRICS[name].title, *(metric_text(name, value) for value in values)])
    guess = "the largest class" if validation.confusion else "the mean"
    click.echo(f"scores {where}, beside always guessing {guess}:\n{aligned(rows)}")


def _print_thresholds(points: list[OperatingPoint]) -> None:
    rows = [[f"{point.threshold:g}", decimals(point.recall), decimals(point.precision)] for point in points]
    rare = points[0].positive
    click.echo(f"{rare!r} is rare; to find more of it, give `predict` or `export` --positive {rare!r} --threshold P:")
    click.echo(aligned([["P", "recall", "precision"], *rows]))


def _print_importance(validation: Validation, unused: set[str], what: str) -> None:
    if rows := [[shown(name), decimals(lost)] for name, lost in validation.importance.items() if name not in unused]:
        more = f"\n  and {len(rows) - MOST_INPUTS:,} more, which --json lists" if len(rows) > MOST_INPUTS else ""
        click.echo(f"importance (the {METRICS[validation.metric].title} lost when {what} is scrambled):")
        click.echo(aligned(rows[:MOST_INPUTS]) + more)
