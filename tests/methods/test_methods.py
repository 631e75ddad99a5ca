"""Kernels, own parameters, estimators, metrics, numeric targets, groups and chosen sizes, in real runs."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from projects import make_plan, table, write_config, write_rings
from samples import noisy_rings, plain_kernel
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVR

from kmpsvm_cli import KMPClassifier, KMPRegressor
from kmpsvm_cli.core.kernels import Gaussian
from kmpsvm_cli.methods.registry import METHODS
from kmpsvm_cli.solvers.baselines.fs_lssvm import fit_nystroem
from kmpsvm_cli.storage.results import find_results

TREE = """
import numpy as np
from sklearn.tree import DecisionTreeRegressor
from kmpsvm_cli import Method


class Tree:
    stop = "converged"

    def __init__(self, X, y, request):
        assert type(request.parameters["depth"]) is int
        self.tree = DecisionTreeRegressor(max_depth=request.parameters["depth"], random_state=0).fit(X, y)
        self.n_used = np.array([self.tree.get_n_leaves()])

    def decisions(self, X):
        return self.tree.predict(X)[:, None]


METHOD = Method(Tree, parameters=("depth",), sized=False)
WITH_DEFAULTS = Method(Tree, parameters={"depth": np.array([1, 4]), "score": ["=a", None]}, sized=False)
"""


def arrays(number=0):
    plan = make_plan("small.yaml")
    training, test, _ = plan.realization(number).encoded(plan.dataset)
    return training.X, training.labels, test.X, test.labels


def write_curve(file="curve.csv", factor=1.0, offset=0.0):
    X, _ = noisy_rings(90)
    noise = np.random.default_rng(1).normal(0, 0.1, 90)
    target = offset + factor * (np.sin(2 * X[:, 0]) + X[:, 1] + noise)
    pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "target": target}).to_csv(file, index=False)
    return file


@pytest.mark.parametrize("keys", [{"kernel": "laplacian"}, {"kernel": "polynomial", "degree": 2}, {"kernel": "linear"}])
def test_every_kernel_method_takes_every_kernel(kmpsvm, keys):
    names = [name for name, method in METHODS.items() if "kernel" in method.option_names and "classify" in method.tasks]
    methods = dict.fromkeys(names, keys) | {"fixed": {"method": "kmp-loo", "fixed": {"log2_lambda": -1}, **keys}}
    kmpsvm("run", write_config(dataset={"path": write_rings()}, split={"train": 50}, methods=methods))
    X, y, *test = arrays()
    sweep = table("sweep")
    assert set(sweep["method"]) == set(methods) and len(names) >= 12
    direct = KMPClassifier(5, "loo", gamma=0.5, **keys).fit(X, y).score(*test)
    assert sweep.query("method == 'fixed' and setting == 'fixed' and n_sv == 5")["accuracy"].item() == pytest.approx(
        direct
    )
    (results,) = find_results(Path("results"))
    assert results.run.methods["kmp-sse"].title == f"KMP-SSE ({keys['kernel']})"
    assert table("grid")["log2_lambda"].isna().all() == (keys["kernel"] == "linear")


def test_a_parameter_of_ones_own_is_tuned_and_tabled(kmpsvm):
    Path("tree.py").write_text(TREE)
    own = {"method": "tree:METHOD", "grid": {"depth": [1, 4]}, "fixed": {"depth": 2}, "vary": {"depth": [3, 5]}}
    printed = kmpsvm("run", write_config(grid=None, split={"train": 300}, methods={"own": own})).stdout
    assert table("grid")[["depth", "chosen"]].to_numpy().tolist() == [[1, False], [4, True]]
    assert list(table("parameters")["depth"]) == [2, 4] and list(table("variations")["depth"]) == [3, 5]
    assert "depth 4" in printed


def test_a_method_brings_default_grids_and_any_name_gets_a_column(kmpsvm):
    Path("tree.py").write_text(TREE)
    kmpsvm("run", write_config(grid=None, split={"train": 60}, methods={"own": {"method": "tree:WITH_DEFAULTS"}}))
    (results,) = find_results(Path("results"))
    assert results.table("grid")[["depth", "parameter_score"]].to_numpy().tolist() == [
        [depth, text] for depth in (1, 4) for text in ("=a", "null")
    ]
    assert "'=a" in Path("results/small/grid.csv").read_text()


def test_an_option_can_be_tuned(kmpsvm):
    methods = {"kmp-sse": {"kernel": "polynomial", "grid": {"degree": [1, 2], "log2_lambda": 0}}}
    kmpsvm("run", write_config(dataset={"path": write_rings()}, methods=methods))
    assert table("grid").query("chosen")[["criterion", "degree"]].to_numpy().tolist() == [["3-fold-cv", 2]] * 3


def test_an_estimator_is_seeded_and_every_metric_equals_scikit_learns(kmpsvm):
    forest = {"method": "sklearn.ensemble:RandomForestClassifier", "n_estimators": 5, "n_jobs": -1}
    forest["grid"] = {"max_depth": [1, None], "criterion": ["gini"]}
    methods = {"forest": forest, "kmp-sse": {"fixed": {"log2_lambda": -6}, "multiclass": "chain"}}
    names = ["macro_f1", "balanced_accuracy", "mcc", "auc"]
    config = write_config(dataset="dna", split={"train": 150}, grid=None, metrics=names, methods=methods)
    assert "auc (AUC) is left empty for kmp-sse" in kmpsvm("run", config).stderr
    X, y, X_test, truth = arrays()
    assert table("grid").query("chosen")["parameter_criterion"].item() == "gini"
    peer = RandomForestClassifier(5, random_state=make_plan(config).realization(0).seed).fit(X, y)
    predicted = peer.predict(X_test)
    wanted = [
        metrics.f1_score(truth, predicted, average="macro"),
        metrics.balanced_accuracy_score(truth, predicted),
        metrics.matthews_corrcoef(truth, predicted),
        metrics.roc_auc_score(truth, peer.predict_proba(X_test), multi_class="ovr"),
        metrics.accuracy_score(truth, predicted),
    ]
    np.testing.assert_allclose(table("sweep")[[*names, "accuracy"]].iloc[0], wanted, atol=1e-10)
    assert table("summary")["mean_auc"].isna().tolist() == [False, True, True, True]


def test_tuning_follows_the_first_metric(kmpsvm):
    kmpsvm("run", write_config(metrics=["auc"], methods={"lssvm": {"tune_by": "lssvm-loo"}}))
    X, labels, *_ = arrays()
    for cell in table("grid").itertuples():
        left_out = literal_left_out(plain_kernel(X, X, 2.0**cell.log2_lambda), 2.0 * labels - 1, 2.0**cell.log2_C)
        assert cell.score == pytest.approx(metrics.roc_auc_score(labels, left_out))


def literal_left_out(matrix, y, C):
    outputs = []
    for i in range(len(y)):
        rest = np.delete(np.arange(len(y)), i)
        system = np.pad(matrix[np.ix_(rest, rest)] + np.eye(len(rest)) / C, (0, 1), constant_values=1.0)
        system[-1, -1] = 0
        outputs.append(np.append(matrix[i, rest], 1) @ np.linalg.solve(system, np.append(y[rest], 0)))
    return np.array(outputs)


def test_regression_equals_direct_fits_and_tunes_for_the_least_error(kmpsvm):
    methods = {
        "lssvm": {"tune_by": "lssvm-loo"},
        "kmp-loo": {"bias": "free", "fixed": {"log2_lambda": -1}, "grid": False},
        "svr": {"fixed": {"log2_lambda": -1, "log2_C": 2}, "grid": False},
    }
    claims = [{"claim": "more is better", "kind": "leads", "method": "lssvm", "against": "kmp-loo", "sizes": [2]}]
    changes = {"task": "regress", "sweep": [2, 8], "split": {"train": 60, "realizations": 8}, "claims": claims}
    config = write_config(dataset={"path": write_curve(), "scale": "none"}, methods=methods, **changes)
    kmpsvm("run", config, "--set", "grid.realizations=each")
    X, y, X_test, truth = arrays()
    grid, sweep = table("grid").query("realization == 0"), table("sweep").query("realization == 0")
    for cell in grid.itertuples():
        left_out = literal_left_out(plain_kernel(X, X, 2.0**cell.log2_lambda), y, 2.0**cell.log2_C)
        assert cell.score == pytest.approx(metrics.root_mean_squared_error(y, left_out))
    assert grid.query("chosen")["score"].item() == grid["score"].min()
    for row, model in ((2, KMPRegressor(8, "loo")), (3, SVR(gamma=0.5, C=4))):
        predicted = model.fit(X, y).predict(X_test)
        peers = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
        np.testing.assert_allclose(
            sweep[["rmse", "mae", "r2"]].iloc[row], [peer(truth, predicted) for peer in peers], 1e-3
        )
    assert table("claims")["verdict"].item() == "holds"
    assert table("claims")["ours"].item() == pytest.approx(table("summary")["mean_rmse"].diff()[1])


def test_regression_does_not_depend_on_the_targets_units(kmpsvm):
    methods = {name: {} for name, method in METHODS.items() if "regress" in method.tasks and name != "kmp-compact"}
    methods["ridge"] = {"method": "sklearn.linear_model:Ridge", "grid": {"alpha": [1, 100]}}
    grid = {"log2_lambda": [-2, 0], "log2_C": [0, 4], "log2_rho": [0]}
    found = []
    for factor, offset in ((1.0, 0.0), (1e-4, 5.0)):
        dataset = {"path": write_curve(factor=factor, offset=offset)}
        kmpsvm("run", write_config(dataset=dataset, task="regress", split={"train": 60}, grid=grid, methods=methods))
        found.append(table("sweep"))
    np.testing.assert_allclose(found[1]["r2"], found[0]["r2"], atol=2e-3)
    np.testing.assert_allclose(found[1]["rmse"], 1e-4 * found[0]["rmse"], rtol=1e-2)
    assert found[0].groupby("method")["r2"].max().min() > 0.5


def test_nystroem_equals_scikit_learns_with_ridge():
    X, y = noisy_rings(80)
    path = fit_nystroem(X, y, Gaussian(0.5), [4.0], [5, 12], seed=0)[0]
    for position, size in enumerate([5, 12]):
        features = Nystroem(gamma=0.5, n_components=size).fit(path.centres[path.weights[:, position] != 0])
        peer = make_pipeline(features, Ridge(0.25).fit(features.transform(X), y))
        np.testing.assert_allclose(path.decisions(X)[:, position], peer.predict(X), atol=1e-7)


@pytest.mark.parametrize("split", [{"folds": 4}, {"train": 0.7, "realizations": 4, "stratify": True}])
def test_groups_stay_whole_in_splits_and_in_tuning(kmpsvm, split):
    """Each subject has a random label, and rows that nearly repeat. Any leak would score near 1."""
    generator = np.random.default_rng(0)
    X = np.repeat(generator.standard_normal((60, 3)), 4, axis=0) + generator.normal(0, 0.01, (240, 3))
    rows = pd.DataFrame(X, columns=list("abc")).assign(subject=np.repeat(range(60), 4))
    rows.assign(label=np.repeat(generator.choice(["no", "yes"], 60), 4)).to_csv("subjects.csv", index=False)
    changes = {"grid": {"log2_lambda": [3], "log2_C": [4]}, "sweep": [40], "split": split | {"group": "subject"}}
    kmpsvm("run", write_config(dataset={"path": "subjects.csv"}, **changes))
    assert table("summary")["mean_accuracy"].max() < 0.7 and table("grid")["score"].mean() < 0.7
    assert json.loads(Path("results/small/run.json").read_text())["data"]["features"] == 3


def test_sizes_are_chosen_on_the_training_rows_alone(kmpsvm):
    write_rings(rows=200)
    changes = {"dataset": {"path": "rings.csv", "test": "test.csv"}, "split": {}, "sweep": [1, 12, 150]}
    chosen = []
    for classes in (("in", "out"), ("out", "in")):  # With the test labels swapped, the worst size would look best.
        write_rings("test.csv", 100, 1, classes)
        assert "each training set chose" in kmpsvm("run", write_config(choose_size=True, **changes)).stdout
        chosen.append(table("selected")["n_sv"].fillna(0).tolist())
        assert len(table("selected").merge(table("sweep"))) == 3
    assert chosen[0] == chosen[1] == [12, 12, 0]


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"metrics": ["rmse"]}, "rmse does not suit `task: classify`"),
        ({"metrics": ["balanced_acuracy"]}, "did you mean 'balanced_accuracy'"),
        ({"task": "regress"}, "banana has classes"),
        ({"grid": {"log2_lamda": [1]}}, "did you mean 'log2_lambda'"),
        ({"methods": {"svr": {}}}, "svr does not suit `task: classify`"),
        ({"methods": {"svm": {"kernel": "laplace"}}}, "did you mean 'laplacian'"),
        ({"methods": {"svm": {"degree": 2}}}, "the gaussian kernel has no degree"),
        ({"methods": {"svm": {"kernel": "polynomial", "coef0": -1}}}, "not positive semidefinite"),
        ({"methods": {"kmp-compact": {"kernel": "linear"}}}, "unknown key 'kernel'"),
        ({"methods": {"a": {"method": "tree:METHOD"}}}, "needs values for depth"),
        ({"methods": {"a": {"method": "tree:METHOD", "grid": {"dept": [1]}}}}, "did you mean 'depth'"),
        ({"methods": {"a": {"method": "no_such_library:Forest"}}}, "No module named 'no_such_library'"),
        ({"methods": {"a": {"method": "sklearn.svm:SVC", "gama": 1}}}, "did you mean 'gamma'"),
        ({"methods": {"a": {"method": "sklearn.svm:SVC", "grid": {"gama": [1]}}}}, "did you mean 'gamma'"),
        ({"methods": {"a": {"method": "sklearn.svm:SVC", "grid": {"C": [1, -1]}}}}, "The 'C' parameter"),
        ({"methods": {"a": {"method": "sklearn.svm:SVR"}}}, "can only regress"),
        ({"methods": {"a": {"method": "sklearn.cluster:KMeans"}}}, "neither a classifier nor a regressor"),
        (
            {"claims": [{"claim": "x", "kind": "size", "method": "kmp-sse", "paper": 1, "tried": [{"bais": 1}]}]},
            "'bias'",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_mistakes_are_refused_before_any_work(refusal, monkeypatch, changes, cause):
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    Path("tree.py").write_text(TREE)
    assert cause in refusal("run", write_config(**changes))
