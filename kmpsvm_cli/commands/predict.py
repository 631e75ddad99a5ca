"""`kmpsvm predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .console import note, refusing
from .file_options import INPUT, OUTPUT, check_output, reading_options

if TYPE_CHECKING:
    import numpy as np


@click.command("predict")
@click.argument("model_file", metavar="MODEL.json", type=INPUT)
@click.argument("data", type=INPUT)
@click.option("-o", "--output", type=OUTPUT, metavar="OUT.csv", help="[default: standard output]")
@click.option("--probabilities", "--proba", is_flag=True, help="Add a column for each class.")
@reading_options
def command(
    model_file: Path, data: Path, output: Path | None, probabilities: bool, labels: Path | None, **reading: Any
) -> None:
    """Predict a label for each row, as CSV.

    Columns are matched by name. If DATA has the label too, the accuracy goes to standard error.
    """
    if output:
        check_output(output, model_file, data, labels)
    import pandas as pd

    from ..core.columns import CategoryColumn
    from ..core.table_model import ModelError
    from ..datasets.errors import DataError, listed
    from ..datasets.matching import Layout, read_matching
    from ..datasets.options import ReadOptions
    from ..datasets.training import gap_notes
    from ..storage.model_file import load_model
    from ..storage.results import spreadsheet_safe
    from ..storage.writing import write_atomically

    with refusing(DataError, ModelError):
        model = load_model(model_file)
        numeric = {column.name: column.kind == "number" for column in model.columns}
        layout = Layout(model.file_columns, model.file_has_names, model.label, numeric)
        features, truth, notes = read_matching(data, layout, ReadOptions(**reading), labels)
        for column in model.columns:
            values = features[column.name]
            if isinstance(column, CategoryColumn) and len(new := values[column.positions(values) < 0].unique()):
                notes.append(f"categories of {column.name!r} that the model never saw: {listed(list(new))}")
        for text in notes + gap_notes(features):
            note(f"note: {text}")

        predicted = model.predict(features)
        table = pd.DataFrame({"prediction": predicted}).map(spreadsheet_safe)
        if probabilities:
            table[[f"probability_{name}" for name in model.classes]] = model.predict_proba(features)
        text = table.to_csv(index=False, float_format="%.9g", lineterminator="\n").encode(errors="replace")
        write_atomically({output: text}) if output else click.echo(text, nl=False)
        if truth is not None:
            _print_accuracy(predicted, truth, model.classes)


def _print_accuracy(predicted: "np.ndarray", truth: "np.ndarray", classes: list[str]) -> None:
    from ..datasets.errors import listed
    from ..datasets.meaning.classes import match_classes
    from ..datasets.table import GAPS

    labelled = [text not in GAPS for text in truth]
    if any(labelled):
        wanted = match_classes(truth[labelled], classes)
        if unknown := sorted(set(truth[labelled][wanted < 0])):
            note(f"note: labels that the model never saw count as errors: {listed(unknown)}")
        right = match_classes(predicted[labelled], classes) == wanted
        note(f"accuracy: {right.mean():.4f} ({right.sum():,} of {len(right):,} labelled rows)")
