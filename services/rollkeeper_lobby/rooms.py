"""Loading rooms' streams."""

from collections.abc import Collection

from rollkeeper.audit.hashchain import first_head
from rollkeeper.community.room_state import RoomState, evolve
from rollkeeper.engine.events import decode
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.decider import Stream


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
