"""`kmpsvm fit`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .console import Refusal, note, print_doubts, refusing
from .file_options import FORCE, INPUT, OUTPUT, reading_options, training_options
from .scores_output import json_bytes

if TYPE_CHECKING:
    from ..core.table_model import TableModel
    from ..datasets.dataset import Dataset
    from ..datasets.matching import Layout
    from ..fitting.scores import Facts
    from ..fitting.training import FitSettings

IMAGES = (".png", ".pdf", ".svg")


@click.command("fit", short_help="Fit a tiny model to a table, and estimate how well it will do.")
@click.argument("data", type=INPUT, nargs=-1, required=True)
@click.option("-o", "--output", type=OUTPUT, required=True, metavar="MODEL.json", help="Where to write the model.")
@click.option("--vectors", type=click.IntRange(1, 1000), metavar="N", help="The size.  [default: smallest good one]")
@click.option(
    "--bytes", "budget", type=click.IntRange(0), metavar="N", help="The most that the int8 header's numbers may take."
)
@click.option("--no-quantiles", is_flag=True, help="Never even out skewed inputs, for a smaller header.")
@click.option("--balanced", is_flag=True, help="Weigh every class equally, however rare.")
@click.option(
    "--folds", type=click.IntRange(0, 100), metavar="N", help="For the estimate; 0 skips it.  [default: 5 or 3]"
)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), metavar="N", default=0, help="Seeds folds and samples.")
@click.option("--json", "report", type=OUTPUT, metavar="REPORT.json", help="Also write all that is printed.")
@click.option("--plot", type=OUTPUT, metavar="CURVE.png", help="Draw the score of each size that was tried.")
@FORCE
@reading_options
@training_options
def command(
    data: tuple[Path, ...],
    output: Path,
    vectors: int | None,
    budget: int | None,
    no_quantiles: bool,
    balanced: bool,
    folds: int | None,
    seed: int,
    report: Path | None,
    plot: Path | None,
    force: bool,
    labels: Path | None,
    **reading: Any,
) -> None:
    """Fit a tiny model that predicts a class or a number, and estimate how well it will do.

    DATA is CSV or other delimited text, a workbook, Parquet, a serial log, LIBSVM, ARFF, KEEL, .mat or .npz. Several
    files with no label column are one class each.
    """
    if folds == 1:
        raise click.BadParameter("cross-validation needs 2 or more, and 0 skips it", param_hint="--folds")
    if plot and plot.suffix.lower() not in IMAGES:
        raise click.BadParameter(f"the name must end in one of {', '.join(IMAGES)}", param_hint="--plot")
    if plot and vectors and not budget:
        raise click.BadParameter("it draws the sizes that were tried, and --vectors allows one", param_hint="--plot")
    from ..core.table_model import ModelError
    from ..datasets.errors import DataError
    from ..datasets.options import ReadOptions
    from ..datasets.training import read_dataset
    from ..fitting.training import FitSettings
    from ..storage.outputs import FIT_REPORT, MODEL, SIZE_CURVE, check_outputs

    with refusing(DataError, ModelError):
        check_outputs([(output, MODEL), (report, FIT_REPORT), (plot, SIZE_CURVE)], [*data, labels], force)
        dataset, layout = read_dataset(data, ReadOptions(**reading), labels)
        if balanced and not dataset.classes:
            raise Refusal(f"--balanced weighs classes, and {layout.label!r} is taken as a quantity; see --task")
        facts = _fit(dataset, layout, FitSettings(vectors, balanced, seed, not no_quantiles, budget), folds, output)
        if report:
            _write(report, json_bytes(facts))
        if plot:
            from ..fitting.size_figure import size_figure

            _write(plot, size_figure(facts, plot.suffix[1:].lower()))


def _fit(dataset: "Dataset", layout: "Layout", settings: "FitSettings", count: int | None, output: Path) -> "Facts":
    """Fit, save and cross-validate, printing each part as soon as it is known."""
    from ..evaluation.estimate import error_percentiles
    from ..fitting import summary
    from ..fitting.budget import fit_table
    from ..fitting.held_out import grouped, held_out_answers, plan_folds
    from . import fit_output
    from .progress import progress

    dataset, holdout = grouped(dataset)
    facts = summary.table_facts(dataset, layout, holdout)
    fit_output.print_table_facts(facts)

    fitted = fit_table(dataset, holdout, settings)
    facts |= summary.model_facts(fitted, settings)
    if settings.budget is not None:
        facts |= {"budget": settings.budget, "bytes": fitted.bytes}
        if facts["bytes"] > settings.budget:
            size = f" with --vectors {settings.size}" if settings.size else ""
            raise Refusal(
                f"no model of this table{size} fits in {settings.budget:,} bytes; "
                f"the smallest budget that does is --bytes {fitted.bytes}"
            )
    fit_output.print_model_facts(facts)
    model = fitted.model
    folds = [] if count == 0 else plan_folds(dataset, holdout, count, settings.seed)
    awaits_errors = bool(folds) and not dataset.classes  # A regressor stores its held-out errors, for intervals.
    if not awaits_errors:
        _save(model, layout, output)

    warnings: list[str] = []
    if folds:
        with progress("cross-validating", len(folds), 0) as advance:
            held, importance = held_out_answers(dataset, holdout, settings, folds, advance)
        if awaits_errors:
            percentiles = error_percentiles(held.outcome.predicted[:, 0] - held.outcome.truth, held.outcome.shares)
            _save(replace(model, error_percentiles=percentiles), layout, output)
        scores, warnings = summary.estimate_facts(dataset, holdout, held, importance, layout.label)
        facts |= {"folds": len(folds), **scores, "warnings": facts["warnings"] + warnings}
    if count != 0:
        fit_output.print_estimate(facts)
    print_doubts([], warnings)
    return facts


def _save(model: "TableModel", layout: "Layout", file: Path) -> None:
    from ..storage.model_file import model_bytes

    named = replace(model, label=layout.label, file_columns=list(layout.names), file_has_names=layout.named)
    _write(file, model_bytes(named))


def _write(file: Path, content: bytes) -> None:
    from ..storage.writing import write_atomically

    write_atomically({file: content})
    note(f"wrote {file}")
