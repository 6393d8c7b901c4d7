"""Loading a community's admin state, and the permissions of a person who is not the sender."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import reduce

from rollkeeper.community.accounts import evolve
from rollkeeper.community.admin_state import AdminState, Permissions, Role
from rollkeeper.community.roles import RANK_LASTS
from rollkeeper.engine.events import Event
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog import words
from rollkeeper.store.eventlog.streams import StreamCache
from rollkeeper.streams import office_stream
from rollkeeper.v1.office_pb2 import ROLE_PLAYER


class AdminStates(StreamCache[AdminState]):
    def _blank(self, stream: str) -> AdminState:
        return AdminState()

    def _fold(self, state: AdminState, events: Iterable[Event]) -> AdminState:
        return reduce(evolve, events, state)

    async def _with_labels(self, connection: Connection, stream: str, state: AdminState) -> AdminState:
        return replace(state, labels=await words.texts_by_id(connection, state.text_ids()))

    def _without_labels(self, state: AdminState) -> AdminState:
        return replace(state, labels={})

    async def of(self, connection: Connection, community: str) -> AdminState:
        return (await self.load(connection, office_stream(community))).state


async def last_vouched(connection: Connection, ids: Collection[str]) -> Role:
    """Return the highest role that any of a person's platforms last gave them."""
    role: Role | None = await connection.fetchval("SELECT max(role) FROM accounts WHERE person = ANY($1::text[])", ids)
    return role or ROLE_PLAYER


async def permissions_of(connection: Connection, state: AdminState, person: str) -> Permissions:
    """Return a person's role and sanctions, by their current id or a former one. Only a fresh rank counts."""
    person = state.merged.get(person, person)
    query = """
        SELECT now(), ARRAY(SELECT merged FROM links WHERE person = $1), max(role) FROM accounts
        WHERE person = $1 AND vouched_at > now() - $2::bigint * interval '1 microsecond'
    """
    ((now, former, vouched),) = await connection.fetch(query, person, RANK_LASTS)
    return state.permissions([person, *former], vouched or ROLE_PLAYER, now)
