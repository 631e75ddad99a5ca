"""docs/study.md, followed step by step, and the shipped study."""

import re
import runpy
import shlex
from pathlib import Path

from manual import blocks
from projects import table
from samples import ROOT

from kmpsvm_cli.experiment.planning import plan_experiment


def test_the_tutorial_leads_from_csv_files_to_a_diagram(kmpsvm):
    page = (ROOT / "docs" / "study.md").read_text()
    for name, text in re.findall(r"ave this as `(\S+)`.*?```\w+\n(.*?)```", page, re.DOTALL):
        Path(name).write_text(text)
    assert len(Path("spread.py").read_text().splitlines()) <= 20
    make, run, report = map(shlex.split, blocks("study.md", "sh")[0].splitlines())
    runpy.run_path(make[1])
    for file in sorted(Path("sets").iterdir())[2:]:  # for speed
        file.unlink()
    assert "mean rank" in kmpsvm(*run[1:]).stdout
    kmpsvm(*report[1:])
    assert set(table("ranks", "results/mine")["method"]) == {"spread", "kmp-sse", "logistic"}
    assert table("scores", "results/mine").query("method == 'spread' and n_sv == 20")["mean"].min() > 0.6
    tables = [f"tables/{name}.tex" for name in ("scores", "ranks", "pairwise", "ranks-by-size", "sets")]
    assert all(Path("results/mine", name).exists() for name in ["REPORT.html", "figures/ranks.png", *tables])


def test_the_shipped_study_plans_by_name_and_has_a_reduced_twin():
    study, reduced = plan_experiment("study"), plan_experiment("smoke/study")
    assert len(study.sets) == 11 and list(study.config.methods) == list(reduced.config.methods)
