"""Shaping text as outlines in Source Sans Pro, so that it looks the same on every machine."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, Final, Literal, NamedTuple, TypeAlias

from rollkeeper.messages import tidy

Weight: TypeAlias = Literal["regular", "semibold", "bold"]

UNITS_PER_EM: Final = 1000
CAPITAL_HEIGHT: Final = 0.66
# No line of a picture holds more.
_MOST_CHARACTERS = 300
_FILES = {"regular": "SourceSansPro", "semibold": "SourceSansProSemibold", "bold": "SourceSansProBold"}
# Accents can be piled without end, over whatever is drawn above.
_PILED_ACCENTS = re.compile("([\u0300-\u036f]{2})[\u0300-\u036f]+")


class Glyph(NamedTuple):
    id: int
    x: int
    y: int


class ShapedText(NamedTuple):
    """Positioned glyphs, in the font's units, with y upward."""

    glyphs: tuple[Glyph, ...]
    advance: int


def measure(text: str, size: float, weight: Weight = "regular") -> float:
    return shape(text, weight).advance * size / UNITS_PER_EM


def fit(text: str, width: float, size: float, weight: Weight = "regular") -> str:
    """Return the text, cut short with an ellipsis if it is wider than `width`."""
    if measure(text, size, weight) <= width:
        return text
    lengths = range(1, min(len(text), _MOST_CHARACTERS))
    fits = bisect_right(lengths, width, key=lambda length: measure(f"{text[:length]}…", size, weight))
    return f"{text[:fits].rstrip()}…"


def legible(name: str, stand_in: str) -> str:
    """Return a name without the characters that the font lacks. If it loses a letter, `stand_in` comes first."""
    name = _cleaned(name)
    kept = " ".join("".join(filter(_in_font, name)).split())
    if kept == name:
        return name
    if not any(map(str.isalnum, kept)):
        return stand_in
    return f"{stand_in} {kept}" if any(char.isalnum() and not _in_font(char) for char in name) else kept


@lru_cache(maxsize=4096)
def shape(text: str, weight: Weight) -> ShapedText:
    """Lay out a line of text. A character that the font lacks is drawn as a dot."""
    import uharfbuzz

    buffer = uharfbuzz.Buffer()
    buffer.add_str("".join(char if _in_font(char) else "·" for char in _cleaned(text)))
    if not len(buffer):
        return ShapedText((), 0)
    buffer.guess_segment_properties()
    # Otherwise it is the machine's.
    buffer.language = "en"
    uharfbuzz.shape(_font(weight), buffer)
    glyphs, x = [], 0
    for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        if outline(info.codepoint, weight):
            glyphs.append(Glyph(info.codepoint, x + place.x_offset, place.y_offset))
        x += place.x_advance
    return ShapedText(tuple(glyphs), x)


@cache
def outline(glyph: int, weight: Weight) -> str:
    """Return a glyph as SVG path data."""
    import uharfbuzz

    def command(letter: str) -> Callable[..., None]:
        # HarfBuzz passes the coordinates, and then the caller's own data.
        return lambda *given: path.append(letter + " ".join(f"{number:.0f}" for number in given[:-1]))

    path: list[str] = []
    pen = uharfbuzz.DrawFuncs()
    pen.set_move_to_func(command("M"))
    pen.set_line_to_func(command("L"))
    pen.set_cubic_to_func(command("C"))
    pen.set_quadratic_to_func(command("Q"))
    pen.set_close_path_func(command("Z"))
    _font(weight).draw_glyph(glyph, pen)
    return "".join(path)


def _cleaned(text: str) -> str:
    return _PILED_ACCENTS.sub(r"\1", unicodedata.normalize("NFC", tidy(text[:_MOST_CHARACTERS])))


def _in_font(char: str) -> bool:
    return bool(_font("regular").get_nominal_glyph(ord(char)))


@cache
def _font(weight: Weight) -> Any:
    # Imported late, since most processes never draw. Threads may share a font that nobody changes.
    import uharfbuzz
    from font_source_sans_pro import font_files_otf

    return uharfbuzz.Font(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(font_files_otf[_FILES[weight]])))
