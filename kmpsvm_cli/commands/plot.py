"""`kmpsvm plot`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from .console import refusing

if TYPE_CHECKING:
    from ..report.figures import Picture
    from ..storage.results import Results

FORMATS = ("png", "pdf", "svg")
RESULTS = click.argument("folder", metavar="RESULTS", type=click.Path(exists=True, file_okay=False, path_type=Path))


@click.command("plot")
@RESULTS
@click.option("--format", "formats", default="png", show_default=True, help="Any of png, pdf and svg, with commas.")
def command(folder: Path, formats: str) -> None:
    """Draw the figures of finished experiments.

    RESULTS is one experiment's folder, or a folder of them.
    """
    kinds = list(dict.fromkeys(kind.strip().lower() for kind in formats.split(",")))
    if unknown := [kind for kind in kinds if kind not in FORMATS]:
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(FORMATS)}", param_hint="--format")
    from ..storage.results import ResultsError, find_results

    with refusing(ResultsError):
        for results in find_results(folder):
            for picture in write_figures(results, kinds):
                click.echo(picture.file)


def write_figures(results: "Results", kinds: list[str]) -> list["Picture"]:
    from ..report.figures import NAMES, render_figures
    from ..storage.writing import write_atomically

    pictures = render_figures(results, kinds)
    folder = results.folder / "figures"
    folder.mkdir(exist_ok=True)
    write_atomically({picture.file: picture.data for picture in pictures})
    for name in NAMES - {picture.file.stem for picture in pictures}:  # drawn for an earlier config
        for kind in kinds:
            (folder / f"{name}.{kind}").unlink(missing_ok=True)
    return pictures
