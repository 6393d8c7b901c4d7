"""Loading communities and rooms, and finding the games that a character is in."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Final

from rollkeeper.audit.hashchain import Entry, first_head
from rollkeeper.community.room_state import RoomState, evolve
from rollkeeper.community.state import CharacterState, Community, fold_events
from rollkeeper.engine.events import Event, decode
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog import receipts, words
from rollkeeper.store.eventlog.streams import Folded, StreamCache
from rollkeeper.store.eventlog.tables import Loaded, load_tables
from rollkeeper.streams import community_stream
from rollkeeper.v1.lobby_pb2 import DefaultsSet, FileReplaced

_SETTINGS: Final = (DefaultsSet, FileReplaced)


class Communities(StreamCache[Community]):
    async def of(self, connection: Connection, community: str) -> Community:
        return (await self.load(connection, community_stream(community))).state

    def _blank(self, stream: str) -> Community:
        return Community()

    def _fold(self, state: Community, events: Iterable[Event]) -> Community:
        return fold_events(state, events)

    async def _with_labels(self, connection: Connection, stream: str, state: Community) -> Community:
        return replace(state, labels=(await words.labels_in(connection, [stream]))[stream])

    def _without_labels(self, state: Community) -> Community:
        return replace(state, labels={})


class CommunitySettings(StreamCache[Community]):
    """Communities with only their default options and shared files, which load without reading any character."""

    def _blank(self, stream: str) -> Community:
        return Community()

    def _fold(self, state: Community, events: Iterable[Event]) -> Community:
        return fold_events(state, (event for event in events if isinstance(event.body, _SETTINGS)))

    async def _read(self, connection: Connection, first_versions: Mapping[str, int]) -> dict[str, list[Entry]]:
        # And the last event, whatever it is, so that the next read starts after it.
        query = """
            SELECT version, nonce, data, head FROM events WHERE stream = $1 AND version >= $2
            AND (type = ANY($3::text[]) OR version = (SELECT max(version) FROM events WHERE stream = $1)) ORDER BY 1
        """
        types = [event.DESCRIPTOR.full_name for event in _SETTINGS]
        return {
            stream: [Entry(*row) for row in await connection.fetch(query, stream, first, types)]
            for stream, first in first_versions.items()
        }


async def load_rooms(connection: Connection, streams: Collection[str]) -> dict[str, Folded[RoomState]]:
    """Load rooms from the last event of each type, since an event replaces a whole part of the state."""
    loaded = {stream: Folded(RoomState(), 0, first_head(stream)) for stream in streams}
    query = """
        SELECT stream, version, head, data FROM events JOIN (
            SELECT stream, max(version) AS version FROM events WHERE stream = ANY($1::text[]) GROUP BY stream, type
        ) AS latest USING (stream, version) ORDER BY version
    """
    for stream, version, head, data in await connection.fetch(query, list(streams)) if streams else ():
        loaded[stream] = Folded(evolve(loaded[stream].state, decode(data).body), version, head)
    return loaded


async def games_holding(connection: Connection, character: CharacterState) -> list[str]:
    """Return the games that a character is in, or may be about to be.

    Each game is asked directly, so a character is free from the moment that its game lets it go.
    """
    if not character.reserved:
        return []
    # Receipts first: a game that has answered an entry already shows it, so nothing falls between the two reads.
    answered = await receipts.find(connection, [key for keys in character.reserved.values() for key in keys])
    tables = await load_tables(connection, character.reserved, "snapshots")
    return [
        code
        for code, unsettled in character.reserved.items()
        if unsettled - answered.keys() or _holds(tables[code], character.latest.id)
    ]


def _holds(loaded: Loaded, character: str) -> bool:
    table, part = loaded.table, loaded.game.in_campaign
    seats = [number for number in table.numbers if table.seat(number).character == character]
    if table.over or not seats:
        return False
    # A game whose rules are broken keeps its characters until it is aborted.
    return part is None or (part.holds is not None and part.holds(table, seats[0]))
