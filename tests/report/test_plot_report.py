import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.image import imsave
from projects import FIXED, table, write_config
from samples import ROOT

from kmpsvm_cli.report.figures import reuse
from kmpsvm_cli.report.figures.catalogue import render_figures
from kmpsvm_cli.report.figures.curves import draw_curves
from kmpsvm_cli.report.judged import judged_claims
from kmpsvm_cli.storage.results import find_results

ODD = ["<b>", "$x$", "=1+1", "_a|b*"]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], set()
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.add(data)


def test_a_papers_curve_is_the_summary_up_to_the_mean_stopping_size(kmpsvm):
    methods = {"kmp-sse": {"fixed": {"log2_lambda": -6}}}
    kmpsvm("run", write_config(grid=None, sweep={"from": 1, "to": 50}, methods=methods, figures=[4]))
    (drawing,) = draw_curves(*find_results(Path("results")))
    (line,), summary = drawing.figure.axes[0].get_lines(), table("summary")
    end = round(summary["mean_n_used"].max())
    assert end < 50
    np.testing.assert_allclose(line.get_xydata(), summary[["n_sv", "mean_accuracy"]][:end])


def test_users_text_stays_text_and_overrides_are_declared(kmpsvm, request):
    methods = {label: {"method": "kmp-sse", "fixed": {"log2_lambda": 0}} for label in ODD}
    claims = [{"claim": "<script>", "kind": "accuracy", "method": "<b>", "paper": 0.5}]
    kmpsvm("run", write_config(methods=methods, claims=claims), "--set", "grid=null")
    assert set(table("summary")["method"]) == {"<b>", "$x$", "'=1+1", "_a|b*"}
    kmpsvm("plot", "results/small", "--format", "svg")
    drawn = Path("results/small/figures/accuracy.svg").read_text()
    assert all(f"<!-- {text}" in drawn for text in ["&lt;b&gt;", *ODD[1:]]) and "grid=null" in drawn

    request.getfixturevalue("unpainted")
    kmpsvm("report", "results")
    page = Page(Path("results/REPORT.html").read_text())
    assert {*ODD, "<script>"} <= page.texts and not {"b", "script", "link"} & {tag for tag, _ in page.tags}
    assert [attributes["src"][:14] for tag, attributes in page.tags if tag == "img"] == ["data:image/png"] * 2
    markdown = Path("results/REPORT.md").read_text()
    assert all(text in markdown for text in ("&lt;b&gt;", r"\$x\$", r"\_a\|b\*", "Run with --set grid=null"))


def test_the_committed_tables_alone_give_a_report_of_every_claim(kmpsvm, unpainted, monkeypatch):
    def render_but_for_most_sets(results, *options):
        """The family's 17 sets all have the same figures, which would take most of the time."""
        is_further_set = results.folder.parent.name == "family" and results.folder.name not in ("banana", "digits")
        return [] if is_further_set else render_figures(results, *options)

    monkeypatch.setattr("kmpsvm_cli.commands.drawing.render_figures", render_but_for_most_sets)
    uncommitted = shutil.ignore_patterns("tasks", "sweep.csv", "timings.csv", "figures", "tables", "REPORT.*")
    shutil.copytree(ROOT / "results", "results", ignore=uncommitted)
    assert "warning" not in kmpsvm("report", "results").stderr
    page = Page(Path("results/REPORT.html").read_text())
    for results in find_results(Path("results")):
        assert {claim.claim for claim in judged_claims(results)} <= page.texts
        assert list(results.folder.glob("figures/*.png")) and list(results.folder.glob("tables/*.tex"))
        assert ("a", {"href": f"{results.folder.name}/REPORT.html"}) in page.tags
    findings = Path("results/REPORT.md").read_text().split("\n## ")[1]
    assert findings.startswith("Findings") and len(findings.split()) <= 1200
    assert re.search(r"Lq-norm LS-SVM keeps [\d.]+ features on average", findings)


def test_a_folder_without_results_is_refused(refusal):
    assert "no finished experiment" in refusal("plot", ".")
    assert "'gif' is not one of" in refusal("plot", ".", "--format", "gif")


def test_only_the_named_figures_are_drawn(kmpsvm, refusal, stored, unpainted):
    folder = stored("study", 3).folder
    kmpsvm("plot", folder, "--only", "ranks, accuracy")
    drawn = {file.relative_to(folder).as_posix() for file in folder.rglob("*.png")}
    assert drawn == {"figures/ranks.png", *(f"{place}figures/accuracy.png" for place in ("", "iris/", "wine/"))}
    assert "no figure 'rank', but accuracy, cost, ranks" in refusal("plot", folder, "--only", "rank")


def test_a_second_report_draws_only_what_has_changed(kmpsvm, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    drawn = []

    def save(figure, stream, format, metadata):
        """Write a blank picture with the real text fields, which is much quicker."""
        drawn.append(figure.get_suptitle().split(":")[0])
        imsave(stream, np.zeros((1, 1)), format=format, metadata=metadata)

    def drawn_by_report():
        drawn.clear()
        kmpsvm("report", "results")
        return set(drawn)

    monkeypatch.setattr(Figure, "savefig", save)
    keys = {"grid": None, "methods": {"kmp-sse": FIXED}}
    kmpsvm("run", *(write_config(f"{name}.yaml", name=name, **keys) for name in "ab"))
    assert drawn_by_report() == {"a", "b"}
    pages = {file: file.read_bytes() for file in Path("results").rglob("REPORT.*")}
    assert drawn_by_report() == set() and all(file.read_bytes() == page for file, page in pages.items())
    kmpsvm("run", write_config("b.yaml", name="b", sweep=[3, 4], **keys))
    assert drawn_by_report() == {"b"}
    Path("results/a/figures/cost.png").unlink()
    assert drawn_by_report() == {"a"}
    monkeypatch.setattr(reuse, "_drawing_code", lambda: "of a later release")
    assert drawn_by_report() == {"a", "b"}
