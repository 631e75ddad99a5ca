"""What the machine allows: a container's memory, and threads."""

from pathlib import Path
from unittest.mock import Mock

import pytest
from joblib import cpu_count
from threadpoolctl import threadpool_info, threadpool_limits

from kmpsvm_cli.core.memory import container_limits
from kmpsvm_cli.solvers import compiled


@pytest.mark.parametrize(
    "membership, files, least",
    [
        ("0::/", {"memory.max": "700"}, 700),
        ("0::/job/step", {"job/step/memory.max": "max", "job/memory.max": "500", "other/memory.max": "1"}, 500),
        ("5:cpu:/x\n4:memory:/job/step", {"memory/job/memory.limit_in_bytes": "300"}, 300),
        ("4:memory:/docker/not-mounted-here", {"memory/memory.limit_in_bytes": "200"}, 200),
        ("0::/", {"memory.max": "max"}, None),
    ],
)
def test_a_containers_limit_is_found(membership, files, least):
    texts = {"proc/self/cgroup": membership} | {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in texts.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text + "\n")
    assert min(container_limits(Path()), default=None) == least


def test_a_blas_that_cannot_be_asked_does_not_mean_one_core(monkeypatch):
    monkeypatch.setattr(compiled, "blas_pools", lambda: Mock(info=list))
    monkeypatch.delenv("VECLIB_MAXIMUM_THREADS", raising=False)
    assert compiled.allowed_threads() == cpu_count()
    monkeypatch.setenv("VECLIB_MAXIMUM_THREADS", "3")
    assert compiled.allowed_threads() == 3
    with compiled.one_thread():
        assert compiled.allowed_threads() == 1


def test_one_thread_holds_every_pool_and_lets_go():
    with threadpool_limits(2):
        before = threadpool_info()
        with compiled.one_thread():
            assert {pool["num_threads"] for pool in threadpool_info()} == {1}
        assert threadpool_info() == before
