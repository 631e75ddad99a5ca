"""`kmpsvm plot`."""

from pathlib import Path

import click

from .console import note_changes, refusing
from .options import FORCE_IN_FOLDER, RESULTS

FORMATS = ("png", "pdf", "svg")


@click.command("plot")
@RESULTS
@click.option("--format", "formats", help="Any of png, pdf and svg, with commas.  [default: png, or pdf for a column]")
@click.option("--column", is_flag=True, help="Draw for one column of a paper: 3.4 inches wide, with no heading.")
@click.option("--only", metavar="NAME,...", help="Draw only the figures of these names, such as ranks,accuracy.")
@FORCE_IN_FOLDER
def command(folder: Path, formats: str | None, column: bool, only: str | None, force: bool) -> None:
    """Draw the figures of finished experiments.

    RESULTS is one experiment's or study's folder, or a folder of them.
    """
    if formats is None:
        formats = "pdf" if column else "png"
    kinds = list(dict.fromkeys(kind.strip().lower() for kind in formats.split(",")))
    if unknown := [kind for kind in kinds if kind not in FORMATS]:
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(FORMATS)}", param_hint="--format")
    names = [name.strip() for name in only.split(",")] if only is not None else []
    from ..core.errors import ResultsError
    from ..storage.results import find_results
    from ..storage.views import Views, write_views
    from .drawing import draw_all, figure_names, warn_of_edits, with_their_sets

    with refusing(ResultsError):
        experiments, views = with_their_sets(find_results(folder)), []
        warn_of_edits(experiments)
        pictures = draw_all(experiments, kinds, column, names)
        drawn = {picture.file.stem.removesuffix("-column") for in_folder in pictures.values() for picture in in_folder}
        if lacking := [name for name in names if name not in drawn]:
            known = ", ".join(figure_names(experiments))
            raise click.BadParameter(f"these results have no figure {lacking[0]!r}, but {known}", param_hint="--only")
        for results in experiments:
            files = {picture.file: picture.data for picture in pictures[results.folder]}
            views.append(Views(results.folder, files, with_their_sets([results])))
        changes = write_views(views, force)
    for view in views:
        for file in view.files:
            click.echo(file)
    note_changes(changes)
