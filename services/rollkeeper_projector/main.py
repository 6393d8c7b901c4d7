from functools import partial
from typing import Final

from rollkeeper.runtime.service import race, report_ready
from rollkeeper.runtime.settings import Settings
from rollkeeper.store import checkpoints, feeds, views
from rollkeeper.store.database import Connection, Database, open_database
from rollkeeper.store.installation import require_installation
from rollkeeper.store.log import read_stretches
from rollkeeper.store.wakeups import Wakeups, wake
from rollkeeper_projector.projection import Projection

EVENTS_AT_A_TIME: Final = 2000


async def serve(settings: Settings) -> None:
    async with open_database(settings.required("database_url")) as database:
        await database.persistently(require_installation)
        await database.persistently(partial(checkpoints.register, reader=checkpoints.PROJECTOR, log="resolver"))
        wakeups = Wakeups(database, "resolver")
        projection = Projection(views.LIVE, settings.cached_streams, narrating=True)
        await race(_follow(database, wakeups, projection), wakeups.listen(), report_ready())


async def _follow(database: Database, wakeups: Wakeups, projection: Projection) -> None:
    while True:
        await wakeups.until(lambda: database.persistently(partial(_advance, projection)))


async def _advance(projection: Projection, connection: Connection) -> bool:
    """One transaction, so that whatever a message announces can already be queried and routed to."""
    async with connection.transaction():
        stretches = await checkpoints.claim_unread(connection, checkpoints.PROJECTOR, "resolver")
        if not stretches:
            return False
        events = await read_stretches(connection, "resolver", stretches, EVENTS_AT_A_TIME)
        if messages := await projection.apply(connection, events):
            await feeds.post(connection, messages)
        await checkpoints.move_past(connection, checkpoints.PROJECTOR, "resolver", events)
    await wake(connection, "projector")
    return True
