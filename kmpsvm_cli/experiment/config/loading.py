"""Finding a config, reading it and applying `--set`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import ConfigError, suggestion
from ...datasets.bundled import SHIPPED
from ...methods.fields import validated
from .schema import Config, StudyConfig
from .yaml_loader import MAX_BYTES, load_yaml


def find_config(name: str) -> Path:
    """Return a file, or else a shipped config such as `banana` or `smoke/banana`."""
    folder = SHIPPED / "configs"
    shipped = {file.relative_to(folder).with_suffix("").as_posix(): file for file in sorted(folder.rglob("*.yaml"))}
    if Path(name).is_file():
        return Path(name)
    if name in shipped:
        return shipped[name]
    raise ConfigError(f"no such file or shipped config; {suggestion(name, shipped)}")


def read_config(file: Path, overrides: Sequence[str] = ()) -> Config | StudyConfig:
    with file.open("rb") as stream:
        document = load_yaml(stream.read(MAX_BYTES + 1))
    if not isinstance(document, dict):
        found = "is empty" if document is None else "is not a mapping"
        raise ConfigError(f"the file {found}; a config has the keys name, dataset, split, sweep and methods")
    return checked_config({"name": file.stem} | document, overrides)


def checked_config(document: dict[str, Any], overrides: Sequence[str] = ()) -> Config | StudyConfig:
    for override in overrides:
        key, equals, value = override.partition("=")
        try:
            if not equals:
                raise ConfigError("expected KEY=VALUE, as in split.realizations=2")
            document = _replaced(document, key.strip().split("."), load_yaml(value))
        except ConfigError as error:
            raise ConfigError(f"--set {override}: {error}") from None
    if {"dataset", "datasets"} <= document.keys():
        raise ConfigError("give `dataset` for one experiment or `datasets` for a study, not both")
    return validated(StudyConfig, document) if "datasets" in document else validated(Config, document)


def as_in_yaml(value: Any) -> Any:
    """Return a config from Python, with lists in place of ranges and arrays, and text in place of paths."""
    if isinstance(value, Mapping):
        return {key: as_in_yaml(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range | np.ndarray):
        return [as_in_yaml(item) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    return str(value) if isinstance(value, Path) else value


def _replaced(mapping: Any, keys: list[str], value: Any) -> dict[str, Any]:
    """Return a copy with one key replaced, since YAML's aliases may share the original with other keys."""
    if not isinstance(mapping, dict | None) or len(keys) > 8:
        raise ConfigError(f"{keys[0]!r} cannot be set there; replace the whole value above it")
    mapping = mapping or {}
    return mapping | {keys[0]: _replaced(mapping.get(keys[0]), keys[1:], value) if keys[1:] else value}
