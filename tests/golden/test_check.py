"""`make smoke` compares every reduced config with its golden tables. This tries one, and the checker itself."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from golden.check import GOLDEN, differences, main, read


def test_a_reduced_config_gives_its_golden_tables(kmpsvm):
    kmpsvm("run", "smoke/dna")
    assert list(differences(GOLDEN / "smoke-dna", Path("results/smoke-dna"))) == []


@pytest.mark.parametrize("column", ["mean_accuracy", "standard_error"])
@pytest.mark.parametrize(
    "name, method, change, noticed",
    [
        ("smoke-banana", "fs-lssvm", 1e-5, True),
        ("smoke-banana", "l0-lssvm", 1e-5, True),
        ("smoke-compact-banana", "kmp-compact", 1e-5, False),
        ("smoke-compact-banana", "kmp-compact", 0.2, True),
    ],
)
def test_a_changed_value_is_noticed_and_a_new_column_is_not(name, method, change, noticed, column):
    folder = Path(shutil.copytree(GOLDEN / name, "changed"))
    summary = read(folder / "summary.csv").assign(added=1)
    summary.loc[(summary["method"] == method).idxmax(), column] += change
    summary.to_csv(folder / "summary.csv", index=False)
    found = list(differences(GOLDEN / name, folder))
    assert [f"{column} differs in 1 rows" in line for line in found] == ([True] if noticed else [])


@pytest.mark.parametrize("factor", [0, 1 / 3, 3])
@pytest.mark.parametrize("golden", sorted(GOLDEN.glob("smoke-compact-*")), ids=lambda folder: folder.name)
def test_every_wrong_standard_error_of_kmp_compact_is_noticed(golden, factor):
    folder = Path(shutil.copytree(golden, "changed"))
    summary = read(folder / "summary.csv")
    is_compact = summary["method"] == "kmp-compact"
    summary.loc[is_compact, "standard_error"] *= factor
    summary.to_csv(folder / "summary.csv", index=False)
    (line,) = differences(golden, folder)
    assert f"standard_error differs in {is_compact.sum()} rows" in line


def test_an_experiment_that_was_not_run_fails_the_check():
    result = CliRunner().invoke(main, ["."])
    assert result.exit_code == 1 and "smoke-banana: was not run" in result.output
