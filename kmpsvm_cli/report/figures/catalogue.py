"""Every figure that an experiment or a study calls for, and which of them matter most."""

from collections.abc import Callable, Collection, Iterator, Sequence

from ...storage.results import Results
from ..document import Picture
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

Draw = Callable[[Results], Iterator[Drawing]]


def _drawers(results: Results) -> dict[Draw, tuple[str, ...]]:
    """Return each function that may have figures for these results, with the words that their names begin with."""
    metric = results.run.metrics[0]
    if results.sets:
        return {draw_ranks: ("ranks",), draw_curves_of_sets: (metric,)}
    return {
        draw_curves: (metric,),
        draw_pairs: ("pairs",),
        draw_features: ("features", "effect"),
        draw_ablations: ("ablation",),
        draw_cost: ("cost",),
        draw_regions: ("points", "regions"),
        draw_grids: ("grid",),
    }


def drawings(results: Results, only: Collection[str] = ()) -> Iterator[Drawing]:
    """Yield every figure, or `only` those of these names. Take them inside `house_style`."""
    first_words = {name.split("-")[0] for name in only}
    for draw, beginnings in _drawers(results).items():
        if not only or first_words.intersection(beginnings):
            yield from (drawing for drawing in draw(results) if not only or drawing.name in only)


def render_figures(
    results: Results, formats: Sequence[str], column: bool = False, only: Collection[str] = ()
) -> list[Picture]:
    with house_style(column):
        drawn = list(drawings(results, only))
        whole_set = [] if only else [drawing.name for drawing in drawn]
        subject, remarks = results.run.name, caveats(results)
        return [
            picture
            for drawing in drawn
            for picture in pictures_of(drawing, results.folder, formats, subject, remarks, whole_set)
        ]


def main_pictures(results: Results, pictures: Sequence[Picture]) -> list[Picture]:
    """Return those that stand for the results. A config's `figures` numbers them, in this order."""
    named, metric = {picture.file.stem: picture for picture in pictures}, results.run.metrics[0]
    choices = [["pairs"], ["ranks-by-size", "ranks", "ranks-nemenyi", metric, "features"]]
    if results.run.config.figures:
        choices.insert(0, ["points", "regions-full", "regions"])
    for names in choices:
        if found := [named[name] for name in names if name in named]:
            return found
    return []
