"""Connections to Postgres, and waiting out its absence."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, Final, TypeAlias, TypeVar

import asyncpg

from rollkeeper.runtime.logs import log
from rollkeeper.runtime.service import backoff
from rollkeeper.runtime.settings import SetupError

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.Connection[asyncpg.Record] | asyncpg.pool.PoolConnectionProxy[asyncpg.Record]
else:
    Connection = asyncpg.Connection

T = TypeVar("T")

# Failures that say nothing about the work itself, which may succeed if it is tried again.
OUTAGES: Final = (
    OSError,
    asyncpg.InsufficientResourcesError,
    asyncpg.InternalClientError,
    asyncpg.OperatorInterventionError,
    asyncpg.PostgresConnectionError,
    asyncpg.PostgresSystemError,
    asyncpg.ReadOnlySQLTransactionError,
    asyncpg.IdleInTransactionSessionTimeoutError,
    asyncpg.TransactionRollbackError,
    asyncpg.InterfaceError,
)
_POSTGRES_EPOCH: Final = 946_684_800_000_000
_SESSION: Final = {
    "application_name": "rollkeeper",
    # A frozen process must not hold its locks for ever.
    "idle_in_transaction_session_timeout": "15s",
    # Compiling takes longer than any query here.
    "jit": "off",
}
# Planning a lookup anew costs several times what running it does. A plan is then kept, so one that is made while
# a table is still small must not read the whole of it.
_FOR_LOOKUPS: Final = {"plan_cache_mode": "force_generic_plan", "enable_seqscan": "off", "enable_bitmapscan": "off"}
_FEWEST_TO_COPY: Final = 12


class Database:
    def __init__(self, url: str, pool: "asyncpg.Pool[asyncpg.Record]") -> None:
        self.url = url
        self._pool = pool
        # From the monotonic clock, so that setting this machine's time of day changes nothing.
        self._clock_offset = (time.time_ns() - time.monotonic_ns()) // 1000
        self._clock_set_at = float("-inf")

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        async with self._pool.acquire(timeout=10) as connection:
            yield connection

    async def run(self, work: Callable[[Connection], Awaitable[T]]) -> T:
        async with self.connection() as connection:
            return await work(connection)

    async def persistently(self, work: Callable[[Connection], Awaitable[T]]) -> T:
        """Does the work, trying again for as long as Postgres is away."""
        delays, reported = backoff(), False
        while True:
            try:
                result = await self.run(work)
            except OUTAGES as error:
                if not reported:
                    log.warning("database unavailable", cause=describe(error))
                reported = True
                await asyncio.sleep(next(delays))
            else:
                if reported:
                    log.info("database is back")
                return result

    def now(self) -> int:
        """The database's time, which is the one clock that all services share."""
        return time.monotonic_ns() // 1000 + self._clock_offset

    async def set_clock(self, connection: Connection) -> None:
        """Measures this machine's clock against the database's, at most every ten seconds."""
        # By the time of day, which unlike the monotonic clock shows that the machine has been asleep.
        if abs(time.time() - self._clock_set_at) > 10:
            before = time.monotonic_ns() // 1000
            theirs: int = await connection.fetchval("SELECT clock_timestamp()")
            after = time.monotonic_ns() // 1000
            # Moved only as far as it is shown to be wrong, so a slow answer cannot spoil it.
            self._clock_offset = min(max(self._clock_offset, theirs - after), theirs - before)
            self._clock_set_at = time.time()


@asynccontextmanager
async def open_database(url: str, size: int = 4, *, for_lookups: bool = False) -> AsyncIterator[Database]:
    """`for_lookups` suits a service whose queries find their rows by key."""
    try:
        pool = await asyncpg.create_pool(
            url,
            min_size=1,
            max_size=size,
            timeout=10,
            command_timeout=60,
            init=_prepare,
            reset=_leave_as_it_is,
            server_settings=_SESSION | _FOR_LOOKUPS if for_lookups else _SESSION,
        )
    except (OSError, ValueError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
        cure = "Check that it is running, and ROLLKEEPER_DATABASE_URL (postgresql://USER:PASSWORD@HOST/NAME)."
        raise SetupError(f"Cannot use the database: {describe(error)}. {cure}") from None
    try:
        database = Database(url, pool)
        await database.persistently(database.set_clock)
        yield database
    finally:
        pool.terminate()


def describe(error: BaseException) -> str:
    """Only the first line: Postgres quotes the row's values in the rest."""
    return str(error).partition("\n")[0].rstrip(".") or type(error).__name__


def columns(rows: Iterable[Sequence[Any]]) -> list[Sequence[Any]]:
    """Rows as one array for each column, which `unnest` turns back into rows."""
    return list(zip(*rows, strict=True))


async def add_rows(connection: Connection, table: str, names: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """`table` may have its schema before it. COPY costs the least for each row, but takes a second round trip."""
    if len(rows) >= _FEWEST_TO_COPY:
        schema, _, name = table.rpartition(".")
        await connection.copy_records_to_table(name, schema_name=schema or None, columns=names, records=rows)
    elif rows:
        values = ", ".join(f"${number}" for number in range(1, len(names) + 1))
        await connection.executemany(f"INSERT INTO {table} ({', '.join(names)}) VALUES ({values})", rows)


async def _prepare(connection: "asyncpg.Connection[asyncpg.Record]") -> None:
    # An instant is a timestamp in SQL, and microseconds since 1970 everywhere else.
    await connection.set_type_codec(
        "timestamptz",
        schema="pg_catalog",
        format="tuple",
        encoder=lambda instant: (instant - _POSTGRES_EPOCH,),
        decoder=lambda stored: stored[0] + _POSTGRES_EPOCH,
    )


async def _leave_as_it_is(_: object) -> None:
    """No session state is ever set, so the pool's usual reset would be a wasted round trip."""
