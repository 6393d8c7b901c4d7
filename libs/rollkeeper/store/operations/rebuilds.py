"""The record of rebuilds. One that has been asked for and has not started is a job for any projector."""

from typing import Final, Literal, NamedTuple

from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.wakeups import wake

# Held for as long as a rebuild runs, so it also tells one that is running from one whose process died.
_LOCK: Final = 0x52656275
_IS_RUNNING: Final = f"""
    EXISTS (SELECT FROM pg_locks JOIN pg_database d ON d.oid = database
            WHERE locktype = 'advisory' AND objid = {_LOCK} AND granted AND datname = current_database())
"""


class Rebuild(NamedTuple):
    id: int
    from_console: bool
    asked_at: int
    started_at: int | None
    updated_at: int
    done: int
    total: int
    state: Literal["waiting", "running", "done", "failed", "interrupted"]


async def ask(connection: Connection, latest_seen: int | None = None) -> bool:
    """Request a rebuild. Return False if one is waiting or running, or is newer than the id `latest_seen`."""
    query = f"""
        INSERT INTO rebuilds (from_console) SELECT true
        WHERE NOT {_IS_RUNNING} AND NOT EXISTS (SELECT FROM rebuilds WHERE id > $1) ON CONFLICT DO NOTHING RETURNING 1
    """
    asked = bool(await connection.fetchval(query, latest_seen))
    await wake(connection, "rebuilds")
    return asked


async def is_wanted(connection: Connection) -> bool:
    query = f"SELECT EXISTS (SELECT FROM rebuilds WHERE state = 'waiting') AND NOT {_IS_RUNNING}"
    return bool(await connection.fetchval(query))


async def lock(connection: Connection) -> bool:
    return bool(await connection.fetchval("SELECT pg_try_advisory_lock($1)", _LOCK))


async def unlock(connection: Connection) -> None:
    await connection.execute("SELECT pg_advisory_unlock($1)", _LOCK)


async def start(connection: Connection, *, only_if_asked: bool) -> int | None:
    """Claim the waiting rebuild, if there is one, and return its id. The caller must hold the lock."""
    await connection.execute("UPDATE rebuilds SET state = 'interrupted' WHERE state = 'running'")
    if not only_if_asked:
        await connection.execute(
            "INSERT INTO rebuilds (from_console) VALUES (false) ON CONFLICT (state) WHERE state = 'waiting' DO NOTHING"
        )
    query = """
        UPDATE rebuilds SET state = 'running', started_at = now(), updated_at = now(),
            total = (SELECT sum(position) FROM heads WHERE log = 'resolver')
        WHERE state = 'waiting' RETURNING id
    """
    job: int | None = await connection.fetchval(query)
    return job


async def advance(connection: Connection, job: int, done: int, total: int) -> None:
    query = "UPDATE rebuilds SET done = $2, total = $3, updated_at = clock_timestamp() WHERE id = $1"
    await connection.execute(query, job, done, total)


async def end(connection: Connection, job: int, state: Literal["done", "failed"]) -> None:
    query = "UPDATE rebuilds SET state = $2, updated_at = clock_timestamp() WHERE id = $1 AND state = 'running'"
    await connection.execute(query, job, state)


async def latest(connection: Connection, limit: int) -> list[Rebuild]:
    query = f"""
        SELECT id, from_console, asked_at, started_at, updated_at, done, total,
            CASE WHEN state = 'running' AND NOT {_IS_RUNNING} THEN 'interrupted' ELSE state END
        FROM rebuilds ORDER BY id DESC LIMIT $1
    """
    return [Rebuild(*row) for row in await connection.fetch(query, limit)]
