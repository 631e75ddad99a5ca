"""The page of a folder of experiments."""

import re
from pathlib import Path

from projects import FIXED, table, write_config, write_rings

READINGS = {"kmp-sse": FIXED | {"bias": "free"}, "plain": FIXED | {"method": "kmp-sse", "reading_of": "kmp-sse"}}


def front(kmpsvm, *configs):
    kmpsvm("run", *configs)
    kmpsvm("report", "results")
    return Path("results/REPORT.md").read_text()


def test_the_conclusion_leads_and_the_figures_follow_in_the_papers_order(kmpsvm, unpainted):
    about = {"kind": "accuracy", "method": "kmp-sse", "size": 5}
    claims = [
        about | {"claim": "It is perfect", "paper": 1.0, "figure": 3},
        about | {"claim": "It is anything", "paper": 0.5, "tolerance": 0.5, "figure": 2},
    ]
    paper, split = {"source": "the paper", "grid": None}, {"train": 60, "realizations": 5, "scheme": "rows"}
    regions = {"figures": [1, 2, 3], "regions": [5], "claims": claims, "split": split}
    full = {"lssvm": {"fixed": {"log2_lambda": 0, "log2_C": 0}}}
    best = [{"claim": "Its λ is best", "kind": "optimum", "method": "kmp-sse"}]
    text = front(
        kmpsvm,
        write_config("a.yaml", name="a-own"),
        write_config("b.yaml", name="b-second", source="another paper"),
        write_config("c.yaml", name="c-curves", source="the paper", figures=[4], claims=best),
        write_config("d.yaml", name="d-plane", methods=READINGS | full, **paper, **regions),
    )
    figures = [*(f"Figure {number}: d-plane" for number in (1, 2, 3)), "Figure 4: c-curves"]
    rest = ["Another paper", "b-second", "Our own studies", "a-own", "How to read this page"]
    headings = ["Findings", "The paper", *figures, *rest]
    assert re.findall(r"(?m)^##+ (.*)", text) == headings
    assert re.findall(r"(?m)^##+ (.*)", text) == re.findall(
        r"<h[23].*?>(.*)</", Path("results/REPORT.html").read_text()
    )
    assert re.findall(r"figures/(.*)\.png", text)[:4] == ["points", "regions-full", "regions", "accuracy"]
    assert all(Path("results", link).exists() for link in re.findall(r"\]\((.*?)\)", text))

    assert "Of 2 claims on accuracy and ranking, 1 holds and 1 does not hold. Of 1 claim on parameters" in text
    ours = table("claims", "results/d-plane").iloc[0]
    headline = (
        f"d-plane | It is perfect | KMP-SSE (free bias) scores {ours['ours']:.4f} with 5 vectors. | does not hold"
    )
    assert text.index(headline) < text.index("Of 2 claims")
    row = f"It is perfect | 1 | {ours['ours']:.4f} ({ours['low']:.4f} to {ours['high']:.4f}) | does not hold, either"
    assert text.index("Figure 3:") < text.index(row) < text.index("Figure 4:")
    assert "KMP-SSE (free bias) and KMP-SSE (no bias)" in text
    sampled = "KMP-SSE; LS-SVM | 1/2 realisations"
    assert sampled not in text and sampled in Path("results/c-curves/REPORT.md").read_text()


def test_a_verdict_names_the_reading_that_it_holds_under(kmpsvm, unpainted):
    """With one vector and no bias, a model predicts one class."""
    split = {"train": 100, "realizations": 8}
    claim = {
        "claim": "One is enough",
        "kind": "accuracy",
        "method": "kmp-sse",
        "size": 1,
        "paper": 1,
        "tolerance": 0.35,
    }
    data = {"path": write_rings(rows=400)}
    methods = {label: entry | {"fixed": {"log2_lambda": 0}} for label, entry in READINGS.items()}
    text = front(kmpsvm, write_config(dataset=data, split=split, grid=None, sweep=[1], methods=methods, claims=[claim]))
    assert "holds for KMP-SSE (free bias); does not hold for KMP-SSE (no bias)" in text
    assert re.search(r"One is enough \| KMP-SSE \(free bias\) scores .* KMP-SSE \(no bias\) scores .* \| holds\n", text)


def test_copied_rows_and_what_lies_beyond_an_edge_are_shown(kmpsvm, unpainted):
    grid = {"log2_lambda": [0, 1, 2], "log2_C": [0], "beyond": 4}
    text = front(kmpsvm, write_config(grid=grid, dataset="checkerboard", methods={"lssvm": {}}))
    copies = re.search(r"- (\S+) of the (\S+) test rows have a copy", text)
    gain = re.search(r"gains (\S+) on average and (\S+) at most", text)
    assert f"{copies[1]}/{copies[2]} | 2 | {float(gain[1]):.4f} | {float(gain[2]):.4f}" in text
    assert not re.search("paper|fixed", text)
