"""run.json: what was run, with what, and on what."""

import json
import os
import platform
import subprocess
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np
import psutil
from joblib import cpu_count
from llvmlite.binding import get_host_cpu_name

import kmpsvm_cli

from ...solvers.compiled import blas_pools
from ...storage.layout import parameter_column
from ...storage.ownership import LOCAL_FILES, digest
from ...storage.results import table_bytes
from ...storage.run_record import DataRecord, MethodRecord, RunRecord
from ...storage.writing import one_key_a_line
from ..analysis.tables import Analysis
from ..entries import MethodPlan
from ..plan import Plan
from .origin import origin_of

LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "pandas", "joblib")


def run_record(plan: Plan, folder: Path, analysis: Analysis, n_computed: int, wall_seconds: float) -> bytes:
    training, test = plan.splitter.rows(plan.dataset, 0)
    record = RunRecord(
        name=plan.config.name,
        description=plan.config.description,
        overrides=list(plan.overrides),
        notes=plan.notes + [f"warning: {text}" for text in plan.dataset.warnings] + analysis.notes,
        task=plan.config.task,
        metrics=list(plan.metrics),
        data=DataRecord(
            sha256=plan.dataset.digest,
            rows=plan.dataset.n_pool,
            features=plan.dataset.features.shape[1],
            classes=list(plan.dataset.classes),
            training_rows=len(training),
            test_rows=len(test),
            realizations=plan.n_realizations,
        ),
        methods={entry.label: describe_method(entry) for entry in plan.entries},
        seconds=analysis.seconds,
        selected_errors=analysis.selected_errors,
        task_seconds=round(analysis.tables["timings"]["seconds"].sum(), 1),
        wall_seconds=round(wall_seconds, 1),
        tasks=len(analysis.tables["timings"]),
        tasks_computed=n_computed,
        versions=library_versions(),
        blas=sorted(
            f"{pool['internal_api']} {pool['version']} {pool.get('architecture', '')}" for pool in blas_pools().info()
        ),
        git_commit=_git_commit(),
        hardware=hardware(),
        instruction_set=instruction_set(),
        config=plan.config.model_dump(mode="json", exclude_none=True),
    )
    tables = {name: table for name, table in analysis.tables.items() if len(table) or name != "failures"}
    committed = {name: table for name, table in tables.items() if f"{name}.csv" not in LOCAL_FILES}
    digests = {name: digest(table_bytes(name, table, record)) for name, table in committed.items()}
    record.origin = origin_of(plan, folder, digests)
    return one_key_a_line(record.model_dump())


def _title(entry: MethodPlan) -> str:
    """A label of the user's stands as it is. A method's own title says when its kernel is not the usual one."""
    if entry.label != entry.name or not entry.method.title:
        return entry.label
    kernel = entry.options.get("kernel", "gaussian")
    return entry.method.title if kernel == "gaussian" else f"{entry.method.title} ({kernel})"


def describe_method(entry: MethodPlan) -> MethodRecord:
    sizes = entry.sizes
    return MethodRecord(
        method=entry.name,
        title=_title(entry),
        linear=entry.method.linear,
        in_paper=entry.method.in_paper,
        options=entry.options,
        parameters=[parameter_column(name) for name in entry.parameters],
        sizes=f"{len(sizes)} from {sizes[0]} to {sizes[-1]}" if len(sizes) > 5 else ", ".join(map(str, sizes)),
        tuning=entry.tuning,
        shared_tuning=False,
    )


@cache  # A study asks once for each set.
def library_versions() -> dict[str, str]:
    own = {"kmpsvm": kmpsvm_cli.__version__, "python": platform.python_version()}
    return own | {name: metadata.version(name) for name in LIBRARIES}


def instruction_set() -> str:
    """The instructions that each library uses here, which settings may hold below the processor's own."""
    simd = np.show_config(mode="dicts").get("SIMD Extensions", {})
    extensions = " ".join([*simd.get("baseline", []), *simd.get("found", [])])
    cores = sorted({pool["architecture"] for pool in blas_pools().info() if pool.get("architecture")})
    compiled_for = os.environ.get("NUMBA_CPU_NAME") or get_host_cpu_name()
    return f"{platform.machine()}; numpy: {extensions}; BLAS: {' '.join(cores) or 'unknown'}; numba: {compiled_for}"


@cache
def hardware() -> str:
    processor = platform.processor()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(line.split(":")[1].strip() for line in lines if line.startswith("model name"))
    memory = psutil.virtual_memory().total / 2**30
    return f"{processor} ({platform.machine()}), {cpu_count()} cores, {memory:.0f} GiB, {platform.system()}".strip()


@cache
def _git_commit() -> str | None:
    """Of the checkout that this package runs from, or that pip installed it from."""
    root = Path(kmpsvm_cli.__file__).parent.parent
    with suppress(OSError, subprocess.SubprocessError, LookupError, metadata.PackageNotFoundError):
        if (root / ".git").exists():
            return subprocess.check_output(
                ["git", "rev-parse", "HEAD"], cwd=root, text=True, stderr=subprocess.DEVNULL
            ).strip()
        origin = json.loads(metadata.distribution("kmpsvm").read_text("direct_url.json") or "{}")
        return origin["vcs_info"]["commit_id"]
    return None
