"""`kmpsvm share`."""

from collections.abc import Sequence
from pathlib import Path

import click

from .console import note, refusing
from .options import CONFIG_FOLDER, RESULTS

_SHOWN_NAMES = 5


@click.command("share")
@RESULTS
@click.argument("copy", metavar="NEW_FOLDER", type=click.Path(path_type=Path))
@click.option("--with-data", is_flag=True, help="Copy your data files too, and withhold nothing.")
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
        omitted = hand_over(folder, copy, with_data, config_folder)
    click.echo(copy)
    if code := sorted({file.name for file in copy.glob(f"**/{PLUGIN_COPIES}/**/*.py")}):
        note(f"note: it holds your code: {', '.join(code)}")
    if omitted.data:
        names = _few(omitted.data)
        note(f"note: it lacks your data, so `verify` needs {names} and --config-folder; --with-data copies it")
    if omitted.redacted:
        note(
            f"note: {_few(omitted.redacted)} may quote your data, so the copy withholds such values, and lacks the "
            f"figures and reports; `kmpsvm report {copy}` makes them afresh"
        )
    if omitted.edited_views:
        note(f"note: left out, as they have been edited: {_few(omitted.edited_views)}")


def _few(names: Sequence[object]) -> str:
    return ", ".join(map(str, names[:_SHOWN_NAMES])) + (" and others" if len(names) > _SHOWN_NAMES else "")
