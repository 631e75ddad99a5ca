"""`kmpsvm run` on a config with `datasets`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from projects import (
    FIXED,
    case,
    table,
    tasks_run,
    timeless_tables,
    write_config,
    write_plugin,
    write_rings,
    write_study,
)
from scipy import stats

from kmpsvm_cli.storage.results import open_results

STUDY = "results/study"
BAYES = {"method": "sklearn.naive_bayes:GaussianNB"}
RIDGE = {"fixed": {"log2_lambda": -1, "log2_C": 2}}


def write_sets(*names):
    Path("sets").mkdir(exist_ok=True)
    for name in names:
        write_rings(f"sets/{name}.csv", rows=50, seed=sum(name.encode()))
    return ["sets/*.csv"]


def test_ranks_and_tests_follow_the_sets_own_tables(kmpsvm):
    names = list("abcdefg")
    methods = {"kmp-sse": FIXED, "kmp-loo": FIXED, "lssvm": RIDGE}
    kmpsvm("run", write_study(datasets=write_sets(*names), methods=methods, choose_size=True, metrics=["mcc"]))
    ranks, pairwise = table("ranks", STUDY), table("pairwise", STUDY)
    assert sorted(ranks["n_sv"].fillna(0)) == [0] * 3 + [2] * 3 + [6] * 3

    chosen = pd.DataFrame(table("selected", f"{STUDY}/{name}").groupby("method")["mcc"].mean() for name in names)
    expected = chosen.round(10).rank(axis=1, ascending=False).mean()
    assert ranks[ranks["n_sv"].isna()].set_index("method")["mean_rank"].to_dict() == pytest.approx(dict(expected))
    for row in pairwise[pairwise["n_sv"].isna()].itertuples():
        lead = (chosen[row.method] - chosen[row.against]).round(10)
        assert (row.wins, row.ties, row.losses) == (sum(lead > 0), sum(lead == 0), sum(lead < 0))
        assert row.p_value == pytest.approx(stats.wilcoxon(lead[lead != 0]).pvalue)
    assert (table("scores", STUDY)["standard_error"] > 0).all()

    kmpsvm("run", write_config(**json.loads(Path(STUDY, "c/run.json").read_text())["config"], grid=None))
    assert timeless_tables("results/c") == timeless_tables(f"{STUDY}/c")


def test_adding_a_set_runs_only_it_and_one_taken_out_does_not_count(kmpsvm):
    config = write_study(datasets=write_sets("a", "b"))
    assert "2 sets" in kmpsvm("run", config, "--dry-run").stdout and not Path("results").exists()
    first = kmpsvm("run", config)
    assert tasks_run(first.stderr) == 8 and "too few sets" in first.stdout
    write_sets("c")
    assert tasks_run(kmpsvm("run", config).stderr) == 4
    Path("sets/a.csv").unlink()
    assert tasks_run(kmpsvm("run", config).stderr) == 0
    assert set(table("scores", STUDY)["set"]) == {"b", "c"} and set(table("ranks", STUDY)["sets"]) == {2}
    assert list(open_results(Path(STUDY)).sets) == ["b", "c"]


def test_all_sets_share_one_pool(kmpsvm):
    write_plugin(".", 3)
    methods = {"own": {"method": "own:METHOD"}, "lssvm": {}}
    grid = {"log2_lambda": [0], "log2_C": [0]}
    kmpsvm("run", write_study(datasets=write_sets(*"abcd"), methods=methods, grid=grid), "--jobs", 2)
    assert len(set(Path("fitted-by").read_text().split())) <= 2


def test_a_chain_is_ranked_at_the_size_of_the_whole_model(kmpsvm):
    kmpsvm("run", write_study(datasets=["iris", *write_sets("a")], methods={"kmp-sse": FIXED, "bayes": BAYES}))
    scores = table("scores", STUDY).set_index(["set", "method", "n_sv"])
    assert 3 < scores.loc[("iris", "kmp-sse", 6), "mean_n_used"] <= scores.loc[("a", "kmp-sse", 6), "mean_n_used"] == 6
    ranks = table("ranks", STUDY)
    assert set(ranks["n_sv"]) == {2, 6} and set(ranks["setting"]) == {"either"} and len(ranks) == 4


def test_a_set_on_which_a_method_lacks_the_metric_is_left_out(kmpsvm):
    stderr = kmpsvm(
        "run", write_study(datasets=["iris", *write_sets("a", "b")], multiclass="chain", metrics=["auc"])
    ).stderr
    assert "left out of the ranks, as kmp-sse, kmp-loo gave no AUC: iris" in stderr
    assert set(table("ranks", STUDY)["sets"]) == {2}


def test_a_lower_error_ranks_first(kmpsvm):
    methods = {"mean": {"method": "sklearn.dummy:DummyRegressor"}, "ridge": {"method": "sklearn.linear_model:Ridge"}}
    kmpsvm("run", write_study(datasets=["diabetes"], task="regress", metrics=["rmse"], methods=methods))
    assert table("ranks", STUDY)["mean_rank"].tolist() == [2, 1]
    assert table("pairwise", STUDY)["losses"].tolist() == [1]


def test_the_units_of_a_target_decide_no_test(kmpsvm):
    methods = {"mean": {"method": "sklearn.dummy:DummyRegressor"}, "ols": {"method": "sklearn.linear_model:Ridge"}}
    p_values = []
    for unit in (1e-3, 1e3):
        for seed in range(4):
            rows = pd.DataFrame(np.random.default_rng(seed).normal(size=(30, 9))).add_prefix("x")
            noise = rows.pop("x8")
            rows["target"] = noise + 3 * rows["x0"] if seed else noise * unit
            rows.to_csv(f"{seed}.csv", index=False)
        kmpsvm("run", write_study(datasets=["*.csv"], task="regress", metrics=["rmse"], methods=methods))
        assert table("pairwise", STUDY)[["wins", "losses"]].values.tolist() == [[1, 3]]
        p_values.append(table("pairwise", STUDY)["p_value"].item())
    assert p_values[0] == p_values[1]


def test_odd_names_and_each_sets_own_files_and_split(kmpsvm):
    odd = ["my data (1)", "données", "=1+1", "NA", "007", "a[1]"]
    write_sets(*odd)
    for seed, name in enumerate(["x_train", "x_test", "y_train", "y_test"]):
        write_rings(f"{name}.csv", rows=30 + seed, seed=seed)
    paired = {"path": "*_train.csv", "test": "*_test.csv", "split": {}}
    stderr = kmpsvm("run", write_study(datasets=["sets/*", paired, {"path": "sets/a[1].csv", "called": "twin"}])).stderr
    found = {name: results.run.data for name, results in open_results(Path(STUDY)).sets.items()}
    assert set(found) == {*odd, "x_train", "y_train", "twin"}
    assert (found["y_train"].training_rows, found["y_train"].test_rows) == (32, 33)
    assert "a[1] and twin hold the same rows" in stderr and "'=1+1" in Path(STUDY, "scores.csv").read_text()


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"datasets": ["sets/*.csv", "none/*.csv"]}, "no file matches 'none/*.csv'"),
        ({"datasets": ["sets/*.csv", "other/A.csv"]}, "two sets have the name 'A'"),
        ({"datasets": ["iris", "iris"]}, "two sets have the name 'iris'"),
        ({"datasets": ["other/figures.csv"]}, "'figures' cannot name a set's folder"),
        ({"datasets": ["other/...csv"]}, "'..' cannot name a set's folder"),
        ({"datasets": [{"name": "iris", "called": "../up"}]}, "cannot name a set's folder"),
        ({"datasets": ["sets/*.csv", "other/empty.csv", "gone.csv"]}, "2 of 4 sets cannot be run"),
        ({"datasets": ["sets/*.csv", "gone.csv"]}, "set 'gone'"),
        ({"datasets": [{"path": "sets/*.csv", "test": "other/A.csv"}]}, "needs the same wildcards"),
        ({"datasets": ["irs"]}, "did you mean 'iris'"),
        ({"datasets": []}, "datasets"),
        ({"datasets": ["iris", "diabetes"]}, "diabetes has a numeric target"),
        ({"split": {"train": 60}}, "sets 'a', 'b': split.train"),
        ({"dataset": "banana"}, "not both"),
        ({"control": "kmp-see"}, "did you mean 'kmp-sse'"),
        ({"metrics": ["rmse"]}, "does not suit"),
        ({"methods": {"x": {"method": "not_installed:Tree"}}}, "No module named 'not_installed'"),
        ({"methods": {"x": BAYES | {"depth": 3}}}, "unknown key 'depth'"),
    ],
)
def test_bad_input_is_named_before_any_work(refusal, changes, cause):
    Path("other").mkdir()
    for name in ("A", "figures", ".."):
        write_rings(f"other/{name}.csv")
    Path("other/empty.csv").touch()
    assert cause in refusal("run", write_study(**{"datasets": write_sets("a", "b")} | changes))


@pytest.mark.parametrize("name", ["ranks.csv", "study.json", "b", "b/summary.csv"])
def test_a_users_file_in_the_way_is_kept(refusal, name):
    file = Path(STUDY, name)
    file.parent.mkdir(parents=True)
    file.write_text("mine")
    assert str(file) in refusal("run", write_study(datasets=write_sets("a", "b")))
    assert file.read_text() == "mine" and not list(Path(STUDY).rglob("*.npz"))


def test_a_method_that_fails_on_one_set_is_last_there(kmpsvm):
    config = case("method-fails-on-one-set")
    said = kmpsvm("run", config, status=1).stderr
    failures, scores = table("failures", "results/case"), table("scores", "results/case")
    (failed,) = set(failures["set"])
    assert set(failures["method"]) == {"qda"} and failures["error"].str.match(r"\w+Error: ").all()
    assert f"qda failed on {failed}, and is ranked last there" in said
    assert scores.set_index(["set", "method"]).loc[(failed, "qda"), "rank"] == 3
    assert scores["mean"].isna().sum() == 1 and set(table("ranks", "results/case")["sets"]) == {len(scores) // 3}
    assert set(table("summary", f"results/case/{failed}")["method"]) == {"lr", "nb"}
    # The results are not in the config's project, so they hold no route to it.
    kmpsvm("verify", "results", "--quick", "--jobs", 1, "--config-folder", config.parent)


def test_a_set_on_which_every_method_fails_costs_only_itself(kmpsvm):
    write_plugin(".", 3)
    failing = "SIZE = 3 // (len(X) == 25)"
    Path("own.py").write_text(Path("own.py").read_text().replace("from own_settings import SIZE", failing))
    methods = {label: {"method": "own:METHOD"} for label in ("own", "twin")}
    kmpsvm("run", write_study(datasets=["iris", *write_sets("a")], methods=methods), status=1)
    assert set(table("failures", STUDY)["set"]) == {"iris"} and table("pairwise", STUDY)["ties"].tolist() == [2]
    kmpsvm("verify", "results", "--jobs", 1)
    kmpsvm("verify", "results", "--jobs", 1, "--quick")
    assert tasks_run(kmpsvm("run", write_study(datasets=["sets/a.csv"], methods=methods)).stderr) == 0
    assert not Path(STUDY, "failures.csv").exists()


def test_a_failed_cell_of_a_grid_is_recorded_and_the_run_succeeds(kmpsvm):
    kmpsvm("run", case("grid-cell-fails"))
    assert set(table("failures", "results/case")["n_neighbors"]) == {25}
    assert set(table("summary", "results/case")["method"]) == {"knn", "lr"}


def test_a_copy_of_a_set_counts_once(kmpsvm):
    kmpsvm("run", case("same-set-twice"))
    assert set(table("ranks", "results/case")["sets"]) == {4}
    assert table("pairwise", "results/case")["p_value"].tolist() == [0.125]


def test_a_copy_is_found_whatever_its_order_and_names_and_other_labels_are_no_copy(kmpsvm):
    datasets = write_sets("a")
    rows = pd.read_csv("sets/a.csv")
    copy = rows.sample(frac=1, random_state=0)[["b", "a", "label"]].set_axis(["u", "v", "class"], axis=1)
    copy.replace({"in": "z", "out": "y"}).to_csv("sets/b.csv", index=False)
    rows.assign(label=np.where(rows["a"] > 0, "in", "out")).to_csv("sets/c.csv", index=False)
    assert "a and b hold the same rows" in kmpsvm("run", write_study(datasets=datasets)).stderr
    assert set(table("scores", STUDY).dropna(subset="rank")["set"]) == {"a", "c"}


def test_a_control_is_tested_against_each_other_method_and_the_leader_is_named(kmpsvm):
    methods = {
        "guess": {"method": "sklearn.dummy:DummyClassifier", "fixed": {"strategy": "prior"}},
        "lssvm": RIDGE,
        "twin": RIDGE | {"method": "lssvm"},
    }
    kmpsvm("run", write_study(datasets=write_sets(*"abcdefg"), methods=methods, control="lssvm"))
    pairs = pd.read_csv(f"{STUDY}/pairwise.csv", keep_default_na=False)
    assert pairs[["method", "against", "ahead"]].values.tolist() == [["guess", "lssvm", "lssvm"], ["twin", "lssvm", ""]]
    assert pairs["p_holm"][0] == 2 * 2 / 2**7


def test_methods_are_ranked_on_the_realisations_that_all_have(kmpsvm):
    grid = {"log2_lambda": [-1], "log2_C": [2], "realizations": 1}
    methods = {"fixed": RIDGE | {"method": "lssvm", "grid": False}, "tuned": {"method": "lssvm"}}
    said = kmpsvm("run", write_study(datasets=write_sets("a", "b"), methods=methods, grid=grid)).stderr
    assert "fewer realisations" in said and table("pairwise", STUDY)["ties"].tolist() == [2]
