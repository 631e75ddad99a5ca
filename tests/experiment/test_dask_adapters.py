"""What we rely on in joblib's private dask back end. If a new joblib fails here, revisit dask_adapters.py."""

import inspect
import re
from concurrent.futures import Future
from unittest.mock import Mock

from samples import ROOT

from kmpsvm_cli.experiment.execution.dask_adapters import RemoteBackend


def test_the_methods_that_we_override_keep_their_arguments():
    (base,) = RemoteBackend.__bases__
    assert list(inspect.signature(base.submit).parameters) == ["self", "func", "callback"]
    assert list(inspect.signature(base.effective_n_jobs).parameters) == ["self", "n_jobs"]


def test_a_task_that_dask_gives_up_on_is_reported_and_one_thread_counts_as_two():
    client = Mock(**{"ncores.return_value": {"only worker": 1}})
    backend, heard, failure = RemoteBackend(client=client), [], RuntimeError("killed")
    assert backend.effective_n_jobs(-1) == 2
    future = backend.submit(print, heard.append)
    assert isinstance(future, Future)
    future.set_exception(failure)
    assert heard == [failure]


def test_no_other_file_imports_joblibs_private_names():
    private = re.compile(r"joblib[\w.]*(\.| import )_")
    files = [file.name for file in (ROOT / "kmpsvm_cli").rglob("*.py") if private.search(file.read_text("utf-8"))]
    assert files == ["dask_adapters.py"]
