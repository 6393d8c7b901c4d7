import asyncio
from functools import partial
from typing import Final

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.bus.sender import Sender
from rollkeeper.bus.topology import Topology
from rollkeeper.durations import SECOND
from rollkeeper.monitor.heartbeat import beat
from rollkeeper.monitor.survey import survey_database
from rollkeeper.runtime import metrics
from rollkeeper.runtime.drain import uninterrupted
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.service import race, report_ready
from rollkeeper.runtime.settings import Settings
from rollkeeper.store.database import Database
from rollkeeper.store.eventlog import deadlines
from rollkeeper.store.eventlog.log import partition_of
from rollkeeper.store.operations import retention
from rollkeeper.store.operations.epochs import open_for_service
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.table_pb2 import Expire, Remind, TableCommand
from rollkeeper_timer.beacon import serve_rounds

# A deadline that has only just fallen due is most likely waiting for a watermark that is on its way.
EAGER_FOR: Final = 2 * SECOND
SHORTEST_PAUSE: Final = SECOND // 30
ALARMS_AT_A_TIME: Final = 500
PURGE_SECONDS: Final = 600


async def serve(settings: Settings) -> None:
    async with open_for_service(settings) as (database, installation):
        sender = Sender(Topology.of(settings, installation.id), "resolver", "lobby")
        await race(
            sender.run(),
            _sound_alarms(database, sender),
            serve_rounds(settings, database, sender),
            _purge(database),
            beat(database, "timer"),
            survey_database(database),
            report_ready(sender.connected),
        )


async def _sound_alarms(database: Database, sender: Sender) -> None:
    async def until_none_is_due() -> None:
        while await _sound_some(database, sender) == ALARMS_AT_A_TIME:
            continue

    while True:
        if await _sound_some(database, sender) == ALARMS_AT_A_TIME:
            # Two at a time, so that the resolver has the next batch when it finishes one.
            async with asyncio.TaskGroup() as tasks:
                for _ in range(2):
                    tasks.create_task(until_none_is_due())
        await _until_next_alarm(database)


async def _sound_some(database: Database, sender: Sender) -> int:
    await sender.connected.wait()
    # An alarm that is claimed and not sent waits seconds for its next turn.
    async with uninterrupted():
        await database.run_with_retry(database.set_clock)
        alarms = await database.run_with_retry(partial(deadlines.claim_due, limit=ALARMS_AT_A_TIME))
        metrics.ALARMS.add(len(alarms))
        await _send(sender, alarms)
    return len(alarms)


async def _until_next_alarm(database: Database) -> None:
    wake_at = await database.run_with_retry(partial(deadlines.next_alarm, after=database.now() - EAGER_FOR))
    pause = wake_at - database.now() if wake_at else deadlines.LOOK_EVERY
    await asyncio.sleep(min(max(pause, SHORTEST_PAUSE), deadlines.LOOK_EVERY) / SECOND)


async def _send(sender: Sender, alarms: list[deadlines.Alarm]) -> None:
    commands = [_command(alarm) for alarm in alarms if not alarm.for_a_queue]
    for alarm in (alarm for alarm in alarms if alarm.for_a_queue):
        # Not awaited, so that a lobby that is down holds up no game's deadline.
        _ = sender.send("lobby", partition_of(alarm.code), Command(stream=alarm.code, advance_queue_at_us=alarm.now))
    # The answers only set the pace. What stops an alarm is a change to its row.
    await asyncio.gather(*(sender.send("resolver", partition_of(each.stream), each) for each in commands))


def _command(alarm: deadlines.Alarm) -> Command:
    sent = TableCommand(phase=alarm.phase, sent_at_us=alarm.now)
    if alarm.now < alarm.due_at:
        sent.remind.CopyFrom(Remind(due_at_us=alarm.due_at))
    else:
        sent.expire.CopyFrom(Expire(due_at_us=alarm.due_at, outage=alarm.outage, adapter_away=alarm.adapter_away))
        log.info("deadline due", game=alarm.code, phase=alarm.phase, late_ms=(alarm.now - alarm.due_at) // 1000)
    return Command(stream=game_stream(alarm.code), table=sent)


async def _purge(database: Database) -> None:
    while True:
        if deleted := await database.run_with_retry(retention.purge):
            log.info("purged old receipts and feed messages", rows=deleted)
        await asyncio.sleep(PURGE_SECONDS)
