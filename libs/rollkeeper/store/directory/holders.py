"""Who holds points and coins: a person under any of their ids, or an imported name."""

from collections.abc import Collection
from typing import NamedTuple

from rollkeeper.store.database import Connection


class Bearer(NamedTuple):
    person: str
    # Where they have that name.
    platforms: list[str]


async def links_of(connection: Connection, people: Collection[str]) -> dict[str, str]:
    """Return who each of these people now is, for those who have been merged into another."""
    query = "SELECT merged, person FROM links WHERE merged = ANY($1::text[])"
    return {row[0]: row[1] for row in await connection.fetch(query, list(people))}


async def ids_of_each(connection: Connection, people: Collection[str]) -> dict[str, list[str]]:
    """Return the id that each person has now, and then those merged into it."""
    query = """
        SELECT id, final, ARRAY(SELECT merged FROM links WHERE person = final)
        FROM unnest($1::text[]) AS id, coalesce((SELECT person FROM links WHERE merged = id), id) AS final
    """
    return {person: [final, *sorted(former)] for person, final, former in await connection.fetch(query, list(people))}


async def ids_of(connection: Connection, person: str) -> list[str]:
    return (await ids_of_each(connection, [person]))[person]


async def bearers(connection: Connection, community: str, keys: Collection[str]) -> dict[str, list[Bearer]]:
    """Return the people who go by each of these folded names."""
    query = """
        SELECT name_key, person, array_agg(platform) FROM accounts
        WHERE community = $1 AND name_key = ANY($2::text[]) GROUP BY 1, 2
    """
    found: dict[str, list[Bearer]] = {}
    for key, *bearer in await connection.fetch(query, community, list(keys)):
        found.setdefault(key, []).append(Bearer(*bearer))
    return found


async def an_account_each(
    connection: Connection, people: Collection[str], platform: str | None
) -> dict[str, tuple[str, str]]:
    """Return a platform and an account for each person. With no platform given, any will do."""
    query = """
        SELECT DISTINCT ON (person) person, platform, account FROM accounts
        WHERE person = ANY($1::text[]) AND platform = coalesce($2, platform) ORDER BY 1, 2, 3
    """
    return {row[0]: (row[1], row[2]) for row in await connection.fetch(query, list(people), platform)}
