"""What the figures draw, against the tables and against independent fits."""

import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from projects import FIXED, table, write_config, write_rings
from samples import ROOT

from kmpsvm_cli import KMPClassifier
from kmpsvm_cli.experiment.config.loading import read_config
from kmpsvm_cli.report.figures.ablation import draw_ablations
from kmpsvm_cli.report.figures.cost import draw_cost
from kmpsvm_cli.report.figures.curves import draw_curves
from kmpsvm_cli.report.figures.grids import draw_grids
from kmpsvm_cli.report.figures.regions import stored_model
from kmpsvm_cli.report.figures.style import style_of
from kmpsvm_cli.report.method_tables import ablation_table
from kmpsvm_cli.storage.results import find_results
from kmpsvm_cli.storage.run_record import StoredClaim


def marked(axes, marker):
    return [tuple(point) for line in axes.get_lines() if line.get_marker() == marker for point in line.get_xydata()]


def test_bands_are_the_stored_errors_and_the_papers_points_are_on_the_judged_sweep(stored):
    results = stored("plane")
    fixed, tuned = draw_curves(results)
    axes, rows = fixed.figure.axes[0], results.table("summary").query("method == 'kmp-sse' and setting == 'fixed'")
    band = axes.collections[0].get_paths()[0].vertices
    for size, mean, error in rows[["mean_n_used", "mean_balanced_accuracy", "standard_error"]].to_numpy():
        edges = band[band[:, 0] == size, 1]
        assert (edges.min(), edges.max()) == pytest.approx((mean - error, mean + error))
    assert marked(axes, "*") == [(4, 0.95)] and marked(axes, "s") == [(3, 0)] and axes.get_ylim()[1] > 0.95
    assert not marked(tuned.figure.axes[0], "*")
    assert "luck of the splits and of the rows" in next(draw_curves(stored("plane", version=3))).caption
    assert "older rule" in next(draw_curves(stored("plane", version=1))).caption


@pytest.mark.parametrize("draw", [draw_curves, draw_cost])
def test_no_band_or_bar_shows_an_impossible_accuracy(stored, draw):
    results = stored("plane", version=3)
    results._tables["summary"] = results.table("summary").assign(standard_error=2.0)
    for errors in results.run.selected_errors.values():
        errors.update(dict.fromkeys(errors, 2.0))
    shapes = next(draw(results)).figure.axes[0].collections
    heights = np.concatenate([path.vertices[:, 1] for shape in shapes for path in shape.get_paths()])
    assert set(heights) == {0, 1}


def test_the_papers_methods_differ_without_colour():
    labels = ["kmp-sse", "kmp-loo", "kmp-loowb", "spsvm", "p-lssvm", "fs-lssvm", "l0-lssvm", "kmp-compact"]
    assert len({style_of(None, label)["marker"] for label in labels}) == len(labels)
    levels = ["svm", "lssvm", "svm-ovr", "svm-ovo"]
    assert len({style_of(None, label)["linestyle"] for label in levels}) == len(levels)


def test_the_familys_methods_and_a_plugin_all_differ_in_colour(stored):
    results, labels = stored("study", 3), [*read_config(ROOT / "configs/family.yaml").methods, "mine"]
    results.run.config.methods = {label: {} for label in labels}
    colours = [np.array(to_rgb(style_of(results, label)["color"])) for label in labels]
    assert min(np.linalg.norm(one - other) for one, other in combinations(colours, 2)) > 0.25


@pytest.mark.parametrize("figures, count", [([], "mean_n_used"), ([4], "n_sv")])
def test_l0_stands_at_the_vectors_that_survive_except_in_the_papers_figure(kmpsvm, figures, count):
    methods = {"l0-lssvm": {"fixed": {"log2_lambda": -1, "log2_C": 2}}}
    kmpsvm("run", write_config(grid=None, sweep=[10, 30], methods=methods, figures=figures))
    (drawing,), summary = draw_curves(*find_results(Path("results"))), table("summary")
    axes = drawing.figure.axes[0]
    assert summary["mean_n_used"].max() < 30 and ("prototypes" in axes.get_xlabel()) == bool(figures)
    np.testing.assert_allclose(axes.get_lines()[0].get_xdata(), summary[count])


