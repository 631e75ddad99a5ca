"""Programs written against version 0.1 give what they gave with it. Change none of them, nor their outputs."""

import shutil
import subprocess
from pathlib import Path

import pytest
from golden.check import differences

HERE = Path(__file__).parent


def test_a_plug_in_gives_the_same_tables(kmpsvm):
    shutil.copytree(HERE / "plugin-1", "own")
    kmpsvm("run", "own/plugin.yaml")
    assert Path("own/tables/sweep.csv").exists()
    assert list(differences(Path("own/tables"), Path("results/plugin"))) == []


def words_and_numbers(text):
    return [word if word.isalpha() else float(word) for word in text.split()]


def test_a_c_caller_prints_the_same(kmpsvm):
    model = HERE / "model-1" / "model.json"
    kmpsvm("export", model, "-o", "model.h")
    kmpsvm("export", model, "-o", "pump.h", "--prefix", "pump", "--precision", "double")
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["cc", *strict, "-I.", HERE / "caller-1" / "main.c", "-o", "main", "-lm"], check=True)
    printed = subprocess.run("./main", capture_output=True, text=True, check=True).stdout
    expected = (HERE / "caller-1" / "output.txt").read_text()
    assert words_and_numbers(printed) == pytest.approx(words_and_numbers(expected), abs=1e-4)
