"""Drawing SVG, its shared colours, and rendering it as PNG."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Final, Literal, TypeAlias

from rollkeeper.pictures import lettering
from rollkeeper.pictures.lettering import Weight

PAPER: Final = "#f6f1e7"
WHITE: Final = "#ffffff"
INK: Final = "#1f2430"
# For words that matter less.
MUTED: Final = "#5b5f6b"
# For lines and empty bars, never for words.
FAINT: Final = "#d9d2c3"
GOLD: Final = "#f5c542"

# White words on any of these have a contrast of at least 4.5 to 1.
SERIES: Final = ("#c62f3b", "#1f63c6", "#1e7b46", "#7b3fb5", "#b35300", "#0b7580", "#b82f83", "#5c5148")


Point: TypeAlias = tuple[float, float]
Anchor: TypeAlias = Literal["start", "middle", "end"]

_SHARE_BEFORE_ANCHOR = {"start": 0, "middle": 0.5, "end": 1}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Canvas:
    """An SVG drawing. Later marks cover earlier ones. The height may be changed until `svg` is called.

    A keyword such as `stroke_width=2` becomes the attribute `stroke-width="2"`.
    """

    def __init__(self, width: int, height: int, title: str, description: str = "") -> None:
        self.width, self.height = width, height
        self._heading = f"<title>{_escaped(title)}</title><desc>{_escaped(description)}</desc>"
        self._glyphs: dict[str, str] = {}
        self._marks: list[str] = []

    def rect(self, x: float, y: float, width: float, height: float, **style: str | float) -> None:
        self._mark("rect", x=x, y=y, width=width, height=height, **style)

    def circle(self, x: float, y: float, radius: float, **style: str | float) -> None:
        self._mark("circle", cx=x, cy=y, r=radius, **style)

    def line(self, x1: float, y1: float, x2: float, y2: float, **style: str | float) -> None:
        self._mark("line", x1=x1, y1=y1, x2=x2, y2=y2, **style)

    def polygon(self, points: Iterable[Point], **style: str | float) -> None:
        self._mark("polygon", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in points), **style)

    def path(self, data: str, **style: str | float) -> None:
        self._mark("path", d=data, **style)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        *,
        weight: Weight = "regular",
        fill: str = INK,
        anchor: Anchor = "start",
        width: float | None = None,
    ) -> float:
        """Draw one line, with `y` halfway up its capitals, cut short to fit `width`. Return its width."""
        line = lettering.shape(text if width is None else lettering.fit(text, width, size, weight), weight)
        scale = size / lettering.UNITS_PER_EM
        left = x - line.advance * scale * _SHARE_BEFORE_ANCHOR[anchor]
        place = f"matrix({scale:.4g} 0 0 {-scale:.4g} {left:.1f} {y + size * lettering.CAPITAL_HEIGHT / 2:.1f})"
        letters = "".join(self._letter(glyph, weight) for glyph in line.glyphs)
        self._marks.append(f"<g{_attributes(transform=place, fill=fill, aria_label=text)}>{letters}</g>")
        return line.advance * scale

    @contextmanager
    def at(self, x: float, y: float, scale: float = 1, turn: float = 0, **style: str | float) -> Iterator[None]:
        """Move the origin for what is drawn inside, which inherits the style. `turn` is clockwise, in degrees."""
        place = f"translate({x:.1f} {y:.1f})"
        place += (f" scale({scale:.3g})" if scale != 1 else "") + (f" rotate({turn:.0f})" if turn else "")
        self._marks.append(f"<g{_attributes(transform=place, **style)}>")
        yield
        self._marks.append("</g>")

    def svg(self) -> str:
        size = _attributes(width=self.width, height=self.height)
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg"{size} viewBox="0 0 {self.width} {self.height}" role="img"'
                ' stroke-linejoin="round" stroke-linecap="round">',
                self._heading,
                "<defs>",
                *(f'<path id="{name}" d="{outline}"/>' for name, outline in self._glyphs.items()),
                "</defs>",
                f'<rect{size} fill="{PAPER}"/>',
                *self._marks,
                "</svg>\n",
            ]
        )

    def _mark(self, tag: str, /, **attributes: str | float) -> None:
        self._marks.append(f"<{tag}{_attributes(**attributes)}/>")

    def _letter(self, glyph: lettering.Glyph, weight: Weight) -> str:
        name = f"{weight[0]}{glyph.id}"
        self._glyphs[name] = lettering.outline(glyph.id, weight)
        return f'<use href="#{name}" x="{glyph.x}"' + (f' y="{glyph.y}"/>' if glyph.y else "/>")


def _attributes(**attributes: str | float) -> str:
    return "".join(
        f' {name.replace("_", "-")}="{_escaped(value) if isinstance(value, str) else round(value, 2)}"'
        for name, value in attributes.items()
    )


def _escaped(text: str) -> str:
    return escape(_NOT_IN_XML.sub("\ufffd", text))


def series(number: int) -> str:
    """Return the colour of a seat or a side, counting from 1."""
    return SERIES[(number - 1) % len(SERIES)]


def to_png(svg: str) -> bytes:
    """Render a canvas's SVG. Its letters are outlines, so no system font is loaded."""
    # Imported late, since most processes never draw.
    from resvg_py import svg_to_bytes

    return svg_to_bytes(svg_string=svg, skip_system_fonts=True)
