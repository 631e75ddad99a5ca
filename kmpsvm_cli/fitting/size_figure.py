"""The size curve as a figure."""

from io import BytesIO
from itertools import cycle

from matplotlib.figure import Figure

from .scores import Facts, tuning_metric


def size_figure(facts: Facts, image_format: str) -> bytes:
    """Each tried model's score against its vectors. Under a budget, each number of inputs has a line."""
    tried = facts["size_curve"]
    figure = Figure((6.0, 3.8), layout="constrained")
    axes = figure.subplots()
    for inputs, marker in zip(dict.fromkeys(one.get("inputs") for one in tried), cycle("osD^vP")):
        line = [one for one in tried if one.get("inputs") == inputs]
        sizes, scores, errors = ([one[key] for one in line] for key in ("vectors", "score", "standard_error"))
        label = "tried" if inputs is None else f"inputs: {inputs}"
        axes.errorbar(sizes, scores, errors, marker=marker, capsize=3, label=label)
    for one in tried:
        if one["chosen"]:
            axes.plot(one["vectors"], one["score"], "ko", markersize=13, markerfacecolor="none", label="chosen")
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.set_xlabel(f"vectors, within {facts['budget']:,} bytes" if "budget" in facts else "vectors")
    axes.set_ylabel(f"held-out {tuning_metric(facts)} in tuning, ± standard error")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    image = BytesIO()
    figure.savefig(image, format=image_format, dpi=170)
    return image.getvalue()
