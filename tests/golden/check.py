"""Compare the tables of the reduced configs with the golden ones beside this file. `make smoke` calls this.

Only the golden columns are compared, so a table may gain more. After a change that is meant to alter results, run
`make smoke`, then this with `build/smoke --update`, and say in the commit why they changed.
"""

import gzip
import shutil
from pathlib import Path

import click
import numpy as np
import pandas as pd

ROUNDING = 1e-7
# Only this method varies with the processor, since its descent magnifies rounding: see docs/compact.md.
VARYING_METHOD = "kmp-compact"
ACCURACIES = ["accuracy", "mean_accuracy", "std_accuracy", "score"]
ACCURACY_TOLERANCE = 0.05
ERROR_TOLERANCE = 0.25  # as a share of the golden standard error
GOLDEN = Path(__file__).parent
LARGEST_PLAIN_FILE = 30_000


def read(file):
    return pd.read_csv(file, keep_default_na=False, na_values=[""])


def agreeing_rows(golden, found, column):
    expected, actual = golden[column], found[column]
    both_empty = expected.isna() & actual.isna()
    if not all(map(pd.api.types.is_any_real_numeric_dtype, (expected, actual))):
        return both_empty | (expected == actual)
    allowed = ROUNDING + allowance_for_processor(golden, found, column)
    return np.isclose(actual, expected, rtol=ROUNDING, atol=allowed, equal_nan=True)


def allowance_for_processor(golden, found, column):
    """How far each row's value may move on another processor.

    Other fits have another spread, which alone can triple the standard error of two realisations. So the error may
    move as far as the spread explains, and beyond that only by a share of itself. A wrong formula is then noticed.
    """
    allowed = pd.Series(ACCURACY_TOLERANCE if column in ACCURACIES else 0.0, golden.index)
    if column == "standard_error":
        allowed = ERROR_TOLERANCE * golden[column]
        if "realizations" in golden and "std_accuracy" in golden:
            moved_spread = (found["std_accuracy"] - golden["std_accuracy"]).abs().fillna(0)
            allowed += moved_spread / np.sqrt(golden["realizations"])
    return allowed.where(golden["method"] == VARYING_METHOD, 0).fillna(0) if "method" in golden else 0.0


def differences(golden_folder, folder):
    """A line for each column of one experiment that differs."""
    for golden_file in sorted(golden_folder.glob("*.csv*")):
        file = folder / golden_file.name.removesuffix(".gz")
        if not file.exists():
            yield f"{file}: missing"
            continue
        golden, found = read(golden_file), read(file)
        if len(found) != len(golden):
            yield f"{file}: {len(found)} rows, not {len(golden)}"
            continue
        for column in golden:
            if column not in found:
                yield f"{file}: no column {column}"
            elif len(wrong := np.flatnonzero(~agreeing_rows(golden, found, column))):
                row = wrong[0]
                yield (
                    f"{file}: {column} differs in {len(wrong)} rows, first on line {row + 2} ({golden.iloc[row, 0]}): "
                    f"{found[column][row]}, not {golden[column][row]}"
                )


def update_golden(golden_folder, folder):
    if golden_folder.exists():
        shutil.rmtree(golden_folder)
    golden_folder.mkdir()
    for file in folder.glob("*.csv"):
        if file.name == "timings.csv":
            continue
        data = file.read_bytes()
        if len(data) > LARGEST_PLAIN_FILE:
            (golden_folder / f"{file.name}.gz").write_bytes(gzip.compress(data, mtime=0))
        else:
            (golden_folder / file.name).write_bytes(data)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--update", is_flag=True, help="Make the tables in FOLDER the golden ones.")
def main(folder, update):
    names = {file.parent.name for file in folder.glob("smoke-*/*.json")}
    if update:
        for name in names:
            update_golden(GOLDEN / name, folder / name)
        click.echo(f"Updated the golden tables of {len(names)} experiments.")
        return
    golden_names = {golden.name for golden in GOLDEN.glob("smoke-*")}
    problems = [f"{name}: has no golden tables" for name in sorted(names - golden_names)]
    problems += [f"{name}: was not run" for name in sorted(golden_names - names)]
    for name in sorted(names & golden_names):
        problems += differences(GOLDEN / name, folder / name)
    if problems:
        raise click.ClickException("\n".join(["the tables differ from the golden ones", *problems]))
    click.echo(f"All {len(names)} experiments agree with their golden tables.")


if __name__ == "__main__":
    main()
