"""The lobby's news: of characters and their approval, of winnings, and of a room's host queue."""

from collections.abc import Sequence

from rollkeeper.engine.events import decode
from rollkeeper.messages import Words, command, counted, named, spans, time_left
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.feeds import Outgoing
from rollkeeper.store.eventlog.log import Stored
from rollkeeper.streams import community_stream, room_stream
from rollkeeper.v1.lobby_pb2 import (
    CharacterApproved,
    CharacterRejected,
    CharacterWritten,
    QueueChanged,
    WinningsCredited,
)
from rollkeeper.v1.message_pb2 import PRIORITY_NOTICE, Message


async def notices(_: Connection, events: Sequence[Stored]) -> list[Outgoing]:
    return [notice for event in events if (notice := _notice(event))]


def _notice(event: Stored) -> Outgoing | None:
    words: Words
    community = event.stream.removeprefix(community_stream(""))
    match body := decode(event.data).body:
        case CharacterWritten() if body.room:
            how: Words = [command("character NAME"), " shows the sheet."]
            words = [named(body.character.name_id), " awaits the staff's approval: ", how]
            adapter, recipient, to_room = body.adapter, body.room, True
        case CharacterApproved() | CharacterRejected() if body.owner.adapter:
            verdict = "approved" if isinstance(body, CharacterApproved) else "turned down the sheet for"
            words = [f"Staff have {verdict} ", named(body.owner.name_id), "."]
            adapter, recipient, to_room = body.owner.adapter, body.owner.id, False
        case WinningsCredited():
            won = f"Game {body.code} has paid you {counted(body.coins, 'coin')}, so you have {body.balance}. "
            words = [won, command("shop"), " lists what they buy."]
            community, adapter, recipient, to_room = body.community, body.member.adapter, body.member.id, False
        case QueueChanged() if body.cause:
            words, room = _tell_queue(body), event.stream.removeprefix(room_stream(""))
            community, adapter, recipient, to_room = body.community, body.adapter, room, True
        case _:
            return None
    message = Message(spans=spans(words), priority=PRIORITY_NOTICE).SerializeToString()
    return Outgoing(adapter, event.stream, event.version, 0, community, recipient, to_room, message)


def _tell_queue(queue: QueueChanged) -> Words:
    who = named(queue.name_id)
    causes: dict[int, Words] = {
        queue.CAUSE_JOINED: [who, f" is #{len(queue.people)} in the queue to host."],
        queue.CAUSE_LEFT: [who, " leaves the queue to host."],
        queue.CAUSE_REMOVED: ["Staff take ", who, " off the queue to host."],
        queue.CAUSE_CLEARED: "Staff clear the queue to host.",
        queue.CAUSE_ROOM_FREE: "The room is free.",
        queue.CAUSE_TURN_MISSED: [who, "'s turn to host has passed.", "" if queue.people else " Anyone may now host."],
    }
    if not queue.new_turn:
        return causes[queue.cause]
    turn: Words = [named(queue.people[0].name_id), " is next: say ", command("host GAME")]
    return [causes[queue.cause], " ", turn, " within ", time_left(queue.turn_ends_at_us), "."]
