"""Putting games' winnings into wallets, and taking a void game's out, by reading the logs, exactly once (SS-21)."""

import asyncio
from functools import partial
from typing import Final

from rollkeeper.bus.sender import Sender
from rollkeeper.community.wallets import payments
from rollkeeper.engine.events import decode
from rollkeeper.runtime.service import backoff, race
from rollkeeper.store.database import Database
from rollkeeper.store.eventlog import checkpoints
from rollkeeper.store.eventlog.log import PAID, VOIDED, Log, Stored, partition_of, read_unread_of_types
from rollkeeper.store.eventlog.wakeups import Wakeups
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED

# Only a process that dies between a commit and its wake-up leaves anything for a poll to find.
POLL_SECONDS: Final = 10
_READER: Final = "payouts"


async def pay_out(database: Database, wakeups: Wakeups, sender: Sender) -> None:
    await race(_follow(database, wakeups, sender, "resolver"), _follow(database, wakeups, sender, "lobby"))


async def _follow(database: Database, wakeups: Wakeups, sender: Sender, log: Log) -> None:
    await database.run_with_retry(partial(checkpoints.register, reader=_READER, log=log))
    types, delays = [PAID if log == "resolver" else VOIDED], backoff(POLL_SECONDS)
    unread = partial(read_unread_of_types, reader=_READER, log=log, types=types, each_partition=10)
    while True:
        events = await wakeups.until(lambda: database.run_with_retry(unread))
        await sender.connected.wait()
        outcomes = await asyncio.gather(*(_settle(sender, event) for event in events))
        # Even after a failure the coins are owed, so that partition is read again, and the others go on.
        owing = {event.partition for event, done in zip(events, outcomes, strict=True) if not done}
        settled = [event for event in events if event.partition not in owing]
        await database.run_with_retry(partial(checkpoints.move_past, reader=_READER, log=log, events=settled))
        if owing:
            await asyncio.sleep(next(delays))
        else:
            delays = backoff(POLL_SECONDS)


async def _settle(sender: Sender, event: Stored) -> bool:
    """Send each wallet its share, and return whether all of them have it now."""
    sent = (
        sender.send("lobby", partition_of(each.stream), each)
        for each in payments(decode(event.data).body, event.stream)
    )
    return all(outcome.reply.status == STATUS_ACCEPTED for outcome in await asyncio.gather(*sent))
