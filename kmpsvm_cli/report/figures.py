"""Every figure that a results folder calls for, as files."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib import style

from ..storage.results import Results
from .curves import draw_curves
from .features import draw_features
from .grids import draw_grids
from .pairs import draw_pairs
from .regions import draw_regions
from .style import RC

_UNDATED: dict[str, dict[str, None]] = {"png": {"Software": None}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}


@dataclass(frozen=True)
class Picture:
    file: Path
    title: str
    caption: str
    data: bytes


def caveats(results: Results) -> list[str]:
    """What a reader of any figure or table must be told."""
    run = results.run
    remarks = [f"Run with --set {' --set '.join(run.overrides)}."] if run.overrides else []
    if others := [method.title for method in run.methods.values() if not method.in_paper]:
        remarks.append(f"Not from the paper: {', '.join(others)}.")
    return remarks


def render_figures(results: Results, formats: Sequence[str]) -> list[Picture]:
    pictures = []
    with style.context(["default", RC]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        for draw in (draw_curves, draw_pairs, draw_regions, draw_features, draw_grids):
            for drawing in draw(results):
                width = int(12 * drawing.figure.get_figwidth())
                lines = [
                    f"{results.run.name}: {drawing.title}",
                    *textwrap.wrap(" ".join(caveats(results)), width, max_lines=3),
                ]
                drawing.figure.suptitle("\n".join(lines), fontsize=10)
                for kind in formats:
                    stream = io.BytesIO()
                    drawing.figure.savefig(stream, format=kind, metadata=_UNDATED[kind])
                    file = results.folder / "figures" / f"{drawing.name}.{kind}"
                    pictures.append(Picture(file, drawing.title, drawing.caption, stream.getvalue()))
    return pictures
