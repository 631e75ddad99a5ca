"""`kmpsvm share`."""

from pathlib import Path

import click

from .console import note, refusing
from .options import CONFIG_FOLDER, RESULTS


@click.command("share")
@RESULTS
@click.argument("copy", metavar="NEW_FOLDER", type=click.Path(path_type=Path))
@click.option("--with-data", is_flag=True, help="Copy your data files too.")
@CONFIG_FOLDER
def command(folder: Path, copy: Path, with_data: bool, config_folder: Path | None) -> None:
    """Copy results with their plug-ins, so that `verify` works on another machine.

    RESULTS is one experiment's or study's folder, or a folder of them. Like `run`, this runs the code of any plug-in
    that the results name.
    """
    from ..core.errors import ResultsError
    from ..experiment.verification.handover import hand_over
    from ..experiment.verification.recorded_plan import PLUGIN_COPIES

    with refusing(ResultsError):
        left_out = hand_over(folder, copy, with_data, config_folder)
    click.echo(copy)
    if code := sorted({file.name for file in copy.glob(f"**/{PLUGIN_COPIES}/**/*.py")}):
        note(f"note: it holds your code: {', '.join(code)}")
    if left_out:
        names = ", ".join(left_out[:5]) + " and others" * (len(left_out) > 5)
        note(f"note: it lacks your data, so `verify` needs {names} and --config-folder; --with-data copies it")
