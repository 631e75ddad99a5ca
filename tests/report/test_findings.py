"""The findings that a report opens with, and the paper's figure, from one small reproduction."""

import re

import numpy as np
import pytest
from projects import FIXED, SMALL

from kmpsvm_cli import run_experiment
from kmpsvm_cli.report.conclusion import conclusion
from kmpsvm_cli.report.document import Page
from kmpsvm_cli.report.experiment_page import experiment_page
from kmpsvm_cli.report.figures.curves import draw_curves
from kmpsvm_cli.report.figures.tuning_dips import dips_in_words
from kmpsvm_cli.storage.results import open_results

REACHES = {"kind": "accuracy", "method": "kmp-sse", "paper": 0.87, "tolerance": 0.03}
LEADS = {"kind": "leads", "method": "kmp-sse", "against": "p-lssvm"}
REMARK = "As everyone can see, this holds."
CLAIMS = [
    REACHES | {"claim": "few", "size": 3, "tried": [{"size": 12}], "headline": "Few do", "remark": REMARK},
    REACHES | {"claim": "best"},
    {"claim": "peak", "kind": "peak", "method": "kmp-sse", "paper": 2, "remark": "So it is.", "expect": "holds"},
    LEADS | {"claim": "early", "sizes": {"from": 2, "to": 10}, "every_size": True, "crossover": 10},
    LEADS | {"claim": "top", "headline": "It is the best"},
    LEADS | {"claim": "sparser", "kind": "sparser"},
    {"claim": "C", "kind": "optimum", "method": "p-lssvm", "printed": {"log2_C": -6}},
    {"claim": "no grid", "kind": "optimum", "method": "kmp-sse"},
]
CONFIG = SMALL | {
    "source": "the paper",
    "figures": [1],
    "claims_about": "this-table",
    "split": {"train": 200, "realizations": 6, "scheme": "rows"},
    "grid": {"log2_lambda": [0], "log2_C": [-6, 6], "vectors": 20},
    "sweep": {"from": 1, "to": 40},
    "methods": {
        "kmp-sse": FIXED | {"bias": "free", "grid": False},
        "plain": FIXED | {"method": "kmp-sse", "reading_of": "kmp-sse", "grid": False},
        "p-lssvm": {"fixed": {"log2_lambda": 0, "log2_C": 6}},
    },
    "claims": CLAIMS,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("reproduction")
    with pytest.warns(UserWarning, match="written for the verdict"):
        run_experiment(CONFIG, out=out, jobs=1)
    return out / "small"


@pytest.fixture
def results(folder):
    return open_results(folder)


def markdown(results, page):
    return page.files(results.folder)[results.folder / "REPORT.md"].decode()


def opening(results):
    return markdown(results, Page("", conclusion([results])))


def change(results, table, row, **cells):
    rows = results.table(table)
    for column, value in cells.items():
        rows.loc[row, column] = value
    results._tables[table] = rows


def test_the_findings_give_the_stored_numbers(results):
    text, claims, trials = opening(results), results.table("claims"), results.table("trials").set_index("cause")
    assert f"Few do | KMP-SSE (free bias) scores {claims['ours'][0]:.4f} with 3 vectors. | does not hold" in text
    assert "It has KMP-SSE peak at 2 vectors, and also reach its best score of 0.87 with 3" in text
    assert "A conjecture: the sizes on small may be four times those printed" in text
    assert f"With 12 vectors we get {trials['ours']['size']:.4f}, where the paper prints 0.87" in text
    assert "We take the reciprocal of 1 printed value of C" in text
    assert f"they fall up to {trials['ours']['printed']:.4f} short of its best cell" in text
    assert f"needs {claims['ours'][5]:.0f} fewer than P-LSSVM" in text
    assert "written after an earlier run" in text and not re.search(r"\bnan\b", text)


def test_the_words_follow_the_tables(results):
    trials = results.table("trials")
    change(results, "trials", trials.index[trials["cause"] == "size"], ours=0.5)
    change(results, "claims", 5, ours=-4.0)
    change(results, "claims", 4, ours=-0.25, verdict="does not hold")
    text = opening(results)
    assert "A conjecture that fails" in text and "needs 4 more than P-LSSVM" in text
    assert "trails P-LSSVM by 0.2500" in text


def test_a_remark_is_never_a_finding_and_goes_when_its_verdict_does_not_come(results):
    page = markdown(results, experiment_page(results, []))
    assert REMARK not in opening(results) and f"nothing checks it: {REMARK}" in page
    assert "So it is." not in page
    assert "Warning: the config was written for the verdict 'holds' on 'peak', but it is 'does not hold'" in page


def test_every_open_claim_says_what_would_decide_it(results):
    (verdicts,) = [table for table in experiment_page(results, []).tables if table.name == "claims"]
    needs = [row[verdicts.header.index("what would decide it")] for row in verdicts.rows]
    assert list(map(bool, needs)) == list(results.table("claims")["verdict"] == "inconclusive")
    assert needs[-1] == "a grid of 15 fits, or up to 1 CPU min"


def test_the_papers_figure_has_titles_both_scales_and_the_claimed_range(results):
    change(results, "claims", 3, crossover=17.0, crossover_low=12.0, crossover_high=25.0)
    drawing = next(draw_curves(results))
    *_, main, strip = drawing.figure.axes
    names = [text.get_text() for text in main.get_legend().get_texts()]
    assert names[:3] == ["KMP-SSE (free bias)", "KMP-SSE (no bias)", "P-LSSVM"]
    assert [list(np.ravel(line.get_xdata())) for line in strip.get_lines()] == [[2, 10], [10, 10], [12, 25], [17]]
    assert [label.get_text() for label in strip.get_yticklabels()] == ["KMP-SSE leads"]

    scores, (low, high) = results.table("summary").query("setting == 'fixed'")["mean_accuracy"], main.get_ylim()
    assert low < scores.min() and scores.max() < high
    bottom, middle, top = main.yaxis.get_transform().transform(np.array([low, (low + high) / 2, high]))
    assert (middle - bottom) / (top - bottom) < 0.3 and "coarser scale" in drawing.caption


def test_a_dip_is_explained_only_where_the_tuned_values_change(results):
    summary, parameters = results.table("summary"), results.table("parameters")
    change(results, "summary", summary.index, mean_accuracy=np.where(summary["n_sv"] < 17, 0.9, 0.88))
    change(results, "parameters", parameters.index, log2_C=6.0)
    assert dips_in_words(results, {"p-lssvm": "tuned"}) == []
    change(results, "parameters", parameters["n_sv"] >= 17, log2_C=-6.0)
    assert dips_in_words(results, {"p-lssvm": "tuned"})[0] == "P-LSSVM dips by 0.0200 at size 17."
