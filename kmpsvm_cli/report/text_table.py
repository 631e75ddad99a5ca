"""A table of plain text, which Markdown, HTML and LaTeX each mark up in their own way."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class TextTable:
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)  # to stand under it
    name: str = ""  # of its file in tables/, if it has one
