"""The manual's commands and code run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from manual import blocks, not_printed
from projects import table
from samples import ROOT

import kmpsvm_cli

PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "data" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture(autouse=True)
def examples(own_folder):
    shutil.copytree(ROOT / "examples", "examples")


def test_the_examples_of_fitting_and_of_loading_a_model(kmpsvm, capsys):
    printed = "".join(
        kmpsvm(*shlex.split(line)[1:]).output for line in "".join(blocks("fitting.md", "sh")).splitlines()
    )
    shown = blocks("fitting.md", "text")[0] + blocks("data-files.md", "text")[1]
    assert not_printed(shown, printed) == []
    exec(*blocks("models.md", "python"), {})
    assert capsys.readouterr().out.startswith("['service']")


@pytest.mark.parametrize(
    "right, wrong",
    [
        ("0.921", "0.951"),
        ("± 0.021", "± 0.030"),
        ("5 folds", "4 folds"),
        ("accuracy", "precision"),
        ("(198 of", "(190 of"),
        ("of 199", "of 198"),
        ("129", "120"),
        ("0.00%", "0.50%"),
        ("change (0)", "change (3)"),
    ],
)
def test_a_page_that_shows_a_wrong_figure_or_word_is_noticed(right, wrong):
    printed = "accuracy: 0.921 ± 0.021 (5 folds)\nright: 0.9950 (198 of 199 labelled rows)\n  ok   129     7   0.949"
    printed += "\n0.00% of labels change (0)"
    assert not_printed(printed.replace("0.921", "0.925"), printed) == []
    assert len(not_printed(printed.replace(right, wrong), printed)) == 1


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
