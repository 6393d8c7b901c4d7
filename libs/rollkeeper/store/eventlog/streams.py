"""Keeping the lobby's streams as last read, and reading only the events since.

A cold load starts from a snapshot, which whoever last read enough new events has saved.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from typing import Final, Generic

from cachetools import LRUCache

from rollkeeper.audit.hashchain import Entry, first_head
from rollkeeper.engine.events import Event, decode
from rollkeeper.runtime.turns import slices
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog import stream_snapshots
from rollkeeper.store.eventlog.log import read_streams
from rollkeeper.store.eventlog.stream_snapshots import Folded, S

__all__ = ["Folded", "StreamCache"]

# A snapshot is saved after this many events. A large event counts as several.
SNAPSHOT_EVERY: Final = 200
_BYTES_AN_EVENT: Final = 500


class StreamCache(ABC, Generic[S]):
    size = 1000

    def __init__(self) -> None:
        self._cache: LRUCache[str, Folded[S]] = LRUCache(self.size)
        # How many events have been read since the last snapshot.
        self._unsaved: LRUCache[str, int] = LRUCache(self.size)

    @abstractmethod
    def _blank(self, stream: str) -> S: ...

    @abstractmethod
    def _fold(self, state: S, events: Iterable[Event]) -> S: ...

    async def _with_labels(self, connection: Connection, stream: str, state: S) -> S:
        """Add to a state what its events cite from the erasable tables."""
        return state

    def _without_labels(self, state: S) -> S:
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
        cold = [stream for stream in streams if stream not in self._cache]
        kind = type(self).__name__
        restored = await stream_snapshots.load(connection, kind, type(known[cold[0]].state), cold) if cold else {}
        known |= restored
        unread = await self._read(connection, {stream: each.version + 1 for stream, each in known.items()})
        for stream, entries in unread.items():
            if entries or stream in restored:
                known[stream] = await self._advance(connection, stream, known[stream], entries)
            # A slower read must not take the cache back in time.
            if known[stream].version >= self.as_last_read(stream).version:
                self._cache[stream] = known[stream]
            # A caller's transaction may be read-only, and would keep the row locked.
            if self._unsaved.get(stream, 0) >= SNAPSHOT_EVERY and not connection.is_in_transaction():
                del self._unsaved[stream]
                bare = known[stream]._replace(state=self._without_labels(known[stream].state))
                await stream_snapshots.save(connection, kind, stream, bare)
        return known

    async def _advance(self, connection: Connection, stream: str, old: Folded[S], entries: list[Entry]) -> Folded[S]:
        state, version, head = old
        async for some in slices(entries):
            state = self._fold(state, (decode(entry.data) for entry in some))
            version, head = some[-1].version, some[-1].head
        read = version - old.version + sum(len(entry.data) for entry in entries) // _BYTES_AN_EVENT
        self._unsaved[stream] = self._unsaved.get(stream, 0) + read
        return Folded(await self._with_labels(connection, stream, state), version, head)
