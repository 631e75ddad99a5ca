"""The size curve as a figure."""

from io import BytesIO

from matplotlib.figure import Figure

from .scores import Facts

COLOUR, CHOSEN = "#332288", "#D55E00"


def size_figure(facts: Facts, image_format: str) -> bytes:
    """Each tried model's score against its vectors or, under a budget, its inputs."""
    under_budget = "bytes" in facts
    across = "inputs" if under_budget else "vectors"
    tried = sorted(facts["size_curve"], key=lambda one: one[across])
    places, scores, errors = ([one[key] for one in tried] for key in (across, "score", "standard_error"))
    figure = Figure((6.0, 3.8), layout="constrained")
    axes = figure.subplots()
    style = "o" if under_budget else "o-"
    axes.errorbar(places, scores, errors, fmt=style, color=COLOUR, capsize=3, label="tried, ± one standard error")
    for one in tried:
        point = one[across], one["score"]
        if one["chosen"]:
            axes.plot(*point, "o", markersize=13, markerfacecolor="none", color=CHOSEN, label="chosen")
        if under_budget:
            axes.annotate(f"vectors: {one['vectors']}", point, (9, -3), textcoords="offset points", fontsize=8)
    axes.set_xscale("log", base=2)
    axes.set_xticks(places, map(str, places))
    axes.minorticks_off()
    axes.margins(x=0.2 if under_budget else 0.05)
    axes.set_xlabel(f"inputs, within {facts['budget']:,} bytes" if under_budget else "vectors")
    axes.set_ylabel(f"held-out {'accuracy' if facts['classes'] else 'R²'} in tuning")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    image = BytesIO()
    figure.savefig(image, format=image_format, dpi=170)
    return image.getvalue()
