"""Deciding commands on the streams of rooms and communities."""

from collections.abc import Collection
from typing import TypeAlias

from rollkeeper.community.room_state import RoomState
from rollkeeper.community.state import Community
from rollkeeper.engine.decision import Decision
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.decider import Stream
from rollkeeper.store.read_models.communities import Communities, load_rooms
from rollkeeper.streams import room_stream
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper_lobby.draft import malformed

State: TypeAlias = Community | RoomState


class Lobby:
    def __init__(self, communities: Communities) -> None:
        self._communities = communities

    async def load(self, connection: Connection, streams: Collection[str]) -> dict[str, Stream[State]]:
        found = await load_rooms(connection, [stream for stream in streams if stream.startswith(room_stream(""))])
        loaded: dict[str, Stream[State]] = {name: Stream(*room) for name, room in found.items()}
        for stream in set(streams) - loaded.keys():
            loaded[stream] = Stream(*await self._communities.load(connection, stream))
        return loaded

    async def decide(
        self, connection: Connection, stream: Stream[State], command: Command, now: int
    ) -> Decision[State]:
        return Decision(stream.state, malformed().reply())
