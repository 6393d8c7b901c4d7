"""Connecting to Postgres, and retrying through outages."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, Final, TypeAlias, TypeVar

import asyncpg

from rollkeeper.runtime.clock import Clock
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.service import backoff, has_started_again
from rollkeeper.runtime.settings import SetupError
from rollkeeper.store.primary import FAILURES, Primary, Session, urls_by_host

if TYPE_CHECKING:
    _Pooled: TypeAlias = asyncpg.pool.PoolConnectionProxy[asyncpg.Record]
    Connection: TypeAlias = asyncpg.Connection[asyncpg.Record] | _Pooled
else:
    Connection = _Pooled = asyncpg.Connection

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
    # A query whose connection has been dropped is given up.
    "client_connection_check_interval": "5s",
}
# Planning a lookup anew costs several times what running it does. A plan is then kept, so one that is made while
# a table is still small must not read the whole of it.
_FOR_LOOKUPS: Final = {"plan_cache_mode": "force_generic_plan", "enable_seqscan": "off", "enable_bitmapscan": "off"}
# asyncpg asks the server about each type of array when it first meets one, which is slower than most queries.
_ARRAYS: Final = ("boolean", "bytea", "smallint", "integer", "bigint", "timestamptz")
_MEET_ARRAYS: Final = "SELECT " + ", ".join(f"NULL::{each}[]" for each in _ARRAYS)
_FEWEST_TO_COPY: Final = 12
_COMMAND_SECONDS: Final = 60


class DoubtfulCommit(ConnectionError):
    """The transaction is committed on this server, and perhaps on no standby."""


class _PooledSession(asyncpg.Connection):
    @asynccontextmanager
    async def transaction(self, **options: Any) -> AsyncIterator[None]:  # type: ignore[override]
        """A transaction that drops its connection if it is cancelled or times out. ROLLBACK could hang as well."""
        transaction = super().transaction(**options)
        await transaction.start()
        try:
            yield
        except (TimeoutError, asyncio.CancelledError):
            self.terminate()
            raise
        except BaseException:
            await transaction.rollback()
            raise
        await transaction.commit()


class Database:
    def __init__(self, url: str, size: int, *, for_lookups: bool) -> None:
        self.url = url
        self.primary = Primary(url)
        # A service's are set by `epochs.open_for_service`. The check passes each new connection before it is used.
        self.epoch = b""
        self.check_connection: Callable[[Connection], Awaitable[None]] = _leave_as_it_is
        self._pool = asyncpg.create_pool(
            connect=self._connect,
            connection_class=_PooledSession,
            # Connecting at once shows up wrong settings. Ones that have worked are right, so an outage is waited out.
            min_size=0 if has_started_again() else 1,
            max_size=size,
            timeout=10,
            command_timeout=_COMMAND_SECONDS,
            init=self._prepare,
            reset=_leave_as_it_is,
            server_settings=_SESSION | _FOR_LOOKUPS if for_lookups else _SESSION,
        )
        self._for_lookups = for_lookups
        self._clock = Clock()
        # The last connection to be used is kept back, since a trip through the pool takes a task and three timers.
        self._spare: _Pooled | None = None
        self._waiting = 0

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        connection = await self._acquire()
        try:
            yield connection
        except BaseException as error:
            if isinstance(error, TimeoutError | asyncio.CancelledError):
                _abandon(connection)
            await self._pool.release(connection)
            raise
        if self._spare or self._waiting or not _is_idle(connection):
            await self._pool.release(connection)
        else:
            self._spare = connection

    async def _acquire(self) -> _Pooled:
        if spare := self._spare:
            self._spare = None
            if _is_idle(spare):
                return spare
            await self._pool.release(spare)
        self._waiting += 1
        try:
            return await self._pool.acquire(timeout=10)
        finally:
            self._waiting -= 1

    async def run(self, work: Callable[[Connection], Awaitable[T]]) -> T:
        async with self.connection() as connection:
            return await work(connection)

    async def run_with_retry(self, work: Callable[[Connection], Awaitable[T]]) -> T:
        """Run the work, retrying for as long as Postgres is unavailable."""
        delays, reported = backoff(), False
        while True:
            try:
                result = await self.run(work)
            except OUTAGES as error:
                # Python 3.11's `wait_for`, which the pool uses, loses a cancellation that meets a failure.
                if (task := asyncio.current_task()) and task.cancelling():
                    raise asyncio.CancelledError from error
                if not reported:
                    log.warning("database unavailable", cause=describe(error))
                reported = True
                await asyncio.sleep(next(delays))
            else:
                if reported:
                    log.info("database is back")
                return result

    def now(self) -> int:
        """Return the database's time, which is the one clock that all services share."""
        return self._clock.now()

    async def set_clock(self, connection: Connection) -> None:
        """Synchronise with the database's clock, at most every ten seconds."""
        if self._clock.is_due:
            await self._clock.set(lambda: connection.fetchval("SELECT clock_timestamp()"))

    async def _connect(self, dsn: str | None = None, **options: Any) -> Session:
        return await self.primary.connect(**options)

    async def _prepare(self, connection: Session) -> None:
        # An instant is a timestamp in SQL, and microseconds since 1970 everywhere else.
        await connection.set_type_codec(
            "timestamptz",
            schema="pg_catalog",
            format="tuple",
            encoder=lambda instant: (instant - _POSTGRES_EPOCH,),
            decoder=lambda stored: stored[0] + _POSTGRES_EPOCH,
        )
        try:
            await self.check_connection(connection)
            if self._for_lookups:
                await connection.fetch(_MEET_ARRAYS)
        except (TimeoutError, asyncio.CancelledError):
            _abandon(connection)
            raise


