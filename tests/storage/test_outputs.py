"""`fit`, `predict`, `export` and `save_model` rewrite their own earlier output, and anything else needs --force."""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure
from samples import ROOT

from kmpsvm_cli import load_model, save_model
from kmpsvm_cli.storage.outputs import PREDICTIONS, check_outputs
from kmpsvm_cli.storage.ownership import our_outputs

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
    file.write_bytes(file.read_bytes().replace(b"1", b"2", 1))
    assert "--force" in refusal(*command)


@pytest.mark.parametrize(
    "text",
    [
        "prediction\nmine\n",
        "prediction,unfamiliar\na,0\n",
        "prediction,age,label\n1,2,a\n",
        "age,prediction\n1,2\n",
        "prediction,unfamiliar,checked by\na,0,me\n",
        "prediction,probability_of_rain\n1,0.5\n",
        "\n",
        "\0\xff" * 100_000,
    ],
    ids=range(8),
)
def test_a_table_of_the_users_is_theirs_whatever_its_columns(refusal, text):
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
    Figure((6, 3.8), dpi=170).savefig(name)  # the size that `fit` draws
    assert "--force" in refusal(*WRITERS[name], name)


def test_our_figure_is_ours_whatever_matplotlibs_settings(kmpsvm):
    with rc_context({"savefig.bbox": "tight", "pdf.fonttype": 42}):
        for _ in range(2):
            kmpsvm(*WRITERS["curve.pdf"], "curve.pdf")
    assert not list(Path().glob("*.bak"))


def test_a_model_is_ours_wherever_it_is_moved_and_needs_no_ledger(kmpsvm):
    kmpsvm(*WRITERS["m.json"], "m.json")
    Path("m.json").rename("moved.json")
    kmpsvm(*WRITERS["m.json"], "moved.json")
    assert not list(Path().glob(".kmpsvm*"))


def test_our_own_output_in_a_folder_is_no_data_file(kmpsvm):
    Path("folder").mkdir()
    shutil.copy("train.csv", "folder")
    fit = ["fit", "folder", "--vectors", 2, "--folds", 0, "-o", "folder/m.json"]
    kmpsvm(*fit)
    model = Path("folder/m.json").read_bytes()
    for _ in range(2):
        kmpsvm("predict", "folder/m.json", "folder", "-o", "folder/out.csv")
    kmpsvm(*fit)
    assert Path("folder/m.json").read_bytes() == model


def test_commands_that_write_to_one_folder_at_once_disown_nothing():
    files = [Path(f"{number}.csv") for number in range(40)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda file: check_outputs([(file, PREDICTIONS)], [], False).write({file: b"a"}), files))
    assert our_outputs(files) == set(files)


def test_a_file_that_the_user_saves_during_the_work_is_kept():
    file = Path("out.csv")
    outputs = check_outputs([(file, PREDICTIONS)], [], force=False)
    file.write_text("my own work")
    assert outputs.write({file: b"prediction"})[file].read_text() == "my own work"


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


def test_a_header_with_no_checksum_is_the_users(kmpsvm, refusal):
    kmpsvm("export", "model.json", "-o", "model.h")
    Path("model.h").write_text(re.sub(".*kmpsvm checksum.*\n", "", Path("model.h").read_text()))
    assert "--force" in refusal("export", "model.json", "-o", "model.h")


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
