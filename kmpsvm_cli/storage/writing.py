"""The one rule for writing: a command may rewrite its own earlier output, and anything else needs `--force`.

An input is never replaced. `outputs.py` tells whether a file that the user named is our earlier output, and
`ownership.py` tells it for the files of a results folder. Here are the refusal, and writing that survives a failure.
"""

import json
import os
import re
import shutil
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

PARTIAL = ".partial"
_DESCRIPTORS = {"/dev/stdout": 1, "/dev/fd/1": 1, "/dev/stderr": 2, "/dev/fd/2": 2}


def is_taken(path: Path) -> bool:
    """Unlike `exists`, this is true of a link that leads nowhere."""
    return path.is_symlink() or path.exists()


def is_stream(file: Path) -> bool:
    """A device or a pipe, or our own output wherever the shell has sent it. Writing to one replaces nothing."""
    return file.as_posix() in _DESCRIPTORS or (file.exists() and not file.is_file())


def is_among(file: Path, inputs: Iterable[Path]) -> bool:
    return file.is_file() and any(each.exists() and file.samefile(each) for each in inputs)


def refuse_inputs(files: Iterable[Path], inputs: Iterable[Path]) -> None:
    inputs = list(inputs)
    for file in files:
        if is_among(file, inputs):
            raise FileExistsError(f"{file}: this is an input, and would be overwritten; choose another name")


def set_aside(file: Path) -> Path:
    """Rename a file to the first free one of NAME.bak, NAME.bak2 and so on, which is returned."""
    names = (file.with_name(f"{file.name}.bak{number if number > 1 else ''}") for number in count(1))
    return file.rename(next(name for name in names if not is_taken(name)))


def write_atomically(contents: Mapping[Path, bytes]) -> None:
    """Replace the files only once all are written in full. A link is followed, and a stream written to."""
    files = {}
    for file, data in contents.items():
        if descriptor := _DESCRIPTORS.get(file.as_posix()):  # Opening it by name would empty a redirected log.
            with os.fdopen(descriptor, "wb", closefd=False) as stream:
                stream.write(data)
        elif is_stream(file):
            file.write_bytes(data)
        else:
            files[file.resolve() if file.is_symlink() else file] = data
    temporary = {file: file.with_name(f".{file.name}.{os.getpid()}{PARTIAL}") for file in files}
    try:
        for file, data in files.items():
            temporary[file].write_bytes(data)
            if file.exists():
                shutil.copymode(file, temporary[file])
        for file in files:
            temporary[file].replace(file)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(file)) from None
    finally:
        for partial in temporary.values():
            if partial.exists():
                partial.unlink()


def remove_abandoned(folder: Path, names: str) -> None:
    """Delete what a killed `write_atomically` left of the files in this folder whose names match a pattern."""
    for file in folder.glob(f".*{PARTIAL}"):
        if re.fullmatch(rf"\.({names})\.\d+{re.escape(PARTIAL)}", file.name) and file.is_file():
            file.unlink()


def one_key_a_line(document: dict[str, Any]) -> bytes:
    """JSON that stays short and readable although it holds long lists."""
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()
