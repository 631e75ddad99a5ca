"""`kmpsvm report`."""

from pathlib import Path

import click

from .console import note_changes, refusing
from .options import FORCE_IN_FOLDER, RESULTS


@click.command("report")
@RESULTS
@FORCE_IN_FOLDER
def command(folder: Path, force: bool) -> None:
    """Write REPORT.md and REPORT.html, with a verdict on each claim.

    RESULTS is one experiment's or study's folder, or a folder of them. The figures are drawn afresh, and
    the tables are written for LaTeX to tables/*.tex in each one's folder.
    """
    from ..core.errors import ResultsError
    from ..report.content import describe
    from ..report.document import render_report
    from ..report.latex import latex_files
    from ..report.study.figures import study_pictures
    from ..report.study.page import describe_study
    from ..storage.folder import Views, check_views, write_views
    from ..storage.results import experiments_of, find_results
    from .drawing import draw_all, warn_of_edits

    with refusing(ResultsError):
        found = find_results(folder)
        experiments, studies = experiments_of(found), [results for results in found if results.sets]
        reports = dict.fromkeys([folder / "REPORT.md", folder / "REPORT.html"], b"")
        check_views([Views(folder, reports, [*experiments, *studies])], force)  # before the drawing, which is slow
        warnings = warn_of_edits(experiments)
        drawn = draw_all(experiments, ["png"])
        views, sections = [], {}
        for results in experiments:
            pictures = drawn[results.folder]
            sections[results.folder] = describe(results, pictures, warnings[results.folder])
            files = {picture.file: picture.data for picture in pictures}
            files |= latex_files(results.folder, sections[results.folder].tables)
            views.append(Views(results.folder, files, [results]))
        for study in studies:
            # Its sets would swamp the page, so each has a report in its own folder.
            of_sets = [sections.pop(results.folder) for results in study.sets.values()]
            for results, section in zip(study.sets.values(), of_sets, strict=True):
                views.append(Views(results.folder, render_report(results.folder, [section]), [results]))
            pictures = study_pictures(study, ["png"])
            sections[study.folder] = describe_study(study, pictures, of_sets)
            files = {picture.file: picture.data for picture in pictures}
            files |= latex_files(study.folder, sections[study.folder].tables)
            views.append(Views(study.folder, files, [study, *study.sets.values()]))
        files = render_report(folder, list(sections.values()))
        changes = write_views([*views, Views(folder, files, [*experiments, *studies])], force)
    for file in files:
        click.echo(file)
    note_changes(changes)
