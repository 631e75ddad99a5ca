"""Checking every experiment and study in a folder. One that cannot be checked does not stop the others."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from ...core.errors import ConfigError, ResultsError, RunError
from ...core.notice import listed
from ...storage.ownership import LOCAL_FILES
from ...storage.results import Results, experiments_of, find_results
from ..analysis.study import ScoredSet, analyse_study
from ..execution.provenance import instruction_set, library_versions
from ..execution.run import Run, RunOptions
from ..execution.scheduling import Progress
from ..execution.workers import Pool
from ..plan import Plan
from ..planning import Experiment
from .comparing import Finding, Unverifiable, compare_table
from .recorded_plan import changed_methods, restore_plan
from .refits import plan_refits, run_refits


def verify(folder: Path, quick: bool, config_folder: Path | None, pool: Pool, progress: Progress) -> Iterator[Finding]:
    """Yield a finding for each experiment and study in a folder.

    Results of an earlier release were tuned and judged by other rules, so their models are only fitted again.
    """
    found = find_results(folder)
    reruns: dict[Path, ScoredSet] = {}
    findings: dict[Path, Finding] = {}
    refits = []
    for results in experiments_of(found):
        finding, waits = Finding(results.folder), False
        findings[results.folder] = finding
        with _recording(finding):
            is_rerun = results.run.follows_todays_rules and not quick
            finding.problems += [] if is_rerun else _edited_tables(results)
            plan = restore_plan(results, config_folder, finding)
            if plan and is_rerun:
                reruns[results.folder] = _rerun(results, plan, pool, progress, finding)
                finding.notes += [text for text in _edited_tables(results) if text not in finding.problems]
                _explain(results, plan, finding)
            elif plan:
                refits.append(plan_refits(results, plan, pool, finding, quick))
                waits = True
        if not waits:
            yield finding
    if refits:
        run_refits(refits, pool, progress)
    for check in refits:
        _explain(check.results, check.plan, check.finding)
        yield check.finding
    for study in (results for results in found if results.sets):
        finding = Finding(study.folder, "the ranks were made from these sets' tables, and are not edited")
        with _recording(finding):
            study.tables()
            if study.run.follows_todays_rules and not quick:
                _rank_again(study, [reruns.get(results.folder) for results in study.sets.values()], finding)
            _require_agreeing_sets({name: findings[results.folder] for name, results in study.sets.items()})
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


def _edited_tables(results: Results) -> list[str]:
    edited = [results.file(name) for name in results.run.tables if not results.is_as_written(name)]
    return [f"{file.name} {'has been edited since the run' if file.is_file() else 'is missing'}" for file in edited]


def _rerun(stored: Results, plan: Plan, pool: Pool, progress: Progress, finding: Finding) -> ScoredSet:
    """Run the whole experiment again, tuning and verdicts included, in a temporary folder."""
    with TemporaryDirectory(prefix="kmpsvm-verify-") as temporary:
        # Deep enough that a run's search for outdated reports above its folder stays in here.
        folder = Path(temporary, "rerun", "results")
        run = Run(Experiment(None, plan.config, (plan,)), folder, pool, RunOptions(with_cells=stored.run.holds_cells))
        found = run.complete(progress, allow_empty=True)
        finding.scope = "everything was computed again"
        for name in sorted(found.run.table_names(), key=lambda name: name != "summary"):
            try:
                _compare(name, stored, found, plan, finding)
            except ResultsError as error:
                finding.problems.append(str(error))
    return ScoredSet(plan, found.run, run.sets[0].analysis.tables, run.sets[0].analysis.sweeps)


def _compare(name: str, stored: Results, found: Results, plan: Plan, finding: Finding) -> None:
    if name == "claims":
        _compare_verdicts(stored, found.table(name), plan, finding)
    elif name == "failures":  # The words of a library's error may change.
        old, new = (results.table(name).drop(columns="error") for results in (stored, found))
        compare_table(name, old, new, stored.run, finding)
    elif not stored.has(name):
        if found.has(name) and f"{name}.csv" not in LOCAL_FILES:
            finding.problems.append(f"{name}.csv is missing")
    elif name not in ("timings", "trials"):
        table = stored.table(name)
        compare_table(name, table, found.table(name).reindex(columns=table.columns), stored.run, finding)


def _compare_verdicts(stored: Results, found: pd.DataFrame, plan: Plan, finding: Finding) -> None:
    old, new = _verdicts(stored.table("claims")), _verdicts(found)
    moved = {label for label, gap in finding.methods.items() if gap.largest > 0 or not gap.agrees}
    changed = {label: how for label, how in changed_methods(stored.run, plan) if label in moved}
    for key in dict.fromkeys([*old, *new]):
        before, after = old.get(key, "skipped"), new.get(key, "skipped")
        if before != after:
            claims = [claim for claim in plan.config.claims if claim.claim == key[0]]
            labels = {label for claim in claims for label in (*claim.method, *claim.against)}
            causes = "; and ".join(how for label, how in changed.items() if label in labels)
            text = f"the verdict on {key[0]!r} changed from {before!r} to {after!r}"
            finding.problems.append(f"{text}: {causes}" if causes else text)


def _verdicts(claims: pd.DataFrame) -> dict[tuple[str, int], str]:
    """Return each verdict by its claim's words and a count, since two claims may have the same words."""
    keys = zip(claims["claim"], claims.groupby("claim").cumcount(), strict=True)
    return dict(zip(keys, claims["verdict"], strict=True))


def _rank_again(study: Results, reruns: Sequence[ScoredSet | None], finding: Finding) -> None:
    if not all(reruns):
        raise Unverifiable("its ranks need a rerun of every set")
    found, _ = analyse_study(list(filter(None, reruns)), study.run.config.control)
    finding.scope = "the ranks and tests were computed again"
    for name in (name for name in found if name != "failures"):  # Each set's were compared.
        compare_table(name, study.table(name), found[name], study.run, finding)


def _require_agreeing_sets(findings: Mapping[str, Finding]) -> None:
    if doubtful := [name for name, finding in findings.items() if finding.problems or finding.obstacle]:
        raise Unverifiable(f"its ranks rest on sets that differ or were not checked: {listed(doubtful)}")


def _explain(results: Results, plan: Plan, finding: Finding) -> None:
    """Add notes on what was not checked, and on what may account for figures that differ."""
    record = results.run
    differing = {label for label, gap in finding.methods.items() if not gap.agrees}
    if not record.follows_todays_rules:
        made_by = [notice.sentence() for notice in record.notices("older-rules")] or ["an earlier release made these"]
        finding.notes.append(
            f"{made_by[0]}. So the tuning, errors and verdicts were not checked; run the config again to have them by "
            "today's rules"
        )
    changed = changed_methods(record, plan)
    finding.notes += [f"{label} differs, and {how}" for label, how in changed if label in differing]
    if not differing:
        return
    for name, version in library_versions().items():
        if record.versions.get(name, version) != version:
            finding.notes.append(f"the run had {name} {record.versions[name]}, and this is {version}")
    if record.instruction_set not in (None, instruction_set()):
        finding.notes.append(f"the run's instruction set was {record.instruction_set}; this is {instruction_set()}")
