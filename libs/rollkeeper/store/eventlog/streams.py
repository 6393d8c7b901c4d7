"""Keeping the lobby's streams as last read, and reading only the events since."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from typing import Generic, NamedTuple, TypeVar

from cachetools import LRUCache

from rollkeeper.audit.hashchain import Entry, first_head
from rollkeeper.engine.events import Event, decode
from rollkeeper.runtime.turns import slices
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.log import read_streams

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
    def _fold(self, state: S, events: Iterable[Event]) -> S: ...

    async def _with_labels(self, connection: Connection, stream: str, state: S) -> S:
        """Add to a state what its events cite from the erasable tables."""
        return state

    async def _read(self, connection: Connection, first_versions: Mapping[str, int]) -> dict[str, list[Entry]]:
        return await read_streams(connection, first_versions)

    def as_last_read(self, stream: str) -> Folded[S]:
        return self._cache.get(stream) or Folded(self._blank(stream), 0, first_head(stream))

    async def load(self, connection: Connection, stream: str) -> Folded[S]:
        return (await self.load_all(connection, [stream]))[stream]

    async def load_all(self, connection: Connection, streams: Collection[str]) -> dict[str, Folded[S]]:
        if not streams:
            return {}
        known = {stream: self.as_last_read(stream) for stream in streams}
        unread = await self._read(connection, {stream: each.version + 1 for stream, each in known.items()})
        for stream, entries in unread.items():
            if entries:
                state = known[stream].state
                async for some in slices(entries):
                    state = self._fold(state, (decode(entry.data) for entry in some))
                state = await self._with_labels(connection, stream, state)
                known[stream] = Folded(state, entries[-1].version, entries[-1].head)
            # A slower read must not take the cache back in time.
            if known[stream].version >= self.as_last_read(stream).version:
                self._cache[stream] = known[stream]
        return known
