"""Copying results for someone else, with what `kmpsvm verify` needs on their machine and nothing more."""

import json
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from ...core.errors import ResultsError
from ...storage.ownership import SHARED, Ledger
from ...storage.results import Results, experiments_of, find_results
from ...storage.writing import is_taken
from ..plan import Plan
from .comparing import Finding, Unverifiable
from .recorded_plan import DATA_COPIES, DATA_PATHS, PLUGIN_COPIES, restore_plan


def hand_over(folder: Path, copy: Path, with_data: bool, config_folder: Path | None) -> list[str]:
    """Makes the whole copy or none of it. Returns the data files that were left out."""
    if is_taken(copy):
        raise FileExistsError(f"{copy}: this exists already; name a new folder")
    found = find_results(folder)
    plans = [(results, _unchanged_plan(results, config_folder)) for results in experiments_of(found)]
    for results, plan in plans:
        if plan.files and results.has("points") and not with_data:
            raise ResultsError(
                f"{results.file('points')}: this holds rows of your data; give --with-data, or run without `regions`"
            )
    copy.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".kmpsvm-", dir=copy.parent) as temporary:
        draft = Path(temporary, "copy")
        for file in _own_files(folder, [*found, *experiments_of(found)]):
            _copy(file, draft / file.relative_to(folder))
        for results, plan in plans:
            place = draft / results.folder.relative_to(folder)
            for plugin in (entry.plugin for entry in plan.entries if entry.plugin):
                plugin.write_to(place / PLUGIN_COPIES)
            if with_data and plan.files:
                _copy_data(plan, place)
        draft.rename(copy)
    return [] if with_data else sorted({name for results, _ in plans for name in results.run.origin.data_files})


def _unchanged_plan(results: Results, config_folder: Path | None) -> Plan:
    """A copy of other code or data than the run had could not be verified."""
    finding = Finding(results.folder)
    try:
        plan = restore_plan(results, config_folder, finding)
    except Unverifiable as error:
        raise ResultsError(f"{results.folder}: {error}") from None
    if plan is None or finding.problems:
        raise ResultsError(f"{results.folder}: {finding.problems[0]}; run the config again")
    return plan


def _own_files(folder: Path, found: list[Results]) -> set[Path]:
    """The records and tables, and what the ledgers list. Stored tasks and the user's other files stay behind."""
    files = {results.folder / results.run.file_name for results in found}
    files |= {results.file(name) for results in found for name in results.run.table_names()}
    for place in {folder, *(results.folder for results in found)}:
        files |= {place / name for name in (SHARED, *filter(Ledger(place).owns, Ledger(place).entries))}
    return {file for file in files if file.is_file()}


def _copy_data(plan: Plan, place: Path) -> None:
    """From the nearest folder that holds all the files, since a config's paths may lead anywhere."""
    paths = {key: Path(os.path.normpath(plan.folder / path)) for key, path in plan.config.dataset.paths.items()}
    top = os.path.commonpath([path.parent for path in paths.values()])
    for file in plan.files:
        _copy(file, place / DATA_COPIES / os.path.relpath(file, top))
    routes = {key: path.relative_to(top).as_posix() for key, path in paths.items()}
    (place / DATA_PATHS).write_text(json.dumps(routes))


def _copy(file: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, copy)
