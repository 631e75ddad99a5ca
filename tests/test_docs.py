"""The manual's commands and code run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from projects import table
from samples import ROOT

import kmpsvm_cli

PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "data" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)
    assert found
    return found


@pytest.fixture(autouse=True)
def examples(own_folder):
    shutil.copytree(ROOT / "examples", "examples")


def test_the_examples_of_fitting_and_of_loading_a_model(kmpsvm, capsys):
    printed = "".join(
        kmpsvm(*shlex.split(line)[1:]).output for line in "".join(blocks("fitting.md", "sh")).splitlines()
    )
    shown = blocks("fitting.md", "text")[0] + blocks("data-files.md", "text")[1]
    assert set(shown.splitlines()) <= set(printed.splitlines())
    exec(*blocks("models.md", "python"), {})
    assert capsys.readouterr().out.startswith("['service']")


def test_the_example_method_runs_and_loses_to_greedy_selection(kmpsvm):
    kmpsvm(*shlex.split(*blocks("plugins.md", "sh"))[1:])
    assert table("claims", "trial/random-basis")["verdict"].item() == "holds"


def test_the_example_claim_is_judged(kmpsvm):
    Path("judged.yaml").write_text(*blocks("claims.md", "yaml"))
    kmpsvm("run", "judged.yaml")
    (row,) = table("claims", "results/judged").itertuples()
    assert (row.verdict, row.agrees_at, row.n_sv) == ("holds", "5–15", 5)
    assert row.low == pytest.approx(0.0175, abs=5e-4)


def test_the_python_reference_covers_every_public_name():
    page = (ROOT / "docs" / "python.md").read_text()
    assert [name for name in kmpsvm_cli.__all__ if f"`{name}`" not in page] == []


def test_the_commands_and_config_for_experiments(kmpsvm):
    for line in blocks("experiments.md", "sh")[0].splitlines():
        kmpsvm(*shlex.split(line, comments=True)[1:])
    Path("mine.yaml").write_text(*blocks("experiments.md", "yaml"))
    kmpsvm("run", "mine.yaml")
    assert table("claims", "results/mine")["verdict"].item() == "does not hold"


@pytest.mark.parametrize("page", ["readings.md", "feature-selection.md"])
def test_longer_commands_give_a_plan(kmpsvm, page):
    plan = kmpsvm(*shlex.split(blocks(page, "sh")[0].splitlines()[0])[1:], "--dry-run").stdout
    assert re.search(r"set +classes +realisations .*\n.*\n\S+ +2 +20 ", plan)


@pytest.mark.parametrize("page, printed", [("python.md", "size reached"), ("feature-selection.md", "[0 1 2]")])
def test_python_examples(capsys, page, printed):
    exec("".join(blocks(page, "python")), {})
    assert printed in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
