"""`kmpsvm run`."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .console import Refusal, note, note_changes, refusing
from .options import JOBS

if TYPE_CHECKING:
    from ..experiment.execution.run import Run


@click.command("run")
@click.argument("configs", metavar="CONFIG...", nargs=-1, required=True)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="results",
    show_default=True,
    help="Results go to OUT/<name>/.",
)
@JOBS
@click.option("--set", "overrides", metavar="KEY=VALUE", multiple=True, help="Replace the value at a dotted key.")
@click.option("--dry-run", is_flag=True, help="Print the plan and stop.")
@click.option("--recompute", is_flag=True, help="Run stored tasks again.")
@click.option(
    "--force", is_flag=True, help="Replace another experiment's results, and rename a file of yours to NAME.bak."
)
@click.option("--with-cells", is_flag=True, help="Let the stored notes and tables quote values from your data.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the dask cluster at tcp://HOST:PORT.")
def command(
    configs: tuple[str, ...],
    out: Path,
    jobs: int | None,
    overrides: tuple[str, ...],
    dry_run: bool,
    recompute: bool,
    force: bool,
    with_cells: bool,
    scheduler: str | None,
) -> None:
    """Run experiments or studies, and write their tables.

    CONFIG is a YAML file, or the name of a shipped config such as banana. A stopped run resumes.
    """
    try:
        from ..core.errors import ConfigError, ResultsError
        from ..experiment.execution.cluster import connect
        from ..experiment.execution.run import Run, RunOptions
        from ..experiment.execution.workers import LocalPool, Pool
        from ..experiment.planning import plan_experiment

        with refusing(ConfigError, ResultsError), ExitStack() as stack:
            experiments = [plan_experiment(source, overrides) for source in configs]
            _refuse_one_folder_twice(configs, [experiment.config.name for experiment in experiments])
            pool: Pool = stack.enter_context(connect(scheduler)) if scheduler else LocalPool(jobs)
            options = RunOptions(force, recompute, with_cells)
            runs = [Run(experiment, out / experiment.config.name, pool, options) for experiment in experiments]
            for run in runs:
                run.check_destination()
            if dry_run:
                _print_plans(runs)
            else:
                _complete(runs)
    except KeyboardInterrupt:
        note("Interrupted. Finished tasks are kept; the same command goes on from here.")
        raise SystemExit(130) from None


def _refuse_one_folder_twice(configs: Sequence[str], names: Sequence[str]) -> None:
    folders = [name.casefold() for name in names]  # as some file systems see them
    repeated = [source for source, folder in zip(configs, folders, strict=True) if folders.count(folder) > 1]
    if repeated:
        raise Refusal(f"{repeated[0]} and {repeated[1]} would write to one folder; rename one")


def _print_plans(runs: Sequence["Run"]) -> None:
    from .run_output import print_plan, print_run_notices

    for run in runs:
        print_run_notices(run.name, run.plan_notices())
        print_plan(run)


def _complete(runs: Sequence["Run"]) -> None:
    """Complete the runs in turn. One that fails does not stop the rest, and all failures are named at the end."""
    from ..core.errors import RunError
    from .progress import progress_among
    from .run_output import print_outcome, print_run_notices

    failures = []
    for position, run in enumerate(runs):
        print_run_notices(run.name, run.plan_notices())
        try:
            print_outcome(run, run.complete(partial(progress_among, runs, position)))
            if run.n_failed_fits:
                failures.append(f"{run.n_failed_fits:,} of the fits failed; see {run.folder / 'failures.csv'}")
            if run.options.force and not any(work.n_computed for work in run.sets):
                note("note: --force only replaces files; --recompute runs stored tasks again")
        except RunError as error:
            failures.append(str(error))
        note_changes(run.changes)
    if failures:
        raise click.ClickException("\n".join(failures))
