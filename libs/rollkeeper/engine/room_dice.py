"""The rolls that a room makes outside any game. They are kept as a table without seats, and audited as one."""

from dataclasses import replace
from typing import Final

from rollkeeper.engine.game import Game
from rollkeeper.engine.null_game import INERT

ROOM_DICE: Final[Game[None]] = replace(
    INERT, id="room-dice", title="A room's dice", rules_version=1, hostable=False, by_hand=True
)
