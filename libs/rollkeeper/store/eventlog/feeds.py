"""Each adapter's outbox: its messages in order, and its readers' cursors. Positions skip only between epochs."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from rollkeeper.store.database import Connection, add_rows, columns
from rollkeeper.store.eventlog.wakeups import wake


class Outgoing(NamedTuple):
    adapter: str
    code: str
    version: int
    part: int
    community: str
    recipient: str
    to_room: bool
    message: bytes
    # The rest is for a game's messages. gateway.proto explains it, under Delivery and Team.
    game_over: bool = False
    # A room's id.
    home: str = ""
    team: str = ""
    # People's ids, parted by spaces.
    members: str = ""
    talk: str = ""
    said_in_channel: bool = False


class Parked(NamedTuple):
    adapter: str
    reason: str
    messages: int
    latest: int


async def post(connection: Connection, messages: Sequence[Outgoing]) -> None:
    """Append to feeds, locking each feed's row until the transaction ends, so positions become visible in order."""
    counts = Counter(message.adapter for message in messages)
    rows = await connection.fetch(
        """
        WITH floor (at) AS (SELECT coalesce(max(feed_floor), 0) FROM epoch)
        INSERT INTO feeds SELECT adapter, at + n FROM unnest($1::text[], $2::bigint[]) AS new (adapter, n), floor
        ON CONFLICT (adapter) DO UPDATE SET position = excluded.position + greatest(feeds.position - (TABLE floor), 0)
        RETURNING adapter, position
        """,
        *columns(sorted(counts.items())),
    )
    positions = {adapter: iter(range(end - counts[adapter] + 1, end + 1)) for adapter, end in rows}
    placed = [(next(positions[message.adapter]), *message) for message in messages]
    await add_rows(connection, "feed_messages", ("position", *Outgoing._fields), placed)


async def end_of(connection: Connection, adapter: str) -> int:
    return await connection.fetchval("SELECT position FROM feeds WHERE adapter = $1", adapter) or 0


async def purged_through(connection: Connection, adapter: str) -> int:
    """Return the position before the oldest message that is still kept."""
    query = """
        SELECT coalesce((SELECT min(position) - 1 FROM feed_messages WHERE adapter = $1),
                        (SELECT position FROM feeds WHERE adapter = $1))
    """
    return await connection.fetchval(query, adapter) or 0


async def cursor_of(connection: Connection, adapter: str, reader: str) -> int | None:
    query = "SELECT position FROM feed_cursors WHERE adapter = $1 AND reader = $2"
    position: int | None = await connection.fetchval(query, adapter, _hashed(reader))
    return position


async def move_cursor(connection: Connection, adapter: str, reader: str, position: int) -> None:
    """Move a cursor forward, but never past the end."""
    await connection.execute(
        """
        INSERT INTO feed_cursors AS c
        VALUES ($1, $2, least($3, coalesce((SELECT position FROM feeds WHERE adapter = $1), 0)), $4)
        ON CONFLICT (adapter, reader) DO UPDATE SET position = greatest(c.position, excluded.position)
        """,
        adapter,
        _hashed(reader),
        position,
        _hashed(reader.rpartition("\n")[2]),
    )


async def acknowledge(connection: Connection, adapter: str, reader: str, position: int) -> None:
    """Advance a reader's cursor. It creates none for a named reader, since `forget me` may have erased it."""
    if not reader:
        await move_cursor(connection, adapter, reader, position)
        return
    async with connection.transaction():
        query = "SELECT true FROM feed_cursors WHERE adapter = $1 AND reader = $2 FOR UPDATE"
        if await connection.fetchval(query, adapter, _hashed(reader)):
            await move_cursor(connection, adapter, reader, position)


async def erase_cursors(connection: Connection, platform: str, accounts: Collection[str]) -> None:
    query = """
        DELETE FROM feed_cursors USING adapters a
        WHERE a.name = adapter AND a.platform = $1 AND account = ANY($2::bytea[])
    """
    await connection.execute(query, platform, [_hashed(account) for account in accounts])


async def park(connection: Connection, adapter: str, reasons: Mapping[int, str]) -> None:
    query = "UPDATE feed_messages SET parked = $3 WHERE adapter = $1 AND position = $2"
    await connection.executemany(query, [(adapter, *reason) for reason in reasons.items()])


async def parked(connection: Connection) -> list[Parked]:
    query = """
        SELECT adapter, parked, count(*), max(kept_at) FROM feed_messages WHERE parked IS NOT NULL
        GROUP BY 1, 2 ORDER BY 1, 2
    """
    return [Parked(*row) for row in await connection.fetch(query)]


async def post_again(connection: Connection, adapter: str, reason: str) -> int:
    """Move parked messages to the feed's end, and count them. Their old places, already read, are left empty."""
    async with connection.transaction():
        query = "SELECT greatest(position, (SELECT feed_floor FROM epoch)) FROM feeds WHERE adapter = $1 FOR UPDATE"
        end = await connection.fetchval(query, adapter)
        # Without their teams, which may have changed: an adapter would open a channel for the old one.
        moved = await connection.fetch(
            """
            UPDATE feed_messages m
            SET position = $3 + place, parked = NULL, team = '', members = '', talk = '', said_in_channel = false
            FROM (SELECT position, row_number() OVER (ORDER BY position) AS place FROM feed_messages
                  WHERE adapter = $1 AND parked = $2) AS old
            WHERE m.adapter = $1 AND m.position = old.position RETURNING 1
            """,
            adapter,
            reason,
            end,
        )
        if moved:
            await connection.execute("UPDATE feeds SET position = $2 WHERE adapter = $1", adapter, end + len(moved))
    await wake(connection, "projector")
    return len(moved)


def _hashed(reader: str) -> bytes:
    return hashlib.sha256(reader.encode()).digest()
