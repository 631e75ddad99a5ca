"""`kmpsvm export`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .console import Refusal, note, note_kept, print_notices, refusing
from .options import DATA, FORCE, INPUT, OUTPUT, POSITIVE, THRESHOLD, check_positive, reading_options

if TYPE_CHECKING:
    from ..core.table_model import TableModel
    from ..export.probe_rows import UserTable


@click.command("export")
@click.argument("model_file", metavar="MODEL.json", type=INPUT)
@click.argument("data", type=DATA, nargs=-1)
@click.option("-o", "--output", type=OUTPUT, required=True, metavar="FILE", help="MODEL.h for C, or MODEL.onnx.")
@click.option(
    "--precision",
    type=click.Choice(["float", "double", "int8"]),
    help="int8 needs no floating point, and is the smallest.  [default: float if it is precise enough]",
)
@THRESHOLD
@POSITIVE
@click.option("--prefix", help="Begins every C symbol.  [default: kmpsvm]")
@click.option("--self-test", is_flag=True, help="Add a C function that checks a few answers on your board.")
@FORCE
@reading_options
def command(
    model_file: Path,
    data: tuple[Path, ...],
    output: Path,
    precision: str | None,
    threshold: float | None,
    positive: str | None,
    prefix: str | None,
    self_test: bool,
    force: bool,
    labels: Path | None,
    **read_options: Any,
) -> None:
    """Write a model as one C header, or as ONNX.

    The export is compared with the model on the rows of DATA, which is read as `predict` reads it, or else on made-up
    rows. If too many answers change, nothing is written. DATA does not change the model that is written.
    """
    if not data and (labels or any(value is not None for value in read_options.values())):
        raise click.UsageError("the options for reading a file need DATA")
    check_positive(positive, threshold)

    from ..core.errors import ModelError
    from ..core.notice import InputError
    from ..export.formats import ExportOptions, format_for
    from ..storage.model_file import load_model
    from ..storage.outputs import HEADER, ONNX, check_outputs
    from ..storage.writing import is_stream

    with refusing(InputError, ModelError):
        kind = ONNX if output.suffix.lower() == ".onnx" else HEADER
        outputs = check_outputs([(output, kind)], [model_file, *data, labels], force)
        write = format_for(output)
        model = load_model(model_file)
        alarm = None if threshold is None else model.alarm(threshold, positive)
        table = _read_table(model, data, labels, read_options) if data else None
        try:
            export = write(model, ExportOptions(precision, prefix, self_test, alarm, table))
        except ModelError as error:
            raise Refusal(f"{model_file}: {error}") from None
        note_kept(outputs.write({output: export.content}))

    unused = f", {len(model.unused)} of them unused" if model.unused else ""
    click.echo(f"vectors: {model.n_vectors}\ninputs: {len(model.inputs)}{unused}", err=is_stream(output))
    if alarm:
        rule = f"{model.classes[alarm.positive]!r} is given from a probability of {threshold:g} up"
        click.echo(f"threshold: {rule}", err=is_stream(output))
    for heading, text in export.facts.items():
        click.echo(f"{heading}: {text}", err=is_stream(output))
    print_notices(export.notices)
    note(f"wrote {output}")


def _read_table(
    model: "TableModel", data: Sequence[Path], labels: Path | None, read_options: dict[str, Any]
) -> "UserTable":
    import numpy as np

    from ..core.columns import GAPS
    from ..datasets.matching import Layout, match_file
    from ..datasets.options import ReadOptions
    from ..export.probe_rows import UserTable
    from ..fitting.predicting import recordings_in

    source, features, truth = match_file(data, Layout.of(model), ReadOptions(**read_options), labels)
    print_notices(source.notices)
    recordings = recordings_in(source, model, truth) if model.windowing else None
    if truth is not None and model.classes:
        truth = np.array([None if text in GAPS else text for text in truth], dtype=object)
    return UserTable(features, truth, recordings)
