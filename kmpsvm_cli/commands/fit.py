"""`kmpsvm fit`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .console import note, note_kept, print_notices, refusing
from .options import DATA, FORCE, OUTPUT, reading_options, training_options

if TYPE_CHECKING:
    from ..fitting.steps import Examples, FitReport
    from ..training.trainer import FitSettings
    from ..training.window_length import WindowOption

IMAGES = (".png", ".pdf", ".svg")


def _window(_context: click.Context, _option: click.Parameter, text: str | None) -> "WindowOption | None":
    if text is None:
        return None
    if text == "file":
        return "file"
    if text == "auto":
        return "auto"
    if not text.isdecimal() or not 4 <= int(text) < 2**31:
        raise click.BadParameter("give a number of rows from 4 up, or the word file or auto")
    return int(text)


@click.command("fit", short_help="Fit a tiny model to a table or recordings, and estimate its score.")
@click.argument("data", type=DATA, nargs=-1, required=True)
@click.option("-o", "--output", type=OUTPUT, required=True, metavar="MODEL.json", help="Where to write the model.")
@click.option(
    "--window",
    callback=_window,
    metavar="ROWS|file|auto",
    help="Learn from statistics of this many rows of a recording at a time, or of each whole file. auto tries a few.",
)
@click.option("--vectors", type=click.IntRange(1, 1000), metavar="N", help="The size.  [default: smallest good one]")
@click.option(
    "--bytes",
    "budget",
    type=click.IntRange(0),
    metavar="N",
    help="The most for the int8 header's numbers, with a window's code.",
)
@click.option("--no-quantiles", is_flag=True, help="Never even out skewed inputs, for a smaller header.")
@click.option("--balanced", is_flag=True, help="Weigh every class equally, however rare.")
@click.option(
    "--folds", type=click.IntRange(0, 100), metavar="N", help="For the estimate; 0 skips it.  [default: 5 or 3]"
)
@click.option(
    "--scheme",
    default="auto",
    metavar="SCHEME",
    help="What is held out together, such as rows, copies or stretches; --group wins.  [default: auto]",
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
    window: "WindowOption | None",
    vectors: int | None,
    budget: int | None,
    no_quantiles: bool,
    balanced: bool,
    folds: int | None,
    scheme: str,
    seed: int,
    report: Path | None,
    plot: Path | None,
    force: bool,
    labels: Path | None,
    **read_options: Any,
) -> None:
    """Fit a tiny model that predicts a class or a number, and estimate how well it will do.

    DATA is CSV or other delimited text, a workbook, Parquet, a serial log, LIBSVM, ARFF, KEEL, .mat or .npz; or
    several such files, or a folder of them. Files with no label column take their class from their folder or name.
    """
    if folds == 1:
        raise click.BadParameter("cross-validation needs 2 or more, and 0 skips it", param_hint="--folds")
    if plot and plot.suffix.lower() not in IMAGES:
        raise click.BadParameter(f"the name must end in one of {', '.join(IMAGES)}", param_hint="--plot")
    if plot and vectors and not budget:
        raise click.BadParameter("it draws the sizes that were tried, and --vectors allows one", param_hint="--plot")
    from ..core.errors import ModelError
    from ..core.notice import InputError
    from ..datasets.options import ReadOptions
    from ..datasets.training import read_dataset
    from ..fitting.steps import prepare
    from ..storage.model_file import model_bytes
    from ..storage.outputs import FIT_REPORT, MODEL, SIZE_CURVE, check_outputs
    from ..training.trainer import FitSettings
    from .scores_output import json_bytes

    with refusing(InputError, ModelError):
        outputs = check_outputs([(output, MODEL), (report, FIT_REPORT), (plot, SIZE_CURVE)], [*data, labels], force)
        options = ReadOptions(**read_options)
        settings = FitSettings(vectors, balanced, seed, not no_quantiles, budget)
        dataset, layout = read_dataset(data, options, labels)
        examples = prepare(dataset, layout, window, scheme, options.group is not None, settings)
        found = _fit(examples, settings, folds)
        files = {output: model_bytes(found.model())}
        if report:
            files[report] = json_bytes(found.as_json())
        if plot:
            from ..fitting.size_figure import size_figure

            files[plot] = size_figure(found, plot.suffix[1:].lower())
        note_kept(outputs.write(files))
        for file in files:
            note(f"wrote {file}")


def _fit(examples: "Examples", settings: "FitSettings", count: int | None) -> "FitReport":
    """Fit and cross-validate, printing each part as soon as it is known."""
    from ..fitting.label_check import check_learnable
    from ..fitting.steps import FitReport, FoldPlan, train, with_estimate
    from .fit_output import print_estimate, print_examples, print_model
    from .progress import progress

    print_examples(examples)
    report = FitReport(examples, settings, train(examples, settings))
    print_model(report)
    if count == 0:  # A label that was only guessed must prove that it can be learnt, even if no estimate is wanted.
        holdout = examples.independent or examples.holdout
        report = replace(report, notices=tuple(check_learnable(examples.dataset, holdout, settings, report.fitted)))
    else:
        if folds := FoldPlan.of(examples, count, settings.seed):
            with progress("cross-validating", len(folds), 0) as advance:
                report = with_estimate(report, folds, advance)
        print_estimate(report)
    print_notices(report.notices)
    return report
