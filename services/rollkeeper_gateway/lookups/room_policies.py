"""What a community's office says of a line before it is read: its prefix, and whether its room is enabled."""

from collections.abc import Collection, Iterable, Sequence
from typing import Final, NamedTuple

from rollkeeper.chat.grammar import Line, verb_of
from rollkeeper.chat.intake import BOTS
from rollkeeper.community.office import Office
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import command
from rollkeeper.store.database import Connection
from rollkeeper.store.directory.accounts import Address
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.directory.offices import Offices
from rollkeeper.store.eventlog.streams import Folded
from rollkeeper.streams import office_stream
from rollkeeper.v1.gateway_pb2 import Request
from rollkeeper.v1.message_pb2 import Span
from rollkeeper_gateway.lookups.senders import Senders
from rollkeeper_gateway.validation import is_id

_NEED_A_ROOM: Final = frozenset({"host", "join", "roll", "pick", "queue", "share", "disable"})


class RoomPolicy(NamedTuple):
    office: Folded[Office]
    # True where there is no room.
    enabled: bool

    def hears(self, request: Request) -> bool:
        """In a disabled room: enough for staff to enable it, and for a newcomer to learn why nothing happens."""
        if self.enabled or request.private or request.addressed:
            return True
        return verb_of(request.line, self.office.state.prefix) in ("enable", "host", "help")

    def admit(self, request: Request, line: Line) -> None:
        """What is private, such as a slash command, and needs no room is as good as a private message."""
        if self.enabled or line.verb == "enable":
            return
        if not request.private or line.verb in _NEED_A_ROOM or line.is_entry:
            raise Refusal("room_disabled", "I don't play in this room. Staff can ", command("enable"), " it.")
        request.room = ""


class RoomPolicies:
    """Every batch reads its offices' new events, so what staff do holds at once on every gateway."""

    def __init__(self, senders: Senders) -> None:
        self._senders = senders
        self._offices = Offices()

    async def load(self, connection: Connection, adapter: Adapter, requests: Sequence[Request]) -> list[RoomPolicy]:
        if adapter.platform == BOTS:
            return self.as_last_read(requests)
        await self.refresh(connection, set(filter(is_id, {r.community for r in requests})))
        policies = self.as_last_read(requests)
        switched = {
            n: Address(r.community, r.room)
            for n, r in enumerate(requests)
            if policies[n].office.state.rooms and is_id(r.room) and adapter.serves(r.community)
        }
        ids = await self._senders.room_ids(connection, adapter, set(switched.values()))
        for n, address in switched.items():
            office, listed = policies[n]
            policies[n] = RoomPolicy(office, office.state.rooms.get(ids[address], listed))
        return policies

    def as_last_read(self, requests: Sequence[Request]) -> list[RoomPolicy]:
        offices = {each: self._offices.as_last_read(office_stream(each)) for each in {r.community for r in requests}}
        return [RoomPolicy(offices[r.community], not (r.unlisted and r.room)) for r in requests]

    async def refresh(self, connection: Connection, communities: Collection[str]) -> None:
        if communities:
            await self._offices.load_all(connection, [office_stream(each) for each in communities])

    def prefix(self, community: str) -> str:
        return self._offices.as_last_read(office_stream(community)).state.prefix


def with_prefix(spans: Iterable[Span], prefix: str) -> None:
    """For a message that is shown in a room."""
    for span in spans:
        if span.command:
            span.command = prefix + span.command
