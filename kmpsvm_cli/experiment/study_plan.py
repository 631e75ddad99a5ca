"""From a study's config to a plan for each of its sets. Every set is read and checked before any work."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.errors import ConfigError
from ..datasets.patterns import NUMBER, is_pattern, matching
from ..storage.folder import RESULTS_FILES
from .config.loading import find_config, read_config
from .config.schema import MAX_SETS, Config, Design, StudyConfig, can_name_a_folder
from .config.sources import DataSource, StudySource
from .data import load_data
from .entries import MethodPlan
from .plan import Plan, checked_plan, plan_config, plan_entries, refused_at

RESERVED_NAMES = {*RESULTS_FILES, "figures", "tables", "report.md", "report.html"}  # for a set, in lower case


@dataclass(frozen=True)
class StudyPlan:
    source: str  # as the user named it
    config: StudyConfig
    overrides: tuple[str, ...]
    sets: tuple[Plan, ...]


def plan_any(source: str, overrides: Sequence[str] = ()) -> Plan | StudyPlan:
    with refused_at(source):
        file = find_config(source)
        config = read_config(file, overrides)
        if isinstance(config, Config):
            return plan_config(config, file.parent, source, overrides)
        return StudyPlan(source, config, (*overrides,), _plan_sets(config, file.parent, source, overrides))


def _plan_sets(study: StudyConfig, folder: Path, source: str, overrides: Sequence[str]) -> tuple[Plan, ...]:
    with refused_at("datasets"):
        configs = [config for entry in study.datasets for config in _set_configs(study, entry, folder)]
        _check_names(configs)
    # Methods depend on a set only through its number of classes and whether it has groups.
    entries: dict[tuple[int, bool], tuple[MethodPlan, ...]] = {}
    plans, faults = [], []
    for config in configs:
        try:
            with refused_at(f"set {config.name!r}"):
                dataset, files = load_data(config, folder)
        except (ConfigError, OSError) as error:
            faults.append(str(error) if isinstance(error, ConfigError) else f"set {config.name!r}: {error}")
            continue
        kind = len(dataset.classes), bool(config.split.group)
        if kind not in entries:
            entries[kind] = plan_entries(config, len(dataset.classes), folder)
        with refused_at(f"set {config.name!r}"):
            plans.append(checked_plan(config, folder, source, overrides, dataset, files, entries[kind]))
    if faults:
        raise ConfigError("\n  ".join([f"{len(faults)} of {len(configs)} sets cannot be read:", *faults[:20]]))
    return tuple(plans)


def _set_configs(study: StudyConfig, entry: StudySource, folder: Path) -> Iterator[Config]:
    """The experiment on each set that an entry stands for."""
    is_several = entry.path is not None and is_pattern(entry.path, folder)
    every_paths = matching(entry.paths, folder) if is_several else [entry.paths]
    shared = {key: getattr(study, key) for key in Design.model_fields} | {"split": entry.split or study.split}
    given = entry.model_dump(include=set(DataSource.model_fields), exclude_unset=True)
    for paths in every_paths:
        name = entry.called or entry.name or _stem(paths["path"])
        values: dict[str, Any] = shared | {"name": name, "dataset": DataSource.model_validate(given | paths)}
        yield Config.model_construct(**values)


def _stem(path: str) -> str:
    """Without a split's number. If that leaves nothing, the folder names the set."""
    file = Path(path)
    if NUMBER not in file.stem:
        return file.stem
    return re.sub(rf"[-_. ]*{re.escape(NUMBER)}", "", file.stem).strip("-_. ") or file.parent.name


def _check_names(configs: Sequence[Config]) -> None:
    if len(configs) > MAX_SETS:
        raise ConfigError(f"{len(configs):,} sets are past the limit of {MAX_SETS:,}")
    remedy = "rename it, or list it by itself as {path: ..., called: NAME}"
    origins: dict[str, str | None] = {}
    for config in configs:
        origin = config.dataset.path or config.dataset.name
        # As some file systems see it.
        folder = unicodedata.normalize("NFC", config.name).casefold().rstrip(". ")
        if not can_name_a_folder(config.name) or folder in RESERVED_NAMES:
            raise ConfigError(f"{origin!r}: {config.name!r} cannot name a set's folder; {remedy}")
        if folder in origins:
            raise ConfigError(f"two sets have the name {config.name!r}: {origins[folder]} and {origin}; {remedy}")
        origins[folder] = origin
