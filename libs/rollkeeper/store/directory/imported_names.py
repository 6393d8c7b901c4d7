"""The names that imports gave without an account. Each is a row of `names` with a key, and a person once claimed."""

from collections.abc import Collection, Sequence
from typing import Final

from rollkeeper.community.seasons.importing import ImportedName
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.reader import Name
from rollkeeper.runtime.turns import paced
from rollkeeper.store.database import Connection, add_rows
from rollkeeper.store.eventlog.words import hold_people
from rollkeeper.streams import league_stream

_APPLIED: Final = "id NOT IN (SELECT unnest(name_ids) FROM staged_imports)"
# Of the names in the league $1 with this key. Only the index of keys has this collation.
_CALLED: Final = 'name_key COLLATE "C" = {} AND code COLLATE "C" = $1'


async def stage(connection: Connection, community: str, import_id: str, events: bytes, names: Sequence[Name]) -> None:
    """Store an import and its new names, which do not count until the lobby has applied it."""
    stream = league_stream(community)
    rows = [(stream, *name, fold(name.label)) async for name in paced(names)]
    async with connection.transaction():
        forgotten = await hold_people(connection, {name.person for name in names})
        kept = [row for row, name in zip(rows, names, strict=True) if name.person not in forgotten]
        await add_rows(connection, "names", ("code", *Name._fields, "name_key"), kept)
        query = "INSERT INTO staged_imports VALUES ($1, $2, $3)"
        await connection.execute(query, import_id, events, [name.id for name in names])


async def add_missing_keys(connection: Connection, ids: Sequence[str]) -> None:
    """Give keys to an import's names. Release 1.0.0 stored none."""
    query = "SELECT id, label FROM names WHERE id = ANY($1::text[]) AND name_key IS NULL"
    await set_keys(connection, [(row[0], row[1]) for row in await connection.fetch(query, ids)])


async def set_keys(connection: Connection, labels: Sequence[tuple[str, str]]) -> None:
    """Make these names' keys agree with their labels. Each comes after its id."""
    if keys := [(name_id, fold(label)) async for name_id, label in paced(labels)]:
        await connection.executemany("UPDATE names SET name_key = $2 WHERE id = $1", keys)


async def find(connection: Connection, community: str, keys: Collection[str]) -> dict[str, ImportedName]:
    """Return those of these folded names that have been imported."""
    query = f"""
        SELECT key, found.* FROM unnest($2::text[]) AS key,
        LATERAL (SELECT id, person FROM names WHERE {_CALLED.format("key")} OFFSET 0) AS found WHERE {_APPLIED}
    """
    rows = await connection.fetch(query, league_stream(community), list(keys))
    return {key: ImportedName(name_id, person) async for key, name_id, person in paced(rows)}


async def unclaimed(connection: Connection, community: str, name: str) -> dict[str, str]:
    """Return the unclaimed names that read like this one, by id."""
    query = f"""
        SELECT id, label FROM (SELECT * FROM names WHERE {_CALLED.format("$2")} OFFSET 0) AS found
        WHERE person = '' AND {_APPLIED}
    """
    return {row[0]: row[1] for row in await connection.fetch(query, league_stream(community), fold(name))}


async def claimable(connection: Connection, community: str) -> dict[str, str]:
    """Return, by each unclaimed name's id, its bearer if it has just one."""
    query = f"""
        SELECT id, bearer FROM (
            SELECT name_key AS key, min(person) AS bearer FROM accounts WHERE community = $2
            GROUP BY 1 HAVING min(person) = max(person)
        ) AS borne, LATERAL (SELECT id, person FROM names WHERE {_CALLED.format("key")} OFFSET 0) AS found
        WHERE person = '' AND {_APPLIED}
    """
    return {row[0]: row[1] for row in await connection.fetch(query, league_stream(community), community)}
