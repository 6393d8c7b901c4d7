"""Putting games' winnings into wallets, and taking a void game's out, by reading the logs, exactly once (SS-21)."""

import asyncio
from functools import partial
from typing import Final

from rollkeeper.audit.hashchain import code_of
from rollkeeper.bus.sender import Sender
from rollkeeper.engine.events import decode
from rollkeeper.runtime.service import backoff, race
from rollkeeper.store.database import Database
from rollkeeper.store.eventlog import checkpoints
from rollkeeper.store.eventlog.log import PAID, VOIDED, Log, Stored, partition_of, read_unread_of_types
from rollkeeper.store.eventlog.wakeups import Wakeups
from rollkeeper.streams import league_stream, member_stream
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED
from rollkeeper.v1.league_pb2 import GameVoided, LeagueCommand, WinningsReversed
from rollkeeper.v1.lobby_pb2 import WinningsCredited
from rollkeeper.v1.table_pb2 import Paid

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
    """Whether every wallet now has its share. It can be repeated: a wallet knows which games have paid, or are void."""
    sent = (sender.send("lobby", partition_of(each.stream), each) for each in _commands(event))
    return all(outcome.reply.status == STATUS_ACCEPTED for outcome in await asyncio.gather(*sent))


def _commands(event: Stored) -> list[Command]:
    body = decode(event.data).body
    if isinstance(body, GameVoided):
        reversal = partial(
            WinningsReversed, code=body.ruling.code, community=event.stream.removeprefix(league_stream(""))
        )
        return [
            Command(stream=member_stream(share.person.id), league=LeagueCommand(reverse=reversal(member=share.person)))
            for share in body.shares
        ]
    assert isinstance(body, Paid)
    credit = partial(WinningsCredited, code=code_of(event.stream), community=body.community)
    return [
        Command(stream=member_stream(share.person.id), credit=credit(coins=share.coins, member=share.person))
        for share in body.shares
        if not share.person.bot
    ]
