"""`kmpsvm run`."""

from contextlib import ExitStack
from pathlib import Path

import click

from .console import Refusal, note, note_changes, refusing
from .options import JOBS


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
@click.option(
    "--force",
    is_flag=True,
    help="Run stored tasks again. Also replace another experiment's results, and rename a file of yours to NAME.bak.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on the dask cluster at tcp://HOST:PORT.")
def command(
    configs: tuple[str, ...],
    out: Path,
    jobs: int | None,
    overrides: tuple[str, ...],
    dry_run: bool,
    force: bool,
    scheduler: str | None,
) -> None:
    """Run experiments or studies, and write their tables.

    CONFIG is a YAML file, or the name of a shipped config such as banana. A stopped run resumes.
    """
    try:
        from ..core.errors import ConfigError, ResultsError, RunError
        from ..experiment.execution.cluster import connect
        from ..experiment.execution.run import Run
        from ..experiment.execution.workers import LocalPool, Pool
        from ..experiment.planning import plan_experiment
        from .progress import progress
        from .run_output import print_outcome, print_plan, print_run_notices

        with refusing(ConfigError, ResultsError), ExitStack() as stack:
            planned = [plan_experiment(source, overrides) for source in configs]
            names = [each.config.name.casefold() for each in planned]
            if repeated := [source for source, name in zip(configs, names, strict=True) if names.count(name) > 1]:
                raise Refusal(f"{repeated[0]} and {repeated[1]} would write to one folder; rename one")
            pool: Pool = stack.enter_context(connect(scheduler)) if scheduler else LocalPool(jobs)
            runs = [Run(each, out / each.config.name, pool, force) for each in planned]
            for run in runs:
                run.check_destination()
            failures = []
            for run in runs:
                print_run_notices(run.name, run.plan_notices())
                if dry_run:
                    print_plan(run)
                    continue
                try:
                    print_outcome(run, run.complete(progress))
                    if run.n_failed_fits:
                        failures.append(f"{run.n_failed_fits:,} of the fits failed; see {run.folder / 'failures.csv'}")
                except RunError as error:
                    failures.append(str(error))
                note_changes(run.changes)
            if failures:
                raise click.ClickException("\n".join(failures))
    except KeyboardInterrupt:
        note("Interrupted. Finished tasks are kept; the same command goes on from here.")
        raise SystemExit(130) from None
