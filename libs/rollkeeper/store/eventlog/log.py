"""The event log: appending behind a fence, and reading by stream or from a checkpoint."""

import zlib
from collections.abc import Collection, Mapping, Sequence
from typing import Final, Literal, NamedTuple, TypeAlias

import asyncpg

from rollkeeper.audit.hashchain import Entry
from rollkeeper.store.database import Connection, columns

PARTITIONS: Final = 64
# The types of the events that have an index, and a wake-up, of their own.
PAID: Final = "rollkeeper.v1.Paid"
VOIDED: Final = "rollkeeper.v1.GameVoided"
REMOVING: Final = ("rollkeeper.v1.StaffActed", "rollkeeper.v1.PersonForgotten")

# Named after the service that writes it.
Log: TypeAlias = Literal["resolver", "lobby"]


class Head(NamedTuple):
    position: int
    fence: int


class Stored(NamedTuple):
    partition: int
    position: int
    stream: str
    version: int
    type: str
    ends_command: bool
    nonce: bytes
    data: bytes
    head: bytes


class Stretch(NamedTuple):
    """The positions above `after`, up to and including `through`."""

    partition: int
    after: int
    through: int


class Fenced(Exception):
    """Another writer has been at this partition, or the epoch has ended, so whatever was decided may be stale."""


_HIGHEST_VERSION: Final = 2**31 - 1
_COLUMNS = ", ".join(f"e.{name}" for name in Stored._fields)
# A stale fence becomes NULL, which fails the whole statement. Counting the moved heads makes the inserts wait for them.
_APPEND: Final = f"""
    WITH moved AS (
        UPDATE heads SET position = new.position, fence = CASE
            WHEN heads.fence = new.fence - 1
             AND (SELECT $2::bytea = '' OR EXISTS (SELECT FROM epoch WHERE id = $2 AND is_unbroken(epoch)))
            THEN new.fence END
        FROM unnest($3::smallint[], $4::bigint[], $5::bigint[]) AS new (partition, position, fence)
        WHERE log = $1 AND heads.partition = new.partition
        RETURNING true
    ), kept AS (
        INSERT INTO receipts (key, answer)
        SELECT * FROM unnest($6::bytea[], $7::bytea[]) WHERE (SELECT count(*) FROM moved) > 0
    ), added AS (
        INSERT INTO events (log, {", ".join(Stored._fields)})
        SELECT $1, * FROM unnest($8::smallint[], $9::bigint[], $10::text[], $11::integer[], $12::text[],
                                 $13::boolean[], $14::bytea[], $15::bytea[], $16::bytea[])
        WHERE (SELECT count(*) FROM moved) > 0
    )
    SELECT 'appended'
"""


def partition_of(stream: str) -> int:
    return zlib.crc32(stream.encode()) % PARTITIONS


async def read_heads(connection: Connection, log: Log) -> dict[int, Head]:
    rows = await connection.fetch("SELECT partition, position, fence FROM heads WHERE log = $1", log)
    return {partition: Head(position, fence) for partition, position, fence in rows}


async def append(
    connection: Connection,
    log: Log,
    epoch: bytes,
    heads: Mapping[int, Head],
    events: Sequence[Stored],
    receipts: Mapping[bytes, bytes],
) -> None:
    """Set the heads, and add the events and receipts, in one statement that needs no transaction around it.

    Each fence must be one past the stored one, and any epoch still running. A receipt's key that exists fails it too,
    so only one copy of a command commits.
    """
    try:
        await connection.execute(
            _APPEND,
            log,
            epoch,
            *columns((partition, *head) for partition, head in sorted(heads.items())),
            list(receipts),
            list(receipts.values()),
            *(columns(events) or [()] * len(Stored._fields)),
        )
    except asyncpg.NotNullViolationError as error:
        raise Fenced(f"a {log} partition is past the expected fence") from error


async def read_streams(
    connection: Connection, first_versions: Mapping[str, int], last_versions: Mapping[str, int] | None = None
) -> dict[str, list[Entry]]:
    """Read each stream from its first version to its last, or else to its end, in one query."""
    streams: dict[str, list[Entry]] = {stream: [] for stream in first_versions}
    rows = await connection.fetch(
        """
        SELECT e.* FROM unnest($1::text[], $2::integer[], $3::integer[]) AS wanted (stream, first, last),
        LATERAL (SELECT stream, version, nonce, data, head FROM events
                 WHERE stream = wanted.stream AND version BETWEEN wanted.first AND wanted.last ORDER BY version) AS e
        ORDER BY e.stream, e.version
        """,
        list(first_versions),
        list(first_versions.values()),
        [last_versions[stream] if last_versions else _HIGHEST_VERSION for stream in first_versions],
    )
    for stream, *entry in rows:
        streams[stream].append(Entry(*entry))
    return streams


async def read_last(connection: Connection, streams: Collection[str]) -> dict[str, Stored]:
    rows = await connection.fetch(
        f"""
        SELECT {_COLUMNS} FROM unnest($1::text[]) AS wanted (stream),
        LATERAL (SELECT * FROM events WHERE stream = wanted.stream ORDER BY version DESC LIMIT 1) AS e
        """,
        list(streams),
    )
    return {row["stream"]: Stored(*row) for row in rows}


async def read_stretches(connection: Connection, log: Log, stretches: Sequence[Stretch], about: int) -> list[Stored]:
    """Read the start of each stretch, `about` so many events in all, in whole commands and in order."""
    rows = await connection.fetch(
        f"""
        SELECT {_COLUMNS}
        FROM unnest($2::smallint[], $3::bigint[], $4::bigint[]) AS s (partition, after, through),
        LATERAL (SELECT position FROM events
                 WHERE log = $1 AND partition = s.partition AND position >= least(s.after + $5, s.through)
                   AND ends_command ORDER BY position LIMIT 1) AS stop,
        LATERAL (SELECT * FROM events
                 WHERE log = $1 AND partition = s.partition AND position > s.after AND position <= stop.position
                 ORDER BY position) AS e
        ORDER BY e.partition, e.position
        """,
        log,
        *columns(stretches),
        max(1, about // len(stretches)),
    )
    return list(map(Stored._make, rows))


async def read_paid(connection: Connection, stream: str) -> list[bytes]:
    """Return a game's `Paid` event, if it has one."""
    return [
        row[0]
        for row in await connection.fetch("SELECT data FROM events WHERE stream = $1 AND type = $2", stream, PAID)
    ]


async def read_unread_of_types(
    connection: Connection, reader: str, log: Log, types: Sequence[str], each_partition: int
) -> list[Stored]:
    """Return the first events of these types past the reader's checkpoints. A partial index must cover the types."""
    rows = await connection.fetch(
        f"""
        SELECT {_COLUMNS} FROM checkpoints c,
        LATERAL (SELECT * FROM events WHERE type IN ({", ".join(map(repr, types))})
                 AND partition = c.partition AND position > c.position
                 ORDER BY position LIMIT $2) AS e
        WHERE c.reader = $1 AND c.log = $3 ORDER BY e.partition, e.position
        """,
        reader,
        each_partition,
        log,
    )
    return list(map(Stored._make, rows))


async def restored_at(connection: Connection) -> int:
    """Return when the database was last restored from a backup, or 0."""
    at: int = await connection.fetchval("SELECT restored_at FROM installation")
    return at
