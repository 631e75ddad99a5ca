"""Results, a study and models that release 0.3 (commit fb84948) wrote open whole. Change none of the files.

The results came from `run private.yaml study.yaml` and `report results/private`, less their tasks and most figures.
The models came from `fit`, and the tables beside them from the `predict` commands below. The data is synthetic.
"""

import io
from pathlib import Path

import pandas as pd
import pytest
from formats.opening import assert_opens_whole
from marked import copy_project
from undrawn import undrawn  # noqa: F401 (a fixture)

from kmpsvm_cli import load_model, save_model
from kmpsvm_cli.storage.results import experiments_of, find_results

PREDICTIONS = {
    "classifier": ["test.csv", "--probabilities"],
    "regressor": ["train.csv", "--interval"],
    "windows": ["moves", "--probabilities"],
}


@pytest.fixture(autouse=True)
def release(own_folder):
    copy_project(with_results=True)


def stored_files():
    return {file: file.read_bytes() for file in Path("results").rglob("*") if file.suffix in (".csv", ".json")}


def test_every_cell_of_every_table_opens():
    found = find_results(Path("results"))
    assert [results.run.name for results in found] == ["private", "study"]
    for results in [*found, *experiments_of(found[1:])]:
        for file in results.folder.glob("*.csv"):
            stored, read = pd.read_csv(file), results.table(file.stem).replace("", None)
            assert_opens_whole(stored, read)


def test_the_results_are_reported_and_verified_and_stay_as_they_are(kmpsvm):
    before = stored_files()
    assert "warning" not in kmpsvm("report", "results").stderr
    page = Path("results/private/REPORT.md").read_text()
    assert [text for text in ["Four vectors are enough", "lies far outside", "0.9000"] if text not in page] == []
    assert "1.33" in Path("results/study/REPORT.md").read_text()
    assert "Agreeing: 5." in kmpsvm("verify", "results", "--jobs", 1).stdout
    assert stored_files() == before


def test_the_configs_run_again_over_their_results(kmpsvm):
    kmpsvm("run", "private.yaml", "--set", "split.scheme=rows", status=1)  # One method always fails.
    kmpsvm("run", "study.yaml", status=1)
    assert not list(Path().rglob("*.bak")) and not Path("results/private/REPORT.md").exists()


@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_model_predicts_what_it_did_and_is_still_ours(kmpsvm, name):
    printed = kmpsvm("predict", f"{name}.json", *PREDICTIONS[name]).stdout
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed)), pd.read_csv(f"{name}.csv"), rtol=1e-7)
    kmpsvm("export", f"{name}.json", "-o", "classifier.h")
    save_model(load_model(f"{name}.json"), f"{name}.json")
    assert not list(Path().glob("*.bak"))
