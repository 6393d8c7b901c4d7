"""Writing this process's metrics to Postgres, for the dashboard."""

import asyncio
import os
import socket
import time
from functools import partial

import asyncpg

from rollkeeper.durations import SECOND
from rollkeeper.runtime import health, metrics
from rollkeeper.store.database import OUTAGES, Database
from rollkeeper.store.operations import heartbeats


async def beat(database: Database, service: str) -> None:
    """Write a heartbeat every few seconds. The write is also the readiness probe's test of the database."""
    process, answers_until = f"{socket.gethostname()}:{os.getpid()}", time.monotonic() + heartbeats.SILENT / SECOND
    with health.needing("database", lambda: time.monotonic() < answers_until):
        # Long enough for most to be ready.
        await asyncio.sleep(0.5)
        while True:
            heartbeat = heartbeats.Heartbeat(service, process, database.now(), health.lacking(), metrics.readings())
            try:
                await database.run(partial(heartbeats.write, heartbeat=heartbeat))
                answers_until = time.monotonic() + heartbeats.SILENT / SECOND
            except (*OUTAGES, asyncpg.PostgresError):
                answers_until = 0
            # All beat together, so that a chart's point has every process in it.
            await asyncio.sleep(until_next_beat(database))


def until_next_beat(database: Database, ahead: int = 0) -> float:
    """Return the seconds until the next beat: never almost zero, or an early timer would beat twice."""
    wait = -(database.now() + ahead) % heartbeats.EVERY
    return (wait if wait > SECOND // 10 else wait + heartbeats.EVERY) / SECOND
