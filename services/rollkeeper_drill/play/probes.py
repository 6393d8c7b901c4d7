"""Standing games and communities, one on each queue, which tell when every command can be answered again."""

import asyncio
from itertools import count

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.store.eventlog.log import partition_of
from rollkeeper.streams import community_stream
from rollkeeper_drill.cluster.cluster import REPLICAS
from rollkeeper_drill.play.adapter import Adapter
from rollkeeper_drill.play.room import HOST, Room


class Probes:
    def __init__(self, adapter: Adapter) -> None:
        self._adapter = adapter
        self._games: dict[int, tuple[Room, str]] = {}
        self._communities: dict[int, Room] = {}

    async def open(self) -> None:
        for number in count():
            room = Room(self._adapter, f"{self._adapter.name}-{number}", "probe")
            self._communities.setdefault(_queue_of(community_stream(room.community)), room)
            if len(self._games) < REPLICAS:
                code = await room.start("hunger-games round_time=24h", 3)
                if self._games.setdefault(_queue_of(game_stream(code)), (room, code))[1] != code:
                    await room.insist(HOST, "abort", "abort", code)
            if len(self._games) == len(self._communities) == REPLICAS:
                return

    async def close(self) -> None:
        await asyncio.gather(*(room.insist(HOST, "abort", "abort", code) for room, code in self._games.values()))

    async def resolvers_answer(self) -> None:
        await asyncio.gather(*(room.say("P1", "attack P2", "order", code, 1) for room, code in self._games.values()))

    async def lobbies_answer(self) -> None:
        rooms = self._communities.values()
        await asyncio.gather(*(room.say(HOST, "defaults classic early=yes", "DefaultsSet") for room in rooms))

    async def all_answer(self) -> None:
        await asyncio.gather(self.resolvers_answer(), self.lobbies_answer())


def _queue_of(stream: str) -> int:
    return partition_of(stream) % REPLICAS
