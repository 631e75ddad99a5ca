"""A study's diagram, page and LaTeX tables."""

import shutil
from contextlib import chdir
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from projects import FIXED, write_rings, write_study

from kmpsvm_cli.commands import main
from kmpsvm_cli.report.study.diagram import alike_groups

STUDY = Path("results/study")
ODD_SET, ODD_METHOD = "a_b & 5%", "<b>$x_1$"


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("reported")):
        write_rings(f"{ODD_SET}.csv", seed=1), write_rings("plain.csv", seed=2)
        methods = {"kmp-sse": FIXED, ODD_METHOD: {"method": "kmp-loo"} | FIXED}
        write_study(datasets=["*.csv"], methods=methods, choose_size=True)
        for command in (["run", "study.yaml", "--jobs", "1"], ["report", "results"]):
            assert CliRunner().invoke(main, command, catch_exceptions=False).exit_code == 0
    return folder


@pytest.fixture
def copy(reported):
    shutil.copytree(reported, ".", dirs_exist_ok=True)


def test_the_page_and_tables_keep_names_as_text(copy):
    page, scores = Path("results/REPORT.html").read_text(), (STUDY / "tables/scores.tex").read_text()
    assert page.count("too few sets to decide") == 1 and "&lt;b&gt;$x_1$" in page and "<b>" not in page
    assert r"a\_b \& 5\% &" in scores and r"\$x\_1\$" in scores and r"$\pm$" in scores
    assert (STUDY / "figures/ranks.png").exists() and (STUDY / "plain/REPORT.md").exists()


def test_what_shows_a_set_goes_when_the_set_is_taken_out(copy, kmpsvm):
    kmpsvm("run", "study.yaml")
    assert (STUDY / "figures/ranks.png").exists() and Path("results/REPORT.md").exists()
    Path("plain.csv").unlink()
    kmpsvm("run", "study.yaml")
    assert not [*STUDY.glob("figures/*"), *STUDY.glob("tables/*"), *Path("results").glob("REPORT.*")]
    drawn = kmpsvm("plot", STUDY, "--column").stdout
    assert "ranks-column.pdf" in drawn and "plain" not in drawn


@pytest.mark.parametrize(
    "damage, cause",
    [
        (lambda: (STUDY / "ranks.csv").write_text("method\n"), "ranks.csv"),
        (lambda: (STUDY / "pairwise.csv").unlink(), "pairwise.csv"),
        (lambda: (STUDY / "study.json").write_text("{"), "study.json: damaged"),
        (lambda: shutil.rmtree(STUDY / "plain"), "missing"),
        (lambda: shutil.copy(STUDY / ODD_SET / "summary.csv", STUDY / "plain"), "changed since they were ranked"),
    ],
)
def test_a_damaged_study_is_refused(copy, refusal, damage, cause):
    damage()
    assert cause in refusal("plot", STUDY)


def test_bars_join_exactly_the_pairs_that_are_not_told_apart():
    generator, methods = np.random.default_rng(0), list("abcdefgh")
    for _ in range(50):
        apart = {frozenset(pair) for pair in combinations(methods, 2) if generator.random() < 0.4}
        groups = alike_groups(methods, apart)
        joined = {frozenset((methods[a], methods[b])) for group in groups for a, b in combinations(group, 2)}
        assert joined == set(map(frozenset, combinations(methods, 2))) - apart
    assert alike_groups("abcd", {frozenset("ad")}) == [[0, 1, 2], [1, 2, 3]]
