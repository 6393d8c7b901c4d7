"""Waking readers early. They also poll, so a lost wake-up costs time and nothing else."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Final, Literal, TypeAlias, TypeVar

import asyncpg

from rollkeeper.store.database import OUTAGES, Connection, Database

T = TypeVar("T")

# Who has just committed, or what.
Source: TypeAlias = Literal["resolver", "lobby", "projector", "payouts", "removals", "rebuilds"]

POLL_SECONDS: Final = 3
_RECONNECT_SECONDS: Final = 0.5
_PING_SECONDS: Final = 10
_GATHERING_SECONDS: Final = 0.025


async def wake(connection: Connection, source: Source) -> None:
    """Notify a log's readers. Call it after the commit: in a write transaction, NOTIFY locks the whole cluster."""
    with contextlib.suppress(*OUTAGES):
        await connection.execute(f"NOTIFY {source}")


class Notifier:
    """Sends notifications from a task of its own, so that no answer waits for one."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._sources: set[Source] = set()
        self._wanted, self._urgent = asyncio.Event(), asyncio.Event()

    def wake(self, source: Source, *, at_once: bool = True) -> None:
        """Notify a log's readers. One that need not go at once gathers with others for a moment."""
        self._sources.add(source)
        self._wanted.set()
        if at_once:
            self._urgent.set()

    async def run(self) -> None:
        while True:
            await self._wanted.wait()
            if not self._urgent.is_set():
                await _at_most(_GATHERING_SECONDS, self._urgent)
            await self.flush()

    async def flush(self) -> None:
        sources, self._sources = sorted(self._sources), set()
        self._wanted.clear()
        self._urgent.clear()
        if sources:
            with contextlib.suppress(*OUTAGES):
                async with self._database.connection() as connection:
                    for source in sources:
                        await wake(connection, source)


class Wakeups:
    def __init__(self, database: Database, source: Source, poll_seconds: float = POLL_SECONDS) -> None:
        self._database = database
        self._poll_seconds = poll_seconds
        self._source = source
        self._next = asyncio.Event()

    async def listen(self, *others: "Wakeups") -> None:
        """Listen for notifications, for these others too, on one connection."""
        closed = asyncio.Event()
        while True:
            with contextlib.suppress(*OUTAGES, asyncpg.PostgresError):
                connection = await self._database.primary.connect(timeout=10)
                try:
                    closed.clear()
                    connection.add_termination_listener(lambda _: closed.set())
                    for each in (self, *others):
                        await connection.add_listener(each._source, each._ring)
                        # For whatever was committed while nobody listened.
                        each._ring()
                    while True:
                        await _at_most(_PING_SECONDS, closed)
                        await connection.execute("SELECT 1", timeout=10)
                finally:
                    connection.terminate()
            await asyncio.sleep(_RECONNECT_SECONDS)

    async def until(self, look: Callable[[], Awaitable[T]]) -> T:
        """Call a check now, and after each wake-up or poll, until its answer is truthy."""
        while True:
            waiting = self.next()
            if found := await look():
                return found
            await waiting()

    def next(self) -> Callable[[], Awaitable[None]]:
        """Return a wait for the next wake-up or poll. Take it before looking, so that no commit is missed."""
        return partial(_at_most, self._poll_seconds, self._next)

    def _ring(self, *_: object) -> None:
        self._next.set()
        self._next = asyncio.Event()


async def _at_most(seconds: float, event: asyncio.Event) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
