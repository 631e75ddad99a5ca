"""Files that show by their own bytes that kmpsvm wrote them: C headers and model files.

Such files travel alone, into a firmware's source or to another machine, where no ledger lists them.
"""

import hashlib
import json
import re

from .writing import one_key_a_line

CHECKSUM_KEY = "checksum"  # of a model file, whose reader passes over it
MODEL_START = b'{\n  "format": "kmpsvm-model",\n'
_MODEL_CHECKSUM = re.compile(rb'^  "checksum": "[0-9a-f]+",\n', re.MULTILINE)
_HEADER_CHECKSUM = re.compile(rb"/\* kmpsvm checksum [0-9a-f]+: .*\n?")
_VERSIONS_WITHOUT_CHECKSUM = (1, 2, 3)


def with_unix_line_ends(data: bytes) -> bytes:
    """Undo the one change that is no edit: git may give a file Windows's line ends when it checks it out."""
    return data.replace(b"\r\n", b"\n")


def header_with_checksum(text: bytes) -> bytes:
    """Add a line with the checksum of a C header, between its opening comment and its code."""
    line = f"/* kmpsvm checksum {_checksum(text)}: once this file is edited, export needs --force to replace it. */"
    return text.replace(b"\n#", f"\n{line}\n#".encode(), 1)


def is_unedited_header(data: bytes) -> bool:
    text = with_unix_line_ends(data)
    without_checksum, count = _HEADER_CHECKSUM.subn(b"", text)
    return count == 1 and text == header_with_checksum(without_checksum)


def model_with_checksum(text: bytes) -> bytes:
    """Add a key with the checksum of a model file, after the key that names the format."""
    line = f'  "{CHECKSUM_KEY}": "{_checksum(text)}",\n'
    return text.replace(MODEL_START, MODEL_START + line.encode(), 1)


def is_unedited_model(data: bytes) -> bool:
    text = with_unix_line_ends(data)
    if not text.startswith(MODEL_START):
        return False
    without_checksum, count = _MODEL_CHECKSUM.subn(b"", text)
    return text == model_with_checksum(without_checksum) if count else _is_model_of_early_release(text)


def _is_model_of_early_release(text: bytes) -> bool:
    """Releases 0.1 to 0.3 wrote no checksum, so their models count as ours while laid out exactly as written."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return document.get("format_version") in _VERSIONS_WITHOUT_CHECKSUM and text == one_key_a_line(document)


def _checksum(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:16]
