"""Running a writer behind its queues."""

from functools import partial

from rollkeeper.bus.inbox import CommandConsumer
from rollkeeper.bus.topology import Topology
from rollkeeper.monitor.heartbeat import beat
from rollkeeper.runtime.drain import before_stopping
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.service import race, report_ready
from rollkeeper.runtime.settings import Settings
from rollkeeper.runtime.watchdog import until_silent
from rollkeeper.store.database import Database, open_database
from rollkeeper.store.eventlog.decider import Decider, S
from rollkeeper.store.eventlog.log import Log
from rollkeeper.store.eventlog.writer import Writer


async def serve_commands(
    settings: Settings, database: Database, topology: Topology, name: Log, decider: Decider[S]
) -> None:
    writer = Writer(database, name, decider, settings.cached_streams)
    inbox = CommandConsumer(topology, name, writer.handle, settings.replica, settings.replicas)
    consuming = consume_while_able(inbox, database.url) if settings.replicas > 1 else inbox.run()
    notifying = writer.notifier.run(), before_stopping(inbox.between_batches, writer.notifier.flush)
    await race(consuming, *notifying, beat(database, name), report_ready(inbox.consuming))


async def consume_while_able(inbox: CommandConsumer, database_url: str) -> None:
    """Consume only while the database answers. Otherwise this replica would hold queues that another could serve."""
    # Not the writer's pool, whose connections may all be waiting for a standby, as any other replica's would.
    async with open_database(database_url, 1) as database:
        ask = partial(database.run_with_retry, lambda connection: connection.execute("SELECT 1"))
        while True:
            await race(inbox.run(), until_silent(ask))
            log.warning("giving up the queues until the database answers")
            await ask()
