"""Fonts for users' names in scripts that Matplotlib's own font lacks, such as Japanese."""

from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text


def add_fallback_fonts(figure: Figure) -> None:
    """Let each text fall back on the machine's fonts that have its missing characters, if there are any."""
    for text in figure.findobj(Text):
        if text.get_text().isascii():
            continue
        usual_font = font_manager.findfont(text.get_fontproperties())
        missing = {character for character in text.get_text() if not _has_character(usual_font, character)}
        families = [_family_with(character) for character in sorted(missing) if character.isprintable()]
        text.set_fontfamily([*text.get_fontfamily(), *dict.fromkeys(filter(None, families))])


def _has_character(font_file: str, character: str) -> bool:
    return font_manager.get_font(font_file).get_char_index(ord(character)) != 0


@cache
def _family_with(character: str) -> str | None:
    """Return the first family, by name, that can draw this character. Matplotlib's last resort draws only boxes."""
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.name):
        if not font.name.startswith("Last Resort") and _has_character(font.fname, character):
            return font.name
    return None
