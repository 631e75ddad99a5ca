"""`kmpsvm verify`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .console import note, print_table, refusing
from .options import CONFIG_FOLDER, JOBS, RESULTS

if TYPE_CHECKING:
    from ..experiment.verification.comparing import Finding

AGREES, DIFFERS, UNCHECKED = "agrees", "differs", "cannot be checked"


@click.command("verify")
@RESULTS
@click.option("--quick", is_flag=True, help="Fit only a sample of the realisations, at the recorded parameters.")
@JOBS
@CONFIG_FOLDER
def command(folder: Path, quick: bool, jobs: int | None, config_folder: Path | None) -> None:
    """Compute stored results again, and say whether they agree.

    RESULTS is one experiment's or study's folder, or a folder of them, and nothing in it is changed. Like `run`, this
    runs the code of any plug-in that the results name. The status is 0 if all agree, 1 if any differs, and 2 if any
    cannot be checked.
    """
    try:
        from ..core.errors import ResultsError, RunError
        from ..experiment.execution.workers import LocalPool
        from ..experiment.verification.verify import verify
        from .progress import progress

        with refusing(ResultsError, RunError):
            outcomes = Counter(map(_print_finding, verify(folder, quick, config_folder, LocalPool(jobs), progress)))
    except KeyboardInterrupt:
        note("Interrupted.")
        raise SystemExit(130) from None
    if outcomes.total() > 1:
        counts = outcomes[AGREES], outcomes[DIFFERS], outcomes[UNCHECKED]
        click.echo("Agreeing: {}. Differing: {}. Not checked: {}.".format(*counts))
    if outcomes[DIFFERS]:
        raise SystemExit(1)
    if outcomes[UNCHECKED]:
        raise SystemExit(2)


def _print_finding(finding: "Finding") -> str:
    """Print what was found for one folder, and return whether it agrees, differs or cannot be checked."""
    if finding.methods:
        rows = (
            (label, f"{round(gap.largest, 10):.2g}", f"{gap.allowed:.2g}", "yes" if gap.agrees else "no")
            for label, gap in finding.methods.items()
        )
        print_table(f"{finding.folder}: {finding.scope}", ["method", "largest difference", "allowed", "agrees"], rows)
    elif finding.scope:
        click.echo(f"{finding.folder}: {finding.scope}")
    for text in finding.problems:
        click.echo(f"  {text}")
    for text in finding.notes:
        click.echo(f"  note: {text}")
    if finding.obstacle:
        note(f"{finding.folder} {UNCHECKED}: {finding.obstacle}\n")
        if not finding.problems:
            return UNCHECKED
    outcome = DIFFERS if finding.problems else AGREES
    click.echo(f"{finding.folder} {outcome}.\n")
    return outcome
