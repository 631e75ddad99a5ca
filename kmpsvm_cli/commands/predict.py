"""`kmpsvm predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .console import note, print_doubts, refusing
from .file_options import FORCE, INPUT, OUTPUT, reading_options
from .scores_output import amount, confusion_table, json_bytes

if TYPE_CHECKING:
    import pandas as pd

    from ..fitting.scores import Facts


def _per_cent(_context: click.Context, _option: click.Parameter, level: float | None) -> int | None:
    if level is None:
        return None
    level = round(100 * level if level < 1 else level, 9)
    if level not in range(1, 100):
        raise click.BadParameter("give a whole percentage up to 99, as 90 or 0.9")
    return int(level)


def _probability(_context: click.Context, _option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 <= value <= 1:  # click's FloatRange lets NaN through.
        raise click.BadParameter("give a probability from 0 to 1")
    return value


@click.command("predict")
@click.argument("model_file", metavar="MODEL.json", type=INPUT)
@click.argument("data", type=INPUT)
@click.option("-o", "--output", type=OUTPUT, metavar="OUT.csv", help="[default: standard output]")
@click.option("--probabilities", is_flag=True, help="Add a column for each class.")
@click.option(
    "--threshold",
    type=float,
    callback=_probability,
    metavar="P",
    help="Of two classes, predict the positive one if its probability is at least P.",
)
@click.option("--positive", metavar="CLASS", help="The class that --threshold is for.  [default: the second]")
@click.option(
    "--interval",
    type=float,
    is_flag=False,
    flag_value=90,
    callback=_per_cent,
    metavar="[PERCENT]",
    help="For a number, add the bounds that hold this share of new rows; 90 if none is given.",
)
@click.option("--unfamiliar", "mark", is_flag=True, help="Add a column: 1 if a row is far from all training data.")
@click.option("--json", "report", type=OUTPUT, metavar="REPORT.json", help="Also write the scores and warnings.")
@FORCE
@reading_options
def command(
    model_file: Path,
    data: Path,
    output: Path | None,
    probabilities: bool,
    threshold: float | None,
    positive: str | None,
    interval: int | None,
    mark: bool,
    report: Path | None,
    force: bool,
    labels: Path | None,
    **reading: Any,
) -> None:
    """Predict a label for each row, as CSV.

    Columns are matched by name. If DATA has the label too, the scores go to standard error.
    """
    if positive is not None and threshold is None:
        raise click.BadParameter("it names the class for --threshold, which is missing", param_hint="--positive")
    from ..core.table_model import ModelError
    from ..datasets.errors import DataError
    from ..datasets.matching import Layout, match_file
    from ..datasets.options import ReadOptions
    from ..fitting.predicting import Request, prediction_facts, predictions
    from ..storage.model_file import load_model
    from ..storage.outputs import PREDICTION_REPORT, PREDICTIONS, check_outputs
    from ..storage.writing import write_atomically

    with refusing(DataError, ModelError):
        check_outputs([(output, PREDICTIONS), (report, PREDICTION_REPORT)], [model_file, data, labels], force)
        model, request = load_model(model_file), Request(probabilities, threshold, positive, interval, mark)
        request.check(model)
        source, features, truth = match_file(data, Layout.of(model), ReadOptions(**reading), labels)
        table = predictions(model, features, request)
        facts = prediction_facts(model, features, request, table, truth)
        facts |= {"notes": source.notes + facts["notes"], "warnings": source.warnings + facts["warnings"]}
        print_doubts(facts["notes"], facts["warnings"])

        text = _csv(table if mark else table.drop(columns="unfamiliar"), bool(model.classes))
        files = {output: text} if output else {}
        write_atomically(files | ({report: json_bytes(facts)} if report else {}))
        if not output:
            click.echo(text, nl=False)
        if "labelled_rows" in facts:
            _print_scores(facts, interval)


def _csv(table: "pd.DataFrame", has_classes: bool) -> bytes:
    from ..storage.spreadsheet import spreadsheet_safe

    if has_classes:
        table = table.assign(prediction=table["prediction"].map(spreadsheet_safe))
    digits = "%.9g" if has_classes else "%.15g"  # A quantity may be a small change in a large number.
    return table.to_csv(index=False, float_format=digits, lineterminator="\n").encode(errors="replace")


def _print_scores(facts: "Facts", interval: int | None) -> None:
    rows = f"{facts['labelled_rows']:,} labelled rows"
    if "accuracy" in facts:
        note(f"accuracy: {facts['accuracy']:.4f} ({facts['right']:,} of {rows})\n{confusion_table(facts)}")
        return
    r2 = "unknown, as the label does not vary" if facts["r2"] is None else f"{facts['r2']:.4f}"
    note(f"R²: {r2} ({rows})\nRMSE: {amount(facts['rmse'])}\nMAE: {amount(facts['mae'])}")
    if interval:
        note(f"within the {interval}% interval: {facts['covered']:.1%}")
