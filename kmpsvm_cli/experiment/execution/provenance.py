"""run.json: what was run, with what, and on what."""

import json
import platform
import subprocess
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import pandas as pd
import psutil
from joblib import cpu_count

import kmpsvm_cli

from ...solvers.compiled import blas_pools
from ...storage.model_file import one_key_a_line
from ...storage.results import DataRecord, MethodRecord, RunRecord
from ..methods.entries import MethodPlan
from ..plan import Plan

LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "pandas", "joblib")


def run_record(plan: Plan, tables: dict[str, pd.DataFrame], n_computed: int, wall_seconds: float) -> bytes:
    training, test = plan.splitter.rows(plan.dataset, 0)
    record = RunRecord(
        name=plan.config.name,
        description=plan.config.description,
        overrides=list(plan.overrides),
        notes=plan.notes + skipped_claims(plan, tables),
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
        task_seconds=round(tables["timings"]["seconds"].sum(), 1),
        wall_seconds=round(wall_seconds, 1),
        tasks=len(tables["timings"]),
        tasks_computed=n_computed,
        versions={"kmpsvm": kmpsvm_cli.__version__, "python": platform.python_version()}
        | {name: metadata.version(name) for name in LIBRARIES},
        blas=sorted(
            f"{pool['internal_api']} {pool['version']} {pool.get('architecture', '')}" for pool in blas_pools().info()
        ),
        git_commit=_git_commit(),
        hardware=hardware(),
        config=plan.config.model_dump(mode="json", exclude_none=True),
    )
    return one_key_a_line(record.model_dump())


def skipped_claims(plan: Plan, tables: dict[str, pd.DataFrame]) -> list[str]:
    count = len(plan.config.claims) - len(tables["claims"])
    return [f"claims skipped, as they are about methods or sizes that this run leaves out: {count}"] if count else []


def describe_method(entry: MethodPlan) -> MethodRecord:
    tuning = "none" if entry.method.parameters else "by itself, on each training set"
    shared = entry.grid is not None and entry.grid.realizations != "each"
    if grid := entry.grid:
        tuner = entry.tuners[0]
        cells = " × ".join(str(len(getattr(grid, name))) for name in tuner.parameters)
        sets = {"each": "each training set", 1: "the first training set"}.get(
            grid.realizations, f"the first {grid.realizations} training sets"
        )
        tuning = f"{tuner.criterion} over {cells} values, on {f'{grid.rows:,} rows of ' if grid.rows else ''}{sets}"
        if entry.sizes and not (tuner.borrowed or tuner.whole_path):
            tuning += f", at {min(grid.vectors, entry.node_sizes[0][-1])} vectors"
    sizes = entry.sizes
    return MethodRecord(
        method=entry.name,
        title=entry.method.title if entry.label == entry.name and entry.method.title else entry.label,
        linear=entry.method.linear,
        in_paper=entry.method.in_paper,
        options=entry.options,
        sizes=f"{len(sizes)} from {sizes[0]} to {sizes[-1]}" if len(sizes) > 5 else ", ".join(map(str, sizes)),
        tuning=tuning,
        shared_tuning=shared,
    )


def hardware() -> str:
    processor = platform.processor()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(line.split(":")[1].strip() for line in lines if line.startswith("model name"))
    memory = psutil.virtual_memory().total / 2**30
    return f"{processor} ({platform.machine()}), {cpu_count()} cores, {memory:.0f} GiB, {platform.system()}".strip()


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
