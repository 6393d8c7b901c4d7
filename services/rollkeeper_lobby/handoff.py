"""Handing games, rooms and entries to the resolver, by reading the log, so that no crash can lose one."""

import asyncio
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Final

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.bus.sender import Sender
from rollkeeper.engine.events import decode
from rollkeeper.runtime.service import backoff
from rollkeeper.store.database import Connection, Database
from rollkeeper.store.eventlog import checkpoints, entries
from rollkeeper.store.eventlog.log import Log, Stored, partition_of, read_stretches
from rollkeeper.store.eventlog.wakeups import Wakeups
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.gateway_pb2 import STATUS_RETRY
from rollkeeper.v1.lobby_pb2 import CharacterReserved, GameFollowed, GameHosted, RoomDiceOpened
from rollkeeper.v1.table_pb2 import TableCommand

READER: Final = "hand-off"


async def hand_off(database: Database, wakeups: Wakeups, sender: Sender) -> None:
    await database.run_with_retry(partial(checkpoints.register, reader=READER, log="lobby"))
    while True:
        events = await wakeups.until(lambda: database.run_with_retry(_unread))
        await _hand_off(database, sender, events)
        await database.run_with_retry(partial(checkpoints.move_past, reader=READER, log="lobby", events=events))


async def _hand_off(database: Database, sender: Sender, events: Sequence[Stored]) -> None:
    """Send these events' commands. Each is idempotent, so a batch can be read again."""
    bodies = [(event.stream, decode(event.data).body) for event in events]
    await _until_answered(
        sender, "resolver", (_open(body) for _, body in bodies if isinstance(body, GameHosted | RoomDiceOpened))
    )
    await _until_answered(sender, "resolver", (_follow(body) for _, body in bodies if isinstance(body, GameFollowed)))
    if reserved := [(stream, body) for stream, body in bodies if isinstance(body, CharacterReserved)]:
        pending = await database.run_with_retry(partial(entries.find, keys=[body.entry for _, body in reserved]))
        await _until_answered(
            sender, "resolver", (pending[body.entry] for _, body in reserved if body.entry in pending)
        )
        await _until_answered(sender, "lobby", (Command(stream=stream, settle_entry=body) for stream, body in reserved))


async def _unread(connection: Connection) -> list[Stored]:
    stretches = await checkpoints.unread(connection, READER, "lobby")
    return await read_stretches(connection, "lobby", stretches, about=500) if stretches else []


def _open(hosted: GameHosted | RoomDiceOpened) -> Command:
    opening = TableCommand(open=hosted.open, sent_at_us=hosted.sent_at_us)
    return Command(stream=game_stream(hosted.open.code), table=opening)


def _follow(followed: GameFollowed) -> Command:
    return Command(stream=game_stream(followed.code), table=TableCommand(follow=followed.follow))


async def _until_answered(sender: Sender, service: Log, commands: Iterable[Command]) -> None:
    """Send the commands until each is accepted or refused."""
    unanswered, delays = list(commands), backoff()
    while unanswered:
        outcomes = await asyncio.gather(*(sender.send(service, partition_of(each.stream), each) for each in unanswered))
        unanswered = [
            each for each, outcome in zip(unanswered, outcomes, strict=True) if outcome.reply.status == STATUS_RETRY
        ]
        await asyncio.sleep(next(delays) if unanswered else 0)
