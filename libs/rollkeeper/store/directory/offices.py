"""Loading a community's office, and asking it about a person who is not the sender."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

from rollkeeper.community.office import Office, Role, Standing, evolve
from rollkeeper.engine.events import Event
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog import words
from rollkeeper.store.eventlog.streams import StreamCache
from rollkeeper.streams import office_stream
from rollkeeper.v1.office_pb2 import ROLE_PLAYER, SANCTION_BAN, SANCTION_HOSTBAN, PeopleLinked, PersonForgotten


class Offices(StreamCache[Office]):
    def _blank(self, stream: str) -> Office:
        return Office()

    def _fold(self, state: Office, events: Iterable[Event]) -> Office:
        return reduce(evolve, events, state)

    async def _with_labels(self, connection: Connection, stream: str, state: Office) -> Office:
        return replace(state, labels=await words.texts_by_id(connection, state.ranks))


async def office_of(connection: Connection, community: str) -> Office:
    """Reads the whole stream, so it is for what is seldom asked."""
    return (await Offices().load(connection, office_stream(community))).state


async def last_change_of_people(connection: Connection, community: str) -> int:
    """The office's version when someone was last linked or forgotten, or 0."""
    query = "SELECT version FROM events WHERE stream = $1 AND type = ANY($2::text[]) ORDER BY version DESC LIMIT 1"
    types = [event.DESCRIPTOR.full_name for event in (PeopleLinked, PersonForgotten)]
    return await connection.fetchval(query, office_stream(community), types) or 0


async def last_vouched(connection: Connection, ids: list[str]) -> Role:
    """The highest role that any of a person's platforms last gave them."""
    role: Role | None = await connection.fetchval("SELECT max(role) FROM accounts WHERE person = ANY($1::text[])", ids)
    return role or ROLE_PLAYER


async def standing_of(connection: Connection, office: Office, person: str) -> Standing:
    """A former id will do."""
    person = office.merged.get(person, person)
    query = "SELECT now(), ARRAY(SELECT merged FROM links WHERE person = $1)"
    ((now, former),) = await connection.fetch(query, person)
    ids = [person, *former]
    return office.standing(ids, await last_vouched(connection, ids), now)


async def may_sit(connection: Connection, community: str, person: str) -> bool:
    return SANCTION_BAN not in (await standing_of(connection, await office_of(connection, community), person)).terms


async def may_host(connection: Connection, community: str, person: str) -> bool:
    office = await office_of(connection, community)
    role, terms = await standing_of(connection, office, person)
    return role >= office.least_to_host and not terms.keys() & {SANCTION_BAN, SANCTION_HOSTBAN}
