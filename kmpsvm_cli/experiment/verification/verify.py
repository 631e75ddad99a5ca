"""Checking every experiment and study in a folder. One that cannot be checked does not stop the others."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...core.errors import ConfigError, RunError
from ...storage.errors import ResultsError
from ...storage.finding import find_results, find_studies
from ...storage.results import Results
from ..execution.pools import Pool
from ..execution.provenance import instruction_set, library_versions
from ..execution.runner import Progress
from ..plan import Plan
from .finding import Finding, Unverifiable
from .full import Rerun, check_in_full, check_ranks
from .quick import edited_tables, prepare_quick_check, require_spot_check, run_quick_checks
from .restoring import changed_methods, restore_plan


def verify_in_full(folder: Path, config_folder: Path | None, pool: Pool, progress: Progress) -> Iterator[Finding]:
    reruns: dict[Path, Rerun] = {}
    for results in find_results(folder):
        finding = Finding(results.folder)
        with _recording(finding):
            if plan := restore_plan(results, config_folder, finding):
                reruns[results.folder] = check_in_full(results, plan, pool, progress, finding)
                finding.notes += [text for text in edited_tables(results) if text not in finding.problems]
                _explain(results, plan, finding)
        yield finding
    for study in find_studies(folder):
        finding = Finding(study.folder)
        with _recording(finding):
            if not all(results.folder in reruns for results in study.sets):
                raise Unverifiable("its ranks need a rerun of every set")
            check_ranks(study, [reruns[results.folder] for results in study.sets], finding)
        yield finding


def verify_quickly(folder: Path, config_folder: Path | None, pool: Pool, progress: Progress) -> Iterator[Finding]:
    findings, checks = [], []
    for results in find_results(folder):
        findings.append(finding := Finding(results.folder))
        with _recording(finding):
            require_spot_check(results)
            finding.problems += edited_tables(results)
            if plan := restore_plan(results, config_folder, finding):
                checks.append(prepare_quick_check(results, plan, pool, finding))
    if checks:
        run_quick_checks(checks, pool, progress)
    for check in checks:
        _explain(check.results, check.plan, check.finding)
    yield from findings
    for study in find_studies(folder):
        finding = Finding(study.folder, "the ranks were made from these sets' tables, and are not edited")
        with _recording(finding):
            study.tables()
        yield finding


@contextmanager
def _recording(finding: Finding) -> Iterator[None]:
    try:
        yield
    except (Unverifiable, ConfigError) as error:
        finding.obstacle = str(error)
    except (ResultsError, RunError) as error:
        finding.scope = ""
        finding.problems.append(str(error))


def _explain(results: Results, plan: Plan, finding: Finding) -> None:
    """What may account for figures that differ."""
    record, differing = results.run, {label for label, each in finding.methods.items() if not each.agrees}
    finding.notes += [
        f"{label} differs, and {how}" for label, how in changed_methods(record, plan) if label in differing
    ]
    if not differing:
        return
    for name, version in library_versions().items():
        if record.versions.get(name, version) != version:
            finding.notes.append(f"the run had {name} {record.versions[name]}, and this is {version}")
    if record.instruction_set not in (None, instruction_set()):
        finding.notes.append(f"the run's instruction set was {record.instruction_set}; this is {instruction_set()}")
