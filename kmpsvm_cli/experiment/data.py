"""From a config's `dataset` to the data."""

from dataclasses import fields, replace
from pathlib import Path

from ..core.errors import ConfigError
from ..core.notice import Notice
from ..datasets.bundled import load_bundled
from ..datasets.dataset import Dataset
from ..datasets.options import ReadOptions
from ..datasets.patterns import NUMBER, is_pattern, numbered
from ..datasets.published import read_published
from ..datasets.training import read_dataset, with_test_rows
from .config.schema import Config
from .config.sources import MAX_REALIZATIONS


def load_data(config: Config, folder: Path) -> tuple[Dataset, tuple[Path, ...]]:
    """The data, and the files that it was read from."""
    source = config.dataset
    if source.path is None:
        return _named_set(source.name or "", config), ()
    reading = source.model_dump(include={field.name for field in fields(ReadOptions)})
    options = ReadOptions(task=config.task, group=config.split.group, **reading)
    if any(NUMBER in path for path in source.paths.values()):
        return _published(config, folder, options)
    if "*" in source.path and is_pattern(source.path, folder):
        raise ConfigError("dataset.path: a pattern stands for several sets, so put it under `datasets`")
    files = {key: folder / path for key, path in source.paths.items()}
    dataset, layout = read_dataset(files["path"], options, files.get("labels"))
    if "test" in files:
        dataset = with_test_rows(dataset, layout, files["test"], options, files.get("test_labels"))
    return dataset, tuple(files.values())


def _named_set(name: str, config: Config) -> Dataset:
    dataset = load_bundled(name)
    if config.split.group:
        raise ConfigError(f"dataset: {name} has no groups, so it does not suit split.group")
    if config.numeric == bool(dataset.classes):
        holds = "classes" if dataset.classes else "a numeric target"
        raise ConfigError(f"dataset: {name} has {holds}, so it does not suit `task: {config.task}`")
    return dataset


def _published(config: Config, folder: Path, options: ReadOptions) -> tuple[Dataset, tuple[Path, ...]]:
    if config.dataset.test is None:
        raise ConfigError(f"dataset: published splits, with {NUMBER} in their paths, need `test` files too")
    split, found = config.split, numbered(config.dataset.paths, folder)
    used = found[: split.realizations]
    if len(used) > MAX_REALIZATIONS:
        raise ConfigError(f"dataset: {len(used):,} splits are past the limit of {MAX_REALIZATIONS:,}")
    dataset = read_published(used, options)
    notes = []
    if split.train or split.folds:
        notes.append(f"split.{'train' if split.train else 'folds'} is not used, as the files give the splits")
    if split.realizations and split.realizations != len(found):
        notes.append(f"split.realizations is {split.realizations}, and the files hold {len(found)} splits")
    files = dict.fromkeys(file for each in used for file in each.values())
    return replace(dataset, notices=(*dataset.notices, *map(Notice.plain, notes))), tuple(files)
