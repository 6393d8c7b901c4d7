"""The rolls that a room makes outside any game. They are kept as a table without seats, and audited as one."""

from dataclasses import replace
from typing import Final

from rollkeeper.engine.game import Game
from rollkeeper.engine.null_game import NULL_GAME

ROOM_DICE: Final[Game[None]] = replace(
    NULL_GAME, id="room-dice", title="A room's dice", rules_version=1, hostable=False, by_hand=True
)
