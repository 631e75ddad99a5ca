"""A page as blocks of plain text, and its two forms: Markdown, and one HTML file that holds its figures."""

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

PAGE_FILES = ("REPORT.md", "REPORT.html")


class Bold(str):
    """Text that stands out."""


class Best(Bold):
    """Bold text that is also underlined, to stand out among other bold text."""


@dataclass(frozen=True)
class Link:
    text: str
    folder: Path  # whose page it opens


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


class Paragraph:
    def __init__(self, *parts: str | Link) -> None:
        self.parts = [part for part in parts if part]


@dataclass(frozen=True)
class Bullets:
    items: list[Paragraph]


@dataclass(frozen=True)
class Picture:
    file: Path
    title: str
    caption: str
    data: bytes
    brief: str = ""  # the caption on the front page


@dataclass(frozen=True)
class TextTable:
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)  # to stand under it
    name: str = ""  # of its file in tables/, if it has one
    page_only: tuple[str, ...] = ()  # columns for which a paper has no room

    def without(self, *headings: str) -> "TextTable":
        kept = [place for place, heading in enumerate(self.header) if heading not in headings]
        header, *rows = ([row[place] for place in kept] for row in [self.header, *self.rows])
        return replace(self, header=header, rows=rows)

    def without_empty_columns(self) -> "TextTable":
        empty = [heading for heading, *cells in zip(self.header, *self.rows, strict=True) if not any(cells)]
        return self.without(*empty) if self.rows else self


Block = Heading | Paragraph | Bullets | Picture | TextTable


class Page:
    """A title and the blocks under it, without those blocks that are empty."""

    def __init__(self, title: str, blocks: Sequence[Block]) -> None:
        self.title, self.blocks = title, [block for block in blocks if not _is_empty(block)]

    @property
    def tables(self) -> list[TextTable]:
        return [block for block in self.blocks if isinstance(block, TextTable)]

    def files(self, folder: Path) -> dict[Path, bytes]:
        return {folder / name: self._rendered(folder, name).encode(errors="replace") for name in PAGE_FILES}

    def _rendered(self, folder: Path, name: str) -> str:
        environment = Environment(
            loader=FileSystemLoader(Path(__file__).parent),
            undefined=StrictUndefined,
            autoescape=name.endswith(".html"),
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        environment.filters |= {
            "kind": lambda block: type(block).__name__,
            "md": markdown_text,
            "link": lambda file: quote(file.relative_to(folder).as_posix()),
            "base64": lambda data: b64encode(data).decode(),
        }
        return environment.get_template(f"{name.lower()}.jinja").render(title=self.title, blocks=self.blocks)


def _is_empty(block: Block) -> bool:
    match block:
        case Paragraph(parts=[]) | Bullets(items=[]) | TextTable(rows=[]):
            return True
    return False


def markdown_text(text: str) -> str:
    text = re.sub(r"[\\`*\[\]|$~]|(?<!\w)_|_(?![^\W_])|^[-+#=](?!\d)|:(?=//)", r"\\\g<0>", " ".join(text.split()))
    text = re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)  # It would begin a list.
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
