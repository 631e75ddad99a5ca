"""From recordings to a model of their windows, and its predictions."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from export.programs import ask, multiplied
from fit_tables import blobs, fit, recordings
from projects import CASES

from kmpsvm_cli import load_model

RECORDINGS = CASES / "recordings"


def write_folder(folder, seed=0, each=3, rows=120):
    for number, (table, name) in enumerate(zip(*recordings(seed, each, rows), strict=True)):
        Path(folder, name).mkdir(parents=True, exist_ok=True)
        table.to_csv(Path(folder, name, f"{number}.csv"), index=False)
    return folder


def log(each, seed=0, label="label"):
    """One table, in which the classes take turns."""
    tables, classes = recordings(seed, each, rows=110)
    order = np.arange(len(tables)).reshape(3, each).T.ravel()
    return pd.concat([tables[i].assign(**{label: classes[i]}) for i in order], ignore_index=True)


def predicted(kmpsvm, *arguments):
    printed = kmpsvm("predict", "model.json", *arguments, "-o", "out.csv").stderr
    return pd.read_csv("out.csv"), printed


def test_single_rows_of_a_folder_learn_poorly_and_windows_are_suggested(kmpsvm):
    report = fit(kmpsvm, [RECORDINGS])
    assert report["classes"] == {"idle": 800, "shake": 800, "wave": 800} and report["inputs"] == ["ax", "ay"]
    assert report["held_out"] == "whole files; there are 12" and report["group"] is None
    assert report["estimate"] < 0.8 and "--window 50" in report["stderr"]


def test_two_commands_lead_from_a_folder_to_a_header_that_agrees_with_predict(kmpsvm):
    kmpsvm("fit", RECORDINGS, "--window", 50, "-o", "model.json", "--json", "report.json")
    report = json.loads(Path("report.json").read_text())
    assert report["estimate"] > 0.95 and report["warnings"] == []
    assert (report["rows"], report["windows"], report["window"]["rows"]) == (2400, 48, 50)
    table, printed = predicted(kmpsvm, RECORDINGS)
    assert list(table) == ["file", "first_row", "prediction", "unfamiliar"] and "48 labelled windows" in printed
    assert table["first_row"].tolist() == [1, 51, 101, 151] * 12
    kmpsvm("export", "model.json", "-o", "model.h", "--precision", "int8")
    readings = pd.concat(map(pd.read_csv, table["file"].unique()))[report["inputs"]].to_numpy()
    pushed = ask(multiplied(readings), 'static kmpsvm_stream_q s = {0}; printf(" %d", kmpsvm_push_q(&s, x));')[:, 0]
    assert [list(report["classes"])[int(label)] for label in pushed[pushed >= 0]] == list(table["prediction"])


def test_no_window_of_a_log_spans_a_change_of_label(kmpsvm):
    report = fit(kmpsvm, log(4), "--window", 50, vectors=3)
    assert report["windows"] == 24 and report["scheme"] == "stretches" and report["estimate"] > 0.9
    log(1, seed=1).to_csv("new.csv", index=False)
    table, printed = predicted(kmpsvm, "new.csv")
    assert table["first_row"].tolist() == [1, 51, 111, 161, 221, 271] and "accuracy: 1.0000" in printed
    log(1, seed=1).drop(columns="label").to_csv("new.csv", index=False)
    assert predicted(kmpsvm, "new.csv")[0]["first_row"].tolist() == [1, 51, 101, 151, 201, 251]


@pytest.mark.parametrize("window", [100, "file"])
def test_a_recording_ends_with_its_group_in_predict_too(kmpsvm, window):
    table = log(4).assign(take=lambda rows: rows.index // 110)
    fit(kmpsvm, table[1:], "--window", window, "--group", "take", vectors=3, folds=0)
    table[:330].drop(columns="label").to_csv("new.csv", index=False)
    answers = predicted(kmpsvm, "new.csv")[0]
    assert answers["first_row"].tolist() == [1, 111, 221] and list(answers["prediction"]) == ["slow", "brisk", "fast"]


def test_force_does_not_replace_a_recording_in_the_folder(kmpsvm, refusal):
    command = ["fit", write_folder("data"), "--window", 40, "--vectors", 2, "--folds", 0, "-o"]
    before = Path("data/slow/0.csv").read_bytes()
    assert "would be overwritten" in refusal(*command, "data/slow/0.csv", "--force")
    assert Path("data/slow/0.csv").read_bytes() == before
    for _ in range(2):
        kmpsvm(*command, "data/model.json")


def test_a_log_that_single_rows_hardly_learn_names_the_window(kmpsvm):
    log(4, label="pace").to_csv("log.csv", index=False)
    assert "--window 50" in kmpsvm("fit", "log.csv", "-o", "model.json", "--vectors", 2, "--folds", 2).stderr


def test_a_guessed_label_that_single_rows_cannot_learn_names_the_window(refusal):
    log(4, label="pace").rename_axis("millis").to_csv("log.csv")
    message = refusal("fit", "log.csv", "-o", "model.json", "--vectors", 2, "--folds", 2).splitlines()[-1]
    assert "--target" in message and "--window 50" in message


@pytest.mark.parametrize("in_files", [True, False])
def test_windows_of_one_recording_for_each_class_give_no_estimate(kmpsvm, in_files):
    report = fit(kmpsvm, [write_folder("once", each=1)] if in_files else log(1), "--window", 10, vectors=3)
    assert report["estimate"] is None and report["within_recordings"]["estimate"] > 0.7


def test_whole_recordings_may_differ_in_length_and_still_have_a_header(kmpsvm):
    write_folder("data")
    assert fit(kmpsvm, ["data"], "--window", "file", vectors=3, folds=0)["window"] == {"rows": 120, "whole": True}
    kmpsvm("export", "model.json", "-o", "model.h")
    pd.read_csv("data/slow/0.csv")[:70].to_csv("data/slow/0.csv", index=False)
    assert fit(kmpsvm, ["data"], "--window", "file", vectors=3, folds=0)["window"]["rows"] is None
    table, printed = predicted(kmpsvm, write_folder("new", seed=1, each=1, rows=300))
    assert len(table) == 3 and "accuracy: 1.0000" in printed
    kmpsvm("export", "model.json", "-o", "model.h")
    assert "kmpsvm_spot" in Path("model.h").read_text()


def test_a_short_file_is_named(kmpsvm, refusal):
    write_folder("data")
    pd.read_csv("data/slow/0.csv")[:30].to_csv("data/slow/0.csv", index=False)
    assert "0.csv" in fit(kmpsvm, ["data"], "--window", 40, folds=0)["warnings"][0]
    table, printed = predicted(kmpsvm, "data")
    assert len(table) == 24 and re.search(r"warning: .*shorter than a window.*0\.csv", printed)
    assert "the longest has 30" in refusal("predict", "model.json", "data/slow/0.csv")
    assert "has 120 rows" in refusal("fit", "data", "--window", 121, "-o", "model.json")


@pytest.mark.parametrize("window", [4, "file"])
def test_a_shuffled_table_has_no_windows(refusal, window):
    blobs().to_csv("data.csv", index=False)
    assert "most rows fill no window" in refusal("fit", "data.csv", "--window", window, "-o", "model.json")


def test_a_code_for_no_reading_repeats_the_reading_before(kmpsvm):
    table = log(3)
    table.loc[5::17, "ax"] = -999
    printed = fit(kmpsvm, table, "--window", 50, "--missing", -999, vectors=3, folds=0)["stderr"]
    assert "repeat the reading before: 58" in printed and "median" not in printed
    held = table.assign(ax=table["ax"].replace(-999, np.nan).ffill())
    model = load_model("model.json")
    np.testing.assert_array_equal(model.predict_proba(table), model.predict_proba(held))
    assert not model.unfamiliar(table[:110]).any()


def test_a_quantity_is_its_mean_over_a_window(kmpsvm):
    table = log(4).assign(label=lambda rows: rows["label"].map({"slow": 1.5, "brisk": 5.1, "fast": 13.2}))
    table = table[np.arange(len(table)) % 110 < 100]
    assert fit(kmpsvm, table, "--window", 50, "--task", "regress", vectors=3, folds=3)["estimate"] > 0.9
    assert predicted(kmpsvm, "data.csv")[0]["prediction"].to_numpy() == pytest.approx(table["label"][::50], abs=1.5)


def test_a_budget_counts_the_streaming_code(kmpsvm, refusal):
    command = ["fit", write_folder("data"), "--window", 40, "--folds", 0, "-o", "model.json"]
    assert int(re.search(r"is --bytes (\d+)", refusal(*command, "--bytes", 500))[1]) > 1000
    report = fit(kmpsvm, ["data"], "--window", 40, "--bytes", 1900, vectors=None, folds=0)
    exported = kmpsvm("export", "model.json", "-o", "model.h", "--precision", "int8").stdout
    assert report["bytes"] <= 1900 and f"{report['bytes']:,} bytes" in exported
    assert "accuracy: 1.0000" in predicted(kmpsvm, write_folder("new", seed=1))[1]
