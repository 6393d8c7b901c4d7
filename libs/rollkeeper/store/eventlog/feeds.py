"""Each adapter's outbox: its messages in order, and its readers' cursors. Positions skip only between epochs.

A row holds a run of messages, under the position of its last.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Final, NamedTuple

from msgspec import Struct, msgpack
from msgspec.structs import replace

from rollkeeper.community.people import WEB
from rollkeeper.store.database import Connection, add_rows, columns
from rollkeeper.store.eventlog.wakeups import wake

_MOST_IN_A_ROW: Final = 250
_LOCK_PARKING: Final = "SELECT pg_advisory_xact_lock(hashtext('parking'), hashtext($1))"


class Outgoing(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """It is stored as its fields in order, so a new one goes last, with a default."""

    adapter: str
    # A game's code, or a stream of the lobby's.
    code: str
    # The last event of the command that it tells of.
    version: int
    community: str
    # The id of a room, or of a person.
    recipient: str
    to_room: bool
    # A rollkeeper.v1.Message, which cites names and words by id.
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


class Page(NamedTuple):
    # By position, in order.
    messages: dict[int, Outgoing]
    through: int
    has_more: bool
    address_changes: int


class Parked(NamedTuple):
    adapter: str
    reason: str
    messages: int
    latest: int


class _Row(NamedTuple):
    adapter: str
    size: int
    recipient: str
    home: str
    messages: bytes

    @classmethod
    def of(cls, run: Sequence[Outgoing]) -> "_Row":
        return cls(run[0].adapter, len(run), run[0].recipient, run[0].home, msgpack.encode(run))


_DECODER: Final = msgpack.Decoder(list[Outgoing])


def unpacked(position: int, messages: bytes) -> dict[int, Outgoing]:
    """Return a row's messages by their positions."""
    run = _DECODER.decode(messages)
    return dict(enumerate(run, position - len(run) + 1))


async def post(connection: Connection, messages: Sequence[Outgoing]) -> None:
    """Append to feeds, locking each feed's row until the transaction ends, so positions become visible in order."""
    feeds: defaultdict[str, list[Outgoing]] = defaultdict(list)
    for message in messages:
        feeds[message.adapter].append(message)
    rows = []
    for adapter, sent in feeds.items():
        # The web chat's history is its feed, in which it finds rows by their recipients.
        size = 1 if adapter == WEB else _MOST_IN_A_ROW
        rows += [(max(len(sent) - at - size, 0), *_Row.of(sent[at : at + size])) for at in range(0, len(sent), size)]
    await connection.execute(
        """
        WITH floor (at) AS (SELECT coalesce(max(feed_floor), 0) FROM epoch), ends AS (
            INSERT INTO feeds SELECT adapter, at + n FROM unnest($1::text[], $2::bigint[]) AS new (adapter, n), floor
            ON CONFLICT (adapter) DO UPDATE
            SET position = excluded.position + greatest(feeds.position - (TABLE floor), 0)
            RETURNING adapter, position
        )
        INSERT INTO feed_messages (position, adapter, size, recipient, home, messages)
        SELECT position - later, adapter, size, recipient, home, messages
        FROM unnest($3::integer[], $4::text[], $5::integer[], $6::text[], $7::text[], $8::bytea[])
            AS new (later, adapter, size, recipient, home, messages)
        JOIN ends USING (adapter)
        """,
        *columns(sorted((adapter, len(sent)) for adapter, sent in feeds.items())),
        *columns(rows),
    )


async def read(connection: Connection, adapter: str, after: int) -> Page | None:
    """Return the next messages, up to two full rows of them."""
    rows = await connection.fetch(
        f"""
        SELECT position, messages, (SELECT position FROM feeds WHERE adapter = $1) AS end,
               coalesce((SELECT count FROM address_changes WHERE only_row), 0) AS address_changes
        FROM feed_messages WHERE adapter = $1 AND position > $2 AND position <= {_MOST_IN_A_ROW} + (
            SELECT min(position) FROM feed_messages WHERE adapter = $1 AND position > $2)
        ORDER BY position
        """,
        adapter,
        after,
    )
    if not rows:
        return None
    messages = {at: each for row in rows for at, each in unpacked(row[0], row[1]).items() if at > after}
    through, _, end, address_changes = rows[-1]
    return Page(messages, through, through < end, address_changes)


async def end_of(connection: Connection, adapter: str) -> int:
    return await connection.fetchval("SELECT position FROM feeds WHERE adapter = $1", adapter) or 0


async def purged_through(connection: Connection, adapter: str) -> int:
    """Return the position before the oldest message that is still kept."""
    query = """
        SELECT coalesce((SELECT position - size FROM feed_messages WHERE adapter = $1 ORDER BY position LIMIT 1),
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
    """Mark messages by their positions. A row has one reason, so each that holds any of them is split."""
    async with connection.transaction():
        await connection.execute(_LOCK_PARKING, adapter)
        holding = await connection.fetch(
            """
            DELETE FROM feed_messages WHERE adapter = $1 AND position = ANY(ARRAY(
                SELECT (SELECT min(position) FROM feed_messages WHERE adapter = $1 AND position >= wanted)
                FROM unnest($2::bigint[]) AS wanted))
            RETURNING position, messages, parked, kept_at
            """,
            adapter,
            list(reasons),
        )
        rows = []
        for position, messages, parked_for, kept_at in holding:
            marked = [(reasons.get(at, parked_for), at, each) for at, each in unpacked(position, messages).items()]
            for reason, together in groupby(marked, itemgetter(0)):
                _, positions, run = columns(together)
                rows.append((positions[-1], reason, kept_at, *_Row.of(run)))
        await add_rows(connection, "feed_messages", ("position", "parked", "kept_at", *_Row._fields), rows)


async def parked(connection: Connection) -> list[Parked]:
    query = """
        SELECT adapter, parked, sum(size), max(kept_at) FROM feed_messages WHERE parked IS NOT NULL
        GROUP BY 1, 2 ORDER BY 1, 2
    """
    return [Parked(*row) for row in await connection.fetch(query)]


async def post_again(connection: Connection, adapter: str, reason: str) -> int:
    """Move parked messages to the feed's end, and count them. Their old places, already read, are left empty."""
    async with connection.transaction():
        await connection.execute(_LOCK_PARKING, adapter)
        query = "DELETE FROM feed_messages WHERE adapter = $1 AND parked = $2 RETURNING position, messages"
        rows = sorted(map(tuple, await connection.fetch(query, adapter, reason)))
        # Without their teams, which may have changed: an adapter would open a channel for the old one.
        moved = [
            replace(each, team="", members="", talk="", said_in_channel=False)
            for row in rows
            for each in unpacked(*row).values()
        ]
        if moved:
            await post(connection, moved)
    await wake(connection, "projector")
    return len(moved)


def _hashed(reader: str) -> bytes:
    return hashlib.sha256(reader.encode()).digest()
