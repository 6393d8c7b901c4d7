"""Caching the timelines of the games that are being watched."""

import asyncio
from functools import partial
from typing import Final
from weakref import WeakValueDictionary

from cachetools import LRUCache

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.audit.timeline import Timeline
from rollkeeper.engine.events import Event, decode
from rollkeeper.engine.null_game import NULL_GAME
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.turns import Turns
from rollkeeper.store.database import Database
from rollkeeper.store.eventlog.log import read_streams
from rollkeeper.store.eventlog.tables import unopened
from rollkeeper.store.read_models import queries

_MOMENTS_KEPT: Final = 30_000


class Timelines:
    """A cache of timelines. They cite names by id, so it holds nobody's name."""

    def __init__(self) -> None:
        self._kept: LRUCache[str, Timeline] = LRUCache(_MOMENTS_KEPT, lambda t: min(len(t.moments) + 1, _MOMENTS_KEPT))
        self._games: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._narrating = Turns(2)

    async def load(self, database: Database, code: str) -> Timeline:
        # Many who open one link at once wait for one telling.
        async with self._games.setdefault(code, asyncio.Lock()):
            if known := self._kept.get(code):
                return await self._bring_up_to_date(database, code, known)
            # A whole game may take seconds, during which its thread competes for the GIL.
            listing = await database.run(partial(queries.find_game, code=code))
            async with self._narrating.turn(listing.community if listing else ""):
                return await self._bring_up_to_date(database, code, None)

    async def _bring_up_to_date(self, database: Database, code: str, known: Timeline | None) -> Timeline:
        try:
            timeline = await _extended(database, code, known)
        except _NarrationFailed:
            log.exception("a game is replayed without its rules", game=code)
            timeline = await _extended(database, code, Timeline(NULL_GAME, NULL_GAME.new_table()))
        self._kept[code] = timeline
        return timeline


class _NarrationFailed(Exception):
    """The game's own code raised."""


async def _extended(database: Database, code: str, timeline: Timeline | None) -> Timeline:
    async with database.connection() as connection:
        (entries,) = (
            await read_streams(connection, {game_stream(code): timeline.events + 1 if timeline else 1})
        ).values()
    timeline = timeline or Timeline(*unopened(code, entries[0].data)[:2])
    return await asyncio.to_thread(_tell, timeline, [entry.data for entry in entries]) if entries else timeline


def _tell(timeline: Timeline, stored: list[bytes]) -> Timeline:
    events: list[Event] = list(map(decode, stored))
    try:
        return timeline.with_events(events)
    except Exception as error:
        raise _NarrationFailed from error
