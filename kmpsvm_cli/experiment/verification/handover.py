"""Copying results for someone else, with what `kmpsvm verify` needs on their machine and nothing more."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from ...core.errors import ResultsError
from ...storage.folder import results_files
from ...storage.migrations import FORMAT_VERSION
from ...storage.ownership import LOCAL, SHARED, Ledger
from ...storage.results import REMEDY, Results, experiments_of, find_results, open_results
from ...storage.views import current_views
from ...storage.writing import is_taken
from ..execution.redaction import Redaction, is_private
from ..plan import Plan
from .comparing import Finding, Unverifiable
from .recorded_plan import DATA_COPIES, DATA_PATHS, PLUGIN_COPIES, restore_plan

_DRAFT = re.compile(r"\.kmpsvm-share\.(?P<process>\d+)\.partial")


@dataclass(frozen=True)
class Omissions:
    """What a copy lacks, for the user to be told."""

    data: list[str]  # the data files and folders, as the configs name them
    redacted: list[Path]  # the results whose notes and tables were copied without the cells that they may hold
    edited_views: list[Path]  # the figures and pages that the user has changed


def hand_over(folder: Path, copy: Path, with_data: bool, config_folder: Path | None) -> Omissions:
    """Make the whole copy or none of it."""
    if is_taken(copy):
        raise FileExistsError(f"{copy}: this exists already; name a new folder")
    found = find_results(folder)
    experiments = experiments_of(found)
    everything = [*experiments, *(results for results in found if results.sets)]  # A study comes after its sets.
    for results in everything:
        _refuse_changed_files(results)
    plans = {results.folder: _unchanged_plan(results, config_folder) for results in experiments}
    redactions = {} if with_data else _needed_redactions(everything, plans)
    as_they_are = [results for results in everything if results.folder not in redactions]
    edited_views = []
    with _drafted(copy) as draft:
        for results in everything:
            place = draft / results.folder.relative_to(folder)
            if results.folder in redactions:
                _write_redacted(results, redactions[results.folder], place)
            else:
                edited_views += _copy_our_files(results.folder, as_they_are, place)
        if found[0].folder != folder:  # It may hold a report on all the experiments in it.
            edited_views += _copy_our_files(folder, as_they_are, draft)
        for source, plan in plans.items():
            _copy_inputs(plan, with_data, draft / source.relative_to(folder))
    data = {name for plan in plans.values() for name in plan.config.dataset.paths.values()}
    return Omissions([] if with_data else sorted(data), list(redactions), edited_views)


def _refuse_changed_files(results: Results) -> None:
    """Refuse results with a changed table. A damaged one could not be verified, and an edited one may hold anything."""
    results.tables()
    ledger = Ledger(results.folder)
    files = [results.folder / results.run.file_name, *map(results.file, results.run.table_names())]
    changed = [file for file in files if ledger.is_edited(file.name)]
    changed += [results.file(name) for name in results.run.tables if not results.is_as_written(name)]
    if changed:
        fault = "it has been changed since the run" if changed[0].exists() else "it is missing"
        raise ResultsError(f"{changed[0]}: {fault}; {REMEDY}")


def _unchanged_plan(results: Results, config_folder: Path | None) -> Plan:
    """Return the results' plan, and refuse if its code or data has changed, as a copy could then not be verified."""
    finding = Finding(results.folder)
    try:
        plan = restore_plan(results, config_folder, finding)
    except Unverifiable as error:
        raise ResultsError(f"{results.folder}: {error}") from None
    if plan is None or finding.problems:
        raise ResultsError(f"{results.folder}: {finding.problems[0]}; run the config again")
    return plan


def _needed_redactions(everything: Sequence[Results], plans: Mapping[Path, Plan]) -> dict[Path, Redaction]:
    """Return one for each folder that may hold cells, as it was run with --with-cells or by an earlier release."""
    redactions = {}
    for results in everything:
        experiments = experiments_of([results])
        private = [plans[experiment.folder] for experiment in experiments if is_private(plans[experiment.folder])]
        if any(plan.config.regions for plan in private):
            raise ResultsError(
                f"{results.file('points')}: this holds rows of your data; give --with-data, or run without `regions`"
            )
        if private and any(part.run.holds_cells for part in (results, *experiments)):
            redactions[results.folder] = Redaction(private)
    return redactions


@contextmanager
def _drafted(copy: Path) -> Iterator[Path]:
    """Yield a hidden folder, which becomes the copy if all goes well. The drafts of killed commands are cleared."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    for old in copy.parent.glob(".kmpsvm-share.*"):
        if name := _DRAFT.fullmatch(old.name):
            process = int(name["process"])
            if process == os.getpid() or not psutil.pid_exists(process):
                shutil.rmtree(old, ignore_errors=True)
    draft = copy.with_name(f".kmpsvm-share.{os.getpid()}.partial")
    draft.mkdir()
    try:
        yield draft
        draft.rename(copy)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _write_redacted(results: Results, redaction: Redaction, place: Path) -> None:
    """Write the record and the tables afresh, in today's format. Figures and pages may show cells, and stay behind."""
    tables = {name: table for name, table in results.tables().items() if results.has(name) or len(table)}
    changes: dict[str, object] = {"format_version": FORMAT_VERSION}
    if results.sets:
        changes["sets"] = {name: open_results(place / name).fingerprint() for name in results.sets}
    record = redaction.record(results.run).model_copy(update=changes)
    Ledger(place).write(results_files(redaction.tables(tables), record))
    (place / LOCAL).unlink()


def _copy_our_files(folder: Path, shared: Sequence[Results], place: Path) -> list[Path]:
    """Copy one folder's results, and its views that show nothing but the shared results. Return the edited views.

    Stored tasks and the user's other files stay behind, and the copy's ledger does not name them.
    """
    ledger = Ledger(folder)
    names = current_views(folder, [results for results in shared if results.folder.is_relative_to(folder)])
    for results in shared:
        if results.folder == folder:
            tables = [results.file(name).name for name in results.run.table_names() if results.has(name)]
            names += [results.run.file_name, *tables]
    for name in names:
        _copy(folder / name, place / name)
    if entries := list(filter(None, map(ledger.entry_of, sorted(names)))):
        (place / SHARED).write_bytes(ledger.text_of(entries))
    return [folder / name for name in ledger.views() if ledger.is_edited(name)]


def _copy_inputs(plan: Plan, with_data: bool, place: Path) -> None:
    for entry in plan.entries:
        if entry.plugin:
            entry.plugin.write_to(place / PLUGIN_COPIES)
    if with_data and plan.files:
        _copy_data(plan, place)


def _copy_data(plan: Plan, place: Path) -> None:
    """Copy from the nearest folder that holds all the files, since a config's paths may lead anywhere."""
    paths = {key: Path(os.path.normpath(plan.folder / path)) for key, path in plan.config.dataset.paths.items()}
    try:
        top = os.path.commonpath([path.parent for path in paths.values()])
    except ValueError:
        raise ResultsError(f"{plan.source}: its data files lie on different drives; leave out --with-data") from None
    for file in plan.files:
        _copy(file, place / DATA_COPIES / os.path.relpath(file, top))
    routes = {key: path.relative_to(top).as_posix() for key, path in paths.items()}
    (place / DATA_PATHS).write_text(json.dumps(routes))


def _copy(file: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, copy)
