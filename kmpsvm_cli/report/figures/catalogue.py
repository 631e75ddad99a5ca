"""Every figure that an experiment or a study calls for, and which of them matter most."""

from collections.abc import Iterator, Sequence

from ...storage.results import Results
from ..document import Picture
from ..study_tables import ranking_of
from ..wording import caveats
from .ablation import draw_ablations
from .cost import draw_cost
from .curves import draw_curves, draw_curves_of_sets
from .drawing import Drawing, house_style, pictures_of
from .features import draw_features
from .grids import draw_grids
from .pairs import draw_pairs
from .ranks import draw_ranks
from .regions import draw_regions

_OF_AN_EXPERIMENT = (draw_curves, draw_pairs, draw_features, draw_ablations, draw_cost, draw_regions, draw_grids)
_OF_A_STUDY = (draw_ranks, draw_curves_of_sets)


def drawings(results: Results) -> Iterator[Drawing]:
    """Take them inside `house_style`."""
    for draw in _OF_A_STUDY if results.sets else _OF_AN_EXPERIMENT:
        yield from draw(results)


def render_figures(results: Results, formats: Sequence[str], column: bool = False) -> list[Picture]:
    remarks, ranking, pictures = caveats(results), ranking_of(results), []
    if ranking and not ranking.has_enough_sets:
        remarks.append("There are too few sets to tell any methods apart.")
    with house_style(column):
        for drawing in drawings(results):
            pictures += pictures_of(drawing, results.folder, formats, results.run.name, remarks)
    return pictures


def main_pictures(results: Results, pictures: Sequence[Picture]) -> list[Picture]:
    """Those that stand for the results. A config's `figures` numbers them, in this order."""
    named, metric = {picture.file.stem: picture for picture in pictures}, results.run.metrics[0]
    choices = [["pairs"], [metric, "ranks", "features"]]
    if results.run.config.figures:
        choices.insert(0, ["points", "regions-full", "regions"])
    for names in choices:
        if found := [named[name] for name in names if name in named]:
            return found
    return []
