"""A real scheduler and workers on 127.0.0.1, in folders of their own that lack the client's data."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import MagicMock

import pytest
from distributed import Client
from processes import PATIENCE, finish, start, wait_until, waiting_workers, write_gated_config
from projects import FIXED, table, timeless_tables, write_plugin, write_rings, write_study
from samples import ROOT

from kmpsvm_cli.core.errors import ConfigError
from kmpsvm_cli.experiment.execution.cluster import ClusterPool, connect
from kmpsvm_cli.experiment.execution.workers import WORKER_BYTES

LOCAL_ONLY = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
COUNTING = """
import os
from kmpsvm_cli.experiment.execution import workers

def counted(dataset, receive=workers.receive):
    with open("deliveries", "a") as log:
        print(os.getpid(), file=log)
    receive(dataset)

def dask_setup(_):
    workers.receive = counted
"""


@contextmanager
def cluster(*worker_options, workers=2):
    """Its address. The workers work in the folder `remote`, and import from there."""
    remote = Path("remote").resolve()
    remote.mkdir(exist_ok=True)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True, "cwd": remote}
    found_by = ["--scheduler-file", str(remote / "scheduler.json")]
    commands = [["scheduler", "--port", "0"]] + [["worker", "--nthreads", "1", "--no-nanny", *worker_options]] * workers
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *command, *LOCAL_ONLY, *found_by], **quiet)
        for command in commands
    ]
    try:
        wait_until((remote / "scheduler.json").exists)
        with Client(scheduler_file=found_by[1], timeout=PATIENCE) as client:
            client.wait_for_workers(workers, timeout=PATIENCE)
            address = client.scheduler.address
        yield address, processes[0]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture
def run():
    return "run", write_gated_config(dataset={"path": write_rings(rows=400)})


def test_tables_equal_a_local_runs_even_if_a_worker_is_killed(run, kmpsvm):
    kmpsvm(*run, "--out", "local", "--jobs", "1")
    Path("remote").mkdir()
    Path("remote/counting.py").write_text(COUNTING)
    with cluster("--preload", "counting.py") as (address, _):
        kmpsvm(*run, "--out", "calm", "--scheduler", address)
        deliveries = Path("remote/deliveries").read_text().split()
        assert len(deliveries) == len(set(deliveries)) == 2
        assert set(Path("remote/fits").read_text().split()) <= set(deliveries)

        Path("remote/fits").unlink()
        Path("remote/gate").write_text("9")
        process = start(*run, "--out", "disturbed", "--scheduler", address)
        os.kill(wait_until(lambda: waiting_workers("remote"))[0], signal.SIGKILL)
        Path("remote/gate").unlink()
        finish(process)
    assert timeless_tables("calm/small") == timeless_tables("disturbed/small") == timeless_tables("local/small")
    assert not list(Path("remote").rglob("*.csv")) + list(Path("remote").rglob("*.npz"))


def test_ctrl_c_leaves_the_cluster_usable_and_a_lost_scheduler_leaves_the_run_resumable(run, kmpsvm):
    def held_up(*options):
        for file in [*Path("remote").glob("waiting-*"), *Path("remote").glob("fits")]:
            file.unlink()
        Path("remote/gate").write_text("9")
        process = start(*run, "--scheduler", address, *options)
        wait_until(lambda: waiting_workers("remote"))
        return process

    with cluster(workers=1) as (address, scheduler):
        process = held_up()
        process.send_signal(signal.SIGINT)
        finish(process, 130)
        Path("remote/gate").unlink()
        assert " and reused 0" not in kmpsvm(*run, "--scheduler", address).stderr

        process = held_up("--out", "second")
        scheduler.kill()
        assert "finished tasks are kept" in finish(process, 1)
    assert " and reused 0" not in kmpsvm(*run, "--out", "second", "--jobs", "1").stderr


def test_a_task_that_keeps_killing_workers_ends_the_run(run, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    with cluster(workers=1) as (address, _):
        Path("remote/gate").write_text("0")
        process = start(*run, "--scheduler", address)
        os.kill(wait_until(lambda: waiting_workers("remote"))[0], signal.SIGKILL)
        assert "the cluster failed (KilledWorker)" in finish(process, 1)


def test_leaving_early_cancels_the_tasks_that_wait(monkeypatch):
    monkeypatch.setattr("kmpsvm_cli.experiment.execution.cluster.execute", time.sleep)
    with cluster(workers=1) as (address, _), connect(address) as pool:
        with pool.holding([], 0) as dispatch, dispatch([0] + [1] * 1000) as outcomes:
            next(outcomes)
        wait_until(lambda: not pool.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))


def test_an_unreachable_scheduler_is_refused(run, refusal, monkeypatch):
    monkeypatch.setattr("kmpsvm_cli.experiment.execution.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert f"{address}: cannot reach a dask scheduler" in refusal(*run, "--scheduler", address)


def test_a_worker_with_another_version_is_refused(run, kmpsvm):
    shutil.copytree(ROOT / "kmpsvm_cli", "remote/kmpsvm_cli")
    with Path("remote/kmpsvm_cli/__init__.py").open("a") as file:
        file.write('__version__ = "0.0.1"\n')
    with cluster(workers=1) as (address, _):
        assert "here but 0.0.1" in kmpsvm(*run, "--scheduler", address, status=2).stderr
    assert not Path("results").exists()


def test_a_study_with_an_edited_plugin_gives_a_local_runs_tables(kmpsvm):
    write_rings("a.csv", seed=1), write_rings("b.csv", seed=2)
    config = write_study(datasets=["*.csv"], methods={"own": {"method": "own:METHOD"}, "kmp-sse": FIXED})
    with cluster("--nthreads", "2", workers=1) as (address, _):
        for size in (3, 4):
            write_plugin(".", size)
            kmpsvm("run", config, "--scheduler", address)
            assert table("summary", "results/study/b")["mean_n_used"][0] == size
    kmpsvm("run", config, "--out", "local")
    assert timeless_tables("local/study/a") == timeless_tables("results/study/a")
    assert table("scores", "local/study").equals(table("scores", "results/study"))


def test_another_python_is_refused_before_any_code_is_sent(monkeypatch):
    def host(python):
        return {"host": {"python": f"{python}.final.0"}}

    client = MagicMock()
    versions = {"client": host("3.11.7"), "scheduler": host("3.11.2"), "workers": {"tcp://w": host("3.12.1")}}
    client.get_versions.return_value = versions
    monkeypatch.setattr("distributed.Client", lambda *_, **__: client)
    with pytest.raises(ConfigError, match=r"3\.11 here but 3\.12 on the worker tcp://w"), connect("a mock"):
        pass
    client.run.assert_not_called()


def test_a_task_must_fit_below_the_point_where_its_worker_pauses():
    client = MagicMock()
    client.run.return_value = {"w": 0.8}
    client.scheduler_info.return_value = {"workers": {"w": {"memory_limit": 10 * 2**30, "nthreads": 2}}}
    assert ClusterPool(client).memory() == (8 * 2**30 - WORKER_BYTES) // 2
