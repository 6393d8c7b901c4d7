import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Final

from rollkeeper.commands.facts import CONSOLE_URL
from rollkeeper.monitor.heartbeat import beat
from rollkeeper.runtime import metrics
from rollkeeper.runtime.drain import uninterrupted
from rollkeeper.runtime.service import race, report_ready
from rollkeeper.runtime.settings import Settings
from rollkeeper.store.database import Connection, Database
from rollkeeper.store.eventlog import checkpoints, feeds
from rollkeeper.store.eventlog.log import Log, Stored
from rollkeeper.store.eventlog.wakeups import Wakeups, wake
from rollkeeper.store.facts.bindings import Caches, loads
from rollkeeper.store.facts.source import FactSource
from rollkeeper.store.operations.epochs import open_for_service
from rollkeeper.store.operations.schemas import require_compatible_games
from rollkeeper.store.read_models import views
from rollkeeper_projector import rebuild
from rollkeeper_projector.counting import keep_counting
from rollkeeper_projector.notices import notices
from rollkeeper_projector.projection import Projection

EVENTS_AT_A_TIME: Final = 2000

# Writes any read models, and gives the messages to post.
_Apply = Callable[[Connection, Sequence[Stored]], Awaitable[list[feeds.Outgoing]]]


async def serve(settings: Settings) -> None:
    async with open_for_service(settings, for_lookups=True) as (database, _):
        await database.run_with_retry(require_compatible_games)
        projection = Projection(views.LIVE, settings.cached_streams, narrating=True)
        asked = Wakeups(database, "rebuilds", rebuild.POLL_SECONDS)
        facts = FactSource(Caches(), [loads(CONSOLE_URL, lambda _: asyncio.sleep(0, settings.console_url))])
        metrics.PROJECTED.start()
        await race(
            _follow(database, "resolver", projection.apply),
            _follow(database, "lobby", partial(notices, facts), asked),
            rebuild.rebuild_when_asked(database, asked),
            keep_counting(database),
            beat(database, "projector"),
            report_ready(),
        )


async def _follow(database: Database, log: Log, apply: _Apply, *listening_for: Wakeups) -> None:
    await database.run_with_retry(partial(checkpoints.register, reader=checkpoints.PROJECTOR, log=log))
    wakeups = Wakeups(database, log)

    async def step(connection: Connection) -> bool:
        async with uninterrupted():
            return await _advance(log, apply, connection)

    async def advance() -> None:
        while True:
            await wakeups.until(lambda: database.run_with_retry(step))

    await race(advance(), wakeups.listen(*listening_for))


async def _advance(log: Log, apply: _Apply, connection: Connection) -> bool:
    """One transaction, so that whatever a message announces can already be queried and routed to.

    Says whether it left anything unread.
    """
    async with connection.transaction():
        events, has_more = await checkpoints.take_unread(connection, checkpoints.PROJECTOR, log, EVENTS_AT_A_TIME)
        if not events:
            return False
        if messages := await apply(connection, events):
            await feeds.post(connection, messages)
    metrics.PROJECTED.add(len(events))
    await wake(connection, "projector")
    return has_more
