"""`kmpsvm predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .console import note, note_kept, print_notices, refusing
from .options import DATA, FORCE, INPUT, OUTPUT, POSITIVE, THRESHOLD, check_positive, reading_options

if TYPE_CHECKING:
    import pandas as pd

    from ..fitting.predicting import Scored


def _per_cent(_context: click.Context, _option: click.Parameter, level: float | None) -> int | None:
    if level is None:
        return None
    level = round(100 * level if level < 1 else level, 9)
    if level not in range(1, 100):
        raise click.BadParameter("give a whole percentage up to 99, as 90 or 0.9")
    return int(level)


@click.command("predict")
@click.argument("model_file", metavar="MODEL.json", type=INPUT)
@click.argument("data", type=DATA, nargs=-1, required=True)
@click.option("-o", "--output", type=OUTPUT, metavar="OUT.csv", help="[default: standard output]")
@click.option("--probabilities", is_flag=True, help="Add a column for each class.")
@click.option("--spot", is_flag=True, help="With a model of clips, write a line for each event in long recordings.")
@THRESHOLD
@POSITIVE
@click.option(
    "--interval",
    type=float,
    is_flag=False,
    flag_value=90,
    callback=_per_cent,
    metavar="[PERCENT]",
    help="For a number, add the bounds that hold this share of new rows; 90 if none is given.",
)
@click.option(
    "--unfamiliar/--no-unfamiliar",
    "mark",
    default=True,
    help="Whether to write the column that is 1 where a row is unlike all training data.  [default: write it]",
)
@click.option("--json", "report", type=OUTPUT, metavar="REPORT.json", help="Also write the scores and warnings.")
@FORCE
@reading_options
def command(
    model_file: Path,
    data: tuple[Path, ...],
    output: Path | None,
    probabilities: bool,
    spot: bool,
    threshold: float | None,
    positive: str | None,
    interval: int | None,
    mark: bool,
    report: Path | None,
    force: bool,
    labels: Path | None,
    **read_options: Any,
) -> None:
    """Predict a label for each row, or for each window if the model has one, as CSV.

    DATA is files or a folder. Columns are matched by name. If it has the label too, the scores go to standard error.
    """
    check_positive(positive, threshold)

    from ..core.errors import ModelError
    from ..core.notice import InputError
    from ..datasets.matching import Layout, match_file
    from ..datasets.options import ReadOptions
    from ..fitting.predicting import PredictOptions, predict
    from ..storage.model_file import load_model
    from ..storage.outputs import PREDICTION_REPORT, PREDICTIONS, check_outputs
    from .scores_output import json_bytes

    with refusing(InputError, ModelError):
        wanted = [(output, PREDICTIONS), (report, PREDICTION_REPORT)]
        outputs = check_outputs(wanted, [model_file, *data, labels], force)
        model = load_model(model_file)
        alarm = None if threshold is None else model.alarm(threshold, positive)
        options = PredictOptions(probabilities, alarm, interval, spot)
        options.check(model)
        source, features, truth = match_file(data, Layout.of(model), ReadOptions(**read_options), labels)
        found = predict(model, source, features, truth, options)
        print_notices(found.notices)

        text = _csv(found.table if mark else found.table.drop(columns="unfamiliar"), bool(model.classes))
        files = {output: text} if output else {}
        if report:
            files[report] = json_bytes(found.as_json())
        note_kept(outputs.write(files))
        if not output:
            click.echo(text, nl=False)
        if found.scored:
            examples = "windows" if model.windowing else "rows"
            _print_scores(found.scored, "events" if spot else examples, interval)


def _csv(table: "pd.DataFrame", has_classes: bool) -> bytes:
    from ..storage.spreadsheet import spreadsheet_safe

    texts = table.select_dtypes(exclude="number")
    table = table.assign(**{name: texts[name].map(spreadsheet_safe) for name in texts})
    digits = "%.9g" if has_classes else "%.15g"  # A quantity may be a small change in a large number.
    return table.to_csv(index=False, float_format=digits, lineterminator="\n").encode(errors="replace")


def _print_scores(scored: "Scored", units: str, interval: int | None) -> None:
    from ..evaluation.metrics import METRICS
    from .scores_output import confusion_table, metric_text

    others, rows = dict(scored.metrics), f"{scored.labelled_rows:,} labelled {units}"
    if scored.confusion:
        note(f"accuracy: {others.pop('accuracy'):.4f} ({scored.right:,} of {rows})")
    elif "r2" in others:
        note(f"R²: {others.pop('r2'):.4f} ({rows})")
    else:
        note(f"R²: unknown, as the label does not vary ({rows})")
    for name, value in others.items():
        note(f"{METRICS[name].title}: {metric_text(name, value)}")
    if scored.confusion:
        note(confusion_table(scored.confusion))
    if interval:
        note(f"within the {interval}% interval: {scored.covered:.1%}")
