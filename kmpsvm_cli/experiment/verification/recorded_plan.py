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
    """None if the data has changed, since a rerun would then be another experiment."""
    record, origin = results.run, results.run.origin
    try:
        config = recorded_config(record)
        beside = folder = plugin_folder = config_folder or _find_config_folder(results)
        needed: dict[str, str] = {}
        if (results.folder / DATA_PATHS).is_file():
            folder, paths = results.folder / DATA_COPIES, json.loads((results.folder / DATA_PATHS).read_bytes())
            config = config.model_copy(update={"dataset": config.dataset.model_copy(update=paths)})
        else:
            needed |= dict.fromkeys(origin.data_paths, "data file")
        if (results.folder / PLUGIN_COPIES).is_dir():
            plugin_folder = results.folder / PLUGIN_COPIES
        else:
            needed |= dict.fromkeys(origin.plugins, "plug-in")
        if missing := [
            f"the {kind} {name} is missing" for name, kind in needed.items() if not (beside / name).exists()
        ]:
            raise Unverifiable(f"{', '.join(missing[:5])} (looked for in {beside}); {_WHERE_ELSE}")
        dataset, files = load_data(config, folder)
        entries = plan_entries(config, len(dataset.classes), plugin_folder)
        entries = tuple(_as_swept(entry, record) for entry in entries)
        plan = checked_plan(config, folder, str(results.folder / RUN_FILE), record.overrides, dataset, files, entries)
    except (ConfigError, InputError, OSError, json.JSONDecodeError, yaml.YAMLError) as error:
        raise Unverifiable(f"the recorded experiment cannot be set up: {error}") from None

    if list(plan.metrics) != record.metrics:
        raise Unverifiable(f"{RUN_FILE} is damaged: its metrics are not those of its config")
    recorded, found = record.origin.data_files, file_digests(plan)
    recorded_hashes = set(filter(None, recorded.values()))  # The record may not name the files.
    resaved = ", ".join(name for name in found if recorded_hashes and found[name] not in recorded_hashes)
    if plan.dataset.digest != record.data.sha256 and found and set(found.values()) == set(recorded.values()):
        finding.notes.append("the data files are the same, but this version of kmpsvm reads them differently")
    elif plan.dataset.digest != record.data.sha256:
        where = f", in {resaved}" if resaved else ", or this version of kmpsvm reads it differently"
        finding.problems.append(f"the data has changed since the run{where}; nothing was computed again")
        return None
    elif resaved:
        finding.notes.append(f"{resaved} was saved again, but holds the same data")
    for entry in plan.entries:
        if entry.plugin and entry.plugin.sources:
            if entry.label not in record.origin.versions:
                finding.notes.append(f"{RUN_FILE} does not tell whether the plug-in {entry.name} has changed")
            elif record.origin.versions[entry.label] != entry.version:
                names = ", ".join(sorted(entry.plugin.files.values()))
                finding.problems.append(f"the plug-in {entry.name} has changed since the run ({names})")
    return plan


def _as_swept(entry: MethodPlan, record: RunRecord) -> MethodPlan:
    """With the sizes that the record gives, whatever the config would mean today."""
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
    """Where it lay beside the results. Else the config's name is followed from here, and from above the results."""
    origin, here = results.run.origin, results.folder.resolve()
    needed = [*origin.data_paths, *origin.plugins]
    candidates = [here / origin.config_folder] if origin.config_folder else []
    candidates += [start / origin.named_folder for start in (Path.cwd(), *here.parents[:3])]
    return max(candidates, key=lambda folder: sum((folder / name).exists() for name in needed)).resolve()


def changed_methods(record: RunRecord, plan: Plan) -> Iterator[tuple[str, str]]:
    """The label of each method whose code is known to be another than at the run, and how."""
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
