"""A study's diagram, page and LaTeX tables."""

import re
import shutil
from contextlib import chdir
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from projects import FIXED, case, table, write_rings, write_study

from kmpsvm_cli.commands import main
from kmpsvm_cli.report.figures.catalogue import drawings
from kmpsvm_cli.report.figures.ranks import alike_groups
from kmpsvm_cli.storage.results import find_results

STUDY = Path("results/study")
ODD_SET, ODD_METHOD = "a_b & 5%", "<b>$x_1$"


@pytest.fixture(scope="module")
def unpainted():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        patch.setattr(Figure, "savefig", lambda figure, stream, **options: None)
        yield


@pytest.fixture(scope="module")
def reported(tmp_path_factory, unpainted):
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
    assert page.count("too few sets to decide any pair") == 1 and "&lt;b&gt;$x_1$" in page and "<b>" not in page
    assert r"a\_b \& 5\% &" in scores and r"\$x\_1\$" in scores and r"$\pm$" in scores
    assert (STUDY / "figures/ranks.png").exists() and (STUDY / "plain/REPORT.md").exists()


def test_each_set_has_a_panel_of_its_own_curves(copy):
    (study,) = find_results(STUDY)
    (figure,) = [drawing.figure for drawing in drawings(study) if drawing.name == "accuracy"]
    for axes, (name, results) in zip(figure.axes, study.sets.items(), strict=True):
        curve = results.table("summary").query("method == 'kmp-sse'")[["mean_n_used", "mean_accuracy"]]
        assert axes.get_title() == name
        np.testing.assert_allclose(axes.get_lines()[0].get_xydata(), curve)


def test_a_study_of_ones_own_shows_its_control_claims_and_bold_scores(kmpsvm, unpainted):
    methods = {"kmp-sse": {}, "guess": {"method": "sklearn.dummy:DummyClassifier"}}
    claims = [{"claim": "It beats a guess", "kind": "leads", "method": "kmp-sse", "against": "guess"}]
    sets = [write_rings(f"{seed}.csv", rows=200, seed=seed) for seed in range(6)]
    keys = {"sweep": [10], "grid": {"log2_lambda": [-1, 0]}, "split": {"folds": 5}, "control": "guess"}
    kmpsvm("run", write_study(datasets=sets, methods=methods, claims=claims, **keys))
    kmpsvm("report", STUDY)
    page, scores = (STUDY / "REPORT.md").read_text(), (STUDY / "tables/scores.tex").read_text()
    best = table("scores", STUDY).iloc[0]
    assert rf"0 & \underline{{\textbf{{{best['mean']:.3f} $\pm$ {best['standard_error']:.3f} (10)}}}} & 0." in scores
    assert r"mean rank & \underline{\textbf{1.00}} & 2.00" in scores
    assert "guess is the control" in page and re.search(r"guess \| KMP-SSE \| 0 \| 0 \| 6 \|.*\| KMP-SSE", page)
    assert "guess ran at its defaults" in page and "guess ran at its defaults" in " ".join(scores.split("\n% "))
    assert "5 stratified folds of rows" in (STUDY / "tables/sets.tex").read_text()
    assert "It beats a guess | 0, 1, 2, 3, 4, 5" in page
    assert not re.search("paper|fixed", page + (STUDY / "0/REPORT.md").read_text())


def test_a_method_that_fails_is_reported_as_failed(kmpsvm, unpainted):
    kmpsvm("run", case("method-fails-on-one-set"), status=1)
    kmpsvm("report", "results")
    page = Path("results/REPORT.md").read_text()
    assert re.search(r"wide \|.*\| failed", page) and not re.search(r"\bnan\b", page)


def test_a_set_on_which_every_fit_fails_is_reported(kmpsvm, unpainted):
    methods = {f"k{k}": {"method": "sklearn.neighbors:KNeighborsClassifier", "n_neighbors": k} for k in (25, 30)}
    sets = [write_rings("few.csv", rows=30), write_rings("many.csv", rows=90)]
    kmpsvm("run", write_study(datasets=sets, methods=methods, sweep=None, choose_size=True), status=1)
    kmpsvm("report", STUDY)
    assert "few | failed | failed" in (STUDY / "REPORT.md").read_text()
    assert "Warning: k25 failed" in (STUDY / "few/REPORT.md").read_text()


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
