"""From a results folder back to its plan, and what has changed in its data, plug-ins and methods."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from ...core.errors import ConfigError
from ...datasets.errors import DataError
from ...datasets.patterns import NUMBER
from ...methods.fields import validated
from ...storage.results import Results
from ...storage.run_record import RUN_FILE, RunRecord
from ..config.schema import Config
from ..entries import MethodPlan
from ..execution.origin import file_digests, plugin_files
from ..plan import Plan, plan_config
from .finding import Finding, Unverifiable

_WHERE_ELSE = "if the config lies in another folder, name that with --config-folder"


def restore_plan(results: Results, config_folder: Path | None, finding: Finding) -> Plan | None:
    """None if the data has changed, since a rerun would then be another experiment."""
    record = results.run
    try:
        config = recorded_config(record)
        needed = _needed_files(record, config)
        folder = config_folder or _find_config_folder(results, needed)
        missing = [f"the {kind} {name} is missing" for name, kind in needed.items() if not (folder / name).is_file()]
        if missing:
            raise Unverifiable(f"{', '.join(missing[:5])} (looked for in {folder}); {_WHERE_ELSE}")
        plan = plan_config(config, folder, str(results.folder / RUN_FILE), record.overrides)
    except (ConfigError, DataError, OSError, yaml.YAMLError) as error:
        hint = "" if record.origin else f"; {_WHERE_ELSE}"
        raise Unverifiable(f"the recorded experiment cannot be set up: {error}{hint}") from None

    if list(plan.metrics) != record.metrics:
        raise Unverifiable(f"{RUN_FILE} is damaged: its metrics are not those of its config")
    recorded = record.origin.data_files if record.origin else {}
    resaved = ", ".join(name for name, found in file_digests(plan).items() if recorded.get(name, found) != found)
    if plan.dataset.digest != record.data.sha256:
        where = f", in {resaved}" if resaved else ", or this version of kmpsvm reads it differently"
        finding.problems.append(f"the data has changed since the run{where}; nothing was computed again")
        return None
    if resaved:
        finding.notes.append(f"{resaved} was saved again, but holds the same data")
    for entry in plan.entries:
        if entry.plugin and entry.plugin.sources and not record.origin:
            finding.notes.append(f"the folder is too old to tell whether the plug-in {entry.name} has changed")
        elif entry.plugin and entry.plugin.sources and _recorded_version(record, entry) != entry.version:
            files = ", ".join(plugin_files(entry.plugin))
            finding.problems.append(f"the plug-in {entry.name} has changed since the run ({files})")
    return plan


def recorded_config(record: RunRecord) -> Config:
    """`config` in run.json has every default filled in and no null, so it is not yet what a user could write."""
    given: dict[str, Any] = dict(record.config)
    source = given.get("dataset", {})
    if isinstance(source, dict) and "name" in source:
        given["dataset"] = {key: source[key] for key in ("name", "scale") if key in source}
    if record.origin:
        given["methods"] = yaml.safe_load(record.origin.methods)
    else:
        entries = given.get("methods", {}).items()
        given["methods"] = {label: {"grid": None} | _null_options(record, label) | entry for label, entry in entries}
    return validated(Config, given)


def _null_options(record: RunRecord, label: str) -> dict[str, None]:
    options = record.methods[label].options if label in record.methods else {}
    return {key: None for key, value in options.items() if value is None}


def _needed_files(record: RunRecord, config: Config) -> dict[str, str]:
    """Each one's path from the config's folder, and what it is."""
    if record.origin:
        return dict.fromkeys(record.origin.data_files, "data file") | dict.fromkeys(record.origin.plugins, "plug-in")
    return {path: "data file" for path in config.dataset.paths.values() if NUMBER not in path}


def _find_config_folder(results: Results, needed: dict[str, str]) -> Path:
    """Where it lay beside the results. Else the config's name is followed from here, and from above the results."""
    origin, here = results.run.origin, results.folder.resolve()
    if origin and origin.config_folder and all((here / origin.config_folder / name).is_file() for name in needed):
        return (here / origin.config_folder).resolve()
    named = origin.named_folder if origin else "."
    candidates = [start / named for start in (Path.cwd(), *here.parents[:3])]
    modules = [method.method.partition(":")[0] for method in results.run.methods.values() if ":" in method.method]
    wanted = [*needed, *(f"{module.replace('.', '/')}.py" for module in modules)]
    if origin and origin.config_folder:
        candidates.insert(0, here / origin.config_folder)
    return max(candidates, key=lambda folder: sum((folder / name).is_file() for name in wanted)).resolve()


def _recorded_version(record: RunRecord, entry: MethodPlan) -> str | None:
    """Every built-in method of the first release had version 1."""
    if record.origin:
        return record.origin.versions.get(entry.label)
    return None if entry.plugin else "1"


def changed_methods(record: RunRecord, plan: Plan) -> Iterator[tuple[str, str]]:
    """The label of each method whose code is known to be another than at the run, and how."""
    for entry in plan.entries:
        recorded = _recorded_version(record, entry)
        if recorded in (None, entry.version):
            continue
        if entry.plugin is None:
            yield entry.label, f"{entry.name} was raised from version {recorded} to {entry.version} since the run"
        elif entry.plugin.sources:
            yield entry.label, f"the plug-in {entry.name} has changed"
        else:
            yield entry.label, f"another version of {entry.name} is installed"
