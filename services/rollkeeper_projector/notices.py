"""Posting the notices that the features word for the lobby's events."""

from collections.abc import Sequence

from rollkeeper.commands.draft import Notice
from rollkeeper.community.features import NOTICES
from rollkeeper.engine.events import decode
from rollkeeper.messages import spans
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.feeds import Outgoing
from rollkeeper.store.eventlog.log import Stored
from rollkeeper.store.facts.source import FactSource
from rollkeeper.v1.message_pb2 import PRIORITY_NOTICE, Message


async def notices(facts: FactSource, connection: Connection, events: Sequence[Stored]) -> list[Outgoing]:
    return [each for event in events if event.type in NOTICES for each in await _worded(facts, connection, event)]


async def _worded(source: FactSource, connection: Connection, event: Stored) -> list[Outgoing]:
    tell, body = NOTICES[event.type], decode(event.data).body
    told = await source.run(lambda facts: list(tell(body, event.stream, facts)), lambda query: query(connection))
    return [_outgoing(event, notice) for notice in {(each.recipient, each.part): each for each in told}.values()]


def _outgoing(event: Stored, notice: Notice) -> Outgoing:
    recipient, adapter, words, to_room, community, _ = notice
    message = Message(spans=spans(words), priority=PRIORITY_NOTICE).SerializeToString()
    community = community or event.stream.partition(":")[2]
    return Outgoing(adapter, event.stream, event.version, community, recipient, to_room, message)
