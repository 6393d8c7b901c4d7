"""Telling a room that a character awaits approval, and its owner what staff made of it."""

from collections.abc import Sequence

from rollkeeper.engine.events import decode
from rollkeeper.messages import Words, command, named, spans
from rollkeeper.store.database import Connection
from rollkeeper.store.feeds import Outgoing
from rollkeeper.store.log import Stored, community_stream
from rollkeeper.v1.lobby_pb2 import CharacterApproved, CharacterRejected, CharacterWritten
from rollkeeper.v1.message_pb2 import PRIORITY_NOTICE, Message


async def notices(_: Connection, events: Sequence[Stored]) -> list[Outgoing]:
    return [notice for event in events if (notice := _notice(event))]


def _notice(event: Stored) -> Outgoing | None:
    words: Words
    match body := decode(event.data).body:
        case CharacterWritten() if body.room:
            how: Words = [command("character NAME"), " shows the sheet."]
            words = [named(body.character.name_id), " awaits the staff's approval: ", how]
            adapter, recipient, to_room = body.adapter, body.room, True
        case CharacterApproved() | CharacterRejected() if body.owner.adapter:
            verdict = "approved" if isinstance(body, CharacterApproved) else "turned down the sheet for"
            words = [f"Staff have {verdict} ", named(body.owner.name_id), "."]
            adapter, recipient, to_room = body.owner.adapter, body.owner.id, False
        case _:
            return None
    message = Message(spans=spans(words), priority=PRIORITY_NOTICE).SerializeToString()
    community = event.stream.removeprefix(community_stream(""))
    return Outgoing(adapter, event.stream, event.version, 0, community, recipient, to_room, message)
