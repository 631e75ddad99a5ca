"""A table of plain text, which Markdown, HTML and LaTeX each mark up in their own way."""

from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class TextTable:
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)  # to stand under it
    name: str = ""  # of its file in tables/, if it has one
    page_only: tuple[str, ...] = ()  # columns for which a paper has no room

    def for_paper(self) -> "TextTable":
        kept = [place for place, heading in enumerate(self.header) if heading not in self.page_only]
        header, *rows = ([row[place] for place in kept] for row in [self.header, *self.rows])
        return replace(self, header=header, rows=rows, page_only=())
