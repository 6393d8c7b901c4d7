"""The canvas, its lettering and its PNG."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from rollkeeper.pictures import lettering
from rollkeeper.pictures.canvas import INK, MUTED, PAPER, SERIES, WHITE, Canvas, to_png
from rollkeeper.pictures.captions import LONGEST_LINE, flowed
from rollkeeper.pictures.lettering import fit, legible, measure
from tests.unit.pictures.support import HOSTILE, colour_at, size_of, words_in


def lettered(text: str, **style) -> str:
    canvas = Canvas(120, 60, text, text)
    canvas.text(60, 30, text, 60, weight="bold", **style)
    return canvas.svg()


@pytest.mark.parametrize(("anchor", "inked"), [("end", 51), ("middle", 60), ("start", 69)])
def test_a_letter_reaches_the_png_where_it_is_anchored(anchor, inked):
    png = to_png(lettered("I", anchor=anchor))
    assert size_of(png) == (120, 60)
    assert {x: colour_at(png, x, 30) for x in (51, 60, 69)} == {51: PAPER, 60: PAPER, 69: PAPER, inked: INK}


def test_markup_in_a_text_stays_text():
    [words] = words_in(lettered(HOSTILE))
    assert words.startswith('"/><script>alert(1)</script>&x;]]>')


def test_a_long_text_is_cut_to_the_most_that_fits():
    assert fit("Ana", 100, 20) == "Ana"
    cut = fit("W" * 10_000, 100, 20)
    assert cut.endswith("W…")
    assert measure(cut, 20) <= 100 < measure(f"W{cut}", 20)
    assert Canvas(1, 1, "").text(0, 0, "W" * 50, 20, width=100) == pytest.approx(measure(cut, 20))


@pytest.mark.parametrize(
    ("name", "drawn"),
    [
        ("Zoë Ωμέγα Дима", "Zoë Ωμέγα Дима"),
        ("Ana 🎲", "Ana"),
        ("日本語", "#3"),
        ("🎲!", "#3"),
        ("太郎 Jr", "#3 Jr"),
        ("x" + "\u0301" * 30, "x\u0301\u0301"),
    ],
)
def test_a_name_keeps_what_the_font_has_and_can_still_be_told_apart(name, drawn):
    assert legible(name, "#3") == drawn


def test_threads_draw_what_one_would():
    texts = [f"Игрок {number} ffi" for number in range(40)]
    alone = [lettered(text) for text in texts]
    lettering.shape.cache_clear()
    lettering.outline.cache_clear()
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(lettered, texts)) == alone


def test_loading_the_games_loads_no_drawing_library():
    check = "import sys; from rollkeeper.engine.registry import games; games(); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", check], text=True).split())
    assert "rollkeeper.pictures.canvas" in loaded
    assert not loaded & {"uharfbuzz", "resvg_py", "font_source_sans_pro"}


@pytest.mark.parametrize(("words", "ground"), [(MUTED, PAPER), *((WHITE, colour) for colour in SERIES)])
def test_words_have_the_contrast_that_wcag_asks(words, ground):
    def luminance(colour):
        channels = [byte / 255 for byte in bytes.fromhex(colour[1:])]
        red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    dark, light = sorted(map(luminance, (words, ground)))
    assert light / dark >= 4.5


def test_a_text_board_breaks_its_lines_between_entries():
    first, second = "a" * 30, "b" * (LONGEST_LINE - 37)
    assert list(flowed("Key:", [first, second, "c d"])) == [f"Key: {first}  {second}", "  c d"]
    assert list(flowed("Key:", [])) == []
