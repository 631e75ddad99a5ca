"""What the report says."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from projects import write_config

from kmpsvm_cli.report.conclusion import conclusion
from kmpsvm_cli.report.document import Bold, Page, TextTable
from kmpsvm_cli.report.experiment_page import experiment_page
from kmpsvm_cli.report.latex import latex_table, latex_text
from kmpsvm_cli.storage.results import find_results

TREE = """
from types import SimpleNamespace
import numpy as np
from sklearn.tree import DecisionTreeRegressor
from kmpsvm_cli import Method

def fit(X, y, request):
    tree = DecisionTreeRegressor(max_depth=request.parameters["depth"], random_state=0).fit(X, y)
    return SimpleNamespace(n_used=np.array([1]), stop="done", decisions=lambda X: tree.predict(X)[:, None])

METHOD = Method(fit, parameters=("depth",), sized=False)
"""
ODD = ["a_b & 50% #1", r"\input{x}", "$x^2$ ~", "[a]", "*b", '<a>|"--`', "λ = 2^-1 ± 3 †"]


def tables_of(results):
    return {table.title: table for table in experiment_page(results, []).tables}


def markdown(page):
    return page.files(Path("results"))[Path("results/REPORT.md")].decode()


def test_a_parameter_of_ones_own_is_reported(kmpsvm, unpainted):
    Path("tree.py").write_text(TREE)
    methods = {"own": {"method": "tree:METHOD", "grid": {"depth": [1, 4]}}}
    kmpsvm("run", write_config(grid=None, split={"train": 300}, methods=methods))
    kmpsvm("report", "results")
    for file in ("REPORT.md", "REPORT.html", "small/tables/parameters.tex"):
        assert "depth = 4" in Path("results", file).read_text()
    assert Path("results/small/figures/grid.png").exists()


def test_only_the_report_gives_the_best_size_on_test_rows_and_marks_it(kmpsvm):
    methods = {name: {"fixed": {"log2_lambda": -1}} for name in ("kmp-sse", "kmp-loo")}
    printed = kmpsvm("run", write_config(grid=None, sweep={"from": 1, "to": 40}, methods=methods)).stdout
    (results,) = find_results(Path("results"))
    best, summary = tables_of(results)["At the best size, chosen on the test rows"], results.table("summary")
    for label, (_, size, accuracy) in zip(methods, best.rows, strict=True):
        curve = summary[summary["method"] == label].set_index("n_sv")["mean_accuracy"]
        assert int(size.split()[0]) == curve.round(9).idxmax() and accuracy.endswith("†")
        assert re.search(rf"{label} +fixed +" + " +".join(f"{curve[size]:.4f}" for size in (1, 3, 6, 16, 40)), printed)


def test_the_best_error_is_the_lowest_and_every_metric_is_shown(stored):
    results = stored("numeric")
    best = tables_of(results)["At the best size, chosen on the test rows"]
    lowest = results.table("summary").query("method == 'kmp-sse'")["mean_rmse"].min()
    assert best.header[-3:] == ["RMSE", "MAE", "R²"] and best.rows[0][-3].startswith(f"{lowest:.2f} ± ")


def test_sizes_chosen_in_training_lead(stored):
    results = stored("plane")
    first = next(table for table in experiment_page(results, []).tables if table.name)
    mean = results.table("selected").query("method == 'laplace'")["balanced_accuracy"].mean()
    assert first.name == "selected" and not any("†" in cell for row in first.rows for cell in row)
    assert (
        first.rows[2][first.header.index("size") + 1]
        == f"{mean:.4f} ± {results.run.selected_errors['laplace']['tuned']:.4f}"
    )


def test_a_first_metric_that_a_method_lacks_is_left_empty(kmpsvm, unpainted):
    chain = {"fixed": {"log2_lambda": -1}, "multiclass": "chain"}
    methods = {"kmp-sse": chain, "bayes": {"method": "sklearn.naive_bayes:GaussianNB"}}
    kmpsvm("run", write_config(dataset="iris", grid=None, metrics=["auc"], methods=methods))
    kmpsvm("report", "results")
    text = Path("results/REPORT.md").read_text()
    assert "Left out, having no AUC: KMP-SSE" in text and not re.search(r"\bnan\b", text)


def test_what_was_tried_is_set_out_in_rows(kmpsvm):
    about = {"method": "kmp-sse", "tried": [{"bias": "free"}, {"log2_lambda": 0.5}]}
    claims = [
        {"claim": "high", "kind": "accuracy", "size": 5, "paper": 0.99, "remark": "Why: 1.5 is odd. So.", **about},
        {"claim": "stops", "kind": "size", "paper": 5, "circular": True, **about},
        {"claim": "leads", "kind": "leads", "against": "lssvm", "sizes": [2, 5], "method": "kmp-sse"},
    ]
    kmpsvm("run", write_config(claims=claims, readings=["C is 1/C."]))
    (results,) = find_results(Path("results"))
    page, stored_claims = experiment_page(results, []), results.table("claims")
    verdicts, by_size, tried, sensitivity = page.tables[3:7]
    assert verdicts.rows[0][4] == "{low:.4f} to {high:.4f}".format(**stored_claims.iloc[0])
    assert all(by_size.rows[0]) and by_size.rows[0][-1] == stored_claims["fails_at"][2]
    for table in (tried, sensitivity):
        assert [row[2] for row in table.rows[:2]] == ["bias = free", "log2_lambda = 0.5"]
    assert verdicts.notes[-1] == "On no. 1. The config remarks, and nothing checks it: Why: 1.5 is odd. So."
    assert "circular" in verdicts.notes[-2]
    assert "## Interpretations\n\nC is 1/C." in markdown(page)


def test_old_verdicts_and_circular_claims_are_counted_apart(stored):
    first, second, third = (stored("plane", version) for version in (1, 2, 3))
    assert "Warning: kmpsvm 0.2 made these results by older rules" in markdown(experiment_page(second, []))
    text = markdown(Page("", conclusion([first, second, third, third])))
    old, new = (line for line in text.splitlines() if re.search(r"Of \d", line))
    assert sum(map(int, re.findall(r"Of (\d+) claim", old))) == 3 and "We do not count 1 claim" in old
    assert text.index("overconfident") < text.index(old) and text.count("overconfident") == 1
    assert new.endswith("Of 2 claims on accuracy and ranking, 2 do not hold.")


def test_parameters_are_given_for_each_size_that_they_were_tuned_for(kmpsvm):
    grid = {"log2_lambda": [-6, -1, 4], "realizations": 1}
    kmpsvm("run", write_config(grid=grid, sweep=[1, 2, 4, 30], methods={"kmp-sse": {}}))
    (results,) = find_results(Path("results"))
    shown = {size: row[2] for row in tables_of(results)["Parameters"].rows for size in row[1].split(", ")}
    stored = results.table("parameters").set_index("n_sv")["log2_lambda"]
    assert stored.nunique() > 1 and shown == {f"{size:.0f}": f"λ = 2^{value:g}" for size, value in stored.items()}


def test_users_text_is_escaped_for_latex():
    assert [latex_text(text) for text in ODD[:4]] == [
        r"a\_b \& 50\% \#1",
        r"\textbackslash{}input\{x\}",
        r"\$x\textasciicircum{}2\$ \textasciitilde{}",
        "{}[a]",
    ]
    assert latex_text(ODD[-1]) == r"$\lambda$ = $2^{-1}$ $\pm$ 3 $\dagger$"
    assert b"\nb" not in latex_table(TextTable("a\nb", ["h"], [["c"]], ["a\rb"]))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_tables_compile_with_no_package(stored):
    tables = [*tables_of(stored("plane")).values(), TextTable("odd", ["name"], [[Bold(text)] for text in ODD])]
    body = b"\n".join(map(latex_table, tables))
    Path("paper.tex").write_bytes(rb"\documentclass{article}\begin{document}" + body + rb"\end{document}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"], capture_output=True)
    assert done.returncode == 0, done.stdout[-600:]
