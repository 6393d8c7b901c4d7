"""Running a writer behind its queues."""

from rollkeeper.bus.inbox import CommandConsumer
from rollkeeper.bus.topology import Topology
from rollkeeper.monitor.heartbeat import beat
from rollkeeper.runtime.service import race, report_ready
from rollkeeper.runtime.settings import Settings
from rollkeeper.store.database import Database
from rollkeeper.store.eventlog.decider import Decider, S
from rollkeeper.store.eventlog.log import Log
from rollkeeper.store.eventlog.writer import Writer


async def serve_commands(
    settings: Settings, database: Database, topology: Topology, name: Log, decider: Decider[S]
) -> None:
    writer = Writer(database, name, decider, settings.cached_streams)
    inbox = CommandConsumer(topology, name, writer.handle, settings.replica, settings.replicas)
    await race(inbox.run(), beat(database, name), report_ready(inbox.consuming))
