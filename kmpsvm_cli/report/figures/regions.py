"""Decision regions in the plane, as in the paper's checkerboard figures."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...core.errors import ResultsError
from ...core.kernels import make_kernel
from ...core.model import Model
from ...storage.results import Results
from ...storage.run_record import RUN_FILE
from ..wording import title_of
from .drawing import Drawing, panels, wrapped
from .style import in_a_column, marker_size

FILLS, INKS, MARKERS = ["#E9F3FA", "#F3D5A7"], ["#0072B2", "#B35900"], ".+"  # The fills differ in grey too.
MARKED_UP_TO = 400  # vectors
STEPS = 250  # along each axis
CAPTION = "Circles mark the support vectors. The accuracy is on all test points, for the first realisation."


def draw_regions(results: Results) -> Iterator[Drawing]:
    points, models = results.table("points"), results.table("models")
    if points.empty:
        return
    figure, _ = _scattered(results, points, 1, 1)
    figure.set_figwidth(min(figure.get_figwidth(), 4.5))
    yield Drawing("points", "The training data", "The first realisation's training points.", figure)
    is_first = models["setting"] == models.groupby("method")["setting"].transform("first")
    for suffix, where, shown in ("", "", models[is_first]), ("-tuned", " at the tuned values", models[~is_first]):
        full = shown[shown["n_sv"].isna()]
        sparse = shown.dropna(subset="n_sv").sort_values("n_sv", kind="stable")
        for name, kind, rows in ("regions-full", "full", full), ("regions", "sparse", sparse):
            if len(rows):
                title = f"Regions of the {kind} models{where}"
                yield Drawing(name + suffix, title, CAPTION, _figure(results, points, rows), "Circles mark vectors.")


def stored_model(results: Results, vectors: pd.DataFrame) -> Model:
    """Rebuild a model from its rows of models.csv. Its kernel is among the method's options or tuned values."""
    first, parameters = vectors.iloc[0], results.table("parameters")
    used = parameters[(parameters["method"] == first["method"]) & (parameters["setting"] == first["setting"])]
    used = used[used["n_sv"].isna() | (used["n_sv"] == first["n_sv"])]
    values = dict(results.run.methods[first["method"]].options)
    if len(used):
        values |= used.iloc[0].dropna().to_dict()
    try:
        for name in ("degree", "coef0"):
            values[name] = None if values.get(name) is None else float(values[name])
        kernel = make_kernel(values.get("kernel", "gaussian"), values | {"gamma": first["gamma"]})
    except (KeyError, TypeError, ValueError) as error:
        raise ResultsError(f"{results.folder / RUN_FILE}: {first['method']} has no usable kernel ({error})") from None
    return Model.plain(
        kernel, vectors[["x1", "x2"]].to_numpy(), vectors[["weight"]].to_numpy(), np.array([first["bias"]])
    )


def _scattered(results: Results, points: pd.DataFrame, count: int, across: int) -> tuple[Figure, list[Axes]]:
    figure, all_axes = panels(count, across, 3.2 if across < 4 else 2.55)
    area = marker_size(0.6) ** 2
    for axes in all_axes:
        for label, ink, marker in zip(results.run.data.classes, INKS, MARKERS, strict=False):
            of_class = points[points["label"] == label]
            axes.scatter(of_class["x1"], of_class["x2"], area, ink, marker=marker, linewidths=0.5, zorder=2)
        axes.set(box_aspect=1, xticks=[], yticks=[], title=f"{len(points):,} training points")
        axes.spines[:].set_visible(True)
        axes.margins(0.01)
    return figure, all_axes


def _figure(results: Results, points: pd.DataFrame, models: pd.DataFrame) -> Figure:
    by_model = [vectors for _, vectors in models.groupby(["n_sv", "method"], sort=False, dropna=False)]
    figure, all_axes = _scattered(results, points, len(by_model), 4 if models["method"].nunique() == 4 else 3)
    for axes, vectors in zip(all_axes, by_model, strict=True):
        _draw_model(axes, stored_model(results, vectors))
        row = vectors.iloc[0]
        name = wrapped(title_of(results, row["method"], row["setting"] if models["setting"].nunique() > 1 else None))
        accuracy = f"{row['accuracy']:.3f}" if in_a_column() else f"accuracy {row['accuracy']:.3f}"
        axes.set_title(f"{name}\n{len(vectors):,} vectors, {accuracy}")
    return figure


def _draw_model(axes: Axes, model: Model) -> None:
    across, up = axes.get_xlim(), axes.get_ylim()
    x, y = np.meshgrid(np.linspace(*across, STEPS), np.linspace(*up, STEPS))
    decisions = model.outputs(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    axes.contourf(x, y, decisions, [-np.inf, 0, np.inf], colors=FILLS)
    if decisions.min() < 0 < decisions.max():
        axes.contour(x, y, decisions, [0], colors="0.3", linewidths=0.6)
    if len(model.centres) <= MARKED_UP_TO:
        x1, x2 = model.centres.T
        axes.scatter(x1, x2, marker_size(1.1) ** 2, "none", edgecolors="black", linewidths=0.8, zorder=3)
    axes.set(xlim=across, ylim=up)
