"""From a platform's accounts and rooms to the opaque ids that everything else uses."""

import secrets
from collections.abc import Collection, Mapping
from typing import NamedTuple

from rollkeeper.engine.names import fold
from rollkeeper.store.database import Connection, columns


class Address(NamedTuple):
    """An account or a room, on some platform."""

    community: str
    id: str


class Account(NamedTuple):
    id: str
    person: str
    name: str


async def enrol(connection: Connection, platform: str, names: Mapping[Address, str]) -> dict[Address, str]:
    """The person behind each account, who is new if the account is. Notes what each is now called."""
    rows = await connection.fetch(
        """
        INSERT INTO accounts (platform, community, account, person, name, name_key)
        SELECT $1, * FROM unnest($2::text[], $3::text[], $4::text[], $5::text[], $6::text[])
        ON CONFLICT (community, platform, account) DO UPDATE SET name = excluded.name, name_key = excluded.name_key
        RETURNING community, account, person
        """,
        platform,
        *columns((*address, _new_id(), name, fold(name)) for address, name in sorted(names.items())),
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
        *columns((*room, _new_id()) for room in sorted(rooms)),
    )
    return {Address(community, address): room_id for community, address, room_id in rows}


async def find_accounts(
    connection: Connection, community: str, platform: str, ids: Collection[str], names: Collection[str] = ()
) -> list[Account]:
    """The accounts with any of these ids or names."""
    rows = await connection.fetch(
        """
        SELECT account, person, name FROM accounts
        WHERE community = $1 AND platform = $2 AND (account = ANY($3::text[]) OR name_key = ANY($4::text[]))
        """,
        community,
        platform,
        list(ids),
        [fold(name) for name in names],
    )
    return [Account(*row) for row in rows]


async def accounts_of(connection: Connection, platform: str, people: Collection[str]) -> dict[str, str]:
    query = "SELECT person, account FROM accounts WHERE platform = $1 AND person = ANY($2::text[])"
    return {row[0]: row[1] for row in await connection.fetch(query, platform, list(people))}


def _new_id() -> str:
    return secrets.token_hex(12)
