"""All of a drill's players, from their first game to their last questions."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from itertools import count, cycle
from random import Random
from typing import Any, Final

from rollkeeper.client import Client, NotFound
from rollkeeper.messages import plain
from rollkeeper.store.directory import adapters
from rollkeeper_drill.cluster.cluster import TestCluster
from rollkeeper_drill.play.adapter import Adapter
from rollkeeper_drill.play.probes import Probes
from rollkeeper_drill.play.room import Room, Stuck
from rollkeeper_drill.play.tables import OPENINGS, keep_playing, make_characters
from rollkeeper_drill.record import Record
from rollkeeper_drill.waiting import until

# Whether each reports watermarks. The last is the probes' own, so it is never away.
_ADAPTERS: Final = {"east": True, "west": True, "vouched": False, "probes": False}


class Crowd:
    def __init__(self, record: Record, every_adapter: Sequence[Adapter], witness: Adapter) -> None:
        self.record = record
        self.adapters = every_adapter
        # It plays through rollbacks, so its record is its own, and is not held against the log.
        self.witness = witness
        self.probes = Probes(every_adapter[-1])
        # Why any room had to give up.
        self.stuck: list[str] = []
        self._finishing = asyncio.Event()
        self._playing: list[asyncio.Task[None]] = []
        self._numbers = count(1)
        self._rooms: list[Room] = []

    def new_room(self, adapter: Adapter, community: str = "") -> Room:
        number = next(self._numbers)
        self._rooms.append(Room(adapter, community or f"{adapter.name}-{number}", f"room-{number}"))
        return self._rooms[-1]

    def meanwhile(self, play: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """`finish` waits for it."""
        self._playing.append(asyncio.create_task(self._noting_if_stuck(play)))
        return self._playing[-1]

    async def begin(self, games: Sequence[str], random: Random) -> None:
        """Opens a room for each of these games."""
        forum, turns = self.new_room(self.adapters[0]), cycle(self.adapters[:-1])
        await asyncio.gather(self.probes.open(), make_characters(forum))
        for game in games:
            room = self.new_room(forum.adapter, forum.community) if game == "scheme" else self.new_room(next(turns))
            self.meanwhile(keep_playing(room, OPENINGS[game], self._finishing, Random(random.random())))

    async def finish(self) -> None:
        self._finishing.set()
        self.meanwhile(self.probes.close())
        await asyncio.gather(*self._playing)

    async def stop(self) -> None:
        for task in self._playing:
            task.cancel()
        await asyncio.gather(*self._playing, return_exceptions=True)

    async def hear_the_rest(self) -> None:
        async def hear(adapter: Adapter) -> None:
            end = await adapter.ask(Client.feed_end)
            await until(lambda: adapter.heard_through >= end)

        await asyncio.gather(*map(hear, self.adapters))

    async def fetch_bundles(self) -> None:
        codes = iter(self.record.games)

        async def fetch(adapter: Adapter) -> None:
            for code in codes:
                with suppress(NotFound):
                    self.record.bundles[code] = await adapter.ask(partial(Client.export, code=code))

        await asyncio.gather(*map(fetch, self.adapters))

    async def ask_for_wallets(self) -> None:
        """Of everyone who has joined a game."""
        rooms = {room.community: room for room in self._rooms}
        joined = {(each.request.community, each.request.name) for each in self.record.sent if each.effect == "join"}

        async def ask(room: Room, name: str) -> None:
            request = room.request(name, "wallet")
            reply = await room.adapter.ask(lambda client: client.send(request))
            self.record.wallets[request.account] = plain(reply.message.spans, 0)

        await asyncio.gather(*(ask(rooms[community], name) for community, name in joined if community in rooms))

    async def _noting_if_stuck(self, play: Coroutine[Any, Any, None]) -> None:
        try:
            await play
        except Stuck as cause:
            self.stuck.append(str(cause))


@asynccontextmanager
async def gathered(cluster: TestCluster) -> AsyncIterator[Crowd]:
    """Its adapters and communities are new, so one rig can serve several drills."""
    record, drill = Record(), secrets.token_hex(2)
    async with AsyncExitStack() as resources:

        async def connect(role: str, record: Record, reports_watermarks: bool) -> Adapter:
            name = f"{role}-{drill}"
            token = await cluster.stack.token(adapters.Adapter(name, name, None, reports_watermarks))
            clients = [await resources.enter_async_context(Client(address, token)) for address in cluster.gateways]
            return Adapter(name, clients, record, reports_watermarks=reports_watermarks)

        every_adapter = [await connect(role, record, reports) for role, reports in _ADAPTERS.items()]
        crowd = Crowd(record, every_adapter, await connect("witness", Record(), False))
        async with asyncio.TaskGroup() as group:
            running = [group.create_task(adapter.run()) for adapter in (*every_adapter, crowd.witness)]
            try:
                yield crowd
            finally:
                await crowd.stop()
                for task in running:
                    task.cancel()
