"""Machines that the tests cannot have, simulated: another drive, no flock, a file that Excel holds, a closed folder."""

import errno
import fcntl
import os
from pathlib import Path

import pytest
from marked import RELEASE
from projects import timeless_tables, write_config, write_rings
from undrawn import undrawn  # noqa: F401 (a fixture)

from kmpsvm_cli.experiment.execution.store import locked

FOLDER = Path("results/small")
CHANGED = ("--set", "sweep=[2, 3]")


@pytest.fixture
def config():
    methods = {"kmp-sse": {"fixed": {"log2_lambda": -1}}}
    return write_config(dataset={"path": write_rings()}, grid=None, methods=methods)


def hold_open(monkeypatch, name, lets_check_pass=False):
    """Windows neither renames nor replaces a file that Excel has open."""
    replace = os.replace

    def refusing(source, target):
        if Path(target).name == name and not (lets_check_pass and source == target):
            raise PermissionError(errno.EACCES, "Access is denied", str(target))
        replace(source, target)

    monkeypatch.setattr(os, "replace", refusing)


def test_results_may_lie_on_another_drive(kmpsvm, config, monkeypatch):
    def no_route(path, start):
        raise ValueError("path is on mount 'C:', start on mount 'D:'")

    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", no_route)
        kmpsvm("run", config)
        kmpsvm("run", config, *CHANGED)
    kmpsvm("verify", "results", "--quick", "--jobs", 1)


def test_a_file_system_may_lack_flock(kmpsvm, config, monkeypatch):
    def missing(*arguments):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", missing)
    kmpsvm("run", config)
    assert "summary.csv" in timeless_tables(FOLDER)
    with locked(FOLDER):
        assert (FOLDER / ".lock").read_text().startswith(str(os.getpid()))
        assert "another run is using this folder" in kmpsvm("run", config, status=2).stderr


def test_a_table_that_is_open_elsewhere_stops_a_run_before_its_work(kmpsvm, config, monkeypatch):
    kmpsvm("run", config)
    tasks = set(FOLDER.glob("tasks/*"))
    hold_open(monkeypatch, "stops.csv")
    assert "stops.csv: this file cannot be replaced; close it" in kmpsvm("run", config, *CHANGED, status=2).stderr
    assert set(FOLDER.glob("tasks/*")) == tasks


def test_a_table_that_is_opened_at_the_last_moment_leaves_no_mixed_folder(kmpsvm, config, monkeypatch):
    kmpsvm("run", config)
    tables = timeless_tables(FOLDER)
    with monkeypatch.context() as patch:
        hold_open(patch, "stops.csv", lets_check_pass=True)
        assert "stops.csv" in kmpsvm("run", config, *CHANGED, status=2).stderr
    assert timeless_tables(FOLDER) == tables and not list(FOLDER.glob("*.partial"))
    kmpsvm("run", config, *CHANGED)
    assert timeless_tables(FOLDER) != tables and not list(FOLDER.glob("*.bak"))


def test_what_cannot_be_written_is_refused_before_any_work(refusal, config, monkeypatch):
    fit = ["fit", RELEASE / "train.csv", "-o"]
    message = refusal(*fit, "m" * 245 + ".json")  # Its draft's name would be too long.
    assert "too long" in message and "rows" not in message
    monkeypatch.setattr(os, "access", lambda path, mode: not mode & os.W_OK)  # Permissions do not stop root.
    assert "cannot be written to" in refusal("run", config)
    assert "cannot be written to" in refusal(*fit, "model.json")


def test_the_drafts_of_a_killed_command_are_cleared(kmpsvm, config):
    kmpsvm("run", config)
    kmpsvm("plot", "results", "--format", "svg")
    drafts = [FOLDER / "figures/.accuracy.svg.7.partial", FOLDER / ".REPORT.md.7.partial", Path(".out.csv.7.partial")]
    for draft in drafts:
        draft.write_text("half")
    kmpsvm("report", FOLDER)
    kmpsvm("predict", RELEASE / "classifier.json", RELEASE / "test.csv", "-o", "out.csv")
    assert not list(Path().rglob("*.partial"))
