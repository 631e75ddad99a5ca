"""The size curve as a figure."""

from io import BytesIO
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure

from .steps import FitReport


def size_figure(report: FitReport, image_format: str) -> bytes:
    """Draw each tried model's score against its vectors. Under a budget, each number of inputs has a line."""
    tried, budget = report.fitted.tried, report.settings.budget
    figure = Figure((6.0, 3.8), layout="constrained")
    axes = figure.subplots()
    for inputs, marker in zip(dict.fromkeys(model.inputs for model in tried), cycle("osD^vP")):
        line = [model for model in tried if model.inputs == inputs]
        sizes, scores, errors = np.transpose([(model.vectors, model.score, model.standard_error) for model in line])
        label = "tried" if inputs is None else f"inputs: {inputs}"
        ends = report.tuning_metric.error_ends(scores, errors)
        axes.errorbar(sizes, scores, np.abs(ends - scores), marker=marker, capsize=3, label=label)
    for model in tried:
        if model.chosen:
            axes.plot(model.vectors, model.score, "ko", markersize=13, markerfacecolor="none", label="chosen")
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.set_xlabel("vectors" if budget is None else f"vectors, within {budget:,} bytes")
    axes.set_ylabel(f"held-out {report.tuning_metric.title} in tuning, ± standard error")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    image = BytesIO()
    figure.savefig(image, format=image_format, dpi=170)
    return image.getvalue()
