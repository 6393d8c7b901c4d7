"""Keeping the lobby's streams as last read, and reading only the events since."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from typing import Generic, NamedTuple, TypeVar

from cachetools import LRUCache

from rollkeeper.audit.hashchain import first_head
from rollkeeper.engine.events import Event, decode
from rollkeeper.store.database import Connection
from rollkeeper.store.log import read_streams

S = TypeVar("S")


class Folded(NamedTuple, Generic[S]):
    state: S
    version: int
    head: bytes


class StreamCache(ABC, Generic[S]):
    size = 1000

    def __init__(self) -> None:
        self._cache: LRUCache[str, Folded[S]] = LRUCache(self.size)

    @abstractmethod
    def _blank(self, stream: str) -> S: ...

    @abstractmethod
    async def _fold(self, connection: Connection, stream: str, state: S, events: Iterable[Event]) -> S: ...

    def as_last_read(self, stream: str) -> Folded[S]:
        return self._cache.get(stream) or Folded(self._blank(stream), 0, first_head(stream))

    async def load(self, connection: Connection, stream: str) -> Folded[S]:
        return (await self.load_all(connection, [stream]))[stream]

    async def load_all(self, connection: Connection, streams: Collection[str]) -> dict[str, Folded[S]]:
        if not streams:
            return {}
        known = {stream: self.as_last_read(stream) for stream in streams}
        unread = await read_streams(connection, {stream: each.version + 1 for stream, each in known.items()})
        for stream, entries in unread.items():
            if entries:
                events = (decode(entry.data) for entry in entries)
                state = await self._fold(connection, stream, known[stream].state, events)
                known[stream] = Folded(state, entries[-1].version, entries[-1].head)
            # A slower read must not take the cache back in time.
            if known[stream].version >= self.as_last_read(stream).version:
                self._cache[stream] = known[stream]
        return known
