"""The fields of files' paths: patterns, the layouts that need none, and the question that the others raise."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from data_files import notes, saved
from projects import CASES

from kmpsvm_cli.datasets import loading
from kmpsvm_cli.datasets.appending import with_test_rows
from kmpsvm_cli.datasets.errors import DataError
from kmpsvm_cli.datasets.matching import match_file
from kmpsvm_cli.datasets.options import ReadOptions
from kmpsvm_cli.datasets.path_pattern import PathPattern
from kmpsvm_cli.datasets.training import read_dataset

KINDS = CASES / "recording-kinds"


def read(folder="in", **options):
    return read_dataset(Path(folder), ReadOptions(**options))[0]


def write(*paths):
    generator = np.random.default_rng(0)
    for path in paths:
        saved(path, dict(zip("xyz", generator.normal(size=(3, 24)).round(3), strict=True)))


def offered(folder="in", **options):
    with pytest.raises(DataError) as stop:
        read(folder, **options)
    return re.findall(r"--names '(.*?)'", str(stop.value))


@pytest.mark.parametrize(
    ("pattern", "path", "fields"),
    [
        ("{group}/{class}_*.csv", "ann/sit_down_1.csv", ("sit", "ann")),
        ("*_{class}.csv", "a_b_c.csv", ("c", "")),
        ("{class}_{class}_*.csv", "rpm_900_1.csv", ("rpm_900", "")),
        ("./*\\{class} (*).csv", "day/idle (2).csv", ("idle", "")),
        ("{class}_*.csv", "deeper/idle_1.csv", None),
        ("{class}.csv", "idle_csv", None),
    ],
)
def test_a_field_takes_as_little_of_one_name_as_it_can(pattern, path, fields):
    assert PathPattern(pattern).match(path.split("/")) == fields


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("{label}_*.csv", "only {class} and {group}"), ("**/*.csv", "once for each"), ("*/{class}.csv", "'idle_1.csv'")],
)
def test_a_wrong_pattern_is_explained(pattern, cause):
    write("in/idle_1.csv", "in/wave_1.csv")
    with pytest.raises(DataError, match=re.escape(cause)):
        read(names=pattern)


@pytest.mark.parametrize(
    ("kind", "classes"),
    [
        ("speeds", ("idle", "rpm_1800", "rpm_900")),
        ("numbered-classes", ("B007", "B014", "IR007", "IR014", "Normal")),
        ("info-labels", ("idle", "shake", "wave")),
        ("side-files", ("stairs", "walk")),
    ],
)
def test_paths_that_can_be_taken_in_one_way_need_no_pattern(kind, classes):
    dataset = read(KINDS / kind / "data")
    assert set(dataset.classes) == set(classes)
    assert any(notice.kind == "side-files" for notice in dataset.notices) == (kind == "side-files")


def test_a_subject_in_the_path_is_the_group():
    dataset = read(KINDS / "subject-in-path" / "data")
    subjects = [Path(file).parent.name for file in dataset.files]
    assert len(set(zip(subjects, dataset.groups, strict=True))) == dataset.groups.max() + 1 == 12
    write("in/idle_subject1_1.csv", "in/idle_Subject02_1.csv", "in/wave_subject1_1.csv", "in/wave_subject_2_1.csv")
    assert read().classes == ("idle", "wave") and read().groups.max() == 1


@pytest.mark.parametrize(
    ("kind", "pattern", "classes", "n_groups"),
    [
        ("person-in-name", "{group}_{class}_*.csv", ("jump", "walk"), 3),
        ("coded-names", "{class}/{group}_*_*.txt", ("VA01", "VA02", "VA03", "VA04"), 3),
        ("digit-first", "{class}_{group}_*.csv", ("0", "1", "2"), 2),
        ("file-per-sensor", "{class}/*/Gyroscope.csv", ("carry", "pour"), 8),
    ],
)
def test_other_paths_stop_with_a_pattern_for_each_answer(kind, pattern, classes, n_groups):
    patterns = offered(KINDS / kind / "data")
    assert pattern in patterns and len(patterns) > 1
    dataset = read(KINDS / kind / "data", names=pattern)
    assert (dataset.classes, dataset.groups.max() + 1) == (classes, n_groups)


def test_sensors_are_not_stacked_even_if_the_folders_are_said_to_be_the_classes():
    assert "{class}/*/Accelerometer.csv" in offered(KINDS / "file-per-sensor" / "data", class_from="folder")
    chosen = read(KINDS / "file-per-sensor" / "data", names="*/*/Gyroscope.csv")
    assert chosen.classes == ("carry", "pour") and any("do not match" in note and "8" in note for note in notes(chosen))


@pytest.mark.parametrize(
    ("paths", "pattern"),
    [
        ("idle rpm_900 rpm_1800", "{class}.csv"),
        ("idle_1 idle_2 rpm_900 rpm_1800", "{class}.csv"),
        ("idle1/data idle2/data wave1/data wave2/data", "{class}/data.csv"),
        ("walk_ann_1 walk_bob_1 sit_cid_1 sit_dee_1 sit_dee_2 walk_ann_2", "{class}_{group}_*.csv"),
        ("sit/P01/1 sit/P01/2 sit/P02/1 walk/P01/1 walk/P02/1", "{class}/{group}/*.csv"),
        ("1/sit_1 1/walk_1 2/sit_1 2/walk_1 2/walk_2", "{group}/{class}_*.csv"),
        ("sit_1_1 sit_2_1 walk_1_1 walk_2_1 walk_2_2", "{class}_{group}_*.csv"),
        ("ann.sit.1 ann.walk.1 bob.sit.1 bob.walk.1 bob.walk.2", "{group}.{class}.*.csv"),
        ("a1s1t1 a1s2t1 a2s1t1 a2s2t1 a2s2t2", "*a{class}s{group}t*.csv"),
        ("sit_1/sub_1 sit_1/sub_2 sit_2/sub_1 walk_7/sub_1 walk_7/sub_2", "{class}_*/{group}.csv"),
        ("sit/acc_1 sit/gyro_1 sit/acc_2 walk/acc_1 walk/gyro_1", "{class}/acc_*.csv"),
        ("yes/ab12_take_0 yes/ab12_take_1 yes/cd34_take_0 no/ab12_take_0", "{class}/{group}_*_*.csv"),
    ],
)
def test_every_offered_pattern_reads_the_files(paths, pattern):
    write(*(f"in/{path}.csv" for path in paths.split()))
    assert pattern in offered()
    for each_pattern in offered():
        assert len(read(names=each_pattern).classes) > 1


def test_the_question_comes_before_the_files_are_read(monkeypatch):
    monkeypatch.setattr(loading, "read_file", None)  # Only the look at one file does not go through this name.
    assert offered(KINDS / "person-in-name" / "data")


def test_one_class_asks_for_a_second():
    with pytest.raises(DataError, match="'healthy', and a second class is needed") as stop:
        read(KINDS / "one-class" / "data")
    assert "--class-per-file" not in str(stop.value)


def test_a_file_that_an_export_leaves_unlabelled_is_left_out():
    write("in/training/a.csv", "in/training/b.csv", "in/training/c.csv")
    labels = {"a": {"label": "on"}, "b": {"label": "off"}, "c": {"type": "unlabeled"}}
    files = [{"path": f"training/{name}.csv", "label": label} for name, label in labels.items()]
    Path("in/info.labels").write_text(json.dumps({"files": files}))
    assert read("in/training").classes == ("off", "on") and len(read("in/training").labels) == 48


def test_a_link_to_a_folder_is_read_and_a_loop_of_links_ends():
    write("in/idle/1.csv", "in/idle/2.csv", "elsewhere/1.csv", "elsewhere/2.csv")
    for link, target in {"in/wave": "elsewhere", "in/idle/up": ".", "elsewhere/back": "in"}.items():
        Path(link).symlink_to(Path(target).absolute(), target_is_directory=True)
    assert read().classes == ("idle", "wave") and len(read().labels) == 4 * 24


def test_later_files_follow_the_pattern_and_one_that_names_no_class_has_no_label():
    write(*(f"in/{who}_{what}_1.csv" for who in ("ann", "bob") for what in ("sit", "walk")))
    layout = read_dataset(Path("in"), ReadOptions(names="{group}_{class}_*.csv"))[1]
    write("new/cid_odd_1.csv", "new/cid_sit_1.csv", "other/night.csv")
    assert list(match_file(Path("new"), layout, ReadOptions())[2][::24]) == ["", "sit"]
    assert match_file(Path("other"), layout, ReadOptions())[2] is None


def test_a_test_folder_of_the_same_subjects_is_noticed():
    write(*(f"{side}/subject{who}/{what}.csv" for side in ("in", "new") for who in "12" for what in ("sit", "walk")))
    dataset = with_test_rows(*read_dataset(Path("in"), ReadOptions()), Path("new"), ReadOptions(), None)
    assert "shared-groups" in [notice.kind for notice in dataset.notices]
