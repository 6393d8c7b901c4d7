"""Whether a room is taken, and taking it for another room's game."""

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.engine.game import AnyTable
from rollkeeper.engine.handlers import sharing
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import Words, command
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.log import read_last, room_stream
from rollkeeper.store.eventlog.tables import load_tables
from rollkeeper.v1.lobby_pb2 import GameFollowed
from rollkeeper.v1.table_pb2 import Ended, Follow
from rollkeeper_lobby import host_queue
from rollkeeper_lobby.draft import Draft
from rollkeeper_lobby.rooms import RoomState


async def is_taken(draft: Draft, room: RoomState) -> bool:
    """Asked of the log itself, so the room is free from the moment that its game's end is committed."""
    if not room.code:
        return False
    if room.claim:
        room_id = draft.command.stream.removeprefix(room_stream(""))
        return sharing.holds(await _table(draft.connection, room.code), room_id, room.claim)
    return not await has_ended(draft.connection, room.code)


async def has_ended(connection: Connection, code: str) -> bool:
    last = (await read_last(connection, [game_stream(code)])).get(game_stream(code))
    return last is not None and last.type == Ended.DESCRIPTOR.full_name


async def take(draft: Draft, room: RoomState) -> None:
    if await is_taken(draft, room):
        abort: Words = ["ask its host to ", command("abort"), " it, as anyone can once they have been away a while"]
        cure: Words = ["stop following it with ", command("unshare")] if room.claim else abort
        cause = f"This room already has a game, {room.code}. See its "
        raise Refusal(
            "room_busy",
            cause,
            command("status"),
            ", or ",
            cure,
            ". ",
            command("queue join"),
            " waits for the next turn.",
        )
    draft.events += host_queue.take_room(room.queue, draft.command.sender)


async def follow(draft: Draft, room: RoomState, version: int) -> None:
    asked, sender = draft.command.follow_game, draft.command.sender
    sharing.require_followable(await _table(draft.connection, asked.code), asked.room)
    await take(draft, room)
    claim = Follow(room=asked.room, adapter=sender.adapter, sponsor=sender.person, claim=version + 1)
    draft.events.append(GameFollowed(code=asked.code, follow=claim))
    draft.reply.game = asked.code


async def _table(connection: Connection, code: str) -> AnyTable:
    return (await load_tables(connection, [code], "snapshots"))[code].table
