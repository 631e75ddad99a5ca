"""`kmpsvm report`."""

from pathlib import Path

import click

from .console import note_removed, refusing
from .plot import RESULTS


@click.command("report")
@RESULTS
def command(folder: Path) -> None:
    """Write REPORT.md and REPORT.html, with a verdict on each claim.

    RESULTS is one experiment's folder, or a folder of them. The figures are drawn afresh, and each experiment's
    tables are written for LaTeX to tables/*.tex in its folder.
    """
    from ..report.content import describe
    from ..report.document import render_report
    from ..report.figures.catalogue import render_figures
    from ..report.latex import latex_files
    from ..storage.errors import ResultsError
    from ..storage.finding import find_results
    from ..storage.folder import Views, write_views

    with refusing(ResultsError):
        experiments = find_results(folder)
        views, sections = [], []
        for results in experiments:
            pictures = render_figures(results, ["png"])
            sections.append(describe(results, pictures))
            files = {picture.file: picture.data for picture in pictures}
            views.append(Views(results.folder, files | latex_files(results.folder, sections[-1].tables), [results]))
        files = render_report(folder, sections)
        removed = write_views([*views, Views(folder, files, experiments)])
    for file in files:
        click.echo(file)
    note_removed(removed)
