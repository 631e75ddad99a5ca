"""A file's bytes, and the text that they hold."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from bs4 import UnicodeDammit

from ..errors import DataError
from ..options import ReadOptions
from ..table import MAX_BYTES


class Source:
    def __init__(self, file: Path, options: ReadOptions, known: Collection[str]) -> None:
        self.suffix, self.options, self.known = file.suffix.lower(), options, known
        self.notes: list[str] = []
        try:
            if file.stat().st_size > MAX_BYTES:
                raise DataError(f"larger than the limit of {MAX_BYTES // 2**20} MiB")
            self.data = file.read_bytes()
        except (OSError, ValueError) as error:
            raise DataError(getattr(error, "strerror", None) or str(error)) from None

    @cached_property
    def text(self) -> str:
        text = self._decoded()
        if text is None or "\0" in text:
            raise DataError("not text; set --encoding, or if it is a workbook or an archive, save or unpack it as CSV")
        return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")

    def _decoded(self) -> str | None:
        if self.options.encoding:
            try:
                return self.data.decode(self.options.encoding)
            except (LookupError, ValueError) as error:
                raise DataError(f"not readable with --encoding {self.options.encoding} ({error})") from None
        decoded = UnicodeDammit(self.data, user_encodings=["utf-8", "windows-1252"])
        if not (decoded.original_encoding or "utf").startswith("utf"):
            self.notes.append(f"read as {str(decoded.original_encoding).title()}; set --encoding if it is not")
        return decoded.unicode_markup
