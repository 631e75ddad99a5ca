"""Writing files so that a failure loses nothing."""

import os
from collections.abc import Mapping
from pathlib import Path

PARTIAL = ".partial"


def write_atomically(contents: Mapping[Path, bytes]) -> None:
    """Replace the files only once all are written in full."""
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
