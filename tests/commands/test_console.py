import os
import subprocess
import sys

import pytest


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
