"""Writing files so that a failure or a kill loses nothing, and finding out beforehand whether writing can succeed.

A file is first written in full as a hidden *draft* beside its place, and then renamed.
"""

import errno
import json
import os
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

_DRAFT = re.compile(r"\.(?P<name>.+)\.\d+\.partial")
_DESCRIPTORS = {"/dev/stdout": 1, "/dev/fd/1": 1, "/dev/stderr": 2, "/dev/fd/2": 2}


def is_taken(path: Path) -> bool:
    """Tell whether something has this name. Unlike `exists`, this is true of a link that leads nowhere."""
    return path.is_symlink() or path.exists()


def is_stream(file: Path) -> bool:
    """Tell whether this is a device, a pipe, or our own standard output. Writing to one replaces nothing."""
    return file.as_posix() in _DESCRIPTORS or (file.exists() and not file.is_file())


def is_among(file: Path, inputs: Iterable[Path]) -> bool:
    """Tell whether the file is one of the inputs, under any of its names."""
    return file.is_file() and any(path.exists() and file.samefile(path) for path in inputs)


def followed(file: Path) -> Path:
    """Return the file that writing to this name replaces, which for a link is the file that it leads to."""
    return file.resolve() if file.is_symlink() else file


def route(start: Path, end: Path) -> str | None:
    """Return the relative path from a folder to a path, or None if there is none, as between two Windows drives."""
    try:
        return Path(os.path.relpath(end, start)).as_posix()
    except ValueError:
        return None


def refuse_inputs(files: Iterable[Path], inputs: Collection[Path]) -> None:
    for file in files:
        if is_among(file, inputs):
            raise FileExistsError(f"{file}: this is an input, and would be overwritten; choose another name")


def refuse_unwritable(files: Collection[Path]) -> None:
    """Raise OSError if one of these files could not be made or replaced now. Nothing is changed."""
    for parent in {file.absolute().parent for file in files}:
        folder = next((folder for folder in (parent, *parent.parents) if folder.exists()), parent)
        if not os.access(folder, os.W_OK | os.X_OK):
            raise PermissionError(errno.EACCES, "this folder cannot be written to", str(folder))
    for file in filter(Path.is_file, files):
        try:
            file.replace(file)  # This does nothing, but Windows refuses it while Excel has the file open.
        except PermissionError:
            cause = "this file cannot be replaced; close it if another program has it open"
            raise PermissionError(errno.EACCES, cause, str(file)) from None


def set_aside(file: Path) -> Path:
    """Rename a file to the first free one of NAME.bak, NAME.bak2 and so on, which is returned."""
    names = (file.with_name(f"{file.name}.bak{number if number > 1 else ''}") for number in count(1))
    return file.rename(next(name for name in names if not is_taken(name)))


def draft_of(file: Path) -> Path:
    return file.with_name(f".{file.name}.{os.getpid()}.partial")


def remove_drafts(folder: Path, is_wanted: Callable[[str], object]) -> None:
    """Delete the drafts that a killed command left in a folder, of the files whose names `is_wanted` accepts."""
    for file in folder.glob(".*.partial"):
        draft = _DRAFT.fullmatch(file.name)
        if draft and is_wanted(draft["name"]) and file.is_file():
            file.unlink(missing_ok=True)


def write_atomically(contents: Mapping[Path, bytes]) -> None:
    """Replace all of the files or none of them. A link is followed, and a stream is written to."""
    files = {}
    for file, data in contents.items():
        if descriptor := _DESCRIPTORS.get(file.as_posix()):  # Opening it by name would empty a redirected log.
            with os.fdopen(descriptor, "wb", closefd=False) as stream:
                stream.write(data)
        elif is_stream(file):
            file.write_bytes(data)
        else:
            files[followed(file)] = data
    replaced: dict[Path, bytes | None] = {}  # what each file held before, or None if it is new
    try:
        for file, data in files.items():
            _write_draft(file, data)
        for file in files:
            before = file.read_bytes() if len(files) > 1 and file.exists() else None
            draft_of(file).replace(file)
            replaced[file] = before
    except OSError as error:
        _restore(replaced)
        raise OSError(error.errno, error.strerror, str(file)) from None
    finally:
        for draft in map(draft_of, files):
            with suppress(OSError):  # It was renamed, or never made.
                draft.unlink()


def _write_draft(file: Path, data: bytes) -> None:
    draft_of(file).write_bytes(data)
    if file.exists():
        shutil.copymode(file, draft_of(file))


def _restore(replaced: Mapping[Path, bytes | None]) -> None:
    """Put back what some files held, so that a failure leaves no mixture of old and new ones."""
    for file, before in replaced.items():
        if before is None:
            file.unlink()
        else:
            _write_draft(file, before)
            draft_of(file).replace(file)


def one_key_a_line(document: dict[str, Any]) -> bytes:
    """Return JSON that stays short and readable although it holds long lists."""
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()
