"""What users stored with a release must open in every later one. Add a sample for each version; change none."""

import io
import shutil
from pathlib import Path

import pandas as pd
from formats.opening import assert_opens_whole
from undrawn import undrawn  # noqa: F401 (a fixture)

from kmpsvm_cli.storage import migrations, model_file
from kmpsvm_cli.storage.results import find_results

HERE = Path(__file__).parent


def test_a_model_of_every_version_predicts_what_it_did(kmpsvm):
    for version in range(1, model_file.FORMAT_VERSION + 1):
        folder = HERE / f"model-{version}"
        printed = kmpsvm("predict", folder / "model.json", folder / "rows.csv", "--probabilities").stdout
        stored = pd.read_csv(folder / "predicted.csv")
        pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed))[list(stored)], stored)
        kmpsvm("export", folder / "model.json", "-o", "model.h")


def test_a_model_with_a_window_and_a_code_for_no_reading_predicts_what_it_did(kmpsvm):
    shutil.copytree(HERE / "model-3", ".", dirs_exist_ok=True)
    printed = kmpsvm("predict", "windows.json", "readings.csv", "--probabilities").stdout
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed)), pd.read_csv("windows-predicted.csv"))
    kmpsvm("export", "windows.json", "-o", "model.h", "--precision", "int8")


def test_results_of_every_version_open_whole(kmpsvm):
    for version in range(1, migrations.FORMAT_VERSION + 1):
        folder, opened = Path(shutil.copytree(HERE / f"results-{version}", str(version))), set()
        found = find_results(folder)
        for results in [*found, *(each for study in found for each in study.sets.values())]:
            for file in results.folder.glob("*.csv"):
                stored, read = pd.read_csv(file), results.table(file.stem).replace("", None)
                assert_opens_whole(stored, read)
                opened.add(file.stem)
        assert len(opened) >= 12
        kmpsvm("report", folder)
        assert len(list(folder.glob("*/figures/*.png"))) >= 10


def test_a_model_of_clips_with_bands_and_a_step_predicts_what_it_did(kmpsvm):
    shutil.copytree(HERE / "model-4", ".", dirs_exist_ok=True)
    printed = kmpsvm("predict", "clips.json", "gear_1.wav", "--probabilities").stdout
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed)), pd.read_csv("clips-predicted.csv"))
    kmpsvm("export", "clips.json", "-o", "model.h")
    assert "KMPSVM_STEP_US 250UL" in Path("model.h").read_text()
