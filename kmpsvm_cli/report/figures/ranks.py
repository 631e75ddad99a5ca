"""A study's mean ranks: at each size, and as diagrams with bars that join those not told apart (Demšar 2006)."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, NullLocator, ScalarFormatter

from ...storage.ranking import LEVEL, Ranking
from ...storage.results import Results
from ..document import Best, Bold
from ..study_tables import control_of, methods_in_order, rank_cell, ranking_of, rankings_of
from ..wording import first_metric, titles
from .drawing import Drawing, add_legend, key, panels, wrapped
from .style import PAGE_WIDTH, in_a_column, marker_size, style_of

MOST_LINES = 6
ROW_HEIGHT = 0.26  # inches
BAR_STEP = 0.75  # in lines of text
BAR_COLOUR = "#0072B2"


def draw_ranks(study: Results) -> Iterator[Drawing]:
    if ranking := ranking_of(study):
        yield _diagram(study, ranking)
        if ranking.has_nemenyi_test:
            yield _nemenyi_diagram(study, ranking)
    if len(rankings := rankings_of(study)) > 1:
        yield _by_size(study, rankings)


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
    test = "Wilcoxon's test with Holm's correction"
    if not ranking.has_enough_sets:
        test = "too few sets for Wilcoxon's test"
    return Drawing("ranks", f"{ranking.title(study.run.metrics[0])}; {test}", caption, figure, brief)


def _nemenyi_diagram(study: Results, ranking: Ranking) -> Drawing:
    """Draw Demšar's own diagram, whose bars follow the critical difference alone."""
    names, ranks, difference = titles(study), list(ranking.mean_ranks.values()), ranking.critical_difference
    labels = [names[method] for method in ranking.mean_ranks]
    figure = draw_diagram(labels, ranks, groups_within(ranks, difference), difference)
    caption = (
        f"Demšar's diagram. A bar joins methods whose mean ranks lie within Nemenyi's critical difference (CD) at the "
        f"{LEVEL:.0%} level. Unlike Wilcoxon's test, its verdict on a pair depends on which other methods take part."
    )
    if not ranking.friedman["p_value"] < LEVEL:
        caption += " Friedman's test finds no difference here, so no pair counts as told apart."
    return Drawing("ranks-nemenyi", f"{ranking.title(study.run.metrics[0])}; Nemenyi's test", caption, figure)


def groups_within(ranks: Sequence[float], difference: float) -> list[list[int]]:
    """Return the longest runs of these ascending ranks whose ends lie no further apart than the difference."""
    groups: list[list[int]] = []
    for first, rank in enumerate(ranks):
        group = [place for place in range(first, len(ranks)) if ranks[place] - rank <= difference]
        if len(group) > 1 and not (groups and group[-1] <= groups[-1][-1]):
            groups.append(group)
    return groups


def _by_size(study: Results, rankings: Sequence[Ranking]) -> Drawing:
    """Draw a line for each of a few methods, or a table in colour for many."""
    methods = methods_in_order(rankings)
    # Ranks among fewer methods are on another scale, so a line must not join them to the others.
    swept = [ranking for ranking in rankings if not ranking.is_of_chosen_sizes]
    can_be_lines = len(swept) > 1 and all(len(ranking.ranks) == len(methods) for ranking in swept)
    caption = "A size is the most vectors that a whole model may keep. A method without one enters with its one model."
    if can_be_lines and len(methods) <= MOST_LINES:
        figure, brief = _rank_lines(study, swept, methods), ""
    else:
        figure = _rank_table(study, rankings, methods)
        brief = "The best at each size is framed. Bold also marks those that Wilcoxon's test does not put behind it."
    title = f"mean ranks by test {first_metric(study).title} at each size"
    return Drawing("ranks-by-size", title, f"{caption} {brief}".strip(), figure, brief)


