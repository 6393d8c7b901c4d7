"""An account's life: recording that it spoke, merging it with another, and erasing it."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from rollkeeper.community.accounts import OwnAccount, Tombstone
from rollkeeper.community.admin_state import Role
from rollkeeper.community.people import WEB
from rollkeeper.engine.names.matching import fold
from rollkeeper.store.database import Connection, columns
from rollkeeper.store.directory import accounts, imported_names, redaction, replicas, talk, transcripts
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.eventlog import feeds, receipts
from rollkeeper.v1.office_pb2 import ROLE_PLAYER


class Speaker(NamedTuple):
    community: str
    account: str
    name: str
    # By the platform's word.
    role: Role
    mark: bytes


class _JustForgotten(Exception):
    """Rolls back the recording of an account that was erased meanwhile."""


async def _forgotten_at(connection: Connection, marks: Collection[bytes]) -> dict[bytes, int]:
    rows = await connection.fetch("SELECT mark, at FROM forgotten WHERE mark = ANY($1::bytea[])", list(marks))
    return {row[0]: row[1] for row in rows}


async def note_speakers(
    connection: Connection, adapter: Adapter, spoke_at: Mapping[Speaker, int]
) -> tuple[dict[bytes, str], dict[bytes, int]]:
    """Record those who spoke since they were last forgotten. Return their ids, and when each was forgotten, by mark."""
    marks = [each.mark for each in spoke_at]
    while True:
        forgotten = await _forgotten_at(connection, marks)
        present = {each: at for each, at in spoke_at.items() if at > forgotten.get(each.mark, 0)}
        with suppress(_JustForgotten):
            async with connection.transaction():
                ids = await _note(connection, adapter, present) if present else {}
                if await _forgotten_at(connection, marks) != forgotten:
                    raise _JustForgotten
            return ids, forgotten


async def _note(connection: Connection, adapter: Adapter, spoke_at: Mapping[Speaker, int]) -> dict[bytes, str]:
    """Upsert the accounts. One forgotten under a sanction inherits it, and a late line raises no role."""
    if adapter.platform == WEB:
        # The console vouches on the strength of a session, or of a role held elsewhere, and neither may outlast that.
        spoke_at = {each._replace(role=ROLE_PLAYER): at for each, at in spoke_at.items()}
    rows = await connection.fetch(
        """
        WITH spoke AS (
            INSERT INTO accounts (platform, adapter, community, account, name, role, mark, name_key, person, vouched_at)
            SELECT $1, $2, * FROM unnest($3::text[], $4::text[], $5::text[], $6::smallint[], $7::bytea[],
                                         $8::text[], $9::text[], $10::timestamptz[])
            ON CONFLICT (community, platform, account) DO UPDATE
            SET (adapter, name, name_key, mark) = (excluded.adapter, excluded.name, excluded.name_key, excluded.mark),
                role = CASE WHEN excluded.vouched_at >= accounts.vouched_at THEN excluded.role
                            ELSE least(excluded.role, accounts.role) END,
                vouched_at = greatest(excluded.vouched_at, accounts.vouched_at)
            RETURNING mark, person
        ), inherited AS (
            INSERT INTO links SELECT heir, person FROM spoke JOIN forgotten USING (mark) WHERE heir IS NOT NULL
            ON CONFLICT DO NOTHING
        )
        SELECT * FROM spoke
        """,
        adapter.platform,
        adapter.name,
        *columns((*each, fold(each.name), accounts.new_id(), at) for each, at in sorted(spoke_at.items())),
    )
    return {row[0]: row[1] for row in rows}


async def held_by(connection: Connection, ids: Collection[str]) -> list[OwnAccount]:
    query = "SELECT platform, account, adapter, mark FROM accounts WHERE person = ANY($1::text[])"
    return [OwnAccount(*row) for row in await connection.fetch(query, list(ids))]


async def withdraw_vouching(connection: Connection, community: str, platform: str, role: Role) -> None:
    """Take a vouched role from all of a platform's accounts until they next speak, since ranks are not stored."""
    query = "UPDATE accounts SET role = $4 WHERE community = $1 AND platform = $2 AND role = $3"
    await connection.execute(query, community, platform, role, ROLE_PLAYER)


async def withdraw_ranks(connection: Connection, ids: Collection[str], above: Role) -> None:
    """Take away a higher role that their platforms gave them, until one vouches for them again."""
    query = "UPDATE accounts SET role = $2, vouched_at = now() WHERE person = ANY($1::text[]) AND role > $2"
    await connection.execute(query, list(ids), above)


async def lock(connection: Connection, ids: Collection[str]) -> None:
    """Lock these people's accounts against any commit that stores their names or words."""
    await connection.execute("SELECT FROM accounts WHERE person = ANY($1::text[]) FOR UPDATE", list(ids))


async def merge(connection: Connection, merged: str, person: str) -> None:
    await connection.execute("UPDATE accounts SET person = $2 WHERE person = $1", merged, person)
    await connection.execute("UPDATE links SET person = $2 WHERE person = $1", merged, person)
    await connection.execute("INSERT INTO links VALUES ($1, $2)", merged, person)


async def names_among(connection: Connection, name_ids: Collection[str], ids: Collection[str]) -> set[str]:
    """Return those of these names that would be erased with these people."""
    query = "SELECT id FROM names WHERE id = ANY($1::text[]) AND person = ANY($2::text[])"
    return {row[0] for row in await connection.fetch(query, list(name_ids), list(ids))}


async def hand_to_community(connection: Connection, name_ids: Collection[str]) -> None:
    """Make these names the community's, so that they outlast whoever first typed them."""
    await connection.execute("UPDATE names SET person = '' WHERE id = ANY($1::text[])", list(name_ids))


async def erase(
    connection: Connection, community: str, ids: Sequence[str], others: Sequence[str], tombstones: Sequence[Tombstone]
) -> None:
    """Erase all that says who these ids were, or what they said. `others` are names and texts filed under another."""
    # First, because it waits for a link that is being used, whose new account must be erased too.
    await connection.execute("DELETE FROM logins WHERE person = ANY($1::text[])", ids)
    await transcripts.lock(connection, community)
    await lock(connection, ids)
    await talk.erase(connection, community, ids)
    await redaction.redact(connection, community, ids, others)
    for held in await held_by(connection, ids):
        await replicas.erase_notes(connection, community, held.platform, [held.account])
        await feeds.erase_cursors(connection, held.platform, [held.account])
    # A substitute is called `CHARACTER / NAME`.
    shortened = await connection.fetch(
        """
        UPDATE names n SET label = substr(n.label, length(gone.label) + 4) FROM names gone
        WHERE gone.person = ANY($1::text[]) AND n.code = gone.code AND starts_with(n.label, gone.label || ' / ')
        RETURNING n.id, n.label, n.name_key
        """,
        ids,
    )
    await imported_names.set_keys(connection, [(name_id, label) for name_id, label, key in shortened if key])
    for table in ("accounts", "links", "names", "texts", "pending_entries", "dispute_readings"):
        await connection.execute(f"DELETE FROM {table} WHERE person = ANY($1::text[])", ids)
    for table in ("names", "texts"):
        await connection.execute(f"DELETE FROM {table} WHERE id = ANY($1::text[])", others)
    # Kept for as long as a repeat of one of their requests could come.
    await connection.executemany(
        """
        INSERT INTO forgotten VALUES ($1, $2, $3, $4)
        ON CONFLICT (mark) DO UPDATE SET at = $2, heir = $3, until = $4
        """,
        [each._replace(until=max(each.until, each.at + receipts.KEPT_FOR)) for each in tombstones],
    )
