"""From a config's `dataset` to the data."""

from dataclasses import fields, replace
from pathlib import Path

from ..core.errors import ConfigError
from ..core.notice import InputError, Notice
from ..datasets.appending import with_test_rows
from ..datasets.bundled import load_bundled
from ..datasets.dataset import Dataset
from ..datasets.folders import data_files
from ..datasets.options import ReadOptions
from ..datasets.patterns import NUMBER, is_pattern, numbered
from ..datasets.published import read_published
from ..datasets.training import read_dataset
from ..datasets.windowed import windowed
from .config.schema import Config
from .config.sources import MAX_REALIZATIONS


def load_data(config: Config, folder: Path) -> tuple[Dataset, tuple[Path, ...]]:
    """Return the config's data set, and the files that it was read from."""
    source = config.dataset
    if source.path is None:
        return _named_set(source.name or "", config), ()
    given = source.model_dump(include={field.name for field in fields(ReadOptions)})
    task = config.task if "task" in config.model_fields_set else None
    options = ReadOptions(task=task, group=config.split.group, **given)
    is_numbered = any(NUMBER in path for path in source.paths.values())
    dataset, paths = (_numbered_files if is_numbered else _files)(config, folder, options)
    if not dataset.classes and not config.numeric:
        wording = "the label holds a quantity; set {--task regress}, or {--task classify} if its values are classes"
        raise InputError(Notice("task", wording))
    if dataset.published:
        dataset = _first_splits(dataset, config)
    if source.window:
        dataset = windowed(dataset, source.window)
    if config.split.scheme != "auto" and not config.split.group:
        dataset = dataset.without_groups()
    found = [data_files([path], remembered=source.names)[0] for path in dict.fromkeys(paths)]
    return dataset, tuple(file.path for files in found for file in files)


def _files(config: Config, folder: Path, options: ReadOptions) -> tuple[Dataset, list[Path]]:
    paths = config.dataset.paths
    if "*" in paths["path"] and is_pattern(paths["path"], folder):
        raise ConfigError("dataset.path: a pattern stands for several sets, so put it under `datasets`")
    files = {key: folder / path for key, path in paths.items()}
    dataset, layout = read_dataset(files["path"], options, files.get("labels"))
    if "test" in files:
        if dataset.published:
            raise ConfigError("dataset.test: the file under `path` lists its own splits, so leave this out")
        dataset = with_test_rows(dataset, layout, files["test"], options, files.get("test_labels"))
    return dataset, [*files.values()]


def _named_set(name: str, config: Config) -> Dataset:
    dataset = load_bundled(name)
    if config.split.group:
        raise ConfigError(f"dataset: {name} has no groups, so it does not suit split.group")
    if config.numeric == bool(dataset.classes):
        holds = "classes" if dataset.classes else "a numeric target"
        raise ConfigError(f"dataset: {name} has {holds}, so it does not suit `task: {config.task}`")
    return dataset


def _numbered_files(config: Config, folder: Path, options: ReadOptions) -> tuple[Dataset, list[Path]]:
    if config.dataset.test is None:
        raise ConfigError(f"dataset: published splits, with {NUMBER} in their paths, need `test` files too")
    found = numbered(config.dataset.paths, folder)
    used = found[: config.split.realizations]
    _check_count(len(used))
    dataset = read_published(used, options)
    if len(used) < len(found):
        dataset = replace(dataset, notices=(*dataset.notices, _other_count(len(used), len(found))))
    return dataset, [file for split in used for file in split.values()]


def _first_splits(dataset: Dataset, config: Config) -> Dataset:
    """Keep as many of the published splits as the config asks for."""
    split, notices = config.split, [*dataset.notices]
    used = dataset.published[: split.realizations]
    _check_count(len(used))
    if split.train or split.folds:
        wording = "split.{key} is not used, as the files give the splits"
        notices.append(Notice("published", wording, {"key": "train" if split.train else "folds"}))
    if split.realizations and split.realizations != len(dataset.published):
        notices.append(_other_count(split.realizations, len(dataset.published)))
    return replace(dataset, published=used, notices=tuple(notices))


def _check_count(n_splits: int) -> None:
    if n_splits > MAX_REALIZATIONS:
        raise ConfigError(f"dataset: {n_splits:,} splits are past the limit of {MAX_REALIZATIONS:,}")


def _other_count(asked: int, found: int) -> Notice:
    wording = "split.realizations is {asked}, and the files hold {found} splits"
    return Notice("published", wording, {"asked": asked, "found": found})
