"""Names in other scripts are drawn with a font that has their characters."""

import warnings
from io import BytesIO

import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure

from kmpsvm_cli.report.figures.fonts import add_fallback_fonts


def machine_can_draw(character):
    fonts = [font for font in font_manager.fontManager.ttflist if not font.name.startswith("Last Resort")]
    return any(font_manager.get_font(font.fname).get_char_index(ord(character)) for font in fonts)


def missing_glyphs(figure):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure.savefig(BytesIO(), format="png")
    return [warning for warning in caught if "missing from font" in str(warning.message)]


# Matplotlib's own STIX fonts have the second name, so that case runs on every machine.
@pytest.mark.parametrize("name", ["正常", "の"])
def test_a_name_that_the_usual_font_lacks_is_drawn(name):
    if not machine_can_draw(name[0]):
        pytest.skip("this machine has no font for Japanese")
    figure = Figure((2, 1))
    axes = figure.subplots()
    axes.plot([0, 1], label=name)
    axes.set_yticks([0], [name])
    figure.legend()
    assert missing_glyphs(figure)
    add_fallback_fonts(figure)
    assert not missing_glyphs(figure)
