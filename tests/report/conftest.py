import shutil
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from samples import ROOT

from kmpsvm_cli.storage.results import find_results


@pytest.fixture
def unpainted(monkeypatch):
    """Figures are built but not rendered, which is most of their cost."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # A worker process would paint them.
    monkeypatch.setattr(Figure, "savefig", lambda figure, stream, **options: None)
    monkeypatch.setattr("kmpsvm_cli.report.figures.drawing.add_fallback_fonts", lambda figure: None)


@pytest.fixture
def stored():
    """A copy, under results/, of one of the stored samples."""

    def copy(name, version=2):
        source = ROOT / "tests" / "formats" / f"results-{version}" / name
        return find_results(shutil.copytree(source, Path("results", f"{name}-{version}")))[0]

    return copy
