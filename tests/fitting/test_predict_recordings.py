"""`predict` and `export` on recordings, which are checked against what the training files stated."""

import re
import shlex
import shutil
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from fit_tables import fit
from projects import CASES
from samples import ROOT

from kmpsvm_cli.datasets.options import ReadOptions
from kmpsvm_cli.datasets.training import read_dataset

KINDS = CASES / "recording-kinds"


def predicted(kmpsvm, *arguments):
    result = kmpsvm("predict", "model.json", *arguments)
    return pd.read_csv(StringIO(result.stdout)), result.stderr


@pytest.mark.parametrize(
    ("kind", "words"), [("other-rate", ["40 ms (25 Hz)", "20 ms (50 Hz)"]), ("other-unit", ["'g'", "'m/s2'"])]
)
def test_another_step_or_unit_stops_and_both_are_named(kmpsvm, refusal, kind, words):
    fit(kmpsvm, [KINDS / kind / "train"], "--window", 40, folds=0)
    message = refusal("predict", "model.json", KINDS / kind / "new")
    assert all(word in message for word in words)


def test_the_newest_row_may_come_first(kmpsvm):
    fit(kmpsvm, [KINDS / "newest-first" / "train"], "--window", 20, folds=0)
    table, _ = predicted(kmpsvm, KINDS / "newest-first" / "new")
    assert set(table["prediction"]) == {"raise"} and list(table["first_row"]) == list(range(200, 0, -20))


def test_pauses_dead_channels_unnamed_files_and_our_predictions_in_a_folder(kmpsvm):
    shutil.copytree(KINDS / "pauses", "in")
    fit(kmpsvm, ["in/train"], "--window", 20, folds=0)
    assert list(predicted(kmpsvm, "in/night")[0]["first_row"]) == list(range(1, 360, 30))

    pd.read_csv("in/train/still_1.csv").assign(x=np.nan, y=np.nan, z=np.nan).to_csv("in/night/odd.csv", index=False)
    table, printed = predicted(kmpsvm, "in/night")
    assert table[table["file"].str.endswith("odd.csv")]["unfamiliar"].all() and "of 12 labelled windows" in printed

    kmpsvm("predict", "model.json", "in/train", "-o", "in/train/out.csv")
    assert len(read_dataset(Path("in/train"), ReadOptions())[0].files.categories) == 16


def test_the_manuals_commands_run(kmpsvm):
    shutil.copytree(ROOT / "examples", "examples")
    commands = re.findall(r"^kmpsvm (.*)", (ROOT / "docs" / "recordings.md").read_text("utf-8"), re.MULTILINE)
    for arguments in map(shlex.split, commands):
        kmpsvm(*arguments, *(["--vectors", 4, "--folds", 0] if arguments[0] == "fit" else []))
    assert len(pd.read_csv("windows.csv")) > len(pd.read_csv("events.csv")) > 0


def test_one_sitting_has_no_estimate_for_a_new_recording(kmpsvm):
    report = fit(kmpsvm, [KINDS / "one-sitting" / "data"], "--window", "file")
    assert any("no estimate for a new recording" in warning for warning in report["warnings"])


def test_ragged_clips_export_and_their_events_are_spotted(kmpsvm):
    clips = KINDS / "ragged-clips" / "data"
    fit(kmpsvm, [clips], "--window", "file", vectors=4, folds=0)
    kmpsvm("export", "model.json", "-o", "model.h")
    assert Path("model.h").exists()

    clip = pd.read_csv(clips / "wave_1.csv").drop(columns="time_ms")
    rest = clip.iloc[[0] * 250]
    pd.concat([rest, clip, rest]).to_csv("stream.csv", index=False)
    rest.to_csv("rest.csv", index=False)
    [first_row] = predicted(kmpsvm, "stream.csv", "--spot")[0]["first_row"]
    assert abs(first_row - 251) <= 25
    assert predicted(kmpsvm, "rest.csv", "--spot")[0].empty
