"""A room's state: the game that last took it, its dice and its host queue."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from google.protobuf.message import Message as Proto

from rollkeeper.audit.hashchain import first_head
from rollkeeper.engine.events import decode
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.decider import Stream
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


async def load(connection: Connection, streams: Collection[str]) -> dict[str, Stream[RoomState]]:
    """Each event replaces a whole part of the state, so only the last of each type is read."""
    loaded = {stream: Stream(RoomState(), 0, first_head(stream)) for stream in streams}
    query = """
        SELECT stream, version, head, data FROM events JOIN (
            SELECT stream, max(version) AS version FROM events WHERE stream = ANY($1::text[]) GROUP BY stream, type
        ) AS latest USING (stream, version) ORDER BY version
    """
    for stream, version, head, data in await connection.fetch(query, list(streams)) if streams else ():
        loaded[stream] = Stream(evolve(loaded[stream].state, decode(data).body), version, head)
    return loaded