def test_an_ablation_has_a_figure_and_a_table(kmpsvm):
    full = {"fixed": {"log2_lambda": -1, "log2_C": 2}, "vary": {"log2_C": [-4, 0, 4]}}
    methods = {"kmp-sse": FIXED | {"vary": {"bias": ["none", "free"]}}, "lssvm": full}
    kmpsvm("run", write_config(grid=None, methods=methods))
    (results,), variations = find_results(Path("results")), table("variations")
    sized, unsized = (drawing.figure.axes[0].get_lines() for drawing in draw_ablations(results))
    free = variations.query("bias == 'free'")
    np.testing.assert_allclose(sized[1].get_xydata(), free[["mean_n_used", "mean_accuracy"]])
    np.testing.assert_allclose(unsized[0].get_ydata(), variations.query("method == 'lssvm'")["mean_accuracy"])
    rows = ablation_table(results).rows
    cells = [f"{mean:.4f} ± {error:.4f}" for mean, error in free[["mean_accuracy", "standard_error"]].to_numpy()]
    assert len(rows) == 5 and rows[1] == ["KMP-SSE", "bias = free", *cells, ""]


def test_a_coarse_to_fine_grid_shows_one_band_and_leaves_its_gaps_blank(kmpsvm):
    grid = {"log2_lambda": {"from": -4, "to": 4}, "log2_C": {"from": -4, "to": 8}, "search": "coarse-to-fine"}
    kmpsvm("run", write_config(grid=grid, sweep=[2, 10], methods={"p-lssvm": {}}))
    (drawing,) = draw_grids(*find_results(Path("results")))
    drawn = drawing.figure.axes[0].collections[0].get_array()
    scores = table("grid").query("n_sv == 10").pivot(index=["log2_C", "log2_lambda"], columns="realization")["score"]
    by_all = scores.notna().all(axis=1).to_numpy()
    assert np.ma.is_masked(drawn) and not by_all.all()
    np.testing.assert_allclose(drawn.compressed()[by_all], scores[by_all].mean(axis=1))
    # Whichever realisations tried a cell, it lies as far below the mean of their best as it did below their own.
    shortfalls = (scores.max() - scores).mean(axis=1)
    np.testing.assert_allclose(scores.max().mean() - drawn.compressed(), shortfalls, atol=1e-9)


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
    assert marked(drawing.figure.axes[0], style_of(results, "laplace")["marker"]) == [pytest.approx(expected)]
    assert "whole path" in drawing.caption
    assert not list(draw_cost(stored("plane", version=1)))


def test_the_cost_figure_goes_when_the_times_change_and_only_then(kmpsvm, unpainted):
    config, cost = write_config(), Path("results/small/figures/cost-column.pdf")
    kmpsvm("run", config)
    kmpsvm("plot", "results", "--column")
    kmpsvm("run", config)
    assert cost.exists()
    assert str(cost) in kmpsvm("run", config, "--recompute").stderr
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
    results.run.config.methods["lssvm"]["fixed"] = fixed
    for claims, rings in ([], []), ([StoredClaim(claim="It is best", kind="optimum", method=["lssvm"])], [(1, 0)]):
        results.run.config.claims = claims
        (drawing,) = draw_grids(results)
        assert marked(drawing.figure.axes[0], "o") == rings
        assert ("A ring" in drawing.caption) == bool(rings)


def test_a_borrowed_grid_has_a_line_at_the_one_value_that_a_claim_calls_the_best(kmpsvm):
    claims = [{"claim": "It is best", "kind": "optimum", "method": "kmp-sse"}]
    kmpsvm("run", write_config(methods={"kmp-sse": FIXED | {"tune_by": "lssvm-loo"}}, claims=claims))
    (drawing,) = draw_grids(*find_results(Path("results")))
    (line,) = [line for line in drawing.figure.axes[0].get_lines() if line.get_linestyle() == "--"]
    assert list(line.get_xdata()) == [0, 0]


def test_the_small_panel_of_a_short_curve_holds_all_its_points():
    (results,) = find_results(ROOT / "results/family/ionosphere")
    (drawing,), summary = draw_curves(results), results.table("summary")
    small_panels = [axes for axes in drawing.figure.axes if axes.get_title()]
    assert len(small_panels) == 15 and "One that keeps none" in drawing.caption
    for axes in small_panels:
        low, high = axes.get_ylim()
        assert low < (summary["mean_accuracy"] - summary["standard_error"]).min()
        assert high > (summary["mean_accuracy"] + summary["standard_error"]).max()


def test_a_nearly_flat_tuning_curve_looks_flat_and_shows_no_impossible_accuracy():
    (drawing,) = draw_grids(*find_results(ROOT / "results/leukemia"))
    linear = [axes for axes in drawing.figure.axes if axes.get_title().startswith("Linear")]
    assert len(linear) == 2
    for axes in linear:
        low, high = axes.get_ylim()
        assert high - low > 0.02 and high < 1.002
