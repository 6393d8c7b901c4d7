"""What a community's settings say of a line: its prefix, its short forms, and whether its room is enabled."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from rollkeeper.chat.grammar import Line, expanded, parse, verb_of
from rollkeeper.chat.vocabulary import VOCABULARY
from rollkeeper.community.admin_state import AdminState
from rollkeeper.community.aliases import meanings
from rollkeeper.community.people import BOTS
from rollkeeper.community.settings import PREFIX
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import command
from rollkeeper.store.database import Connection, Database
from rollkeeper.store.directory.accounts import Address
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.directory.admin_states import AdminStates
from rollkeeper.store.eventlog.streams import Folded
from rollkeeper.streams import office_stream
from rollkeeper.v1.gateway_pb2 import Request
from rollkeeper.v1.message_pb2 import Span
from rollkeeper_gateway.lookups.senders import Senders
from rollkeeper_gateway.validation import is_id


class RoomPolicy(NamedTuple):
    admin: Folded[AdminState]
    # True where there is no room.
    enabled: bool

    @property
    def prefix(self) -> str:
        return PREFIX.of(self.admin.state)

    def hears(self, request: Request) -> bool:
        """Whether to read a line. A disabled room hears only the commands that work there, or explain why none do."""
        if self.enabled or request.private or request.addressed:
            return True
        declared = VOCABULARY.get(verb_of(request.line, self.prefix))
        return bool(declared and declared.when_disabled)

    def parse(self, typed: str) -> Line:
        """Parse a line. The community's short forms are tried last, so that none can shadow a command or an order."""
        try:
            return parse(typed, self.prefix)
        except Refusal as refusal:
            spelt_out = refusal.code == "unknown_command" and expanded(typed, self.prefix, meanings(self.admin.state))
            if not spelt_out:
                raise
            return parse(spelt_out, self.prefix)

    def admit(self, request: Request, line: Line) -> None:
        """Refuse a line in a disabled room, unless it is private and needs no room: then drop its room."""
        if self.enabled or line.declaration.when_disabled == "works":
            return
        if not request.private or line.declaration.room or line.is_entry:
            raise Refusal("room_disabled", "I don't play in this room. Staff can ", command("enable"), " it.")
        request.room = ""


class RoomPolicies:
    """Loads each request's policy. Every batch reads the new events, so a change holds at once on every gateway."""

    def __init__(self, database: Database, senders: Senders, states: AdminStates) -> None:
        self._database = database
        self._senders = senders
        self._states = states

    async def load(self, adapter: Adapter, requests: Sequence[Request]) -> list[RoomPolicy]:
        async with self._database.connection() as connection:
            await self.refresh(connection, set(filter(is_id, {r.community for r in requests})))
        policies = self.as_last_read(requests)
        if adapter.platform == BOTS:
            return policies
        switched = {
            n: Address(r.community, r.room)
            for n, r in enumerate(requests)
            if policies[n].admin.state.rooms and is_id(r.room) and adapter.serves(r.community)
        }
        ids = await self._senders.room_ids(adapter, set(switched.values()))
        for n, address in switched.items():
            admin, listed = policies[n]
            policies[n] = RoomPolicy(admin, admin.state.rooms.get(ids[address], listed))
        return policies

    def as_last_read(self, requests: Sequence[Request]) -> list[RoomPolicy]:
        states = {each: self._states.as_last_read(office_stream(each)) for each in {r.community for r in requests}}
        return [RoomPolicy(states[r.community], not (r.unlisted and r.room)) for r in requests]

    async def refresh(self, connection: Connection, communities: Collection[str]) -> None:
        if communities:
            await self._states.load_all(connection, [office_stream(each) for each in communities])

    def prefix(self, community: str) -> str:
        return PREFIX.of(self._states.as_last_read(office_stream(community)).state)


def with_prefix(spans: Iterable[Span], prefix: str) -> None:
    """Put the prefix on each command in a message that a room will see."""
    for span in spans:
        if span.command:
            span.command = prefix + span.command
