"""How far each reader has got in a log."""

from collections.abc import Iterable

from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.log import Log, Stored, Stretch

PROJECTOR = "projector"

_UNREAD = """
    SELECT c.partition, c.position, h.position FROM checkpoints c,
    LATERAL (SELECT position FROM heads WHERE log = c.log AND partition = c.partition LIMIT 1) AS h
    WHERE c.reader = $1 AND c.log = $2 AND c.position < h.position
"""
_TAKE = f"""
    WITH claimed (partition, after, through) AS ({_UNREAD} FOR UPDATE OF c SKIP LOCKED), taken AS (
        UPDATE checkpoints c SET position = CASE WHEN through <= after + share THEN through ELSE (
            SELECT position FROM events
            WHERE log = $2 AND partition = claimed.partition AND position >= after + share AND ends_command
            ORDER BY position LIMIT 1) END
        FROM claimed, (SELECT greatest($3 / nullif(count(*), 0), 1) AS share FROM claimed) AS each
        WHERE reader = $1 AND log = $2 AND c.partition = claimed.partition
        RETURNING claimed.*, c.position AS stop
    )
    SELECT stop < through, e.* FROM taken, LATERAL (
        SELECT {", ".join(Stored._fields)} FROM events
        WHERE log = $2 AND partition = taken.partition AND position > after AND position <= stop OFFSET 0) AS e
    ORDER BY e.partition, e.position
"""


async def register(connection: Connection, reader: str, log: Log) -> None:
    await connection.execute(
        """
        INSERT INTO checkpoints (reader, log, partition) SELECT $1, log, partition FROM heads WHERE log = $2
        ORDER BY partition ON CONFLICT DO NOTHING
        """,
        reader,
        log,
    )


async def unread(connection: Connection, reader: str, log: Log) -> list[Stretch]:
    return [Stretch(*row) for row in await connection.fetch(_UNREAD, reader, log)]


async def take_unread(connection: Connection, reader: str, log: Log, about: int) -> tuple[list[Stored], bool]:
    """Read `about` so many events, in whole commands and in order, and say whether more are waiting.

    The checkpoints move past them, and are locked until the transaction ends. It skips any that another replica holds.
    """
    rows = await connection.fetch(_TAKE, reader, log, about)
    return [Stored._make(row[1:]) for row in rows], any(row[0] for row in rows)


async def positions(connection: Connection, reader: str, log: Log, *, lock: bool = False) -> dict[int, int]:
    query = "SELECT partition, position FROM checkpoints WHERE reader = $1 AND log = $2 ORDER BY partition"
    rows = await connection.fetch(query + (" FOR UPDATE" if lock else ""), reader, log)
    return {row[0]: row[1] for row in rows}


async def ends(connection: Connection) -> list[tuple[Log, int, int]]:
    """Return the last position of each partition of every log."""
    return [(row[0], row[1], row[2]) for row in await connection.fetch("SELECT log, partition, position FROM heads")]


async def has_reached(connection: Connection, reader: str, wanted: Iterable[tuple[Log, int, int]]) -> bool:
    rows = await connection.fetch("SELECT log, partition, position FROM checkpoints WHERE reader = $1", reader)
    reached = {(row[0], row[1]): row[2] for row in rows}
    return all(reached.get((log, partition), 0) >= position for log, partition, position in wanted)


async def move_past(connection: Connection, reader: str, log: Log, events: Iterable[Stored]) -> None:
    reached = {event.partition: event.position for event in events}
    await connection.execute(
        """
        UPDATE checkpoints c SET position = new.position
        FROM unnest($3::smallint[], $4::bigint[]) AS new (partition, position)
        WHERE reader = $1 AND log = $2 AND c.partition = new.partition AND c.position < new.position
        """,
        reader,
        log,
        list(reached),
        list(reached.values()),
    )
