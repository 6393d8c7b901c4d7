"""The table as a picture and as text."""

from typing import Any, Final

from rollkeeper.engine import Board
from rollkeeper.games.warband.board import clicks, picture, text

BOARD: Final[Board[Any]] = Board(
    svg=picture.draw, text=text.write, is_news=lambda table: table.phase.name != "armies", clicks=clicks.clicks
)
