"""`kmpsvm export`."""

from pathlib import Path

import click

from .console import Refusal, note, refusing
from .file_options import INPUT, OUTPUT, check_output


@click.command("export")
@click.argument("model_file", metavar="MODEL.json", type=INPUT)
@click.option("-o", "--output", type=OUTPUT, required=True, metavar="MODEL.h", help="Where to write the header.")
@click.option("--prefix", default="kmpsvm", show_default=True, help="Begins every symbol.")
@click.option("--precision", type=click.Choice(["float", "double"]), help="[default: float if it is precise enough]")
def command(model_file: Path, output: Path, prefix: str, precision: str | None) -> None:
    """Write a model as one C99 header."""
    check_output(output, model_file)
    from ..core.table_model import ModelError
    from ..export.arithmetic import TOLERANCE
    from ..export.header import c_header
    from ..storage.model_file import load_model
    from ..storage.writing import write_atomically

    with refusing(ModelError):
        model = load_model(model_file)
        try:
            header = c_header(model, prefix, (precision,) if precision else ("float", "double"))
        except ModelError as error:
            raise Refusal(f"{model_file}: {error}") from None
        write_atomically({output: header.text.encode()})
    check = header.precision
    click.echo(
        f"vectors: {model.n_vectors}\ninputs: {len(model.inputs)}\n"
        f"size: {header.constant_bytes:,} bytes of numbers, in {check.real}\n"
        f"precision: on {check.probes:,} test inputs, scores are within {check.error:.1e} of the model's"
    )
    note(f"wrote {output}")
    if check.input_error > 10 * TOLERANCE:
        note(
            f"warning: a float cannot hold the inputs finely enough, which moves scores by up to "
            f"{check.input_error:.2g}; subtract a constant from columns that lie far from zero, and fit again"
        )
