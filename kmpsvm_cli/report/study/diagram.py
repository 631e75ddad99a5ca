"""The rank diagram (Demšar 2006): methods along an axis of mean ranks, with bars that join those not told apart."""

import math
from collections.abc import Collection, Sequence
from itertools import combinations

from matplotlib import rcParams
from matplotlib.figure import Figure

from ..figures.layout import panels, wrapped
from ..figures.style import in_a_column, marker_size

BAR_STEP = 0.75  # in lines of text
BAR_COLOUR = "#0072B2"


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
