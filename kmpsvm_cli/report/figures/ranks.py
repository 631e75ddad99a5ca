"""A study's mean ranks: at each swept size, and as a diagram with bars that join those not told apart (Demšar 2006)."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, ScalarFormatter

from ...storage.ranking import LEVEL, Ranking
from ...storage.results import Results
from ..study_tables import control_of, ranking_of, swept_ranks
from ..wording import first_metric, titles
from .drawing import Drawing, add_legend, key, panels, wrapped
from .style import in_a_column, marker_size, style_of

BAR_STEP = 0.75  # in lines of text
BAR_COLOUR = "#0072B2"


def draw_ranks(study: Results) -> Iterator[Drawing]:
    if ranking := ranking_of(study):
        yield _diagram(study, ranking)
        yield from _by_size(study, ranking)


def _diagram(study: Results, ranking: Ranking) -> Drawing:
    methods, names = ranking.ranks["method"].tolist(), titles(study)
    if control := control_of(study, ranking):  # No other pair was tested, so none may be shown as alike.
        alike = [place for place, method in enumerate(methods) if {method, control} not in ranking.apart]
        groups = [alike] if len(alike) > 1 else []
        brief = f"The bar joins {names[control]} and the methods that cannot be told from it at the {LEVEL:.0%} level."
        names[control] += ", control"
        caption = f"{brief} That does not show that they are equally good, and no other pair is tested."
    else:
        groups = alike_groups(methods, ranking.apart)
        brief = f"A bar joins methods, marked by its dots, that cannot be told apart at the {LEVEL:.0%} level."
        caption = f"{brief} That does not show that they are equally good. Two methods that share no bar differ."
    figure = draw_diagram([names[method] for method in methods], ranking.ranks["mean_rank"].tolist(), groups)
    return Drawing("ranks", ranking.title(study.run.metrics[0]), caption, figure, brief)


def _by_size(study: Results, ranking: Ranking) -> Iterator[Drawing]:
    ranks = swept_ranks(study, ranking).dropna()  # Ranks among fewer methods are on another scale.
    if len(ranks) < 2:
        return
    figure, (axes,) = panels(1, 1, max(3.2, 0.25 * ranks.shape[1]))
    keys = []
    for method in map(str, ranks):
        style = style_of(study, method)
        axes.plot(ranks.index, ranks[method], markevery=max(1, len(ranks) // 12), **style)
        keys.append(key(titles(study)[method], **style))
    axes.set(xscale="log", xlabel="swept size", ylabel="mean rank (1 is best)", ylim=(ranks.shape[1] + 0.1, 0.9))
    axes.xaxis.set(major_formatter=ScalarFormatter(), minor_locator=NullLocator())
    axes.set_xticks(ranks.index[:: 1 + len(ranks) // 9] if len(ranks) < 18 else axes.get_xticks()[1:-1])
    axes.set_xlim(ranks.index[0] / 1.08, ranks.index[-1] * 1.08)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y")
    add_legend(figure, keys, axes)
    title = f"mean ranks by test {first_metric(study).title} at each swept size"
    caption = "A size is the most vectors that a whole model may keep. A method without one enters with its one model."
    yield Drawing("ranks-by-size", title, caption, figure)


def alike_groups(methods: Sequence[str], apart: Collection[frozenset[str]]) -> list[list[int]]:
    """Groups of places in which no two methods differ, and which between them hold every pair that does not.

    The pairwise tests do not use the mean ranks, so a group may skip a method that lies between its ends.
    """

    def alike(first: int, second: int) -> bool:
        return frozenset((methods[first], methods[second])) not in apart

    groups: list[list[int]] = []
    for first, last in sorted(combinations(range(len(methods)), 2), key=lambda pair: pair[0] - pair[1]):
        if alike(first, last) and not any(first in group and last in group for group in groups):
            group = [first, last]
            for other in [*range(first + 1, last), *range(first), *range(last + 1, len(methods))]:
                if all(alike(other, member) for member in group):
                    group.append(other)
            groups.append(sorted(group))
    return sorted(groups)


def draw_diagram(names: Sequence[str], ranks: Sequence[float], groups: Sequence[Sequence[int]]) -> Figure:
    """The best method comes first. The vertical unit is a line of text, downwards from the axis."""
    figure, (axes,) = panels(1, 1, 0)
    figure.set_figwidth(rcParams["figure.figsize"][0])
    count, line = len(names), {"color": "0.25", "linewidth": 0.6 * rcParams["lines.linewidth"], "clip_on": False}
    for row, group in enumerate(groups):
        places = [ranks[member] for member in group]
        bar = {"linewidth": 2.2 * rcParams["lines.linewidth"], "markersize": marker_size(1.25), "zorder": 3}
        axes.plot(places, [(row + 1) * BAR_STEP] * len(group), "o-", color=BAR_COLOUR, clip_on=False, **bar)

    # The better half is named on the left and the rest on the right, each from its end inwards, so no lines cross.
    half, overhang, bottom = math.ceil(count / 2), 0.04 * (count - 1), 0.0
    sides = [(range(half), 1 - overhang, -1), (range(count - 1, half - 1, -1), count + overhang, 1)]
    for members, end, outwards in sides:
        depth = (len(groups) + 0.6) * BAR_STEP
        for member in members:
            label = wrapped(f"{names[member]} ({ranks[member]:.2f})", 22 if in_a_column() else 28)
            height = label.count("\n") + 1.4
            axes.plot([ranks[member], ranks[member], end], [0, depth + height / 2, depth + height / 2], **line)
            axes.annotate(
                label,
                (end, depth + height / 2),
                (3 * outwards, 0),
                textcoords="offset points",
                annotation_clip=False,
                horizontalalignment="left" if outwards > 0 else "right",
                verticalalignment="center",
            )
            depth += height
        bottom = max(bottom, depth)

    axes.set(xlim=(1, count), ylim=(bottom, 0), yticks=[], xlabel="mean rank (1 is best)")
    axes.set_xticks(range(1, count + 1, math.ceil(count / (8 if in_a_column() else 16))))
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    figure.set_figheight(figure.get_figheight() + (bottom + 3) * 1.25 * rcParams["font.size"] / 72)
    return figure
