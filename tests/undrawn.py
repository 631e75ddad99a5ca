"""A stand-in for rendering figures, for tests of which files are written and not of what they show."""

import pytest
from matplotlib.figure import Figure


@pytest.fixture(autouse=True)
def undrawn(monkeypatch):
    """Every figure is still built, but its file holds only the points of its lines. That is much quicker."""

    def save_points(figure, stream, **_):
        stream.write(repr([line.get_xydata().tolist() for axes in figure.axes for line in axes.lines]).encode())

    monkeypatch.setattr(Figure, "savefig", save_points)
    monkeypatch.setattr("kmpsvm_cli.report.figures.drawing.add_fallback_fonts", lambda figure: None)