def _rank_lines(study: Results, rankings: Sequence[Ranking], methods: Sequence[str]) -> Figure:
    figure, (axes,) = panels(1, 1, 3.2)
    sizes, keys = [ranking.size for ranking in rankings], []
    for method in methods:
        style = style_of(study, method)
        axes.plot(sizes, [ranking.mean_ranks[method] for ranking in rankings], **style)
        keys.append(key(titles(study)[method], **style))
    axes.set(xscale="log", xlabel="size", ylabel="mean rank (1 is best)", ylim=(len(methods) + 0.1, 0.9))
    axes.xaxis.set(major_formatter=ScalarFormatter(), minor_locator=NullLocator())
    axes.set_xticks(sizes[:: 1 + len(sizes) // 9])
    axes.set_xlim(sizes[0] / 1.08, sizes[-1] * 1.08)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y")
    add_legend(figure, keys, axes)
    return figure


def _rank_table(study: Results, rankings: Sequence[Ranking], methods: Sequence[str]) -> Figure:
    figure, (axes,) = panels(1, 1, 0.5 + ROW_HEIGHT * len(methods))
    if not in_a_column():
        figure.set_figwidth(min(PAGE_WIDTH, 3.2 + 0.7 * len(rankings)))
    shares = np.full((len(methods), len(rankings)), np.nan)  # from 0 for the best possible rank to 1 for the worst
    for (row, method), (column, ranking) in product(enumerate(methods), enumerate(rankings)):
        if not (cell := rank_cell(ranking, method)):
            continue
        shares[row, column] = (ranking.mean_ranks[method] - 1) / (len(ranking.ranks) - 1)
        colour = "white" if shares[row, column] < 0.3 else "black"
        weight = "bold" if isinstance(cell, Bold) else "normal"
        axes.text(column, row, f"{ranking.mean_ranks[method]:.1f}", ha="center", va="center", c=colour, weight=weight)
        if isinstance(cell, Best):
            corner = column - 0.5, row - 0.5
            axes.add_patch(Rectangle(corner, 1, 1, fill=False, linewidth=1.5, clip_on=False, zorder=3))
    axes.imshow(shares, cmap="Blues_r", vmin=0, vmax=1, aspect="auto")
    axes.set_xticks(range(len(rankings)), [ranking.size_name for ranking in rankings])
    axes.set_yticks(range(len(methods)), [wrapped(titles(study)[method]) for method in methods])
    axes.set_xlabel("size (a mean rank of 1 is best)")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure


def alike_groups(methods: Sequence[str], apart: Collection[frozenset[str]]) -> list[list[int]]:
    """Return groups of places in which no two methods differ and which together hold every such pair.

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


def draw_diagram(
    names: Sequence[str], ranks: Sequence[float], groups: Sequence[Sequence[int]], critical_difference: float = 0.0
) -> Figure:
    """Draw methods, the best first, at their mean ranks. The vertical unit is a line of text, down from the axis."""
    figure, (axes,) = panels(1, 1, 0)
    figure.set_figwidth(rcParams["figure.figsize"][0])
    count = len(names)
    _draw_bars(axes, ranks, groups)
    bottom = _draw_names(axes, names, ranks, top=(len(groups) + 0.6) * BAR_STEP)
    if critical_difference:
        _draw_critical_difference(axes, critical_difference, count, depth=bottom + 2)
        bottom += 2.5

    axes.set(xlim=(1, count), ylim=(bottom, 0), yticks=[], xlabel="mean rank (1 is best)")
    most_ticks = 8 if in_a_column() else 16
    axes.set_xticks(range(1, count + 1, math.ceil(count / most_ticks)))
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    inches_a_line = 1.25 * rcParams["font.size"] / 72
    figure.set_figheight(figure.get_figheight() + (bottom + 3) * inches_a_line)
    return figure


def _draw_bars(axes: Axes, ranks: Sequence[float], groups: Sequence[Sequence[int]]) -> None:
    """Draw a bar for each group, one under the other, with a dot at each member's rank."""
    style = {"linewidth": 2.2 * rcParams["lines.linewidth"], "markersize": marker_size(1.25), "zorder": 3}
    for row, group in enumerate(groups, 1):
        places = [ranks[member] for member in group]
        axes.plot(places, [row * BAR_STEP] * len(group), "o-", color=BAR_COLOUR, clip_on=False, **style)


def _draw_names(axes: Axes, names: Sequence[str], ranks: Sequence[float], top: float) -> float:
    """Join each rank to its method's name, and return the depth at which the names end.

    The better half is named on the left and the rest on the right, each from its end inwards, so no lines cross.
    """
    count = len(names)
    half = math.ceil(count / 2)
    overhang = 0.04 * (count - 1)
    methods = list(zip(names, ranks, strict=True))
    left_bottom = _draw_side(axes, methods[:half], top, end=1 - overhang, on_the_right=False)
    right_bottom = _draw_side(axes, methods[half:][::-1], top, end=count + overhang, on_the_right=True)
    return max(left_bottom, right_bottom)


def _draw_side(axes: Axes, methods: Sequence[tuple[str, float]], top: float, end: float, on_the_right: bool) -> float:
    """List these names and ranks downwards from `top`, beside the rank `end`, and return the depth reached."""
    depth = top
    for name, rank in methods:
        label = wrapped(f"{name} ({rank:.2f})", 22 if in_a_column() else 28)
        height = label.count("\n") + 1.4
        middle = depth + height / 2
        axes.plot([rank, rank, end], [0, middle, middle], **_thin_line())
        axes.annotate(
            label,
            (end, middle),
            (3 if on_the_right else -3, 0),
            textcoords="offset points",
            annotation_clip=False,
            horizontalalignment="left" if on_the_right else "right",
            verticalalignment="center",
        )
        depth += height
    return depth


def _draw_critical_difference(axes: Axes, difference: float, n_methods: int, depth: float) -> None:
    end = min(1 + difference, n_methods)  # With very few sets, it is longer than the axis.
    axes.plot([1, end], [depth, depth], marker="|", markersize=marker_size(1.5), **_thin_line())
    axes.text((1 + end) / 2, depth - 0.2, f"CD = {difference:.2f}", ha="center", va="bottom")


def _thin_line() -> dict[str, Any]:
    return {"color": "0.25", "linewidth": 0.6 * rcParams["lines.linewidth"], "clip_on": False}
