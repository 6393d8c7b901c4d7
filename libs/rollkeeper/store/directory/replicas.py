"""An adapter's lease and notes, which let any replica take it over."""

from collections.abc import Collection
from typing import Final

from rollkeeper.durations import SECOND
from rollkeeper.store.database import Connection
from rollkeeper.v1.gateway_pb2 import Note

LEASE: Final = 5 * SECOND


async def hold_lease(connection: Connection, adapter: str, holder: str) -> bool:
    # A lease lost in a crash is only taken again, so this does not wait for the disk.
    query = """
        WITH hurried AS (SELECT set_config('synchronous_commit', 'off', true))
        INSERT INTO leases AS l SELECT $1, $2, now() + $3 * interval '1 microsecond' FROM hurried
        ON CONFLICT (adapter) DO UPDATE SET holder = $2, until = excluded.until WHERE l.holder = $2 OR l.until < now()
        RETURNING true
    """
    return bool(await connection.fetchval(query, adapter, holder, LEASE))


async def release_lease(connection: Connection, adapter: str, holder: str) -> None:
    await connection.execute("DELETE FROM leases WHERE adapter = $1 AND holder = $2", adapter, holder)


async def read_notes(connection: Connection, adapter: str, after: str, limit: int) -> list[Note]:
    query = "SELECT key, value, accounts FROM notes WHERE adapter = $1 AND key > $2 ORDER BY key LIMIT $3"
    return [Note(**row) for row in await connection.fetch(query, adapter, after, limit)]


async def write_note(connection: Connection, adapter: str, note: Note, most: int) -> bool:
    """Store a note, or delete an empty one. Return False if the adapter has too many."""
    if not note.value:
        await connection.execute("DELETE FROM notes WHERE adapter = $1 AND key = $2", adapter, note.key)
        return True
    query = """
        INSERT INTO notes SELECT $1, $2, $3, $4
        WHERE EXISTS (SELECT FROM notes WHERE adapter = $1 AND key = $2)
           OR (SELECT count(*) FROM notes WHERE adapter = $1) < $5
        ON CONFLICT (adapter, key) DO UPDATE SET value = $3, accounts = $4
        RETURNING true
    """
    return bool(await connection.fetchval(query, adapter, note.key, note.value, list(note.accounts), most))


async def erase_notes(connection: Connection, community: str, platform: str, accounts: Collection[str]) -> None:
    query = """
        DELETE FROM notes USING adapters a
        WHERE a.name = adapter AND a.platform = $2 AND coalesce($1 = ANY(a.communities), true) AND accounts && $3
    """
    await connection.execute(query, community, platform, list(accounts))
