"""Tables for a paper. Each file holds one `tabular`, which needs no package."""

import re
import textwrap
from collections.abc import Iterable
from pathlib import Path
from unicodedata import lookup

from .document import Best, Bold, TextTable

LONG_CELL = 32  # characters, past which a column wraps
_SMALL_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa mu nu xi pi rho sigma tau phi chi psi omega"
_CAPITAL_GREEK = "Gamma Delta Theta Xi Pi Sigma Phi Psi Omega"
_GREEK = {lookup(f"GREEK SMALL LETTER {name}"): name for name in _SMALL_GREEK.split()} | {"λ": "lambda"}
_GREEK |= {lookup(f"GREEK CAPITAL LETTER {name}"): name for name in _CAPITAL_GREEK.split()} | {"Λ": "Lambda"}
_SIGNS = {"±": "pm", "×": "times", "†": "dagger", "≤": "leq", "≥": "geq", "≈": "approx", "∞": "infty"}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"$\\{command}$" for character, command in (_GREEK | _SIGNS).items()}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", '"': r"\texttt{\char34}", "`": r"\textasciigrave{}"}
    | {"²": "$^2$", "₂": "$_2$", "–": "--", "−": "$-$"}
)
_POWER_OF_TWO = re.compile(r"(?<== )2\\textasciicircum\{\}(-?\d+(?:\.\d+)?)")  # as in `C = 2^-3`, once it is escaped
_MINUS = re.compile(r"(?<!\S)-(?=\d)")


def latex_text(text: str) -> str:
    """Escape text so that LaTeX prints it as it is."""
    text = "".join(character for character in " ".join(text.split()) if character.isprintable())
    # LaTeX would join two hyphens into a dash. A NUL marks the place for `{}`, whose braces must not be escaped.
    text = re.sub(r"(?<=-)(?=-)", "\0", text)
    text = text.translate(_ESCAPES).replace("\0", "{}")
    text = _POWER_OF_TWO.sub(r"$2^{\1}$", text)
    text = _MINUS.sub("$-$", text)
    # The line break before a row would take either of these for its own argument.
    return "{}" + text if text.startswith(("[", "*")) else text


def latex_table(table: TextTable) -> bytes:
    """Return the table as LaTeX. Its title and notes come first, as comments from which to write a caption."""
    table = table.without(*table.page_only)
    remarks = [latex_text(text) for text in (table.title, *table.notes)]
    lines = [f"% {line}" for text in remarks for line in textwrap.wrap(text, 110, break_on_hyphens=False)]
    lines += [rf"\begin{{tabular}}{{{_column_kinds(table)}}}", r"\hline", _row(table.header), r"\hline"]
    lines += [*map(_row, table.rows), r"\hline", r"\end{tabular}", ""]
    return "\n".join(lines).encode()


def latex_files(folder: Path, tables: Iterable[TextTable]) -> dict[Path, bytes]:
    """Return a file in `folder`/tables for each table that has a name."""
    return {folder / "tables" / f"{table.name}.tex": latex_table(table) for table in tables if table.name}


def _row(cells: list[str]) -> str:
    return " & ".join(map(_cell, cells)) + r" \\"


def _cell(cell: str) -> str:
    text = latex_text(cell)
    if isinstance(cell, Bold):
        text = rf"\textbf{{{text}}}"
    return rf"\underline{{{text}}}" if isinstance(cell, Best) else text


def _column_kinds(table: TextTable) -> str:
    """Return the column specification, in which numbers align right and long text wraps."""
    columns = list(zip(*table.rows, strict=True)) or [("",)] * len(table.header)
    is_long = [max(map(len, cells)) > LONG_CELL for cells in columns]
    # The long columns share what the others leave of the line, at about a seventh each.
    room = max(0.9 - 0.14 * is_long.count(False), 0.3)
    kinds = []
    for cells, wraps in zip(columns, is_long, strict=True):
        if wraps:
            kinds.append(rf"p{{{room / sum(is_long):.2f}\linewidth}}")
        elif any(cells) and all(re.fullmatch(r"[-\d.,± †()]*", cell) for cell in cells):
            kinds.append("r")
        else:
            kinds.append("l")
    return "".join(kinds)
