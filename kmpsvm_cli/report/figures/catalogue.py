"""Every figure that a results folder calls for, as files."""

from collections.abc import Sequence

from ...storage.results import Results
from ..wording import caveats
from .cost import draw_cost
from .curves import draw_curves
from .drawing import Picture, house_style, pictures_of
from .features import draw_features
from .grids import draw_grids
from .pairs import draw_pairs
from .regions import draw_regions

DRAWERS = (draw_curves, draw_pairs, draw_features, draw_cost, draw_regions, draw_grids)


def render_figures(results: Results, formats: Sequence[str], column: bool = False) -> list[Picture]:
    pictures = []
    with house_style(column):
        for draw in DRAWERS:
            for drawing in draw(results):
                pictures += pictures_of(drawing, results.folder, formats, results.run.name, caveats(results))
    return pictures
