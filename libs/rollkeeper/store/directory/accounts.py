"""Mapping a platform's accounts and rooms to the opaque ids that everything else uses."""

import secrets
from collections.abc import Collection, Mapping
from typing import NamedTuple

from rollkeeper.community.people import Account
from rollkeeper.community.roles import RANK_LASTS
from rollkeeper.engine.names.matching import fold
from rollkeeper.store.database import Connection, columns
from rollkeeper.store.directory.admin_states import AdminStates
from rollkeeper.v1.office_pb2 import ROLE_STAFF


class Address(NamedTuple):
    """An account or a room, on some platform."""

    community: str
    id: str


_ACCOUNT = "account, person, name, platform, adapter"


async def enrol(connection: Connection, platform: str, names: Mapping[Address, str]) -> dict[Address, str]:
    """Store each account with its current name, and return its person, who is new if the account is."""
    rows = await connection.fetch(
        """
        INSERT INTO accounts (platform, community, account, person, name, name_key)
        SELECT $1, * FROM unnest($2::text[], $3::text[], $4::text[], $5::text[], $6::text[])
        ON CONFLICT (community, platform, account) DO UPDATE SET name = excluded.name, name_key = excluded.name_key
        RETURNING community, account, person
        """,
        platform,
        *columns((*address, new_id(), name, fold(name)) for address, name in sorted(names.items())),
    )
    return {Address(community, account): person for community, account, person in rows}


async def room_ids(connection: Connection, platform: str, rooms: Collection[Address]) -> dict[Address, str]:
    rows = await connection.fetch(
        """
        INSERT INTO rooms (platform, community, address, id)
        SELECT $1, * FROM unnest($2::text[], $3::text[], $4::text[])
        ON CONFLICT (community, platform, address) DO UPDATE SET id = rooms.id
        RETURNING community, address, id
        """,
        platform,
        *columns((*room, new_id()) for room in sorted(rooms)),
    )
    return {Address(community, address): room_id for community, address, room_id in rows}


async def addresses_of(connection: Connection, rooms: Collection[str]) -> dict[str, str]:
    query = "SELECT id, address || ' on ' || platform FROM rooms WHERE id = ANY($1::text[])"
    return {row[0]: row[1] for row in await connection.fetch(query, list(rooms))}


async def find_accounts(connection: Connection, community: str, platform: str, ids: Collection[str]) -> list[Account]:
    # LIMIT keeps it a lookup for each id. Otherwise a plan may compare every id with all of a community's accounts.
    query = f"""
        SELECT found.* FROM unnest($3::text[]) AS id,
        LATERAL (SELECT {_ACCOUNT} FROM accounts WHERE (community, platform, account) = ($1, $2, id) LIMIT 1) AS found
    """
    rows = await connection.fetch(query, community, platform, list(set(ids)))
    return [Account(*row) for row in rows]


async def find_or_enrol(connection: Connection, community: str, platform: str, account: str, name: str) -> Account:
    if known := await find_accounts(connection, community, platform, [account]):
        return known[0]
    (person,) = (await enrol(connection, platform, {Address(community, account): name})).values()
    return Account(account, person, name, platform)


async def accounts_of(connection: Connection, platform: str, people: Collection[str]) -> dict[str, str]:
    query = "SELECT person, account FROM accounts WHERE platform = $1 AND person = ANY($2::text[])"
    return {row[0]: row[1] for row in await connection.fetch(query, platform, list(people))}


async def accounts_called(connection: Connection, community: str, names: Collection[str]) -> list[Account]:
    """Return the accounts with these names, on any platform."""
    query = f"SELECT {_ACCOUNT} FROM accounts WHERE community = $1 AND name_key = ANY($2::text[]) ORDER BY platform"
    return [Account(*row) for row in await connection.fetch(query, community, [fold(name) for name in names])]


async def names_of(connection: Connection, people: Collection[str]) -> dict[str, str]:
    """Return each person's name, even by a former id. Those who are forgotten are left out."""
    query = """
        SELECT DISTINCT ON (id) id, name FROM unnest($1::text[]) AS id LEFT JOIN links l ON l.merged = id
        JOIN accounts a ON a.person = coalesce(l.person, id) ORDER BY id, a.adapter = '', a.platform
    """
    return {row[0]: row[1] for row in await connection.fetch(query, list(people))}


async def former_of(connection: Connection, people: Collection[str]) -> dict[str, list[str]]:
    """Return the ids that have been merged into each person."""
    query = "SELECT id, ARRAY(SELECT merged FROM links WHERE person = id ORDER BY 1) FROM unnest($1::text[]) AS id"
    return {row[0]: row[1] for row in await connection.fetch(query, list(people))}


async def staff_of(connection: Connection, community: str) -> list[tuple[str, str, bool]]:
    """Return each member of staff, an adapter that reaches them, and whether their role or rank is current."""
    roles = (await AdminStates().of(connection, community)).roles_now()
    appointed = [person for person, role in roles.items() if role == ROLE_STAFF]
    query = """
        SELECT DISTINCT ON (person) person, adapter,
            person = ANY($3::text[]) OR vouched_at > now() - $4::bigint * interval '1 microsecond'
        FROM accounts
        WHERE community = $1 AND adapter <> '' AND (role = $2 OR person = ANY($3::text[]))
        ORDER BY person, role DESC, 3 DESC, platform = 'web', platform
    """
    rows = await connection.fetch(query, community, ROLE_STAFF, appointed, RANK_LASTS)
    return [(row[0], row[1], row[2]) for row in rows]


def new_id() -> str:
    return secrets.token_hex(12)
