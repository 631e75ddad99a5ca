"""The fit chooses what to measure in a window, and how long a window is."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from kmpsvm_cli import CompactKernelClassifier
from kmpsvm_cli.datasets.dataset import Dataset
from kmpsvm_cli.datasets.windowed import windowed
from kmpsvm_cli.training.families import Scored, cheapest_good
from kmpsvm_cli.training.table_fit import holdout_of
from kmpsvm_cli.training.trainer import FitSettings, Trainer


def two_tones(random, label, rows):
    """Both classes have one loudness and one mean step, so only their pitches tell them apart."""
    pitches = (0.1, 0.3) if label == "a" else (0.17, 0.23)
    tones = sum(np.sin(2 * np.pi * pitch * np.arange(rows) + 6 * random.random()) for pitch in pitches)
    return {"x": tones * random.uniform(0.5, 2) + random.normal(size=rows)}


def together(random, label, rows):
    x = lfilter([1], [1, -0.5], random.normal(size=rows))
    return {"x": x, "y": (x if label == "a" else -x) + random.normal(size=rows)}


def levels(random, label, rows):
    return {"x": random.normal(size=rows) + (3 if label == "a" else 0), "y": random.normal(size=rows)}


def faint_levels(random, label, rows):
    return {"x": random.normal(size=rows) + (0.7 if label == "a" else 0)}


def noise(random, label, rows):
    return {"x": random.normal(size=rows), "y": random.normal(size=rows)}


def report_of(kmpsvm, signal, *options, files=6, rows=640):
    random = np.random.default_rng(0)
    Path("data").mkdir()
    for label in "ab":
        for number in range(files):
            pd.DataFrame(signal(random, label, rows)).round(3).to_csv(f"data/{label}_{number}.csv", index=False)
    kmpsvm("fit", "data", "--names", "{class}_*.csv", "-o", "m.json", "--json", "r.json", "--vectors", 4, *options)
    return json.loads(Path("r.json").read_text())


@pytest.mark.parametrize(
    ("signal", "wanted"), [(levels, {"basic"}), (together, {"correlations"}), (two_tones, {"bands", "shape"})]
)
def test_the_cheapest_family_that_tells_the_classes_is_chosen(kmpsvm, signal, wanted):
    report = report_of(kmpsvm, signal, "--window", 64, "--folds", 0)
    assert report["families"][-1] in wanted
    assert max(report["family_scores"].values()) > 0.9


def test_a_budget_rules_out_a_family_whose_code_does_not_fit(kmpsvm):
    report = report_of(kmpsvm, together, "--window", 64, "--folds", 0, "--bytes", 2200)
    assert report["families"] == ["basic"] and report["bytes"] <= 2200


def test_choosing_does_not_flatter_the_estimate_on_noise(kmpsvm):
    report = report_of(kmpsvm, noise, "--window", 32, "--folds", 3)
    assert report["interval"][0] < 0.5 < report["interval"][1]
    assert list(report["importance"]) in (["x", "y"], ["y", "x"])


@pytest.mark.parametrize(("signal", "lengths"), [(levels, {8, 16}), (faint_levels, {32, 64, 128})])
def test_auto_takes_the_shortest_window_that_does_as_well_as_any(kmpsvm, signal, lengths):
    report = report_of(kmpsvm, signal, "--window", "auto", "--folds", 0, files=8, rows=250)
    assert report["window"]["rows"] in lengths
    assert any("is the shortest that does about as well" in note for note in report["notes"])


def test_an_estimator_chooses_its_window_too():
    random, labels = np.random.default_rng(0), ["a", "b"] * 6
    recordings = [pd.DataFrame(levels(random, label, 64)) for label in labels]
    assert list(CompactKernelClassifier(2, window="auto").fit(recordings, labels).predict(recordings)) == labels


def test_a_dearer_choice_must_win_by_more_than_the_margin():
    assert cheapest_good([Scored("cheap", 0.90, 0.02), Scored("dear", 0.91, 0.02)]).choice == "cheap"
    assert cheapest_good([Scored("cheap", 0.88, 0.02), Scored("dear", 0.91, 0.02)]).choice == "dear"


def test_an_estimator_chooses_no_window_that_a_recording_is_too_short_for():
    random, labels = np.random.default_rng(0), ["a", "b"] * 6
    recordings = [pd.DataFrame(faint_levels(random, label, 256 if place else 20)) for place, label in enumerate(labels)]
    assert len(CompactKernelClassifier(2, window="auto").fit(recordings, labels).predict(recordings)) == len(labels)


def test_an_estimator_with_one_recording_a_class_still_tunes_on_held_out_windows():
    random = np.random.default_rng(0)
    recordings = [pd.DataFrame(noise(random, label, 960)) for label in "ab"]
    assert CompactKernelClassifier(16, window=16).fit(recordings, ["a", "b"]).size_scores_[16] < 0.75


def test_no_copy_of_a_held_out_clip_is_trained_on_in_a_log():
    random, clips = np.random.default_rng(0), np.arange(40 * 16) // 16
    readings = pd.DataFrame(noise(random, "a", len(clips)))
    dataset = windowed(Dataset(readings, clips % 2, ("a", "b")), "file")
    trainer = Trainer(dataset, holdout_of(dataset), FitSettings(), dataset.windows.windowing, dataset.windows.clips)
    folds = trainer.holdout.tuning_folds(trainer.labels, False, 4, 0)
    assert len(folds) == 4 and len(trainer.sources) > 40
    assert not any(np.isin(trainer.sources[held], trainer.sources[kept]).any() for kept, held in folds)
