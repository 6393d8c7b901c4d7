"""Making the read models again from the log, in a shadow schema, while games go on."""

import asyncio
import contextlib
from collections.abc import Callable, Mapping
from functools import partial
from typing import Final

import asyncpg

from rollkeeper.runtime.logs import log
from rollkeeper.runtime.settings import SetupError
from rollkeeper.store.database import OUTAGES, Connection, Database, describe
from rollkeeper.store.eventlog import checkpoints
from rollkeeper.store.eventlog.log import Stretch, read_stretches
from rollkeeper.store.eventlog.wakeups import Wakeups, wake
from rollkeeper.store.operations import rebuilds
from rollkeeper.store.read_models import totals, views
from rollkeeper.store.read_models.leagues import LeagueStates
from rollkeeper_projector.projection import Projection

POLL_SECONDS: Final = 10

_SHADOW: Final = "views_next"
_RETIRED: Final = "views_old"
# Few enough that a projector's own work is not kept waiting behind them.
_EVENTS_AT_A_TIME: Final = 2000
# A command has no other work, and in longer batches each game's row is written fewer times.
_EVENTS_FOR_A_COMMAND: Final = 20_000
# Near enough to the live projector to hold it still for the rest.
_LAST_STRETCH: Final = 2000

# Given the events done, and the events in all.
Progress = Callable[[int, int], None]


async def rebuild(connection: Connection, progress: Progress = lambda *_: None, *, only_if_asked: bool = False) -> int:
    """Gives the number of events folded. If it is interrupted, the live read models are as they were."""
    if not await rebuilds.lock(connection):
        raise SetupError("Another rebuild is running. Wait for it to finish.")
    try:
        if (job := await rebuilds.start(connection, only_if_asked=only_if_asked)) is None:
            return 0
        try:
            batch = _EVENTS_AT_A_TIME if only_if_asked else _EVENTS_FOR_A_COMMAND
            return await _fill_and_swap(connection, _Shadow(connection, job, progress, batch), job)
        except Exception:
            with contextlib.suppress(*OUTAGES):
                await rebuilds.end(connection, job, "failed")
            raise
    finally:
        with contextlib.suppress(*OUTAGES):
            await rebuilds.unlock(connection)


async def rebuild_when_asked(database: Database, asked: Wakeups) -> None:
    while True:
        await asked.until(lambda: database.run_with_retry(rebuilds.is_wanted))
        try:
            events = await database.run(partial(rebuild, only_if_asked=True))
            log.info("rebuilt the read models", events=events)
        except SetupError:
            log.info("another process is rebuilding")
        except Exception as error:
            # Postgres quotes the failing row, so its errors get no traceback.
            log.error("a rebuild failed", cause=describe(error), exc_info=not isinstance(error, asyncpg.PostgresError))
            await asyncio.sleep(POLL_SECONDS)


async def _fill_and_swap(connection: Connection, shadow: "_Shadow", job: int) -> int:
    await _drop(connection, _SHADOW)
    await _drop(connection, _RETIRED)
    await views.create(connection, _SHADOW)
    await shadow.draw_near()
    # Before the swap, so that no reader of a leaderboard waits for the whole count.
    await totals.catch_up_all(connection, LeagueStates(), _SHADOW)
    await shadow.draw_near()
    async with connection.transaction():
        await shadow.catch_up(await _live_positions(connection, lock=True))
        await totals.hold_still(connection)
        await connection.execute(f"CREATE SCHEMA IF NOT EXISTS {views.LIVE}")
        await connection.execute(f"ALTER SCHEMA {views.LIVE} RENAME TO {_RETIRED}")
        await connection.execute(f"ALTER SCHEMA {_SHADOW} RENAME TO {views.LIVE}")
        await rebuilds.end(connection, job, "done")
    # The live projector passed over the checkpoints while they were locked.
    await wake(connection, "resolver")
    await _drop(connection, _RETIRED)
    return shadow.folded


class _Shadow:
    def __init__(self, connection: Connection, job: int, progress: Progress, batch: int) -> None:
        self.folded = 0
        self._job = job
        self._batch = batch
        self._connection = connection
        self._progress = progress
        self._projection = Projection(_SHADOW, cached_games=10_000, narrating=False)
        self._reached: dict[int, int] = {}

    async def draw_near(self) -> None:
        # The feeds are not rebuilt, so the shadow may reach the live projector's checkpoints but never pass them.
        while await self.catch_up(await _live_positions(self._connection)) > _LAST_STRETCH:
            pass

    async def catch_up(self, targets: Mapping[int, int]) -> int:
        """Gives the number of events that it took."""
        before = self.folded
        while stretches := [
            Stretch(partition, self._reached.get(partition, 0), target)
            for partition, target in targets.items()
            if self._reached.get(partition, 0) < target
        ]:
            events = await read_stretches(self._connection, "resolver", stretches, self._batch)
            await self._projection.apply(self._connection, events)
            self._reached |= {event.partition: event.position for event in events}
            self.folded += len(events)
            await rebuilds.advance(self._connection, self._job, self.folded, sum(targets.values()))
            self._progress(self.folded, sum(targets.values()))
        return self.folded - before


async def _live_positions(connection: Connection, *, lock: bool = False) -> dict[int, int]:
    return await checkpoints.positions(connection, checkpoints.PROJECTOR, "resolver", lock=lock)


async def _drop(connection: Connection, schema: str) -> None:
    # One table at a time, so as not to deadlock with a query that is still reading two.
    for (table,) in await connection.fetch("SELECT tablename FROM pg_tables WHERE schemaname = $1", schema):
        await connection.execute(f"DROP TABLE {schema}.{table}")
    await connection.execute(f"DROP SCHEMA IF EXISTS {schema}")
