"""No fault leaves a worker behind, and the next run finishes with the tables of an undisturbed one."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from processes import finish, start, wait_until, waiting_workers, write_gated_config
from projects import table, tasks_run, timeless_tables, write_config
from samples import ROOT

RUN = ("run", "small.yaml", "--jobs", "2")


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, kmpsvm):
    """The results folder of a run with one job."""
    with chdir(folder := tmp_path_factory.mktemp("undisturbed")):
        kmpsvm("run", write_gated_config(), "--jobs", "1")
    return folder / "results" / "small"


@pytest.fixture(autouse=True)
def config(own_folder):
    write_gated_config()


def stored(folder="results/small"):
    return sorted(Path(folder, "tasks").glob("*.npz"))


def held_up():
    """A run that has stored some tasks, and whose workers are in the middle of others."""
    Path("gate").write_text("9")
    process = start(*RUN)
    wait_until(lambda: len(waiting_workers()) == 2 and stored())
    return process


@pytest.fixture
def assert_resumes(undisturbed, kmpsvm):
    """It resumes in this process unless asked for workers, since three new processes take seconds to start."""

    def check(damaged=0, with_workers=False):
        Path("gate").unlink(missing_ok=True)
        kept = len({file.name for file in stored()} & {file.name for file in stored(undisturbed)}) - damaged
        stderr = finish(start(*RUN)) if with_workers else kmpsvm("run", "small.yaml").stderr
        assert tasks_run(stderr) == len(stored(undisturbed)) - kept
        assert timeless_tables("results/small") == timeless_tables(undisturbed)
        assert not list(Path("results").rglob("*.partial"))

    return check


def test_ctrl_c(assert_resumes):
    process = held_up()
    os.killpg(process.pid, signal.SIGINT)
    assert "Finished tasks are kept" in finish(process, 130)
    assert_resumes(with_workers=True)


def test_kill_9_at_seeded_moments(undisturbed, assert_resumes):
    for count in sorted(random.Random(0).sample(range(1, len(stored(undisturbed)) - 6), 3)):
        process = start(*RUN)
        wait_until(lambda count=count, process=process: len(stored()) >= count or process.poll() is not None)
        process.kill()
        finish(process, process.wait())
    assert_resumes()


def test_kill_9_ends_workers_that_are_busy(assert_resumes):
    process = held_up()
    process.kill()
    finish(process, -signal.SIGKILL)
    assert_resumes()


def test_a_run_outlasts_a_second_run_on_its_folder_and_a_killed_worker(undisturbed):
    first = held_up()
    assert "another run is using this folder" in finish(start(*RUN), 2)
    os.kill(waiting_workers()[0], signal.SIGKILL)
    Path("gate").unlink()
    finish(first)
    assert timeless_tables("results/small") == timeless_tables(undisturbed)


def limited(kind, value):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (value, value))}


@pytest.mark.parametrize("largest_file", [1200, 8000], ids=["a task", "a table"])
def test_a_failed_write(assert_resumes, largest_file):
    stderr = finish(start(*RUN, **limited(resource.RLIMIT_FSIZE, largest_file)), 1)
    assert "results/small" in stderr and "File too large" in stderr
    assert not list(Path("results/small").glob("*.csv"))
    assert_resumes()


def test_corrupt_task_files_run_again(undisturbed, assert_resumes):
    shutil.copytree(undisturbed, "results/small")
    cut, emptied, flipped, swapped, pickled, sound = stored()[:6]
    cut.write_bytes(cut.read_bytes()[:-30])
    emptied.write_bytes(b"")
    flipped.write_bytes(bytes(byte ^ (place == 90) for place, byte in enumerate(flipped.read_bytes())))
    swapped.write_bytes(sound.read_bytes())
    np.savez(pickled, manifest=[pickled.stem, "accuracy"], accuracy=np.array([Path("any object")]))
    assert_resumes(damaged=5)


def test_a_failing_task_lets_the_others_finish(undisturbed, assert_resumes):
    Path("broken").touch()
    assert "ValueError: broken on purpose" in finish(start(*RUN))
    (failure,) = table("failures").itertuples()
    assert (failure.method, failure.realization, failure.log2_lambda) == ("gated", 0, 1)
    assert len(stored()) > len(stored(undisturbed)) / 2
    Path("broken").unlink()
    assert_resumes()


def test_a_read_only_installation_and_home(undisturbed):
    """Files stand where the caches' folders would go, since permissions do not stop root."""
    shutil.copytree(ROOT / "kmpsvm_cli", "site/kmpsvm_cli", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "data", "site/data")
    for module in Path("site").rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    Path("home").touch()
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "NUMBA_", "MPL"))}
    environment = inherited | {"HOME": str(Path("home").resolve()), "PYTHONPATH": str(Path("site").resolve())}
    where = [sys.executable, "-c", "import kmpsvm_cli; print(kmpsvm_cli.__file__)"]
    assert subprocess.check_output(where, env=environment, text=True).startswith(environment["PYTHONPATH"])
    finish(start(*RUN, env=environment))
    finish(start("plot", "results", env=environment))
    assert timeless_tables("results/small") == timeless_tables(undisturbed)


CAPPED = limited(resource.RLIMIT_AS, 2 * 2**30) | {"env": os.environ | {"OPENBLAS_NUM_THREADS": "1"}}


def test_a_kernel_too_large_is_refused_until_candidates_are_set():
    methods, split = {"kmp-sse": {"fixed": {"log2_lambda": -6}}}, {"train": 30_000, "scheme": "rows"}
    run = ("run", write_config(dataset="adult", split=split, grid=None, methods=methods), "--jobs", "1")
    stderr = finish(start(*run, **CAPPED), 2)
    assert "30,000 rows needs 6.9" in stderr and "methods.kmp-sse.candidates" in stderr
    assert tasks_run(finish(start(*run, "--set", "methods.kmp-sse.candidates=50", **CAPPED))) == 1


@pytest.mark.parametrize(
    "name, text, cause",
    [
        ("index.libsvm", "1 1:1 1000000000:1\n-1 2:1\n", "past the limit of 100,000 columns"),
        ("cells.libsvm", "1 99999:1\n-1 2:1\n" * 5000, "50,000,000 values"),
        ("wide.csv", ("1," * 200_000 + "a\n") * 2, "past the limits of 100,000 columns"),
        ("huge.csv", None, "limit of 512 MiB"),
        (
            "bomb.yaml",
            "a0: &a0 [x]\n" + "".join(f"a{k + 1}: &a{k + 1} [{f'*a{k},' * 9}]\n" for k in range(15)),
            "50,000",
        ),
        (
            "plan.yaml",
            "{dataset: banana, split: {train: 9, realizations: 1000}, methods: {svm: {}}, grid: "
            "{log2_lambda: &fine {from: -9, to: 9, step: 0.002}, log2_C: *fine}}",
            "the limits are 100,000",
        ),
    ],
    ids=lambda value: str(value)[:12],
)
def test_input_past_a_limit_is_refused_within_a_cap_on_memory(name, text, cause):
    with Path(name).open("w") as file:
        file.write(text) if text else file.truncate(2**32)
    command = ("run", name) if name.endswith(".yaml") else ("fit", name, "-o", "model.json")
    stderr = finish(start(*command, **CAPPED), 2)
    assert name in stderr and cause in stderr
