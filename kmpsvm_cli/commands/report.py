"""`kmpsvm report`."""

from pathlib import Path

import click

from .console import note_changes, refusing
from .options import FORCE_IN_FOLDER, RESULTS


@click.command("report")
@RESULTS
@FORCE_IN_FOLDER
def command(folder: Path, force: bool) -> None:
    """Write REPORT.md and REPORT.html: the conclusion, the figures, and a verdict on each claim.

    RESULTS is one experiment's or study's folder, or a folder of them. Each gets a page of its own, with its
    figures, and its tables for LaTeX in tables/*.tex. Figures that are already up to date are not drawn again.
    """
    from ..core.errors import ResultsError
    from ..report.document import PAGE_FILES
    from ..report.experiment_page import experiment_page
    from ..report.front_page import front_page
    from ..report.latex import latex_files
    from ..storage.results import find_results
    from ..storage.views import Views, check_views, write_views
    from .drawing import pictures_for_report, warn_of_edits, with_their_sets

    with refusing(ResultsError):
        found = find_results(folder)
        experiments, reports = with_their_sets(found), [folder / name for name in PAGE_FILES]
        check_views([Views(folder, dict.fromkeys(reports, b""), experiments)], force)  # before the slow drawing
        edits = warn_of_edits(experiments)
        pictures = pictures_for_report(experiments)
        views = []
        for results in experiments:
            page = experiment_page(results, pictures[results.folder], edits.get(results.folder, ()))
            files = {picture.file: picture.data for picture in pictures[results.folder]}
            files |= latex_files(results.folder, page.tables) | page.files(results.folder)
            views.append(Views(results.folder, files, with_their_sets([results])))
        if found[0].folder != folder:
            front = front_page(found, pictures, edits) if len(found) > 1 else page  # One needs no summary.
            views.append(Views(folder, front.files(folder), experiments))
        changes = write_views(views, force)
    for file in reports:
        click.echo(file)
    note_changes(changes)
