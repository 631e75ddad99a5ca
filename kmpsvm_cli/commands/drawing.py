"""What `plot` and `report` share: checking the experiments' tables, and drawing them on all cores."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from joblib import Parallel, cpu_count, delayed, parallel_config

from ..report.document import Picture
from ..report.figures.catalogue import drawings, render_figures
from ..report.figures.drawing import house_style
from ..report.figures.reuse import stored_pictures
from ..storage.results import Results, inspect_tables
from ..storage.views import current_views
from .console import note
from .progress import progress

EXPERIMENTS_A_WORKER = 3  # at least, since starting one takes about as long as drawing an experiment
MOST_WORKERS = 8  # Each holds its own copy of the libraries.


def with_their_sets(found: Sequence[Results]) -> list[Results]:
    """Add each study's sets, since they have figures and pages too."""
    return [shown for results in found for shown in (*results.sets.values(), results)]


def warn_of_edits(experiments: Sequence[Results]) -> dict[Path, list[str]]:
    """Print and return the warnings for each folder, before the slow drawing. An edited study is refused."""
    warnings = {results.folder: inspect_tables(results) for results in experiments if not results.sets}
    for study in (results for results in experiments if results.sets):
        study.tables()
    for folder, texts in warnings.items():
        for text in texts:
            note(f"warning: {folder}: {text}")
    return warnings


def figure_names(experiments: Sequence[Results]) -> list[str]:
    """Return the names of the figures that these results have. Of a study's sets, the first stands for all."""
    later_sets = {results.folder for study in experiments for results in list(study.sets.values())[1:]}
    with house_style():
        shown = (results for results in experiments if results.folder not in later_sets)
        return sorted({drawing.name for results in shown for drawing in drawings(results)})


def pictures_for_report(experiments: Sequence[Results]) -> dict[Path, list[Picture]]:
    """Return the PNGs for each experiment's folder. Only those that are not there and up to date are drawn."""
    pictures = {}
    for results in experiments:
        if stored := stored_pictures(results, current_views(results.folder, with_their_sets([results]))):
            pictures[results.folder] = stored
    changed = [results for results in experiments if results.folder not in pictures]
    return pictures | (draw_all(changed, ["png"]) if changed else {})


def draw_all(
    experiments: Sequence[Results], formats: Sequence[str], column: bool = False, only: Collection[str] = ()
) -> dict[Path, list[Picture]]:
    """Draw the pictures for each experiment's folder: all of them, or `only` those of these names."""
    workers = max(1, min(cpu_count(), MOST_WORKERS, len(experiments) // EXPERIMENTS_A_WORKER))
    jobs = (delayed(render_figures)(results, formats, column, only) for results in experiments)
    pictures = {}
    # Folders may be relative, and joblib would reuse workers that began in another working directory.
    with (
        parallel_config("loky", inner_max_num_threads=1, initializer=os.chdir, initargs=(Path.cwd(),)),
        progress("drawing", len(experiments), 0) as advance,
    ):
        for results, drawn in zip(experiments, Parallel(workers, return_as="generator")(jobs), strict=True):
            pictures[results.folder] = drawn
            advance()
    return pictures
