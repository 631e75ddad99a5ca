"""What `plot` and `report` share: checking the experiments' tables, and drawing them on all cores."""

import os
from collections.abc import Sequence
from pathlib import Path

from joblib import Parallel, cpu_count, delayed, parallel_config

from ..report.document import Picture
from ..report.figures.catalogue import render_figures
from ..storage.results import Results, inspect_tables
from .console import note
from .progress import progress

EXPERIMENTS_A_WORKER = 3  # at least, since starting one takes about as long as drawing an experiment
MOST_WORKERS = 8  # Each holds its own copy of the libraries.


def with_their_sets(found: Sequence[Results]) -> list[Results]:
    """Each has figures and a page of its own."""
    return [each for results in found for each in (*results.sets.values(), results)]


def warn_of_edits(experiments: Sequence[Results]) -> dict[Path, list[str]]:
    """Before any drawing, which is slow. Returns the warnings for each folder. An edited study is refused."""
    warnings = {results.folder: inspect_tables(results) for results in experiments if not results.sets}
    for study in (results for results in experiments if results.sets):
        study.tables()
    for folder, texts in warnings.items():
        for text in texts:
            note(f"warning: {folder}: {text}")
    return warnings


def draw_all(experiments: Sequence[Results], formats: Sequence[str], column: bool = False) -> dict[Path, list[Picture]]:
    """The pictures for each experiment's folder."""
    workers = max(1, min(cpu_count(), MOST_WORKERS, len(experiments) // EXPERIMENTS_A_WORKER))
    jobs = (delayed(render_figures)(results, formats, column) for results in experiments)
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
