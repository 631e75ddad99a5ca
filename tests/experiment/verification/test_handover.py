"""`kmpsvm share` copies results whole, says what it leaves out, and holds back what release 0.3 stored of the data."""

import os
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from marked import copy_project, marked_files

from kmpsvm_cli import load_results

SHARE = ["share", "results/private", "copy"]


@pytest.fixture(autouse=True)
def project(own_folder):
    copy_project(with_results=True)


def test_what_release_0_3_stored_of_the_data_is_held_back(kmpsvm):
    assert marked_files("results") == {"run.json", "failures.csv", "features.csv", "REPORT.md"}
    assert "lacks the figures and reports" in kmpsvm("share", "results", "copy").stderr
    assert marked_files("copy") == set() and not list(Path("copy").rglob("*.png"))
    for name in ("private", "study"):
        stored, copied = (load_results(Path(folder, name)) for folder in ("results", "copy"))
        pd.testing.assert_frame_equal(copied.summary, stored.summary)
    assert "Agreeing: 5." in kmpsvm("verify", "copy", "--config-folder", ".", "--jobs", 1).stdout


@pytest.mark.parametrize("name", ["summary.csv", "grid.csv", "sweep.csv", "run.json"])
def test_a_damaged_or_edited_file_stops_it(refusal, name):
    file = Path("results/private", name)
    text = file.read_text()
    for changed in (text[: len(text) // 2], text.replace("0.", "0.1", 1)):
        file.write_text(changed)
        assert name in refusal(*SHARE)


def test_a_missing_table_stops_it(refusal):
    Path("results/private/stops.csv").unlink()
    assert "stops.csv: it is missing" in refusal(*SHARE)


def test_an_edited_report_is_left_out_and_named(kmpsvm):
    Path("results/private/REPORT.md").write_text("my remarks")
    assert "edited: results/private/REPORT.md" in kmpsvm(*SHARE, "--with-data").stderr
    assert Path("copy/figures/features.png").exists() and not Path("copy/REPORT.md").exists()


def test_predictions_that_were_written_among_the_results_stay_behind(kmpsvm):
    kmpsvm("predict", "classifier.json", "test.csv", "-o", "results/private/MARKEDanna.csv")
    kmpsvm(*SHARE, "--with-data")
    assert "MARKEDanna" not in Path("copy/.kmpsvm-ledger").read_text() and not Path("copy/MARKEDanna.csv").exists()


def test_the_draft_of_a_killed_share_is_cleared_and_that_of_a_running_one_is_not(kmpsvm):
    with subprocess.Popen(["true"]) as ended:
        pass
    killed, running = (Path(f".kmpsvm-share.{process}.partial") for process in (ended.pid, os.getppid()))
    for draft in (killed, running):
        shutil.copytree("results/private", draft)
    kmpsvm(*SHARE)
    assert list(Path().glob(".kmpsvm-share*")) == [running]
