"""Handing each hosted game to the resolver, by reading the log, so that no crash can lose one."""

import asyncio
from functools import partial
from typing import Final

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.bus.sender import Sender
from rollkeeper.engine.events import decode
from rollkeeper.runtime.service import backoff
from rollkeeper.store import checkpoints
from rollkeeper.store.database import Connection, Database
from rollkeeper.store.log import Stored, partition_of, read_stretches
from rollkeeper.store.wakeups import Wakeups
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.gateway_pb2 import STATUS_RETRY
from rollkeeper.v1.lobby_pb2 import GameHosted
from rollkeeper.v1.table_pb2 import TableCommand

_READER: Final = "hand-off"


async def hand_off_games(database: Database, wakeups: Wakeups, sender: Sender) -> None:
    await database.persistently(partial(checkpoints.register, reader=_READER, log="lobby"))
    while True:
        events = await wakeups.until(lambda: database.persistently(_unread))
        bodies = [decode(event.data).body for event in events]
        await asyncio.gather(*(_open(sender, body) for body in bodies if isinstance(body, GameHosted)))
        await database.persistently(partial(checkpoints.move_past, reader=_READER, log="lobby", events=events))


async def _unread(connection: Connection) -> list[Stored]:
    stretches = await checkpoints.unread(connection, _READER, "lobby")
    return await read_stretches(connection, "lobby", stretches, about=500) if stretches else []


async def _open(sender: Sender, hosted: GameHosted) -> None:
    """A game that is open already refuses, and that is as definite an answer as any."""
    stream = game_stream(hosted.open.code)
    for delay in backoff():
        command = Command(stream=stream, table=TableCommand(open=hosted.open, sent_at_us=hosted.sent_at_us))
        reply = (await sender.send("resolver", partition_of(stream), command)).reply
        if reply.status != STATUS_RETRY:
            return
        await asyncio.sleep(delay)
