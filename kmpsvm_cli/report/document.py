"""The report as Markdown, and as one HTML file that holds its figures."""

import re
from base64 import b64encode
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from .content import VERDICTS, Section, how_to_read, overview


def markdown_text(text: str) -> str:
    text = re.sub(r"[\\`*\[\]|$~]|(?<!\w)_|_(?![^\W_])|^[-+#=]|:(?=//)", r"\\\g<0>", " ".join(text.split()))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def render_report(folder: Path, sections: list[Section]) -> dict[Path, bytes]:
    sections = sorted(sections, key=lambda section: (section.old_rule, not section.verdicts))
    opening = {"title": "Reproduction report", "overview": overview(sections), "reading": how_to_read(sections)}
    if all(section.is_study and not section.verdicts for section in sections):
        opening = {"title": "Study report", "overview": None, "reading": []}
    files = {}
    for name, html in (("REPORT.md", False), ("REPORT.html", True)):
        environment = Environment(
            loader=FileSystemLoader(Path(__file__).parent),
            undefined=StrictUndefined,
            autoescape=html,
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        environment.filters |= {
            "md": markdown_text,
            "link": lambda file: quote(file.relative_to(folder).as_posix()),
            "base64": lambda data: b64encode(data).decode(),
        }
        template = environment.get_template(f"{name.lower()}.jinja")
        text = template.render(sections=sections, verdicts=VERDICTS, **opening)
        files[folder / name] = text.encode(errors="replace")
    return files
