"""A file's unpacked bytes, and the text that they hold."""

import bz2
import gzip
import logging
import lzma
import zlib
from collections.abc import Callable, Collection
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any

from ...core.notice import Notice
from ..errors import DataError, refusal
from ..limits import check_bytes, check_unpacked
from ..options import ReadOptions

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # What it would print is refused below.

PACKINGS: dict[str, Callable[[BytesIO], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def unpacked_name(file: Path) -> Path:
    return file.with_suffix("") if file.suffix.lower() in PACKINGS else file


class Source:
    def __init__(self, file: Path, options: ReadOptions, known: Collection[str]) -> None:
        """`known` holds the training file's columns, if there was one."""
        self.suffix = unpacked_name(file).suffix.lower()
        self.options, self.known = options, known
        self.is_log = False  # The reader of serial logs sets this.
        self.notices: list[Notice] = []
        try:
            check_bytes(file.stat().st_size)
            self.data = file.read_bytes()
            if opener := PACKINGS.get(file.suffix.lower()):
                self.data = _unpacked(self.data, opener)
        except (OSError, ValueError) as error:
            raise DataError(getattr(error, "strerror", None) or str(error)) from None

    @cached_property
    def text(self) -> str:
        """The file's text, with every line ended by a bare newline. Asking for it frees `data`."""
        text = self._decoded()
        if (position := text.find("\0")) >= 0:
            line = text.count("\n", 0, position) + 1
            raise refusal(
                "encoding",
                "not text or a known format, as line {line} holds a NUL byte; remove that, set {--encoding}, "
                "or if this is an archive, unpack it",
                line=line,
            )
        self.data = b""
        text = text.lstrip("\ufeff").rstrip("\x1a")
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def _decoded(self) -> str:
        if self.options.encoding:
            try:
                return self.data.decode(self.options.encoding)
            except (LookupError, ValueError) as error:
                wording = "not readable with {--encoding} {name} ({cause})"
                raise refusal("encoding", wording, name=self.options.encoding, cause=str(error)) from None
        from bs4 import UnicodeDammit  # Slow to import, and bundled sets do not need it.

        decoded = UnicodeDammit(self.data, user_encodings=["utf-8", "windows-1252"])
        if decoded.unicode_markup is None or (self.data and decoded.contains_replacement_characters):
            raise refusal("encoding", "not text in UTF-8, UTF-16 or Windows-1252, or a known format; set {--encoding}")
        if not (decoded.original_encoding or "utf").startswith("utf"):
            facts = {"name": str(decoded.original_encoding).title()}
            self.notices.append(Notice("encoding", "read as {name}; set {--encoding} if it is not", facts))
        return decoded.unicode_markup


def _unpacked(data: bytes, opener: Callable[[BytesIO], Any]) -> bytes:
    """Unpack a compressed file. It is unpacked twice, first only to count, so that a refusal needs no memory."""
    try:
        with opener(BytesIO(data)) as stream:
            check_unpacked(map(len, iter(lambda: stream.read(2**20), b"")))
            stream.seek(0)
            return stream.read()
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise DataError(f"it cannot be unpacked ({error})") from None
