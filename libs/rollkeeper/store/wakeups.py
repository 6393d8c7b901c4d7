"""Waking readers early. They also poll, so a lost wake-up costs time and nothing else."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import Final, Literal, TypeAlias, TypeVar

import asyncpg

from rollkeeper.store.database import OUTAGES, Connection, Database

T = TypeVar("T")

# Who has just committed.
Source: TypeAlias = Literal["resolver", "lobby", "projector"]

POLL_SECONDS: Final = 0.5


async def wake(connection: Connection, source: Source) -> None:
    """Call after the commit: inside a write transaction, NOTIFY takes a lock on the whole cluster."""
    with contextlib.suppress(*OUTAGES):
        await connection.execute(f"NOTIFY {source}")


class Wakeups:
    def __init__(self, database: Database, source: Source) -> None:
        self._database = database
        self._source = source
        self._next = asyncio.Event()

    async def listen(self) -> None:
        while True:
            with contextlib.suppress(*OUTAGES, asyncpg.PostgresError):
                connection = await asyncpg.connect(self._database.url, timeout=10)
                try:
                    await connection.add_listener(self._source, self._ring)
                    while True:
                        await asyncio.sleep(2)
                        await connection.execute("SELECT 1", timeout=10)
                finally:
                    connection.terminate()
            await asyncio.sleep(POLL_SECONDS)

    async def until(self, look: Callable[[], Awaitable[T]]) -> T:
        """Looks now, and after each wake-up or poll, until the answer is truthy."""
        while True:
            # Taken before looking, so that a commit in between is not missed.
            woken = self._next
            if found := await look():
                return found
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await woken.wait()

    def _ring(self, *_: object) -> None:
        self._next.set()
        self._next = asyncio.Event()
