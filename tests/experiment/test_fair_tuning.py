"""Every method is tuned as itself, for the size that is shown, on each realisation's own rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from projects import CASES, make_plan, table, write_config, write_rings
from sklearn.model_selection import ParameterGrid

from kmpsvm_cli.experiment.tuning import probes
from kmpsvm_cli.methods.method import Request
from kmpsvm_cli.methods.registry import METHODS

GRID = {"log2_lambda": [-3, 0, 3], "log2_C": [0, 6]}
SIZED = [name for name, method in METHODS.items() if method.sized]
TWIN = """
from dataclasses import replace
from kmpsvm_cli.methods.registry import METHODS

# As a user would write it: without the shortcuts that only built-in methods have.
METHOD = replace(METHODS[{name!r}], tuners=(), fit_each_C=None, title="")
"""


def scores(method):
    sweep = table("sweep")
    return sweep[sweep["method"] == method].drop(columns="method").reset_index(drop=True)


@pytest.mark.parametrize(("number", "name"), list(enumerate(METHODS)))
def test_a_method_ties_with_itself_as_a_plug_in(kmpsvm, number, name):
    """The order, the labels, the seed and the number of classes change from one method to the next."""
    Path("twin.py").write_text(TWIN.format(name=name))
    labels = ("a", "z") if number % 2 else ("z", "a")
    entries = [(labels[0], {"method": name}), (labels[1], {"method": "twin:METHOD"})]
    grid = {key: GRID.get(key, [0.5] if key == "q" else [0, 3]) for key in METHODS[name].parameters}
    data = {"dataset": "iris" if number % 3 == 0 else "banana"}
    if "classify" not in METHODS[name].tasks:
        data = {"dataset": {"path": str(CASES / "runs/leave-one-out-rmse/loo.csv")}, "task": "regress"}
    kmpsvm(
        "run",
        write_config(
            **data,
            split={"train": 27, "realizations": 2, "seed": number},
            grid=grid,
            sweep=[3, 9],
            methods=dict(entries if number % 4 < 2 else entries[::-1]),
        ),
    )
    assert len(scores("a")) >= 2
    pd.testing.assert_frame_equal(scores("a"), scores("z"))


def test_adding_a_size_changes_no_other(kmpsvm):
    methods = {name: {} for name in SIZED}
    found = []
    for sweep in [[6, 20], [1, 5, 6, 17, 20, 24]]:
        kmpsvm("run", write_config(grid=GRID, split={"train": 50}, sweep=sweep, methods=methods), "--force")
        found.append(table("sweep").query("n_sv in (6, 20)").reset_index(drop=True))
    assert len(found[0]) == 2 * len(SIZED)
    pd.testing.assert_frame_equal(*found)


@given(st.integers(1, 5000))
def test_a_band_is_scored_at_sizes_within_it(size):
    top = 2 ** int(np.ceil(np.log2(size)))
    assert all(top / 2 < each <= top for each in probes(size)) and probes(size) == probes(top)


def test_each_size_gets_the_cell_that_literal_folds_choose(kmpsvm):
    config = write_config(grid=GRID, split={"train": 90, "realizations": 2}, sweep=[2, 4], methods={"p-lssvm": {}})
    kmpsvm("run", config)
    plan, method, grid = make_plan(config), METHODS["p-lssvm"], table("grid")
    for number, (size, band) in ((number, own) for number in (0, 1) for own in {2: (2,), 4: (3, 4)}.items()):
        folds = plan.realization(number).encoded_folds(plan.dataset, 3, None)
        assert set(np.concatenate([rows for _, rows in folds])) == set(plan.splits[number][0])
        own = grid[(grid["realization"] == number) & (grid["n_sv"] == size)].set_index(["log2_lambda", "log2_C"])
        for cell in ParameterGrid(GRID):
            request, hits = Request(band, cell, method.options().model_dump(), seed=0), []
            for (training, test, _), _ in folds:
                decisions = method.fit(training.X, 2.0 * training.labels - 1, request).decisions(test.X)
                hits.append((decisions > 0) == test.labels[:, None])
            assert own.loc[(cell["log2_lambda"], cell["log2_C"]), "score"] == pytest.approx(np.vstack(hits).mean())
        chosen = table("parameters").set_index(["realization", "n_sv"]).loc[(number, size)]
        assert own.loc[(chosen["log2_lambda"], chosen["log2_C"]), "score"] == own["score"].max()


def test_test_rows_do_not_reach_the_tuning(kmpsvm):
    config = write_config(dataset={"path": write_rings()}, grid=GRID, split={"train": 50, "scheme": "rows"})
    kmpsvm("run", config)
    before, rows = table("grid"), pd.read_csv("rings.csv")
    rows.loc[make_plan(config).splits[0][1], ["a", "b"]] *= -7.0
    rows.to_csv("rings.csv", index=False)
    kmpsvm("run", config, "--force")
    pd.testing.assert_frame_equal(table("grid"), before)


def test_only_tuned_realisations_are_scored(kmpsvm):
    kmpsvm("run", write_config(grid=GRID | {"realizations": 2}, split={"train": 50, "realizations": 4}))
    counts = table("summary").groupby(["method", "setting"])["realizations"].max().to_dict()
    assert counts == {("kmp-sse", "fixed"): 4, ("kmp-sse", "tuned"): 2, ("lssvm", "tuned"): 2}


def test_a_coarse_search_scores_few_cells_and_ends_near_the_best(kmpsvm):
    methods = {"full": {"method": "lssvm"}, "coarse": {"method": "lssvm", "grid": {"search": "coarse-to-fine"}}}
    kmpsvm("run", write_config(grid={}, split={"train": 120}, methods=methods))
    grid = table("grid").set_index(["method", "log2_lambda", "log2_C"])["score"]
    assert len(grid["full"]) == 441 and len(grid["coarse"]) <= 52
    assert grid["coarse"].to_numpy() == pytest.approx(grid["full"][grid["coarse"].index].to_numpy())
    assert grid["coarse"].max() >= grid["full"].quantile(0.97)


def test_a_choice_on_the_edge_says_what_lies_beyond(kmpsvm):
    grid = {"log2_lambda": [-9, -8, -7], "log2_C": [4], "beyond": 6}
    result = kmpsvm("run", write_config(grid=grid, split={"train": 200, "scheme": "copies"}, methods={"lssvm": {}}))
    assert "6 further, the tuning score gains +0.3" in result.stderr
