"""Finding the data files among the files and folders that a user gives."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from ..core.notice import Notice
from ..storage.ownership import our_outputs
from .errors import DataError, refusal
from .path_pattern import PathFields, PathPattern
from .readers.edge_impulse import LABELS_FILE
from .readers.source import unpacked_name

# What is read in a folder. JSON counts only where there is nothing else, since it is more often a model or settings.
SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".data", ".log", ".arff", ".libsvm", ".mat", ".npz", ".parquet", ".pq"}
SUFFIXES |= {".xlsx", ".xlsm", ".xls", ".ods", ".wav", ".npy"}
MOST_FILES = 100_000
_PROSE = re.compile(r"read_?me|licen[cs]e|notes?$", re.IGNORECASE)


@dataclass(frozen=True)
class DataFile:
    path: Path
    parts: tuple[str, ...]  # its folders and its name, below the folder that holds all that was given
    in_folder: bool  # It was found in a folder, rather than named by the user.
    fields: PathFields | None = None  # if it matches a pattern

    @property
    def stem(self) -> str:
        return unpacked_name(self.path).stem


def data_files(
    paths: Sequence[Path], pattern: str | None = None, remembered: str | None = None
) -> tuple[list[DataFile], list[Notice]]:
    """Return the files to read, with those in each folder and its subfolders in the folder's place.

    Only files that match `pattern` are read. A model's `remembered` pattern gives way if no file matches it.
    """
    root = _common_folder(paths)
    files = [file for path in paths for file in _files_at(path, root)]
    notices = []
    if text := pattern or remembered:
        is_whole_path = bool(pattern) and len(paths) == 1 and paths[0].is_dir()
        matched = [_with_fields(file, PathPattern(text), is_whole_path) for file in files]
        if any(file.fields for file in matched):
            picked = [file for file in matched if file.fields or not (pattern or file.in_folder)]
            if count := len(files) - len(picked):
                wording = "files passed over, as they do not match {pattern!r}: {count:,}"
                notices.append(Notice("files-unmatched", wording, {"pattern": text, "count": count}))
            files = picked
        elif pattern:
            wording = "no file matches {--names} {pattern!r}; it must match a whole path such as {example!r}"
            example = next((file for file in files if _has_a_data_name(file.path)), files[0])
            raise refusal("names", wording, pattern=pattern, example="/".join(example.parts))
    files, skipped = _without_other_kinds(files)
    if not files:
        raise DataError(f"{paths[0]}: the folder holds no data file, such as one whose name ends in .csv")
    if len({file.path.resolve() for file in files}) < len(files):
        raise DataError("a data file is given twice")
    if skipped:
        wording = "these files are not read, as their names are not those of data files: {files}"
        notices.append(Notice("files-skipped", wording, {"files": skipped}))
    return files, notices


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (links keep their names)


def _common_folder(paths: Sequence[Path]) -> Path | None:
    """Return the deepest folder that holds all the paths, or None if they lie on different drives."""
    folders = [_absolute(path if path.is_dir() else path.parent) for path in paths]
    return Path(os.path.commonpath(folders)) if len({folder.drive for folder in folders}) == 1 else None


def _files_at(path: Path, root: Path | None) -> list[DataFile]:
    def parts(file: Path) -> tuple[str, ...]:
        return (_absolute(file).relative_to(root) if root else _absolute(file)).parts

    if not path.is_dir():
        return [DataFile(path, parts(path), in_folder=False)]
    inside = list(islice(_visible_files(path, ()), MOST_FILES + 1))
    if len(inside) > MOST_FILES:
        raise DataError(f"{path}: the folder holds more than the limit of {MOST_FILES:,} files")
    inside = sorted(set(inside) - our_outputs(inside), key=_natural_order)
    if not inside:
        raise DataError(f"{path}: the folder holds no data file, such as one whose name ends in .csv")
    return [DataFile(file, parts(file), in_folder=True) for file in inside]


def _visible_files(folder: Path, entered: tuple[Path, ...]) -> Iterator[Path]:
    """Yield all files but the hidden ones, and those that Excel and macOS leave behind.

    Links are followed, unless they lead to a folder that holds one of those that have been `entered` on the way here.
    """
    real = folder.resolve()
    if any(earlier.is_relative_to(real) for earlier in entered):
        return
    for path in folder.iterdir():
        if path.name.startswith((".", "~$", "__")) or path.name == LABELS_FILE:
            continue
        if path.is_dir():
            yield from _visible_files(path, (*entered, real))
        elif path.is_file():
            yield path


def _natural_order(file: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.as_posix()) + file.name


def _with_fields(file: DataFile, pattern: PathPattern, is_whole_path: bool) -> DataFile:
    """Unless one folder was given with the pattern, it is matched against the end of the path."""
    parts = file.parts if is_whole_path else _absolute(file.path).parts[-pattern.depth :]
    return replace(file, fields=pattern.match(parts))


def _has_a_data_name(file: Path) -> bool:
    return unpacked_name(file).suffix.lower() in SUFFIXES and not _PROSE.match(file.stem)


def _without_other_kinds(files: list[DataFile]) -> tuple[list[DataFile], list[str]]:
    """Return the files that may hold data, and the names of the others."""
    in_folders = [file.path for file in files if file.in_folder]
    wanted = set(filter(_has_a_data_name, in_folders))
    wanted = wanted or {path for path in in_folders if unpacked_name(path).suffix.lower() == ".json"}
    wanted = wanted or {file.path for file in files if file.fields}  # The pattern names a suffix of the user's.
    kept = [file for file in files if not file.in_folder or file.path in wanted]
    return kept, sorted(str(path) for path in in_folders if path not in wanted)
