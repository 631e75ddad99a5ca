"""Making run.json: what was run, with what and on what, and how `kmpsvm verify` finds its data and plug-ins."""

import hashlib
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
import yaml
from joblib import cpu_count
from llvmlite.binding import get_host_cpu_name

import kmpsvm_cli

from ...methods.fields import plain
from ...solvers.compiled import blas_pools
from ...storage.layout import parameter_column
from ...storage.migrations import FORMAT_VERSION
from ...storage.run_record import DataRecord, MethodRecord, Origin, RunRecord, StoredConfig
from ...storage.writing import route
from ..analysis.tables import Analysis
from ..entries import MethodPlan
from ..plan import Plan

LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "pandas", "joblib")


def run_record(plan: Plan, folder: Path, analysis: Analysis, n_computed: int, wall_seconds: float) -> RunRecord:
    training, test = plan.splits[0]
    return RunRecord(
        format_version=FORMAT_VERSION,
        rules=FORMAT_VERSION,
        name=plan.config.name,
        description=plan.config.description,
        overrides=list(plan.overrides),
        notes=[*plan.notices, *analysis.notices],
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
            protocol=plan.protocol,
        ),
        methods={entry.label: describe_method(entry, plan) for entry in plan.entries},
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


def origin_of(plan: Plan, results_folder: Path) -> Origin:
    beside = [entry.plugin for entry in plan.entries if entry.plugin and Path(entry.plugin.folder) == plan.folder]
    plugins = [file for plugin in beside for file in plugin.files.values()]  # Others are found on Python's path.
    has_neighbours = bool(plan.files or plugins)
    named = Path(plan.source).parent
    entries = {label: entry.model_dump(exclude_unset=True) for label, entry in plan.config.methods.items()}
    return Origin(
        config_folder=_route_within_project(results_folder.resolve(), plan.folder) if has_neighbours else None,
        named_folder=named.as_posix() if has_neighbours and not named.is_absolute() else ".",
        data_files={**file_digests(plan)},
        plugins=sorted(set(plugins)),
        versions={entry.label: entry.version for entry in plan.entries},
        methods=yaml.safe_dump(plain(entries), default_flow_style=True, sort_keys=False, width=float("inf")).strip(),
    )


def _route_within_project(start: Path, end: Path) -> str | None:
    """Return None unless the two lie in one project, as otherwise the route would spell out a path of this machine."""
    shared = next((folder for folder in (start, *start.parents) if end.is_relative_to(folder)), None)
    if shared is None:
        return None
    is_root = shared == shared.parent
    is_above_home = shared in Path.home().parents
    return None if is_root or is_above_home else route(start, end)


def file_digests(plan: Plan) -> dict[str, str]:
    """Return the SHA-256 of each data file by its path, which starts from the config's folder unless it is absolute."""
    absolute_folders = {Path(path).parent for path in plan.config.dataset.paths.values() if Path(path).is_absolute()}
    digests = {}
    for file in plan.files:
        resolved = file.parent.resolve() / file.name
        name = None if file.parent in absolute_folders else route(plan.folder, resolved)
        with file.open("rb") as stream:
            digests[name or file.absolute().as_posix()] = hashlib.file_digest(stream, "sha256").hexdigest()
    return digests


def _title(entry: MethodPlan, plan: Plan) -> str:
    """Return the method's title, with its kernel if that is not the usual one, or else the label that the user chose.

    A plug-in must be given a label, so it goes by its title unless two entries would then share that.
    """
    if entry.plugin:
        goes_by_label = sum(other.method.title == entry.method.title for other in plan.entries) > 1
    else:
        goes_by_label = entry.label != entry.name
    if goes_by_label or not entry.method.title:
        return entry.label
    kernel = entry.options.get("kernel", "gaussian")
    return entry.method.title if kernel == "gaussian" else f"{entry.method.title} ({kernel})"


def describe_method(entry: MethodPlan, plan: Plan) -> MethodRecord:
    return MethodRecord(
        method=entry.name,
        title=_title(entry, plan),
        linear=entry.method.linear,
        in_paper=entry.method.in_paper,
        options=entry.options,
        parameters=[parameter_column(name) for name in entry.parameters],
        sizes=list(entry.sizes),
        node_sizes=list(map(list, entry.node_sizes or ())),
        tuning=entry.tuning,
        at_defaults=entry.at_defaults,
        multiclass=entry.multiclass if len(plan.dataset.classes) > 2 else "",
    )


@cache  # A study asks once for each set.
def library_versions() -> dict[str, str]:
    versions = {"kmpsvm": kmpsvm_cli.__version__, "python": platform.python_version()}
    return versions | {name: metadata.version(name) for name in LIBRARIES}


def instruction_set() -> str:
    """Name the instructions that each library uses here, which settings may hold below the processor's own."""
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
    """Return the commit of the checkout that this package runs from, or that pip installed it from."""
    root = Path(kmpsvm_cli.__file__).parent.parent
    with suppress(OSError, subprocess.SubprocessError, LookupError, metadata.PackageNotFoundError):
        if (root / ".git").exists():
            return subprocess.check_output(
                ["git", "rev-parse", "HEAD"], cwd=root, text=True, stderr=subprocess.DEVNULL
            ).strip()
        origin = json.loads(metadata.distribution("kmpsvm").read_text("direct_url.json") or "{}")
        return origin["vcs_info"]["commit_id"]
    return None
