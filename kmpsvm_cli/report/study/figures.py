"""A study's figures: the rank diagram, and the mean ranks at each swept size."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd
from matplotlib.ticker import MaxNLocator, NullLocator, ScalarFormatter

from ...evaluation.metrics import METRICS
from ...storage.ranking import LEVEL, Ranking, main_ranking
from ...storage.results import Results
from ..figures.drawing import Drawing, Picture, house_style, pictures_of
from ..figures.layout import add_legend, key, panels
from ..figures.style import style_of
from .diagram import alike_groups, draw_diagram
from .tables import first_set, swept_ranks, titles


def study_pictures(study: Results, formats: Sequence[str], column: bool = False) -> list[Picture]:
    tables, overrides = study.tables(), study.run.overrides
    if (ranking := main_ranking(tables)) is None:
        return []
    remarks = [f"Run with --set {' --set '.join(overrides)}."] if overrides else []
    if not ranking.has_enough_sets:
        remarks.append("There are too few sets to tell any methods apart.")
    with house_style(column):
        return [
            picture
            for drawing in study_drawings(study)
            for picture in pictures_of(drawing, study.folder, formats, study.run.name, remarks)
        ]


def study_drawings(study: Results) -> Iterator[Drawing]:
    if ranking := main_ranking(study.tables()):
        yield _diagram(study, ranking)
        yield from _by_size(study, ranking, study.tables())


def _diagram(study: Results, ranking: Ranking) -> Drawing:
    methods = ranking.ranks["method"].tolist()
    names = [titles(study)[method] for method in methods]
    figure = draw_diagram(names, ranking.ranks["mean_rank"].tolist(), alike_groups(methods, ranking.apart))
    caption = (
        f"A bar joins methods, marked by its dots, that cannot be told apart at the {LEVEL:.0%} level. That does not "
        "show that they are equally good. Two methods that share no bar differ."
    )
    return Drawing("ranks", ranking.title(study.run.metrics[0]), caption, figure)


def _by_size(study: Results, ranking: Ranking, tables: Mapping[str, pd.DataFrame]) -> Iterator[Drawing]:
    ranks = swept_ranks(tables, ranking).dropna()  # Ranks among fewer methods are on another scale.
    if len(ranks) < 2:
        return
    figure, (axes,) = panels(1, 1, 3.2)
    keys = []
    for method in ranks:
        style = style_of(first_set(study), method)
        axes.plot(ranks.index, ranks[method], markevery=max(1, len(ranks) // 12), **style)
        keys.append(key(titles(study)[method], **style))
    axes.set(xscale="log", xlabel="swept size", ylabel="mean rank (1 is best)", ylim=(ranks.shape[1] + 0.1, 0.9))
    axes.xaxis.set(major_formatter=ScalarFormatter(), minor_locator=NullLocator())
    axes.set_xticks(ranks.index[:: 1 + len(ranks) // 9] if len(ranks) < 18 else axes.get_xticks()[1:-1])
    axes.set_xlim(ranks.index[0] / 1.08, ranks.index[-1] * 1.08)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y")
    add_legend(figure, keys, axes)
    title = f"mean ranks by test {METRICS[study.run.metrics[0]].title} at each swept size"
    caption = "A method that has no size enters with its one model, so its rank moves only as the others change."
    yield Drawing("ranks-by-size", title, caption, figure)
