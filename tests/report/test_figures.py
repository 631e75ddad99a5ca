"""What the figures draw, against the tables and against independent fits."""

import re
from pathlib import Path

import numpy as np
import pytest
from projects import write_config, write_rings

from kmpsvm_cli import KMPClassifier
from kmpsvm_cli.report.figures.cost import draw_cost
from kmpsvm_cli.report.figures.curves import draw_curves
from kmpsvm_cli.report.figures.grids import draw_grids
from kmpsvm_cli.report.figures.regions import stored_model
from kmpsvm_cli.report.figures.style import style_of
from kmpsvm_cli.storage.results import find_results


def marked(axes, marker):
    return [tuple(point) for line in axes.get_lines() if line.get_marker() == marker for point in line.get_xydata()]


def test_bands_are_the_stored_errors_and_the_papers_points_are_on_the_judged_sweep(stored):
    results = stored("plane")
    fixed, tuned = draw_curves(results)
    axes, rows = fixed.figure.axes[0], results.table("summary").query("method == 'kmp-sse' and setting == 'fixed'")
    band = axes.collections[0].get_paths()[0].vertices
    for size, mean, error in rows[["n_sv", "mean_balanced_accuracy", "standard_error"]].to_numpy():
        edges = band[band[:, 0] == size, 1]
        assert (edges.min(), edges.max()) == pytest.approx((mean - error, mean + error))
    assert marked(axes, "*") == [(4, 0.95)] and marked(axes, "s") == [(3, 0)] and axes.get_ylim()[1] > 0.95
    assert not marked(tuned.figure.axes[0], "*")
    assert "luck of the splits and of the rows" in fixed.caption
    assert "splits alone" in next(draw_curves(stored("plane", version=1))).caption


def test_the_papers_methods_differ_without_colour():
    labels = ["kmp-sse", "kmp-loo", "kmp-loowb", "spsvm", "p-lssvm", "fs-lssvm", "l0-lssvm", "kmp-compact"]
    assert len({style_of(None, label)["marker"] for label in labels}) == len(labels)
    levels = ["svm", "lssvm", "svm-ovr", "svm-ovo"]
    assert len({style_of(None, label)["linestyle"] for label in levels}) == len(levels)


def test_a_grid_of_errors_is_brightest_where_it_is_lowest(stored):
    results = stored("numeric")
    (drawing,), cells = draw_grids(results), results.table("grid").query("method == 'lssvm'")
    axes = drawing.figure.axes[0]
    row, column = np.unravel_index(np.argmax(axes.collections[0].get_array()), (2, 2))
    brightest = float(axes.get_xticklabels()[column].get_text()), float(axes.get_yticklabels()[row].get_text())
    assert brightest == tuple(cells.loc[cells["score"].idxmin(), ["log2_lambda", "log2_C"]])
    assert marked(axes, "*") == [(column, row)]


def test_a_grid_shows_parameters_of_ones_own(stored):
    (drawing,) = draw_grids(stored("plane"))
    (axes,) = [axes for axes in drawing.figure.axes if axes.get_title().startswith("tree")]
    shown = {
        axis.get_label_text(): [tick.get_text() for tick in axis.get_ticklabels()] for axis in (axes.xaxis, axes.yaxis)
    }
    assert shown == {"max_depth": ["2", "4"], "criterion": ["gini", "entropy"]}


@pytest.mark.parametrize("keys", [{}, {"kernel": "laplacian"}, {"kernel": "polynomial", "degree": 2, "coef0": 3.0}])
def test_regions_are_those_of_the_fitted_model(kmpsvm, keys):
    methods = {"kmp-sse": {"fixed": {"log2_lambda": -1}, **keys}}
    kmpsvm("run", write_config(dataset={"path": write_rings()}, grid=None, methods=methods, regions=[5]))
    (results,) = find_results(Path("results"))
    points = results.table("points")
    X = points[["x1", "x2"]].to_numpy()
    direct = KMPClassifier(5, "sse", gamma=0.5, **keys).fit(X, points["label"]).decision_function(X)
    np.testing.assert_allclose(stored_model(results, results.table("models")).outputs(X)[:, 0], direct, atol=1e-7)


def test_cost_is_never_at_a_size_chosen_on_test_rows(stored):
    results = stored("plane")
    (drawing,), chosen = draw_cost(results), results.table("selected").query("method == 'laplace'")
    expected = results.run.seconds["laplace"]["tuned"], chosen["balanced_accuracy"].mean()
    assert marked(drawing.figure.axes[0], "<") == [pytest.approx(expected)]
    assert "whole path" in drawing.caption
    assert not list(draw_cost(stored("plane", version=1)))


def test_the_cost_figure_goes_when_the_times_change_and_only_then(kmpsvm, unpainted):
    config, cost = write_config(), Path("results/small/figures/cost-column.pdf")
    kmpsvm("run", config)
    kmpsvm("plot", "results", "--column")
    kmpsvm("run", config)
    assert cost.exists()
    assert str(cost) in kmpsvm("run", config, "--force").stderr
    assert not cost.exists() and cost.with_name("accuracy-column.pdf").exists()


def test_a_figure_for_a_column_is_as_wide_as_one(kmpsvm, stored):
    folder = stored("numeric").folder
    kmpsvm("plot", folder, "--column")
    assert {file.name for file in folder.glob("figures/*")} == {"rmse-column.pdf", "cost-column.pdf", "grid-column.pdf"}
    for file in folder.glob("figures/*"):
        assert float(re.search(rb"/MediaBox \[ 0 0 (\S+)", file.read_bytes())[1]) == pytest.approx(3.4 * 72)


def test_a_grid_rings_the_fixed_pair_only_if_a_claim_calls_it_the_best(stored):
    results = stored("numeric")
    cells = results.table("grid").query("method == 'lssvm'")
    fixed = {"log2_lambda": cells["log2_lambda"].max(), "log2_C": cells["log2_C"].min()}
    results.run.config["methods"]["lssvm"]["fixed"] = fixed
    for claims, rings in ([], []), ([{"claim": "It is best", "kind": "optimum", "method": ["lssvm"]}], [(1, 0)]):
        results.run.config["claims"] = claims
        (drawing,) = draw_grids(results)
        assert marked(drawing.figure.axes[0], "o") == rings
        assert ("A ring" in drawing.caption) == bool(rings)
