"""`fit`, the estimators and `run` give one model for the same rows and seed."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from projects import table
from samples import ROOT

from kmpsvm_cli import CompactKernelClassifier, CompactKernelRegressor, load_model, save_model
from kmpsvm_cli.methods import compact

VECTORS = 3


def random_table(seed, numeric):
    """Numbers and categories, both with gaps, and a few rows whose label is truly high."""
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(random.normal(size=(90, 2)).round(3), columns=["a", "b"])
    rows["site"] = random.choice(["east", "north", "south"], len(rows))
    signal = rows["a"] + (rows["site"] == "east") + 0.3 * random.normal(size=len(rows))
    labels = (signal + 40 * (rows["b"] > 1.5)).round(3) if numeric else pd.cut(signal, 3, labels=["k", "l", "m"])
    rows = rows.mask(random.random(rows.shape) < 0.05)
    return rows, pd.Series(labels if numeric else labels.astype(str), name="label"), random.integers(1, 4, len(rows))


def write_arff(file, rows, labels, weights):
    """ARFF is the format that can give its rows weights."""
    kind = "numeric" if labels.dtype == float else "{k,l,m}"
    lines = ["@relation r", "@attribute a numeric", "@attribute b numeric", "@attribute site {east,north,south}"]
    lines += [f"@attribute label {kind}", "@data"]
    cells = rows.assign(label=labels).to_csv(header=False, index=False, na_rep="?").splitlines()
    lines += [f"{line},{{{weight}}}" for line, weight in zip(cells, weights, strict=True)]
    Path(file).write_text("\n".join(lines))


def random_recordings(seed, numeric, rows):
    random = np.random.default_rng(seed)
    pitches = np.tile([0.08, 0.2], 6)
    recordings = [
        pd.DataFrame({"x": np.sin(2 * np.pi * pitch * np.arange(rows) + 6 * random.random()), "y": 0.0})
        .add(0.8 * random.normal(size=(rows, 2)))
        .round(3)
        for pitch in pitches
    ]
    labels = (10 * pitches + random.random(len(pitches))).round(2) if numeric else np.where(pitches > 0.1, "hi", "lo")
    return recordings, pd.Series(labels, name="label")


def write_recordings(folder, recordings, labels):
    Path(folder).mkdir()
    for number, (recording, label) in enumerate(zip(recordings, labels, strict=True)):
        recording.assign(label=label).to_csv(f"{folder}/take_{number:02}.csv", index=False)


@pytest.fixture
def model_of_run(kmpsvm, monkeypatch):
    """The model that an experiment fits to a training file. The experiment itself keeps only its scores."""

    def run(dataset, numeric, seed):
        fits, fit_table = [], compact.fit_table
        monkeypatch.setattr(compact, "fit_table", lambda *given: fits.append(fit_table(*given)) or fits[-1])
        config = {"name": "one", "dataset": dataset, "task": "regress" if numeric else "classify"}
        config |= {"split": {"seed": seed}, "sweep": [VECTORS], "methods": {"kmp-compact": {}}}
        Path("one.yaml").write_text(yaml.safe_dump(config))
        kmpsvm("run", "one.yaml")
        (fitted,) = fits
        return fitted.model

    return run


def assert_same(first, *others):
    for other in others:
        assert other.encoding.feature_names == first.encoding.feature_names
        assert other.windowing == first.windowing and other.classes == first.classes
        for name in ("centres", "weights", "biases"):
            assert np.array_equal(getattr(other.model, name), getattr(first.model, name))


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("numeric", [False, True], ids=["classes", "numbers"])
def test_a_table_with_gaps_categories_and_weights(kmpsvm, model_of_run, numeric, seed):
    rows, labels, weights = random_table(seed, numeric)
    write_arff("train.arff", rows, labels, weights)
    write_arff("test.arff", *random_table(seed + 100, numeric))
    kmpsvm("fit", "train.arff", "-o", "fit.json", "--vectors", VECTORS, "--seed", seed, "--folds", 0)
    estimator = (CompactKernelRegressor if numeric else CompactKernelClassifier)(VECTORS, random_state=seed)
    save_model(estimator.fit(rows, labels, sample_weight=weights), "estimator.json")
    of_run = model_of_run({"path": "train.arff", "test": "test.arff"}, numeric, seed)
    assert_same(load_model("fit.json"), load_model("estimator.json"), of_run)


@pytest.mark.parametrize(("numeric", "window", "rows"), [(False, 32, 128), (True, 32, 128), (False, "file", 40)])
def test_windows(kmpsvm, model_of_run, numeric, window, rows):
    recordings, labels = random_recordings(2, numeric, rows)
    write_recordings("train", recordings, labels)
    write_recordings("test", *random_recordings(3, numeric, rows))
    task = ["--task", "regress" if numeric else "classify"]
    kmpsvm("fit", "train", "-o", "fit.json", "--window", window, "--vectors", VECTORS, "--seed", 2, "--folds", 0, *task)
    estimator = (CompactKernelRegressor if numeric else CompactKernelClassifier)(VECTORS, window=window, random_state=2)
    save_model(estimator.fit(recordings, labels), "estimator.json")
    of_run = model_of_run({"path": "train", "test": "test", "window": window}, numeric, 2)
    assert_same(load_model("fit.json"), load_model("estimator.json"), of_run)


def test_one_cross_validation_has_one_score_and_one_error(kmpsvm):
    pumps = ROOT / "examples" / "pumps.csv"
    kmpsvm("fit", pumps, "-o", "m.json", "--vectors", 4, "--json", "report.json")
    config = {"name": "one", "dataset": {"path": str(pumps)}, "split": {"folds": 5}, "sweep": [4]}
    Path("one.yaml").write_text(yaml.safe_dump(config | {"methods": {"kmp-compact": {}}}))
    kmpsvm("run", "one.yaml")
    report, (summary,) = json.loads(Path("report.json").read_text()), table("summary", "results/one").itertuples()
    assert summary.mean_accuracy == pytest.approx(report["estimate"])
    assert summary.standard_error == pytest.approx(report["standard_error"], rel=1e-4)
