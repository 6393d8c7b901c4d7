"""Making the read models again from the log, in a shadow schema, while games go on."""

from collections.abc import Callable, Mapping
from typing import Final

from rollkeeper.runtime.settings import SetupError
from rollkeeper.store import checkpoints, views
from rollkeeper.store.database import Connection
from rollkeeper.store.log import Stretch, read_stretches
from rollkeeper_projector.projection import Projection

_SHADOW: Final = "views_next"
_RETIRED: Final = "views_old"
_LOCK: Final = 0x52656275
_EVENTS_AT_A_TIME: Final = 10_000
# Near enough to the live projector to hold it still for the rest.
_LAST_STRETCH: Final = 2000

# Given the events done, and the events in all.
Progress = Callable[[int, int], None]


async def rebuild(connection: Connection, progress: Progress = lambda *_: None) -> int:
    """Gives the number of events folded. If it is interrupted, the live read models are as they were."""
    if not await connection.fetchval("SELECT pg_try_advisory_lock($1)", _LOCK):
        raise SetupError("Another rebuild is running. Wait for it to finish.")
    try:
        await _drop(connection, _SHADOW)
        await _drop(connection, _RETIRED)
        await views.create(connection, _SHADOW)
        shadow = _Shadow(connection, progress)
        # The feeds are not rebuilt, so the shadow may reach the live projector's checkpoints but never pass them.
        while await shadow.catch_up(await _live_positions(connection)) > _LAST_STRETCH:
            pass
        async with connection.transaction():
            await shadow.catch_up(await _live_positions(connection, lock=True))
            await connection.execute(f"CREATE SCHEMA IF NOT EXISTS {views.LIVE}")
            await connection.execute(f"ALTER SCHEMA {views.LIVE} RENAME TO {_RETIRED}")
            await connection.execute(f"ALTER SCHEMA {_SHADOW} RENAME TO {views.LIVE}")
        await _drop(connection, _RETIRED)
        return shadow.folded
    finally:
        if not connection.is_closed():
            await connection.execute("SELECT pg_advisory_unlock($1)", _LOCK)


class _Shadow:
    def __init__(self, connection: Connection, progress: Progress) -> None:
        self.folded = 0
        self._connection = connection
        self._progress = progress
        self._projection = Projection(_SHADOW, cached_games=10_000, narrating=False)
        self._reached: dict[int, int] = {}

    async def catch_up(self, targets: Mapping[int, int]) -> int:
        """Gives the number of events that it took."""
        before = self.folded
        while stretches := [
            Stretch(partition, self._reached.get(partition, 0), target)
            for partition, target in targets.items()
            if self._reached.get(partition, 0) < target
        ]:
            events = await read_stretches(self._connection, "resolver", stretches, _EVENTS_AT_A_TIME)
            await self._projection.apply(self._connection, events)
            self._reached |= {event.partition: event.position for event in events}
            self.folded += len(events)
            self._progress(self.folded, sum(targets.values()))
        return self.folded - before


async def _live_positions(connection: Connection, *, lock: bool = False) -> dict[int, int]:
    return await checkpoints.positions(connection, checkpoints.PROJECTOR, "resolver", lock=lock)


async def _drop(connection: Connection, schema: str) -> None:
    # One table at a time, so as not to deadlock with a query that is still reading two.
    for (table,) in await connection.fetch("SELECT tablename FROM pg_tables WHERE schemaname = $1", schema):
        await connection.execute(f"DROP TABLE {schema}.{table}")
    await connection.execute(f"DROP SCHEMA IF EXISTS {schema}")
