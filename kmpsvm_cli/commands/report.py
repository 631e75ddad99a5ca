"""`kmpsvm report`."""

from pathlib import Path

import click

from .console import refusing
from .plot import RESULTS, write_figures


@click.command("report")
@RESULTS
def command(folder: Path) -> None:
    """Write REPORT.md and REPORT.html, with a verdict on each claim.

    RESULTS is one experiment's folder, or a folder of them. The figures are drawn afresh.
    """
    from ..report.content import describe
    from ..report.document import render_report
    from ..storage.results import ResultsError, find_results
    from ..storage.writing import write_atomically

    with refusing(ResultsError):
        sections = [describe(results, write_figures(results, ["png"])) for results in find_results(folder)]
        files = render_report(folder, sections)
        write_atomically(files)
    for file in files:
        click.echo(file)
