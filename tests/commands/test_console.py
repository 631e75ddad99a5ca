import os
import subprocess
import sys
from pathlib import Path

import pytest

from kmpsvm_cli.commands.console import note_changes
from kmpsvm_cli.storage.folder import Changes


@pytest.mark.parametrize("command", [[], ["run"], ["fit"]])
def test_help_loads_no_numerical_library(command):
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "kmpsvm_cli", *command, "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.split("|")[-1].strip() for line in shown.stderr.splitlines()}
    assert shown.stdout.startswith("Usage: kmpsvm") and "click" in imported
    assert not imported & {"numpy", "scipy", "pandas", "numba", "sklearn", "matplotlib"}


def test_a_terminal_that_lacks_a_character_gets_an_escape():
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert rb"R\xe4tsch" in subprocess.check_output([sys.executable, "-m", "kmpsvm_cli", "datasets"], env=ascii_only)


def test_a_long_list_of_removed_figures_is_cut_short(capsys):
    note_changes(Changes([Path(f"{number}.png") for number in range(70)]))
    assert capsys.readouterr().err.endswith(": 0.png, 1.png, 2.png, 3.png, 4.png, 5.png and 64 more\n")
