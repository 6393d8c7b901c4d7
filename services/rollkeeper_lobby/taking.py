"""Whether a room is taken, and taking it for another room's game."""

from rollkeeper.community import host_queue
from rollkeeper.community.room_state import RoomState
from rollkeeper.engine.handlers import sharing
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import Words, command
from rollkeeper.store.facts.rooms import is_taken, table_of
from rollkeeper.v1.lobby_pb2 import GameFollowed
from rollkeeper.v1.table_pb2 import Follow
from rollkeeper_lobby.draft import Draft


async def take(draft: Draft, room: RoomState) -> None:
    if await is_taken(draft.connection, draft.command.stream.partition(":")[2], room):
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
    sharing.require_followable(await table_of(draft.connection, asked.code), asked.room)
    await take(draft, room)
    claim = Follow(room=asked.room, adapter=sender.adapter, sponsor=sender.person, claim=version + 1)
    draft.events.append(GameFollowed(code=asked.code, follow=claim))
    draft.reply.game = asked.code