@asynccontextmanager
async def open_database(url: str, size: int = 4, *, for_lookups: bool = False) -> AsyncIterator[Database]:
    """Open a connection pool. `for_lookups` tunes it for queries that find their rows by key."""
    try:
        database = Database(url, size, for_lookups=for_lookups)
        await database._pool
    except (*FAILURES, ValueError) as error:
        cure = "Check that it is running, and ROLLKEEPER_DATABASE_URL (postgresql://USER:PASSWORD@HOST/NAME)."
        raise SetupError(f"Cannot use the database: {describe(error)}. {cure}") from None
    following = asyncio.create_task(database.primary.follow())
    try:
        await database.run_with_retry(database.set_clock)
        # A server on its own has no failover to follow.
        if len(urls_by_host(url)) == 1 and not await database.run_with_retry(waits_for_standby):
            following.cancel()
        yield database
    finally:
        following.cancel()
        database._pool.terminate()


@asynccontextmanager
async def replicated(connection: Connection) -> AsyncIterator[None]:
    """Let the block's commit succeed only once any synchronous standby has it, and so all that was committed before it.

    If someone cancels the wait for the standby, Postgres reports success, and adds a warning.
    """
    warnings: list[str] = []

    def note(_: object, message: Any) -> None:
        if message.severity_en == "WARNING":
            warnings.append(message.message)

    connection.add_log_listener(note)
    try:
        yield
    finally:
        with suppress(asyncpg.InterfaceError):
            connection.remove_log_listener(note)
    if warnings:
        raise DoubtfulCommit(warnings[-1])


async def waits_for_standby(connection: Connection) -> bool:
    query = "SELECT current_setting('synchronous_standby_names'), current_setting('synchronous_commit')"
    ((standbys, level),) = await connection.fetch(query)
    return bool(standbys) and level not in ("off", "local")


def describe(error: BaseException) -> str:
    """Return the first line of an error's message. Postgres quotes the row's values in the rest."""
    return str(error).partition("\n")[0].rstrip(".") or type(error).__name__


def columns(rows: Iterable[Sequence[Any]]) -> list[Sequence[Any]]:
    """Transpose rows into one array for each column, for `unnest`."""
    return list(zip(*rows, strict=True))


async def add_rows(connection: Connection, table: str, names: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Insert rows, by COPY if there are enough to repay its second round trip. `table` may name its schema."""
    if len(rows) >= _FEWEST_TO_COPY:
        schema, _, name = table.rpartition(".")
        await connection.copy_records_to_table(name, schema_name=schema or None, columns=names, records=rows)
    elif rows:
        values = ", ".join(f"${number}" for number in range(1, len(names) + 1))
        await connection.executemany(f"INSERT INTO {table} ({', '.join(names)}) VALUES ({values})", rows)


def _is_idle(connection: Connection) -> bool:
    """Whether it is open, and in no transaction. The pool takes one back by itself when it is dropped."""
    try:
        return not (connection.is_closed() or connection.is_in_transaction())
    except asyncpg.InterfaceError:
        return False


def _abandon(connection: Connection) -> None:
    """Drop a connection before asyncpg asks the server to cancel its statement.

    That would end a commit's wait for its standby, and show everyone what a failover can still lose. A dropped
    connection leaves it waiting.
    """
    with suppress(asyncpg.InterfaceError):
        connection.terminate()


async def _leave_as_it_is(_: object) -> None:
    """Skip the pool's reset, which would be a wasted round trip, since no session state is ever set."""
