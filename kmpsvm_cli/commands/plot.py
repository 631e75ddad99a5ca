"""`kmpsvm plot`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from .console import note, note_removed, refusing

if TYPE_CHECKING:
    from ..storage.results import Results

FORMATS = ("png", "pdf", "svg")
RESULTS = click.argument("folder", metavar="RESULTS", type=click.Path(exists=True, file_okay=False, path_type=Path))


@click.command("plot")
@RESULTS
@click.option("--format", "formats", help="Any of png, pdf and svg, with commas.  [default: png, or pdf for a column]")
@click.option("--column", is_flag=True, help="Draw for one column of a paper: 3.4 inches wide, with no heading.")
def command(folder: Path, formats: str | None, column: bool) -> None:
    """Draw the figures of finished experiments.

    RESULTS is one experiment's or study's folder, or a folder of them.
    """
    if formats is None:
        formats = "pdf" if column else "png"
    kinds = list(dict.fromkeys(kind.strip().lower() for kind in formats.split(",")))
    if unknown := [kind for kind in kinds if kind not in FORMATS]:
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(FORMATS)}", param_hint="--format")
    from ..report.figures.catalogue import render_figures
    from ..report.study.figures import study_pictures
    from ..storage.errors import ResultsError
    from ..storage.finding import find_results, find_studies
    from ..storage.folder import Views, write_views

    with refusing(ResultsError):
        experiments, views = find_results(folder), []
        warn_of_edits(experiments)
        for study in find_studies(folder):
            files = {picture.file: picture.data for picture in study_pictures(study, kinds, column)}
            views.append(Views(study.folder, files, [study, *study.sets]))
        for results in experiments:
            files = {picture.file: picture.data for picture in render_figures(results, kinds, column)}
            views.append(Views(results.folder, files, [results]))
        removed = write_views(views)
    for view in views:
        for file in view.files:
            click.echo(file)
    note_removed(removed)


def warn_of_edits(experiments: list["Results"]) -> dict[Path, list[str]]:
    """Before any drawing, which is slow. Returns the warnings for each folder."""
    from ..storage.inspection import inspect_tables

    warnings = {results.folder: inspect_tables(results) for results in experiments}
    for folder, texts in warnings.items():
        for text in texts:
            note(f"warning: {folder}: {text}")
    return warnings
