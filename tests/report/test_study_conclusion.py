"""What a study concludes at each size, Nemenyi's test, and which scores are bold."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from projects import FIXED, table, write_config, write_rings, write_study

from kmpsvm_cli.experiment.analysis.ranks import friedman, ranks_in_each_set
from kmpsvm_cli.report.document import Best, Bold
from kmpsvm_cli.report.figures.ranks import draw_ranks, groups_within
from kmpsvm_cli.report.study_tables import study_tables
from kmpsvm_cli.storage.ranking import Ranking, critical_difference
from kmpsvm_cli.storage.results import find_results

STUDY = Path("results/study")
WIDTHS = {"wide": -1, "wider": -3, "narrow": 5}


def ranking_of(scores, sets_needed=1):
    ranks, methods = ranks_in_each_set(scores), [str(column) for column in range(scores.shape[1])]
    means = pd.DataFrame({"method": methods, "mean_rank": ranks.mean(axis=0)}).sort_values("mean_rank")
    test = {"p_value": friedman(ranks)[1], "sets": len(scores), "methods": len(methods), "sets_needed": sets_needed}
    no_pairs = pd.DataFrame(columns=["method", "against", "ahead"])
    return Ranking("tuned", 4, means, no_pairs, pd.DataFrame(), pd.Series(test))


@pytest.mark.parametrize(("n_sets", "n_methods"), [(6, 3), (14, 5), (17, 15)])
def test_nemenyis_test_tells_apart_the_pairs_that_scikit_posthocs_does(n_sets, n_methods):
    scores = np.random.default_rng(0).normal(np.linspace(0, 3, n_methods), size=(n_sets, n_methods))
    p_values, ranking = scikit_posthocs.posthoc_nemenyi_friedman(scores).to_numpy(), ranking_of(scores)
    expected = {frozenset(map(str, pair)) for pair in np.argwhere(p_values < 0.05)}
    assert expected and ranking.apart_by_nemenyi == expected

    methods = list(ranking.mean_ranks)
    groups = groups_within(list(ranking.mean_ranks.values()), ranking.critical_difference)
    joined = {frozenset((methods[one], methods[other])) for group in groups for one in group for other in group}
    assert {pair for pair in joined if len(pair) == 2} == {
        frozenset(map(str, pair)) for pair in np.argwhere(p_values >= 0.05) if pair[0] != pair[1]
    }


def test_the_critical_difference_of_four_methods_on_fourteen_sets():
    assert critical_difference(4, 14) == pytest.approx(2.569 * np.sqrt(20 / 84), abs=1e-3)


def test_with_too_few_sets_for_one_test_the_others_still_speak():
    said = ranking_of(np.tile(np.arange(5.0), (6, 1)), sets_needed=9).conclusion
    assert "Friedman's test finds that the methods differ" in said and "Wilcoxon's test has too few sets" in said
    assert said.endswith("critical difference of 2.49: 3 of 10.")


def test_a_difference_at_small_sizes_leads_though_the_largest_shows_none(kmpsvm, unpainted):
    methods = {"kmp-sse": FIXED | {"bias": "free"}, "nystroem": {"fixed": {"log2_lambda": -1, "log2_C": 8}}}
    sets = [write_rings(f"{seed}.csv", rows=120, seed=seed) for seed in range(7)]
    printed = kmpsvm("run", write_study(datasets=sets, methods=methods, sweep=[1, 20])).stdout
    assert printed.index("who is ahead at each size") < printed.index("mean ranks by test")
    kmpsvm("report", STUDY)
    page, (study,) = (STUDY / "REPORT.md").read_text(), find_results(STUDY)
    assert "\n1 | 7 | KMP-SSE (1.00) | Nystroem\n20 | 7 |" in page and "| none\n" in page
    assert page.index("best mean rank, and every other method is shown to be worse") < page.index("![")
    by_size = next(drawing for drawing in draw_ranks(study) if drawing.name == "ranks-by-size")
    ranks = table("ranks", STUDY).query("method == 'kmp-sse'")[["n_sv", "mean_rank"]]
    np.testing.assert_allclose(by_size.figure.axes[0].get_lines()[0].get_xydata(), ranks)


def test_bold_follows_the_paired_comparison_and_the_best_stands_out(kmpsvm):
    methods = {label: {"method": "kmp-sse", "fixed": {"log2_lambda": width}} for label, width in WIDTHS.items()}
    keys = {"methods": methods, "sweep": [6], "split": {"folds": 5}}
    kmpsvm("run", write_study(datasets=[write_rings(rows=300)], **keys))
    scores, (study,) = table("scores", STUDY).set_index("method"), find_results(STUDY)
    best = scores["mean"].idxmax()

    claims = [{"claim": label, "kind": "leads", "method": best, "against": label} for label in WIDTHS if label != best]
    kmpsvm("run", write_config(dataset={"path": "rings.csv"}, grid=None, claims=claims, **keys))
    judged = table("claims").set_index("claim")
    assert set(judged["verdict"]) == {"holds", "inconclusive"}
    np.testing.assert_allclose(scores["deficit_margin"][judged.index], judged["high"] - judged["ours"], atol=1e-4)

    (shown,) = [shown for shown in study_tables(study) if shown.name == "scores"]
    cells = {row[0]: row[1] for row in shown.rows}  # With more methods than sets, each has a row.
    kinds = {label: Bold if verdict == "inconclusive" else str for label, verdict in judged["verdict"].items()}
    assert {label: type(cell) for label, cell in cells.items()} == kinds | {best: Best}
