"""`fit`, `predict`, `export` and `save_model` rewrite their own earlier output, and anything else needs --force."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from samples import ROOT

from kmpsvm_cli import load_model, save_model

SAMPLE = ROOT / "tests/formats/model-2"
FIT = ["fit", "train.csv", "--folds", "0"]
PREDICT = ["predict", "model.json", "rows.csv"]
WRITERS = {
    "m.json": [*FIT, "--vectors", "2", "-o"],
    "fit.json": [*FIT, "--vectors", "2", "-o", "m2.json", "--json"],
    "curve.png": [*FIT, "-o", "m2.json", "--plot"],
    "curve.pdf": [*FIT, "-o", "m2.json", "--plot"],
    "curve.svg": [*FIT, "-o", "m2.json", "--plot"],
    "out.csv": [*PREDICT, "--probabilities", "-o"],
    "scores.json": [*PREDICT, "--json"],
    "main.c": ["export", "model.json", "-o"],
    "model.onnx": ["export", "model.json", "-o"],
}


@pytest.fixture(autouse=True)
def inputs(own_folder):
    for name in ("model.json", "rows.csv"):
        shutil.copy(SAMPLE / name, name)
    Path("train.csv").write_text("x,label\n" + "".join(f"{i * 37 % 41},{'ab'[i * 37 % 41 > 20]}\n" for i in range(30)))


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_of_the_users_needs_force_and_our_own_does_not(kmpsvm, refusal, name):
    command, file = [*WRITERS[name], name], Path(name)
    file.write_text("my own work\n")
    message = refusal(*command)
    assert name in message and "--force" in message and "rows:" not in message
    kmpsvm(*command, "--force")
    assert b"my own work" not in file.read_bytes()
    kmpsvm(*command)
    assert not list(Path().glob("*.bak"))


@pytest.mark.parametrize(
    "text",
    [
        "prediction,age,label\n1,2,a\n",
        "age,prediction\n1,2\n",
        "prediction,unfamiliar,checked by\na,0,me\n",
        "prediction,probability_of_rain\n1,0.5\n",
        "\n",
        "\0\xff" * 100_000,
    ],
    ids=range(6),
)
def test_a_table_with_a_column_of_the_users_is_theirs(refusal, text):
    Path("out.csv").write_text(text)
    assert "--force" in refusal(*PREDICT, "-o", "out.csv")


def test_one_commands_output_is_not_anothers(kmpsvm, refusal):
    shutil.copy("model.json", "other.json")
    kmpsvm(*PREDICT, "--json", "scores.json")
    for command in (WRITERS["out.csv"], WRITERS["scores.json"], WRITERS["fit.json"]):
        assert "--force" in refusal(*command, "other.json")
    for command in (WRITERS["m.json"], WRITERS["fit.json"]):
        assert "--force" in refusal(*command, "scores.json")


@pytest.mark.parametrize("name", ["curve.png", "curve.pdf", "curve.svg"])
def test_another_matplotlib_figure_is_the_users(refusal, name):
    Figure().savefig(name)
    assert "--force" in refusal(*WRITERS[name], name)


def test_an_edited_header_is_the_users(kmpsvm, refusal):
    export, header = ["export", "model.json", "-o", "model.h"], Path("model.h")
    kmpsvm(*export)
    text = header.read_bytes()
    for edited in (text.replace(b"return -1;", b"return 0;"), text + b"int mine;\n", b"int mine;\n" + text):
        header.write_bytes(edited)
        assert "--force" in refusal(*export)
    header.write_bytes(text.replace(b"\n", b"\r\n"))  # as git checks it out on Windows
    kmpsvm(*export)
    assert header.read_bytes() == text and not Path("model.h.bak").exists()


def test_a_header_with_no_checksum_is_kept_beside_the_new_one(kmpsvm):
    kmpsvm("export", "model.json", "-o", "model.h")
    unchecked = re.sub(".*kmpsvm checksum.*\n", "", Path("model.h").read_text())
    Path("model.h").write_text(unchecked)
    assert "model.h.bak" in kmpsvm("export", "model.json", "-o", "model.h").stderr
    assert Path("model.h.bak").read_text() == unchecked


def test_an_input_is_never_replaced(refusal):
    os.link("train.csv", "linked.csv")
    for command in ([*FIT, "-o", "linked.csv"], [*PREDICT, "-o", "rows.csv"], [*PREDICT, "--json", "model.json"]):
        assert "is an input" in refusal(*command, "--force")


def test_an_empty_file_is_filled_and_stays_private(kmpsvm):
    for number, command in enumerate([WRITERS["m.json"], WRITERS["out.csv"], WRITERS["main.c"]]):
        file = Path(f"tmp.Xk3p{number}.h")
        file.touch(0o600)
        kmpsvm(*command, file)
        assert file.stat().st_size and file.stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_written_to(kmpsvm):
    reading, writing = os.pipe()
    kmpsvm(*PREDICT, "-o", f"/dev/fd/{writing}")
    os.close(writing)
    with os.fdopen(reading) as pipe:
        assert pipe.read() == kmpsvm(*PREDICT).stdout


def test_standard_output_that_goes_to_a_log_adds_to_it(kmpsvm):
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        subprocess.run([sys.executable, "-m", "kmpsvm_cli", *PREDICT, "-o", "/dev/stdout"], stdout=log, check=True)
    assert Path("log").read_text() == "earlier\n" + kmpsvm(*PREDICT).stdout


def test_save_model_follows_the_same_rule():
    model = load_model("model.json")
    save_model(model, "model.json")
    with pytest.raises(FileExistsError, match="force=True"):
        save_model(model, "train.csv")
    assert Path("train.csv").read_text().startswith("x,label")
    save_model(model, "train.csv", force=True)
    assert load_model("train.csv").classes == model.classes
