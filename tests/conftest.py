import gc
import os
import signal

os.environ["SCIPY_ARRAY_API"] = "1"  # Without it, scikit-learn skips one of its checks of an estimator.

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from kmpsvm_cli.commands import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and the commands that the tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    gc.freeze()  # Every full collection would walk through all the imported libraries again.


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Every test works in an empty folder, so none can write to the project's results."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def kmpsvm():
    """The real command in this process. It checks the exit status, and a traceback fails the test."""

    def invoke(*arguments, status=0):
        jobs = ["--jobs", "1"] if arguments[0] == "run" and "--jobs" not in arguments else []
        result = CliRunner().invoke(main, [*map(str, arguments), *jobs], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture
def refusal(kmpsvm):
    """The message of a command that must refuse, and leave every file as it was."""

    def files():
        return {entry.name: entry.stat().st_mtime_ns for entry in os.scandir()}

    def invoke(*arguments):
        before = files()
        message = kmpsvm(*arguments, status=2).stderr
        assert files() == before
        return message

    return invoke
