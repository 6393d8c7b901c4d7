"""The last hour of each process's metrics, sampled every few seconds."""

from typing import Final, NamedTuple

import msgspec

from rollkeeper.durations import MINUTE, SECOND
from rollkeeper.runtime.metrics import Readings
from rollkeeper.store.database import Connection

EVERY: Final = 5 * SECOND
# A process that has missed two beats is taken to be gone.
SILENT: Final = 12 * SECOND
KEPT_FOR: Final = 65 * MINUTE


class Heartbeat(NamedTuple):
    service: str
    process: str
    at: int
    # Why it is not ready, or else empty.
    lacking: str
    readings: Readings


async def write(connection: Connection, heartbeat: Heartbeat) -> None:
    query = "INSERT INTO heartbeats VALUES ($1, $2, $3, $4, $5)"
    await connection.execute(query, *heartbeat[:-1], msgspec.json.encode(heartbeat.readings).decode())


async def since(connection: Connection, instant: int) -> list[Heartbeat]:
    """Return the heartbeats after an instant, oldest first."""
    rows = await connection.fetch("SELECT * FROM heartbeats WHERE at > $1 ORDER BY at", instant)
    return [Heartbeat(row[0], row[1], row[2], row[3], msgspec.json.decode(row[4])) for row in rows]


async def purge(connection: Connection) -> None:
    query = "DELETE FROM heartbeats WHERE at < now() - $1::bigint * interval '1 microsecond'"
    await connection.execute(query, KEPT_FOR)
