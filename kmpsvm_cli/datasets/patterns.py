"""Paths that stand for several files: `*` and `?` for data sets, and `{n}` for the numbers of published splits."""

import glob
import re
from collections.abc import Mapping
from pathlib import Path

from .errors import DataError

NUMBER = "{n}"
_WILDCARD = re.compile(r"\*\*/|\*+|\?|\[[^]/]+\]")


def is_pattern(path: str, folder: Path) -> bool:
    """Return whether a path has wildcards, and is not simply the name of a file with brackets in it."""
    return bool(_WILDCARD.search(path)) and not (folder / path).is_file()


def matching(paths: Mapping[str, str], folder: Path) -> list[dict[str, str]]:
    """For each file that `paths["path"]` matches, return all the paths with their wildcards filled in alike.

    A `{n}` stays as it is.
    """
    pattern = Path(paths["path"]).as_posix()
    expression = re.compile(_expression(pattern), re.IGNORECASE)
    fillings = set()
    for file in glob.iglob(pattern.replace(NUMBER, "[0-9]*"), root_dir=folder, recursive=True):  # noqa: PTH207 (it may be absolute)
        is_lock_file = Path(file).name.startswith("~$")  # Excel's, beside a workbook that is open
        if (match := expression.fullmatch(Path(file).as_posix())) and not (is_lock_file or (folder / file).is_dir()):
            fillings.add(match.groups())
    if not fillings:
        raise DataError(f"no file matches {paths['path']!r} in the folder {folder.absolute()}")
    count = len(_WILDCARD.findall(pattern))
    for key, path in paths.items():
        in_this_path = len(_WILDCARD.findall(path))
        is_one_file_for_one_set = not in_this_path and len(fillings) == 1
        if in_this_path != count and not is_one_file_for_one_set:
            raise DataError(f"`{key}` needs the same wildcards as {paths['path']!r}, so that each set has its own file")
    return [{key: _filled(path, filling) for key, path in paths.items()} for filling in sorted(fillings)]


def _expression(pattern: str) -> str:
    """Translate a pattern into a regular expression that has a group for each wildcard."""
    texts = [re.escape(text).replace(re.escape(NUMBER), "[0-9]+") for text in _WILDCARD.split(pattern)]
    groups = [_group_for(wildcard) for wildcard in _WILDCARD.findall(pattern)]
    return "".join(text + group for text, group in zip(texts, [*groups, ""], strict=True))


def _group_for(wildcard: str) -> str:
    if wildcard == "**/":
        return "((?:.*/)?)"
    if wildcard.startswith("*"):
        return "([^/]*?)"
    return "([^/])"  # This is `?`, or brackets, whose contents glob has already checked.


def _filled(pattern: str, filling: tuple[str, ...]) -> str:
    texts = iter(filling)
    return _WILDCARD.sub(lambda _: next(texts), pattern)


def numbered(paths: Mapping[str, str], folder: Path) -> list[dict[str, Path]]:
    """Return the files of each split whose number is found in the place of `{n}`, in rising order."""
    found = {key: _by_number(path, folder) for key, path in paths.items() if NUMBER in path}
    numbers = sorted(set().union(*found.values()))
    if not numbers:
        raise DataError(f"no file matches {paths[next(iter(found))]!r} in the folder {folder.absolute()}")
    for number in numbers:
        for key, files in found.items():
            if number not in files:
                missing = folder / paths[key].replace(NUMBER, str(number))
                raise DataError(f"split {number} lacks its `{key}` file, {missing}")
    shared = {key: folder / path for key, path in paths.items()}
    return [shared | {key: files[number] for key, files in found.items()} for number in numbers]


def _by_number(path: str, folder: Path) -> dict[int, Path]:
    first, *others = Path(path).as_posix().split(NUMBER)
    expression = re.escape(first) + "([0-9]+)" + r"(?:\1)".join(map(re.escape, others))
    files: dict[int, Path] = {}
    for file in sorted(glob.iglob("[0-9]*".join(map(glob.escape, [first, *others])), root_dir=folder)):  # noqa: PTH207
        if match := re.fullmatch(expression, Path(file).as_posix(), re.IGNORECASE):
            if (number := int(match[1])) in files:
                raise DataError(f"{files[number]} and {folder / file} are both split {number}")
            files[number] = folder / file
    return files
