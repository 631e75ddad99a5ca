"""The part of run.json that lets `kmpsvm verify` find a run's data and plug-ins, and tell whether they have changed."""

import hashlib
import os
from pathlib import Path

import yaml

from ...methods.fields import plain
from ...methods.plugins import Plugin
from ...storage.run_record import Origin
from ..plan import Plan


def origin_of(plan: Plan, results_folder: Path) -> Origin:
    plugins = [name for entry in plan.entries if entry.plugin for name in plugin_files(entry.plugin)]
    has_neighbours = bool(plan.files or plugins)
    named = Path(plan.source).parent
    entries = {label: entry.model_dump(exclude_unset=True) for label, entry in plan.config.methods.items()}
    return Origin(
        config_folder=_route(results_folder.resolve(), plan.folder) if has_neighbours else None,
        named_folder=named.as_posix() if has_neighbours and not named.is_absolute() else ".",
        data_files=file_digests(plan),
        plugins=sorted(set(plugins)),
        versions={entry.label: entry.version for entry in plan.entries},
        methods=yaml.safe_dump(plain(entries), default_flow_style=True, sort_keys=False, width=float("inf")).strip(),
    )


def _route(start: Path, end: Path) -> str | None:
    """None unless the two lie in one project, as otherwise the route would spell out a path of this machine."""
    shared = next((folder for folder in (start, *start.parents) if end.is_relative_to(folder)), None)
    if shared is None or shared == shared.parent or shared in Path.home().parents:
        return None
    return Path(os.path.relpath(end, start)).as_posix()


def file_digests(plan: Plan) -> dict[str, str]:
    """Of the data files, by their paths from the config's folder; or as the config has them, if that is absolute."""
    absolute_folders = {Path(path).parent for path in plan.config.dataset.paths.values() if Path(path).is_absolute()}
    digests = {}
    for file in plan.files:
        route = os.path.relpath(file.parent.resolve() / file.name, plan.folder)
        with file.open("rb") as stream:
            name = file if file.parent in absolute_folders else Path(route)
            digests[name.as_posix()] = hashlib.file_digest(stream, "sha256").hexdigest()
    return digests


def plugin_files(plugin: Plugin) -> list[str]:
    """Those in the config's folder. Others are found on Python's path."""
    files = [Path(file) for file in plugin.files.values()]
    own = [file.relative_to(plugin.folder) for file in files if file.is_file() and file.is_relative_to(plugin.folder)]
    return sorted(file.as_posix() for file in own)
