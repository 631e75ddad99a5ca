"""What `fit` says of a table, through the real command."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from export.programs import PREDICT, ask
from fit_tables import blobs, fit, framed, noise_in_runs, wandering
from projects import CASES, FIXED, write_config

from kmpsvm_cli import load_model
from kmpsvm_cli.evaluation.holdout import SCHEMES, Holdout
from kmpsvm_cli.evaluation.metrics import METRICS, Metric
from kmpsvm_cli.training import trainer


def test_a_plain_table_gets_a_whole_report_and_no_warning(kmpsvm):
    report = fit(kmpsvm, blobs(classes=3, rows=150).assign(x1=0.5), vectors=3)
    low, high = report["interval"]
    assert report["warnings"] == [] and "warning" not in report["stderr"]
    assert 0.7 < low < report["estimate"] < high < 1
    assert f"cross-validated accuracy: {report['estimate']:.3f} ± " in report["stdout"]
    confusion = np.array(report["confusion"])
    assert confusion.sum(axis=1).tolist() == [50, 50, 50]
    assert report["estimate"] == pytest.approx(confusion.trace() / 150)
    assert list(report["precision"].values()) == pytest.approx(confusion.diagonal() / confusion.sum(axis=0))
    assert report["importance"]["x0"] > 0.3 and abs(report["importance"]["x2"]) < 0.05
    assert "x1" in report["unused"] and "unused inputs" in report["stdout"]


@pytest.mark.parametrize("scheme", ["copies", "stretches", "groups"])
def test_dependent_noise_is_at_chance_and_tuning_sees_the_groups(kmpsvm, monkeypatch, scheme):
    table, options, seen = noise_in_runs(1, runs=30, jitter=0 if scheme == "copies" else 0.05, columns=12), [], []
    if scheme == "groups":
        table, options = table.assign(who=np.arange(150) // 5).sample(frac=1, random_state=0), ["--group", "who"]
    real = trainer.fit_compact
    monkeypatch.setattr(trainer, "fit_compact", lambda *given, **named: seen.append(named) or real(*given, **named))
    report = fit(kmpsvm, table, *options, vectors=4)
    assert report["scheme"] == scheme and report["interval"][0] < 0.5 < report["interval"][1]
    # Only resemblance suggests the stretches, so that figure does not condemn the model by itself.
    is_condemned = "warning: the model is no better than guessing" in report["stderr"]
    assert is_condemned != ("estimate_if_independent" in report)
    assert ("--group" in report["stderr"]) == (scheme == "stretches")
    assert len(seen) == (5 if scheme == "stretches" else 3)
    assert all(named["holdout"].n_groups <= 30 for named in seen[:3])  # The last two are for the second figure.


def test_one_drifting_recording_for_each_class_is_doubted(kmpsvm):
    for seed, name in enumerate(["still.csv", "waving.csv"]):
        pd.DataFrame(wandering(seed, 80, 3).round(2), columns=["ax", "ay", "az"]).to_csv(name, index=False)
    report = fit(kmpsvm, ["still.csv", "waving.csv"], folds=0)
    assert report["classes"] == {"still": 80, "waving": 80} and report["estimate"] is None
    assert "one unbroken recording: 'still', 'waving'" in report["warnings"][0]


def test_drift_alone_gets_a_model_but_no_estimate(kmpsvm):
    report = fit(kmpsvm, [CASES / "files" / "one-recording-a-class.csv"])
    assert report["estimate"] is None and report["interval"] is None and "accuracy" not in report
    assert f"within these recordings: {report['within_recordings']['estimate']:.3f}" in report["stdout"]
    if_a_log = report["stdout"].split("if the rows are a log")[1]
    assert "cross-validated" not in if_a_log and load_model("model.json").classes == ["coffee", "tea"]


def test_a_rare_class_gets_its_ranking_and_thresholds(kmpsvm, refusal):
    report = fit(kmpsvm, [CASES / "files" / "rare-class.csv"], vectors=4, folds=5)
    assert report["warnings"] == [] and report["auc"] > 0.75 and f"{report['auc']:.3f}" in report["stdout"]
    recalls = [point["recall"] for point in report["thresholds"]]
    assert len(recalls) >= 3 and recalls == sorted(recalls) and recalls[-1] > 0.7
    point = report["thresholds"][-1]
    for command in (["predict", "model.json", CASES / "files" / "rare-class.csv"], ["export", "model.json"]):
        assert "give --positive 'fault'" in refusal(*command, "--threshold", 0.1, "-o", "hidden.h")
    options = ["--threshold", point["threshold"], "--positive", point["positive"]]
    kmpsvm("predict", "model.json", CASES / "files" / "rare-class.csv", *options, "-o", "alarms.csv")
    kmpsvm("export", "model.json", *options, "-o", "model.h")
    rows, alarms = pd.read_csv(CASES / "files" / "rare-class.csv"), pd.read_csv("alarms.csv")["prediction"]
    on_board = np.array(list(report["classes"]))[ask(rows[report["inputs"]].to_numpy(), PREDICT)[:, 0].astype(int)]
    assert list(on_board) == list(alarms)
    assert np.mean(alarms[rows["label"] == point["positive"]] == point["positive"]) == pytest.approx(
        point["recall"], abs=0.2
    )


def test_a_guessed_label_that_is_given_away_stops_until_it_is_named(kmpsvm, refusal):
    table = blobs().rename(columns={"label": "invoiced"})
    table.insert(1, "repair", np.where(table["invoiced"] == "ok", "none", "done"))
    table.to_csv("data.csv", index=False)
    message = refusal("fit", "data.csv", "-o", "model.json", "--json", "report.json")
    assert "'repair' alone gives the label 'invoiced' away" in message and "--target" in message
    assert fit(kmpsvm, table, "--target", "invoiced", folds=0)["label"] == "invoiced"


def test_a_guessed_label_that_a_log_is_sorted_by_is_believed(kmpsvm):
    table = noise_in_runs(0, runs=30).sort_values("label", kind="stable").rename(columns={"label": "echo"})
    report = fit(kmpsvm, table)
    assert report["label"] == "echo" and report["interval"][0] < 0.5


def test_a_new_metric_and_scheme_serve_both_fit_and_run(kmpsvm, monkeypatch):
    class Errors(Metric):
        title, higher_is_better, is_mean, limits = "error rate", False, True, (0, 1)

        def row_scores(self, outcome):
            return 1.0 - outcome.hits

    seen = []

    def in_tens(X, labels, numeric):
        seen.append(len(X))
        return Holdout("tens", np.arange(len(X)) // 10, "ten rows at a time")

    monkeypatch.setitem(METRICS, "errors", Errors())
    monkeypatch.setitem(SCHEMES, "tens", in_tens)
    report = fit(kmpsvm, blobs(), "--scheme", "tens")
    assert report["errors"] == pytest.approx(1 - report["estimate"]) and "error rate" in report["stdout"]
    assert "held out: ten rows at a time" in report["stdout"] and seen == [120]
    changes = {"split": {"folds": 2, "scheme": "tens"}, "metrics": ["errors"], "methods": {"kmp-sse": FIXED}}
    assert "error rate" in kmpsvm("run", write_config(dataset={"path": "data.csv"}, grid=None, **changes)).stdout
    assert len(seen) > 1


def test_groups_that_are_the_classes_give_no_estimate(kmpsvm):
    report = fit(kmpsvm, blobs().assign(lab=lambda table: table["label"] + " lab"), "--group", "lab")
    assert report["estimate"] is None and "unknown, as no class has a second group" in report["stdout"]
    assert "each lie in one group" in report["stderr"]


def test_a_good_score_on_few_groups_is_put_down_to_their_number(kmpsvm):
    report = fit(kmpsvm, blobs().assign(site=np.arange(120) % 3), "--group", "site")
    assert report["estimate"] > 0.85 and "with only 3 groups" in report["warnings"][-1]


def test_a_telling_gap_is_learnt_and_called_a_giveaway(kmpsvm):
    table = blobs(apart=0)
    report = fit(kmpsvm, table.assign(permit=np.where(table["label"] == "ok", np.resize(["day", "night"], 120), "")))
    assert report["estimate"] > 0.97 and report["interval"][0] < 0.98
    assert "'permit' alone gives the label 'label' away" in report["warnings"][-1] and "--ignore" in report["stderr"]


def test_two_wild_rows_cost_at_most_a_point(kmpsvm):
    table, fresh = blobs(rows=300, apart=2), blobs(1, rows=4000, apart=2)

    def accuracy():
        fit(kmpsvm, table, folds=0)
        return np.mean(load_model("model.json").predict(fresh) == fresh["label"])

    clean = accuracy()
    table.loc[5, "x0"], table.loc[50, ["x0", "x1", "x2"]] = 65535, -1e9
    assert accuracy() > max(0.9, clean - 0.01)


def test_a_wild_value_of_the_target_does_not_spoil_the_model(kmpsvm):
    table = blobs(rows=200, apart=0).assign(label=lambda rows: rows["x0"] + rows["x1"] / 2)
    fit(kmpsvm, table.assign(label=table["label"].mask(table.index == 9, 65535)), folds=0)
    assert np.mean((load_model("model.json").predict(table) - table["label"]) ** 2) < 0.1


def test_weights_count_in_the_model_and_the_estimate(kmpsvm):
    table = blobs(apart=0.5)
    rows = (f"{a},{b},{label},{{{20 if label == 'worn' else 1}}}" for a, b, _, label in table.to_numpy())
    header = "@relation r\n@attribute a real\n@attribute b real\n@attribute class {ok,worn}\n@data\n"
    Path("data.arff").write_text(header + "\n".join(rows))
    report = fit(kmpsvm, ["data.arff"])
    assert report["guessing"]["accuracy"] == pytest.approx(20 / 21)
    assert report["recall"]["worn"] > 0.9 and report["estimate"] > 0.85


def test_a_quantity_is_scored_in_its_own_units_and_predicted_with_an_interval(kmpsvm):
    def rows(seed, count):
        random = np.random.default_rng(seed)
        X = random.uniform(-1, 1, (count, 2))
        return framed(X, 5000 + 100 * np.sin(2 * X[:, 0]) + 10 * random.normal(size=count))

    report = fit(kmpsvm, rows(0, 300), "--no-quantiles", vectors=3)
    assert report["task"] == "regress" and report["warnings"] == []
    assert 8.5 < report["rmse"] < 13 and report["mae"] < report["rmse"]
    assert report["estimate"] == pytest.approx(1 - (report["rmse"] / report["guessing"]["rmse"]) ** 2)
    assert not load_model("model.json").model.transform.bends
    fresh = rows(1, 2000)
    fresh.to_csv("fresh.csv", index=False)
    printed = kmpsvm("predict", "model.json", "fresh.csv", "-o", "out.csv", "--interval").stderr
    bounds = pd.read_csv("out.csv")
    covered = fresh["label"].between(bounds["lower"], bounds["upper"]).mean()
    assert 0.85 < covered < 0.95 and f"within the 90% interval: {covered:.1%}" in printed


def test_the_size_curve_is_printed_and_drawn(kmpsvm):
    report = fit(kmpsvm, blobs(rows=60), "--plot", "curve.svg", vectors=None, folds=0)
    assert [one["vectors"] for one in report["size_curve"] if one["chosen"]] == [report["vectors"]]
    assert len(report["size_curve"]) > 1
    assert all(f"{one['score']:.3f}" in report["stdout"] for one in report["size_curve"])
    assert "held-out accuracy" in Path("curve.svg").read_text()


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--json", "data.csv"], "would be overwritten"),
        (["--json", "./sub/../model.json"], "two outputs"),
        (["--scheme", "stretch"], "did you mean 'stretches'"),
        (["--window", 3], "from 4 up"),
        (["--plot", "curve.txt"], "must end in"),
        (["--plot", "curve.png", "--vectors", 2], "--vectors allows one"),
        (["--target", "x0", "--balanced"], "--balanced weighs classes"),
    ],
)
def test_options_that_cannot_be_met_are_refused(refusal, options, cause):
    blobs().to_csv("data.csv", index=False)
    Path("sub").mkdir()
    assert cause in refusal("fit", "data.csv", "-o", "model.json", *options)


def test_balanced_scores_are_not_called_accuracy(kmpsvm):
    blobs().to_csv("data.csv", index=False)
    printed = kmpsvm("fit", "data.csv", "-o", "model.json", "--balanced", "--folds", "0").stdout
    assert "vectors  balanced accuracy" in printed
