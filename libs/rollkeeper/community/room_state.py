"""The state of a room's stream: the game that last took it, its dice and its host queue."""

from dataclasses import dataclass, field, replace
from typing import Final

from google.protobuf.message import Message as Proto

from rollkeeper.commands.facts import Fact
from rollkeeper.v1.lobby_pb2 import GameFollowed, GameHosted, QueueChanged, RoomDiceOpened


@dataclass(frozen=True, slots=True)
class RoomState:
    code: str = ""
    # Set if the room only follows that game. See Follow, in table.proto.
    claim: int = 0
    # The code of the room's own dice.
    dice: str = ""
    # Never changed in place.
    queue: QueueChanged = field(default_factory=QueueChanged)


IS_TAKEN: Final = Fact[[str, RoomState], bool]("Whether the room with this id has a game that has not ended.")


def evolve(room: RoomState, event: Proto) -> RoomState:
    match event:
        case GameHosted():
            return replace(room, code=event.open.code, claim=0)
        case GameFollowed():
            return replace(room, code=event.code, claim=event.follow.claim)
        case RoomDiceOpened():
            return replace(room, dice=event.open.code)
        case QueueChanged():
            return replace(room, queue=event)
    return room
