"""Drawing a game's board, as SVG and as text. Any thread may call these.

The names here are for outside games too: see docs/adding-a-game.md.
"""

from rollkeeper.engine.clicks import Box, Clicks, Target, Tool, Zone
from rollkeeper.pictures.canvas import Canvas
from rollkeeper.pictures.captions import (
    BANNER_HEIGHT,
    MARGIN,
    draw_banner,
    drawn_name,
    drawn_outcome,
    outcome,
    seat_names,
)
from rollkeeper.pictures.colours import FAINT, GOLD, INK, MUTED, WHITE, series
from rollkeeper.pictures.lettering import fit, legible, measure
from rollkeeper.pictures.lines import LONGEST_LINE, flowed

__all__ = [
    "BANNER_HEIGHT",
    "FAINT",
    "GOLD",
    "INK",
    "LONGEST_LINE",
    "MARGIN",
    "MUTED",
    "WHITE",
    "Box",
    "Canvas",
    "Clicks",
    "Target",
    "Tool",
    "Zone",
    "draw_banner",
    "drawn_name",
    "drawn_outcome",
    "fit",
    "flowed",
    "legible",
    "measure",
    "outcome",
    "seat_names",
    "series",
]
