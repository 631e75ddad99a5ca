"""Writing files so that a failure loses nothing."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

PARTIAL = ".partial"


def one_key_a_line(document: dict[str, Any]) -> bytes:
    """JSON that stays short and readable although it holds long lists."""
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def remove_abandoned(folder: Path, names: str) -> None:
    """Delete what a killed `write_atomically` left of the files in this folder whose names match a pattern."""
    for file in folder.glob(f".*{PARTIAL}"):
        if re.fullmatch(rf"\.({names})\.\d+{re.escape(PARTIAL)}", file.name) and file.is_file():
            file.unlink()


def write_atomically(contents: Mapping[Path, bytes]) -> None:
    """Replace the files only once all are written in full. A link is followed, and a device or pipe written to."""
    streams = {file for file in contents if file.exists() and not file.is_file()}
    for stream in streams:
        stream.write_bytes(contents[stream])
    contents = {
        file.resolve() if file.is_symlink() else file: contents[file] for file in contents if file not in streams
    }
    temporary = {file: file.with_name(f".{file.name}.{os.getpid()}{PARTIAL}") for file in contents}
    try:
        for file, data in contents.items():
            temporary[file].write_bytes(data)
        for file in contents:
            temporary[file].replace(file)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(file)) from None
    finally:
        for partial in temporary.values():
            if partial.exists():
                partial.unlink()
