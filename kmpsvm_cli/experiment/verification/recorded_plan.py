"""From a results folder back to its plan, and what has changed in its data, plug-ins and methods."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import yaml

from ...core.errors import ConfigError
from ...core.notice import InputError
from ...methods.fields import validated
from ...storage.results import Results
from ...storage.run_record import RUN_FILE, RunRecord
from ..config.schema import Config
from ..data import load_data
from ..entries import MethodPlan
from ..execution.provenance import file_digests
from ..plan import Plan
from ..planning import checked_plan, plan_entries
from .comparing import Finding, Unverifiable

_WHERE_ELSE = "if the config lies in another folder, name that with --config-folder"
# What `kmpsvm share` adds to a results folder. The last holds the config's paths, as they are within the second.
PLUGIN_COPIES, DATA_COPIES, DATA_PATHS = "inputs/plugins", "inputs/data", "inputs/paths.json"


def restore_plan(results: Results, config_folder: Path | None, finding: Finding) -> Plan | None:
    """Return the plan that made some results, and add to the finding what has changed since.

    There is none if the data has changed, since a rerun would then be another experiment.
    """
    try:
        plan = _recorded_plan(results, config_folder or _find_config_folder(results))
    except (ConfigError, InputError, OSError, json.JSONDecodeError, yaml.YAMLError) as error:
        raise Unverifiable(f"the recorded experiment cannot be set up: {error}") from None
    if list(plan.metrics) != results.run.metrics:
        raise Unverifiable(f"{RUN_FILE} is damaged: its metrics are not those of its config")
    if not _has_same_data(results.run, plan, finding):
        return None
    _check_plugins(results.run, plan, finding)
    return plan


def _recorded_plan(results: Results, config_folder: Path) -> Plan:
    """Plan the recorded config, preferring the copies that `share` made of the data and the plug-ins."""
    record = results.run
    config = recorded_config(record)
    data_folder = plugin_folder = config_folder
    needed: dict[str, str] = {}  # what must lie beside the config, and what kind of file each is
    if (results.folder / DATA_PATHS).is_file():
        data_folder = results.folder / DATA_COPIES
        paths = json.loads((results.folder / DATA_PATHS).read_bytes())
        config = config.model_copy(update={"dataset": config.dataset.model_copy(update=paths)})
    else:
        needed |= dict.fromkeys(record.origin.data_paths, "data file")
    if (results.folder / PLUGIN_COPIES).is_dir():
        plugin_folder = results.folder / PLUGIN_COPIES
    else:
        needed |= dict.fromkeys(record.origin.plugins, "plug-in")
    missing = [f"the {kind} {name} is missing" for name, kind in needed.items() if not (config_folder / name).exists()]
    if missing:
        raise Unverifiable(f"{', '.join(missing[:5])} (looked for in {config_folder}); {_WHERE_ELSE}")
    dataset, files = load_data(config, data_folder)
    entries = tuple(_as_swept(entry, record) for entry in plan_entries(config, len(dataset.classes), plugin_folder))
    return checked_plan(config, data_folder, str(results.folder / RUN_FILE), record.overrides, dataset, files, entries)


def _has_same_data(record: RunRecord, plan: Plan, finding: Finding) -> bool:
    """Return whether the data is that of the run, either by its values or by its files' bytes."""
    recorded_hashes = set(filter(None, record.origin.data_files.values()))  # The record may not name the files.
    found = file_digests(plan)
    resaved = ", ".join(name for name in found if recorded_hashes and found[name] not in recorded_hashes)
    if plan.dataset.digest == record.data.sha256:
        if resaved:
            finding.notes.append(f"{resaved} was saved again, but holds the same data")
        return True
    if found and set(found.values()) == recorded_hashes:
        finding.notes.append("the data files are the same, but this version of kmpsvm reads them differently")
        return True
    where = f", in {resaved}" if resaved else ", or this version of kmpsvm reads it differently"
    finding.problems.append(f"the data has changed since the run{where}; nothing was computed again")
    return False


def _check_plugins(record: RunRecord, plan: Plan, finding: Finding) -> None:
    for entry in plan.entries:
        if not (entry.plugin and entry.plugin.sources):
            continue
        if entry.label not in record.origin.versions:
            finding.notes.append(f"{RUN_FILE} does not tell whether the plug-in {entry.name} has changed")
        elif record.origin.versions[entry.label] != entry.version:
            names = ", ".join(sorted(entry.plugin.files.values()))
            finding.problems.append(f"the plug-in {entry.name} has changed since the run ({names})")


def _as_swept(entry: MethodPlan, record: RunRecord) -> MethodPlan:
    """Return the entry with the sizes that the record gives, whatever the config would mean today."""
    if not (method := record.methods.get(entry.label)):
        raise ConfigError(f"{RUN_FILE} does not describe {entry.label}")
    return replace(entry, sizes=tuple(method.sizes), node_sizes=tuple(map(tuple, method.node_sizes)) or None)


def recorded_config(record: RunRecord) -> Config:
    """`config` in run.json has every default filled in and no null, so it is not yet what a user could write."""
    given = record.config.as_given()
    source = given.get("dataset", {})
    if isinstance(source, dict) and "name" in source:
        given["dataset"] = {key: source[key] for key in ("name", "scale") if key in source}
    return validated(Config, given | {"methods": yaml.safe_load(record.origin.methods)})


def _find_config_folder(results: Results) -> Path:
    """Return the folder that holds most of the data and plug-ins, among those where the config may lie.

    It may lie where it lay beside the results, or where its path leads from here or from a folder above the results.
    """
    origin, here = results.run.origin, results.folder.resolve()
    needed = [*origin.data_paths, *origin.plugins]
    candidates = [here / origin.config_folder] if origin.config_folder else []
    candidates += [start / origin.named_folder for start in (Path.cwd(), *here.parents[:3])]
    return max(candidates, key=lambda folder: sum((folder / name).exists() for name in needed)).resolve()


def changed_methods(record: RunRecord, plan: Plan) -> Iterator[tuple[str, str]]:
    """Yield the label of each method whose code is known to be another than at the run, and how."""
    for entry in plan.entries:
        recorded = record.origin.versions.get(entry.label)
        if recorded in (None, entry.version):
            continue
        if entry.plugin is None:
            yield entry.label, f"{entry.name} was raised from version {recorded} to {entry.version} since the run"
        elif entry.plugin.sources:
            yield entry.label, f"the plug-in {entry.name} has changed"
        else:
            yield entry.label, f"another version of {entry.name} is installed"
