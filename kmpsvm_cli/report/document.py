"""The report as Markdown, and as one HTML file that holds its figures."""

import re
from base64 import b64encode
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from .content import VERDICTS, Section, overview

READING = [
    "Each claim names an interval in which it is true. It holds if our estimate, give or take two standard errors, "
    "lies inside that interval. It does not hold if that range lies outside, and is otherwise inconclusive. Unless the "
    "config gives a tolerance, the interval is the paper's accuracy ± 0.005, its size ± 10% (at least one vector), a "
    "lead above zero, or ± 0.01 for methods said to be alike. A method is judged at its fixed values, if any.",
    "Comparisons are paired by realisation, and where a claim makes several, the one that speaks most against it is "
    "shown. ± is one standard error over the realisations. They share rows, so it measures the luck of the split, not "
    "that of the data set. † marks a best over sizes, chosen on the test rows as the paper's are, and so optimistic.",
]


def markdown_text(text: str) -> str:
    text = re.sub(r"[\\`*\[\]|$~]|(?<!\w)_|_(?![^\W_])|^[-+#=]|:(?=//)", r"\\\g<0>", " ".join(text.split()))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def render_report(folder: Path, sections: list[Section]) -> dict[Path, bytes]:
    sections = sorted(sections, key=lambda section: not section.verdicts)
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
        text = template.render(sections=sections, overview=overview(sections), reading=READING, verdicts=VERDICTS)
        files[folder / name] = text.encode(errors="replace")
    return files
