"""A player's figure and its clothing, drawn about the middle of a square 64 wide."""

from typing import NamedTuple

from rollkeeper.pictures import INK, WHITE, Canvas, series
from rollkeeper.v1.shop_pb2 import Clothing

_ROBE = "M-17 28C-17 12-14 1-7-2H7C14 1 17 12 17 28Z"
_FACE = "#ffe9c7"


class _Garment(NamedTuple):
    # In the clothing's colour.
    cloth: str
    # White details.
    trim: str = ""


_GARMENTS = {
    Clothing.SHAPE_CAP: _Garment("M-12-16C-13-32 11-32 12-20L24-19Q25-15 21-15Z", "M-3-24h5v4h-5Z"),
    Clothing.SHAPE_TOP_HAT: _Garment("M-17-17V-21H-10L-11-37H11L10-21H17V-17Z", "M-9-25H9V-22H-9Z"),
    Clothing.SHAPE_CROWN: _Garment("M-12-18L-15-33L-7-26L0-36L7-26L15-33L12-18Z", "M0-26l2.5 3-2.5 3-2.5-3Z"),
    Clothing.SHAPE_BOW: _Garment("M4-23L-9-35Q-17-26-12-17ZL21-30Q25-19 17-12Z", "M4-26l3 3-3 3-3-3Z"),
    Clothing.SHAPE_SCARF: _Garment("M-12-4Q0 1 12-4L25-7L28 1L13 3Q0 9-13 3ZM13 3L23 12L17 16L9 5Z"),
    Clothing.SHAPE_BOW_TIE: _Garment("M0 1L-15-6V8L15-6V8Z", "M0-1.5l2.5 2.5-2.5 2.5-2.5-2.5Z"),
    Clothing.SHAPE_GLASSES: _Garment(
        "M0-12A7 7 0 0 0-14-12A7 7 0 0 0 0-12A7 7 0 0 1 14-12A7 7 0 0 1 0-12Z",
        "M-3-12A4 4 0 0 0-11-12A4 4 0 0 0-3-12ZM3-12A4 4 0 0 1 11-12A4 4 0 0 1 3-12Z",
    ),
    Clothing.SHAPE_CAPE: _Garment("M-8-2L-17-12L-14-1Q-25 8-29 27L-17 24H17L29 27Q25 8 14-1L17-12L8-2Z"),
}


def draw_figure(canvas: Canvas, x: float, y: float, size: float, seat: int, wearing: Clothing) -> None:
    with canvas.at(x, y, size / 64):
        if wearing.shape == Clothing.SHAPE_CAPE:
            _draw_clothing(canvas, wearing)
        canvas.path(_ROBE, fill=series(seat), stroke=INK, stroke_width=1.5)
        canvas.circle(0, -12, 12, fill=_FACE, stroke=INK, stroke_width=1.5)
        if wearing.shape != Clothing.SHAPE_CAPE:
            _draw_clothing(canvas, wearing)
        canvas.path("M-6.5-14h3v4.5h-3ZM3.5-14h3v4.5h-3Z", fill=INK)
        canvas.text(0, 16, str(seat), 25, weight="bold", fill=WHITE, anchor="middle")


def _draw_clothing(canvas: Canvas, wearing: Clothing) -> None:
    if garment := _GARMENTS.get(wearing.shape):
        canvas.path(garment.cloth, fill=f"#{wearing.colour:06x}", stroke=INK, stroke_width=1.5)
        if garment.trim:
            canvas.path(garment.trim, fill=WHITE)
