"""Experiments from Python, over the same code as `kmpsvm run` and `kmpsvm plot`."""

import io
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from .commands.console import note_changes
from .commands.progress import progress
from .core.errors import ConfigError, ResultsError, suggestion
from .core.notice import Notice, as_key
from .experiment.execution.run import Run, RunOptions
from .experiment.execution.workers import LocalPool
from .experiment.planning import plan_experiment
from .report.figures.catalogue import drawings
from .report.figures.drawing import house_style
from .storage.layout import TABLES
from .storage.results import Results, inspect_tables, open_results


class LoadedResults(Results):
    """Each table is an attribute, as a DataFrame. A study also has its sets' tables, with the column `set`."""

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.startswith("_") or name == "run":  # Copying and unpickling ask before there is a record.
            raise AttributeError(name)
        if name in self.run.table_names():
            return self.table(name)
        if name in self._table_names():
            tables = {label: results.table(name) for label, results in self.sets.items()}
            return pd.concat(tables, names=["set", None]).reset_index("set").reset_index(drop=True)
        why = "this run has no such table" if name in TABLES else suggestion(name, self._table_names())
        raise AttributeError(f"{self.folder}: there is no {name!r}; {why}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._table_names()]

    def __repr__(self) -> str:
        return f"<results in {self.folder}, with the tables {', '.join(self._table_names())}>"

    @property
    def notes(self) -> list[str]:
        """The run's notes. A study's are followed by those of its sets, each after the set's name."""
        of_sets = [notice.about(name) for name, results in self.sets.items() for notice in results.run.notes]
        return [notice.sentence(as_key) for notice in (*self.run.notes, *of_sets)]

    def figure(self, name: str, column: bool = False) -> Figure:
        """Return the figure that `kmpsvm plot` writes under this name.

        With `column`, it fits one column of a paper.
        """
        names = []
        with house_style(column):
            for drawing in drawings(self):
                if drawing.name == name:
                    return _ready_to_show(drawing.figure)
                names.append(drawing.name)
        raise ResultsError(f"{self.folder}: there is no figure {name!r}; {suggestion(name, names)}")

    def _table_names(self) -> list[str]:
        names = (name for results in (self, *self.sets.values()) for name in results.run.table_names())
        return list(dict.fromkeys(names))


def run_experiment(
    config: str | Path | Mapping[str, Any],
    out: str | Path = "results",
    jobs: int | None = None,
    force: bool = False,
    recompute: bool = False,
    with_cells: bool = False,
) -> LoadedResults:
    """Run an experiment or a study, as `kmpsvm run` does, and return its results.

    `config` is the name of a shipped config, a YAML file, or a dict with the same keys. In a dict, a method may be a
    `Method` or a scikit-learn estimator, such as `SVC(C=3)` or a pipeline, or an estimator's class. A fit that fails
    gives a warning and a row in `failures`. The other arguments are the options of `kmpsvm run`.
    """
    if jobs is not None and jobs < 1:
        raise ConfigError("jobs: expected a number of workers from 1 up, or None for all cores")
    experiment = plan_experiment(config)
    run = Run(experiment, Path(out, experiment.config.name), LocalPool(jobs), RunOptions(force, recompute, with_cells))
    _warn(run.name, run.plan_notices())
    results = run.complete(progress)
    _warn(run.name, run.notices)
    note_changes(run.changes)
    return _loaded(results)


def load_results(folder: str | Path) -> LoadedResults:
    """Return the stored results of one experiment or study. A study's `sets` is a dict of its sets' results."""
    results = _loaded(open_results(Path(folder)))
    for experiment in results.sets.values() or [results]:
        _warn(str(experiment.folder), (Notice.plain(text, warning=True) for text in inspect_tables(experiment)))
    _warn(str(folder), results.run.notices("older-rules"))
    return results


def _loaded(stored: Results) -> LoadedResults:
    """Return the results with every table read, so that a later run into the same folder does not change them."""
    results = LoadedResults(stored.folder, stored.run, {name: _loaded(part) for name, part in stored.sets.items()})
    results.tables()
    return results


def _warn(name: str, notices: Iterable[Notice]) -> None:
    for notice in notices:
        if notice.warning:
            warnings.warn(f"{name}: {notice.sentence(as_key)}", stacklevel=3)


def _ready_to_show(figure: Figure) -> Figure:
    """Return the figure, drawn so that its ticks take the current style, and with a PNG for a notebook.

    A notebook needs the PNG unless pyplot is in use.
    """
    figure.draw_without_rendering()

    def picture() -> bytes:
        stream = io.BytesIO()
        figure.savefig(stream, format="png", dpi=100)
        return stream.getvalue()

    figure._repr_png_ = picture  # type: ignore[attr-defined]
    return figure
