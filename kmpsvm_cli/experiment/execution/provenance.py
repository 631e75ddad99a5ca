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

from ...core.notice import Notice
from ...solvers.compiled import blas_pools
from ...storage.layout import parameter_column
from ...storage.migrations import FORMAT_VERSION
from ...storage.run_record import DataRecord, MethodRecord, RunRecord, StoredConfig
from ..analysis.tables import Analysis
from ..entries import MethodPlan
from ..plan import Plan
from .origin import origin_of

LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "pandas", "joblib")


def run_record(plan: Plan, folder: Path, analysis: Analysis, n_computed: int, wall_seconds: float) -> RunRecord:
    training, test = plan.splitter.rows(plan.dataset, 0)
    return RunRecord(
        format_version=FORMAT_VERSION,
        name=plan.config.name,
        description=plan.config.description,
        overrides=list(plan.overrides),
        notes=[*plan_notices(plan), *map(as_notice, analysis.notes)],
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
        origin=origin_of(plan, folder),
        config=StoredConfig(**plan.config.model_dump(mode="json", exclude_none=True)),
    )


def plan_notices(plan: Plan) -> list[Notice]:
    return [
        *map(as_notice, plan.notes),
        *(notice for notice in plan.dataset.notices if notice.warning and notice not in plan.notes),
    ]


def as_notice(note: Notice | str) -> Notice:
    return Notice.plain(note) if isinstance(note, str) else note


def _title(entry: MethodPlan) -> str:
    """A label of the user's stands as it is. A method's own title says when its kernel is not the usual one."""
    if entry.label != entry.name or not entry.method.title:
        return entry.label
    kernel = entry.options.get("kernel", "gaussian")
    return entry.method.title if kernel == "gaussian" else f"{entry.method.title} ({kernel})"


def describe_method(entry: MethodPlan) -> MethodRecord:
    return MethodRecord(
        method=entry.name,
        title=_title(entry),
        linear=entry.method.linear,
        in_paper=entry.method.in_paper,
        options=entry.options,
        parameters=[parameter_column(name) for name in entry.parameters],
        sizes=list(entry.sizes),
        node_sizes=list(map(list, entry.node_sizes or ())),
        tuning=entry.tuning,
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
