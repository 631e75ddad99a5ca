"""The full check: the whole experiment again, tuning and verdicts included, in a temporary folder."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from ...storage.errors import ResultsError
from ...storage.finding import find_results
from ...storage.ownership import LOCAL_FILES
from ...storage.results import Results
from ...storage.run_record import RunRecord
from ...storage.study import STUDY_TABLES, Study
from ..analysis.study import analyse_study, set_scores
from ..execution.footprint import task_bytes
from ..execution.pools import Pool
from ..execution.runner import Progress, Run
from ..plan import Plan
from .comparing import compare_table
from .finding import Finding
from .restoring import changed_methods

Rerun = tuple[RunRecord, dict[str, pd.DataFrame]]  # what a study needs of a set


def check_in_full(stored: Results, plan: Plan, pool: Pool, progress: Progress, finding: Finding) -> Rerun:
    with TemporaryDirectory(prefix="kmpsvm-verify-") as temporary:
        # Deep enough that a run's search for outdated reports above its folder stays in here.
        folder = Path(temporary, "rerun", "results")
        analysis = Run(plan, folder, pool, task_bytes(plan, pool.memory())).complete(progress)
        (found,) = find_results(folder)
        finding.scope = "everything was computed again"
        for name in sorted(found.run.table_names(), key=lambda name: name != "summary"):
            if name not in ("claims", "timings"):
                _compare(name, stored, found, finding)
        _compare_verdicts(stored, found.table("claims"), plan, finding)
    return found.run, {name: table for name, table in analysis.tables.items() if name in ("summary", "selected")}


def _compare(name: str, stored: Results, found: Results, finding: Finding) -> None:
    file = f"{name}.csv"
    if name not in stored.run.table_names():
        return
    if not (stored.folder / file).exists():
        if (found.folder / file).exists() and file not in LOCAL_FILES:
            finding.problems.append(f"{file} is missing")
        return
    try:
        table = stored.table(name)
    except ResultsError as error:
        finding.problems.append(str(error))
        return
    if stored.run.format_version == 1:  # Its errors follow another rule.
        table = table.drop(columns="standard_error", errors="ignore")
    compare_table(name, table, found.table(name).reindex(columns=table.columns), stored.run, finding)


def _compare_verdicts(stored: Results, found: pd.DataFrame, plan: Plan, finding: Finding) -> None:
    try:
        old, new = _verdicts(stored.table("claims")), _verdicts(found)
    except ResultsError as error:
        finding.problems.append(str(error))
        return
    figures_agree = not finding.problems
    changed = {label: how for label, how in changed_methods(stored.run, plan) if _differs(label, finding)}
    for key in dict.fromkeys([*old, *new]):
        before, after = old.get(key, "skipped"), new.get(key, "skipped")
        if before == after:
            continue
        text = f"the verdict on {key[0]!r} changed from {before!r} to {after!r}"
        claims = [claim for claim in plan.config.claims if claim.claim == key[0]]
        causes = [
            how for label, how in changed.items() if any(label in (*each.method, *each.against) for each in claims)
        ]
        if stored.run.format_version == 1:
            causes.append("results of format 1 were judged by an older rule for errors, which left out the rows' luck")
        text += f": {'; and '.join(causes)}" if causes else ""
        is_explained = figures_agree and stored.run.format_version == 1
        (finding.notes if is_explained else finding.problems).append(text)


def _differs(label: str, finding: Finding) -> bool:
    return label in finding.methods and (finding.methods[label].largest > 0 or not finding.methods[label].agrees)


def _verdicts(claims: pd.DataFrame) -> dict[tuple[str, int], str]:
    """Two claims may have the same words."""
    keys = zip(claims["claim"], claims.groupby("claim").cumcount(), strict=True)
    return dict(zip(keys, claims["verdict"], strict=True))


def check_ranks(study: Study, reruns: Sequence[Rerun], finding: Finding) -> None:
    records = [record for record, _ in reruns]
    found = analyse_study(records, [set_scores(*rerun) for rerun in reruns]).tables
    finding.scope = "the ranks and tests were computed again"
    for name, columns in STUDY_TABLES.items():
        compare_table(name, study.table(name), found[name].reindex(columns=columns), records[0], finding)
