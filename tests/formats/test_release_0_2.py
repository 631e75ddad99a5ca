"""Results, a study and models that release 0.2 (commit be162f6) wrote open whole. Change none of the files.

The results came from `run chain.yaml study.yaml`, less their tasks. `kmp.json` came from `save_model`, and the other
files from the commands below. The tests use only commands and public names, so that they outlast any rewrite.
"""

import io
import shutil
from pathlib import Path

import onnxruntime
import pandas as pd
import pytest
from export.programs import PREDICT, VALUE, ask
from undrawn import undrawn  # noqa: F401 (a fixture)

from kmpsvm_cli import load_model

PREDICTIONS = {
    "classifier": ["rows.csv", "--probabilities", "--unfamiliar"],
    "regressor": ["rows.csv", "--interval", "--unfamiliar"],
    "kmp": ["kmp-rows.csv", "--unfamiliar"],
}


@pytest.fixture(autouse=True)
def release(own_folder):
    shutil.copytree(Path(__file__).parent / "release-0.2", ".", dirs_exist_ok=True)


def stored_files():
    return {file: file.read_bytes() for file in Path("results").rglob("*") if file.suffix in (".csv", ".json")}


def figures(folder):
    return {file.stem for file in Path(folder, "figures").iterdir()}


def test_an_experiment_is_drawn_and_reported_and_stays_as_it_is(kmpsvm):
    before = stored_files()
    assert "warning" not in kmpsvm("plot", "results/chain", "--format", "svg").stderr
    assert figures("results/chain") >= {"accuracy", "accuracy-tuned", "cost", "grid", "pairs", "pairs-heat-map"}
    kmpsvm("report", "results/chain")
    page = Path("results/chain/REPORT.md").read_text()
    claims = ["A few vectors are enough", "KMP is as good as the full model", "inconclusive"]
    notes = ["A chain on a file with a few copied rows", "A mistyped method", "chosen by its name"]
    assert [text for text in [*claims, *notes, "0.7436 ± 0.0696"] if text not in page] == []
    assert stored_files() == before


def test_a_study_is_reported_with_the_set_that_it_left_out(kmpsvm):
    before = stored_files()
    assert "warning" not in kmpsvm("report", "results/study").stderr
    page = Path("results/study/REPORT.md").read_text()
    expected = ["gave no AUC: three", "too few sets", "1.50", "2.50"]
    assert [text for text in expected if text not in page] == []
    assert all(figures(f"results/study/{name}") for name in ("", "two", "few", "three"))
    of_a_set = Path("results/study/two/REPORT.md").read_text()
    assert "KMP is as good as the full model" in of_a_set and "A mistyped method" in of_a_set
    assert stored_files() == before


@pytest.mark.parametrize("options", [[], ["--quick"]], ids=["full", "quick"])
def test_the_results_are_verified(kmpsvm, options):
    said = kmpsvm("verify", "results", "--jobs", 1, *options).stdout
    assert "results/chain agrees" in said and "results/study agrees" in said


def test_the_configs_run_again_over_their_results(kmpsvm):
    kmpsvm("run", "chain.yaml", "study.yaml")
    assert not list(Path().rglob("*.bak"))


@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_model_predicts_what_it_did(kmpsvm, name):
    printed = kmpsvm("predict", f"{name}.json", *PREDICTIONS[name]).stdout
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed)), pd.read_csv(f"{name}.csv"), rtol=1e-7)


@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_model_gives_the_same_in_python_and_in_c(kmpsvm, name):
    model, expected = load_model(f"{name}.json"), pd.read_csv(f"{name}.csv")["prediction"].tolist()
    rows = pd.read_csv(PREDICTIONS[name][0])[model.inputs]
    assert list(model.predict(rows)) == pytest.approx(expected)
    if "site" in rows:  # A category is its index, and any other number if it is new.
        rows["site"] = rows["site"].map({"Malmö": 0, "north": 1, "south": 2, "east": -1})
    kmpsvm("export", f"{name}.json", "-o", "model.h")
    answers = ask(rows.to_numpy(float), PREDICT if model.classes else VALUE)[:, 0]
    answers = [model.classes[int(answer)] for answer in answers] if model.classes else list(answers)
    assert answers == pytest.approx(expected, abs=1e-4)
    kmpsvm("export", f"{name}.json", "-o", "model.onnx")
    assert onnxruntime.InferenceSession("model.onnx").get_inputs()[0].shape[1] == len(model.inputs)


def test_its_models_are_still_ours_and_its_other_outputs_need_force(kmpsvm, refusal):
    """That release left no checksum in them and no record of them, so nothing shows that they are unedited."""
    kmpsvm("fit", "few.csv", "--folds", 0, "--vectors", 2, "-o", "regressor.json")
    assert "--force" in refusal("predict", "classifier.json", "rows.csv", "-o", "classifier.csv")
    for name in ("kmp.h", "kmp.onnx"):
        assert "--force" in refusal("export", "kmp.json", "-o", name)
