"""Folders of files whose class is in their names."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from data_files import notes, saved
from fit_tables import fit
from projects import CASES, table, write_config

from kmpsvm_cli.datasets.errors import DataError
from kmpsvm_cli.datasets.matching import match_file
from kmpsvm_cli.datasets.options import ReadOptions
from kmpsvm_cli.datasets.training import read_dataset

RECORDINGS = CASES / "recordings"
GENERATOR = np.random.default_rng(0)


def readings(**others):
    return others | dict(zip("xyz", np.round(GENERATOR.standard_normal((3, 24)), 3), strict=True))


def write(form, classes=("idle", "shake"), **others):
    for name in classes:
        for number in (1, 2):
            saved("in/" + form.format(name, number), readings(**others))


def read(**options):
    return read_dataset(Path("in"), ReadOptions(**options))[0]


@pytest.mark.parametrize("paths", [RECORDINGS, sorted(RECORDINGS.iterdir())], ids=["folder", "files"])
def test_each_recording_is_a_group_and_its_clock_is_no_channel(paths):
    dataset, _ = read_dataset(paths, ReadOptions())
    assert dataset.classes == ("idle", "shake", "wave") and list(dataset.features) == ["ax", "ay"]
    assert list(dataset.groups) == list(np.repeat(range(12), 200)) and dataset.recordings and dataset.group is None


@pytest.mark.parametrize(
    "form",
    [
        "{}/{}.csv",
        "{}/take{}.csv",
        "{0}/{0}_{1}.csv",
        "{0}/by_{0}_{1}x.csv.gz",
        "day{1}/{0}.csv",
        "{}.8f3a{}.csv",
        "{}.3k{}j4h.ingestion-5f6d.csv",
        "{} ({}).csv",
        "{} copy {}.csv",
        "{}{}.csv",
        "0{1}-{0}.csv",
        "{}_2024-03-0{}T12-00-05.csv",
        "{0}_9f{1}c0e7{0}.csv",
    ],
)
def test_the_class_is_the_folder_or_the_name_without_its_counter(form):
    write(form)
    dataset = read()
    assert dataset.classes == ("idle", "shake") and list(dataset.features) == [*"xyz"] and dataset.groups.max() == 3


@pytest.mark.parametrize(
    "form, classes",
    [
        ("{}_{}.csv", ("fan_off", "fan_speed1", "fan_speed2")),
        ("{}_{}.csv", ("rpm_1200", "rpm_900")),
        ("{}_{}.csv", ("0", "1")),
        ("{}_{}.csv", ("0.5mm", "1.0mm", "1.5mm")),
        ("{}/{}.csv", ("0", "1")),
        ("{}/{}.csv", ("class1", "class2")),
        ("{}_{}.csv", ("run", "walk")),
        ("{}/{}.csv", ("run", "walk")),
        ("{}/{}.csv", ("L", "O", "wing")),
        ("{}{}.csv", ("A", "B")),
        ("{}{}.csv", ("face", "run", "walk")),
        ("{}_{}.csv", ("hum_50hz", "hum_60hz")),
        ("{}_{}.csv", ("circle", "swipe_left", "swipe_right")),
    ],
)
def test_a_class_may_look_like_a_counter(form, classes):
    write(form, classes)
    assert read().classes == classes


def test_folders_that_cross_with_names_are_asked_about():
    for file in ("ann/idle", "ann/shake", "bob/idle", "bob/shake"):
        saved(f"in/{file}.csv", readings())
    with pytest.raises(DataError, match="--class-from folder or --class-from name"):
        read()
    assert (read(class_from="name").classes, read(class_from="folder").classes) == (("idle", "shake"), ("ann", "bob"))


def test_a_clock_under_any_name_is_no_channel_and_a_button_is_one():
    write("{}/{}.csv", tijd=GENERATOR.exponential(size=24).cumsum(), button=GENERATOR.integers(0, 2, 24))
    assert list(read().features) == ["button", *"xyz"]


def test_a_column_of_classes_is_the_label_only_if_the_names_do_not_disagree():
    for name, hand in {"idle_1": "l", "idle_2": "r", "shake_1": "l", "shake_2": "r"}.items():
        saved(f"in/{name}.csv", readings() | {"hand": hand})
    with pytest.raises(DataError, match="'hand', or set --class-from name"):
        read()
    for file in Path("in").iterdir():
        saved(file, readings() | {"move": file.stem[:2]})
    assert read().classes == ("id", "sh") and read().groups.max() == 3


def test_files_of_a_quantity_are_not_taken_as_classes():
    for town in ("north", "south"):
        area, age = GENERATOR.uniform(1, 9, (2, 40))
        saved(f"in/{town}.csv", {"area": area, "age": age, "price": 3 * area - age})
    with pytest.raises(DataError, match="'price', or set --class-per-file"):
        read()


def test_no_file_is_dropped_in_silence():
    write("{}_{}.csv")
    for name in ("README.txt", "model.json", ".DS_Store"):
        Path("in", name).write_text("{}")
    assert "'in/README.txt', 'in/model.json'" in notes(read())[0]
    saved("in/a_odd_1.csv", {"x": np.arange(24) / 7, "w": np.arange(24) / 9})
    with pytest.raises(DataError, match=r"a_odd_1\.csv: its columns are 'x', 'w', where other files have 'x', 'y'"):
        read()
    Path("in/a_odd_1.csv").write_text("")
    assert "lack the others' columns: 'in/a_odd_1.csv'" in notes(read())[1]
    with pytest.raises(DataError, match=r"a_odd_1\.csv: the file is empty"):
        read_dataset([Path("in/a_odd_1.csv"), Path("in/idle_1.csv")], ReadOptions())


def test_edge_impulse_recordings_are_read():
    Path("in").mkdir()
    for name in ("idle.1a", "idle.2b", "wave.3c"):
        payload = {"sensors": [{"name": "accX"}, {"name": "accY"}], "values": GENERATOR.normal(size=(9, 2)).tolist()}
        Path("in", f"{name}.json").write_text(json.dumps({"payload": payload}))
    assert read().classes == ("idle", "wave") and read().features.shape == (27, 2)


def test_later_recordings_are_labelled_by_their_names():
    _, layout = read_dataset(RECORDINGS, ReadOptions())
    assert set(match_file(RECORDINGS / "wave_2.csv", layout, ReadOptions())[2]) == {"wave"}
    assert match_file(Path(shutil.copy(RECORDINGS / "wave_2.csv", "new.csv")), layout, ReadOptions())[2] is None


def test_a_file_that_is_shorter_than_a_window_is_named(kmpsvm):
    shutil.copytree(RECORDINGS, "in")
    pd.read_csv("in/idle_1.csv")[:30].to_csv("in/idle_5.csv", index=False)
    report = fit(kmpsvm, ["in"], "--window", 50, folds=0)
    assert "windows: 48" in report["stdout"] and "idle_5.csv" in report["warnings"][0]


def test_an_experiment_takes_a_folder_and_a_window(kmpsvm):
    shutil.copytree(RECORDINGS, "in")
    changes = {"split": {"folds": 2}, "grid": None, "sweep": [6]}
    changes["methods"] = {"lssvm": {"fixed": {"log2_lambda": -5, "log2_C": 6}}}
    kmpsvm("run", write_config(dataset={"path": "in", "window": 50}, **changes))
    assert table("summary")["mean_accuracy"].min() > 0.95
    kmpsvm("verify", "results/small")
