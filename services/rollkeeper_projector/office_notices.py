"""Telling people of their roles, sanctions and links, and adapters that someone is forgotten."""

from collections.abc import Iterator, Sequence

from rollkeeper.chat.office_reports import AS_A, UNDER, tell_term
from rollkeeper.community.office import Term
from rollkeeper.engine.events import decode
from rollkeeper.messages import Words, command, named, spans
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.feeds import Outgoing
from rollkeeper.store.eventlog.log import Stored
from rollkeeper.streams import office_stream
from rollkeeper.v1.message_pb2 import PRIORITY_NOTICE, Message
from rollkeeper.v1.office_pb2 import LinkAsked, PeopleLinked, PersonForgotten, StaffActed


async def office_notices(_: Connection, events: Sequence[Stored]) -> list[Outgoing]:
    return [notice for event in events if event.stream.startswith(office_stream("")) for notice in _notices(event)]


def _notices(event: Stored) -> Iterator[Outgoing]:
    community = event.stream.removeprefix(office_stream(""))

    def to(person: str, adapter: str, *words: Words, part: int = 0) -> Outgoing:
        message = Message(spans=spans(words), priority=PRIORITY_NOTICE).SerializeToString()
        return Outgoing(adapter, event.stream, event.version, part, community, person, False, message)

    match body := decode(event.data).body:
        case StaffActed() if body.to.adapter and body.to.id != body.by:
            yield to(body.to.id, body.to.adapter, _tell(body))
        case LinkAsked():
            asks: Words = [named(body.asker.name_id), f" on {body.platform} asks to be linked with you. "]
            how: Words = ["If that is you, say ", command("link confirm PIN"), ", with the PIN that I sent there."]
            yield to(body.offerer.id, body.offerer.adapter, asks, how)
        case PeopleLinked():
            yield to(body.person, body.adapter, "Your accounts are now one person.")
        case PersonForgotten():
            # A message to nobody, which the gateway turns into `notes_erased`.
            yield from (to("", adapter, part=part) for part, adapter in enumerate(body.adapters))


def _tell(act: StaffActed) -> Words:
    if act.give_role:
        return f"Staff have made you {AS_A[act.give_role]}."
    if act.log_out:
        return "Staff have logged you out of the console."
    if act.lift:
        return f"You are no longer {UNDER[act.lift]}."
    return tell_term(act.impose.sanction, Term(act.impose.until_us, act.reason.id))
