"""Who said which line of talk to whom, and who has blocked whom."""

from collections.abc import Collection
from typing import Final

from rollkeeper.audit.hashchain import first_head
from rollkeeper.community.talk.lines import EVERYONE, Allowances, TalkLine
from rollkeeper.store.database import Connection, add_rows
from rollkeeper.store.directory.holders import ids_of
from rollkeeper.store.eventlog.log import read_last
from rollkeeper.store.eventlog.streams import Folded
from rollkeeper.store.eventlog.words import hold_people
from rollkeeper.streams import talk_stream
from rollkeeper.v1.message_pb2 import Message

_COLUMNS: Final = ", ".join(TalkLine._fields)
_MOST_RECALLED: Final = 20
_TALK: Final = talk_stream("")


def _present(column: str) -> str:
    """Write the SQL for who a person now is, after any linking."""
    return f"coalesce((SELECT l.person FROM links l WHERE l.merged = {column}), {column})"


async def load_streams(connection: Connection, streams: Collection[str]) -> dict[str, Folded[Allowances]]:
    """Load only where each `talk:` stream ends, since its events change no state."""
    last = await read_last(connection, streams)
    return {
        s: Folded({}, last[s].version, last[s].head) if s in last else Folded({}, 0, first_head(s)) for s in streams
    }


async def keep(connection: Connection, line: TalkLine) -> None:
    if not await hold_people(connection, [line.speaker]):
        await add_rows(connection, "talk_lines", TalkLine._fields, [line])


def line_id(code: str, message: bytes) -> str:
    """Return the id of the line that a feed's message tells, or nothing if it is not talk."""
    if not code.startswith(_TALK):
        return ""
    return next((span.text_id for span in Message.FromString(message).spans if span.text_id), "")


async def find_all(connection: Connection, ids: Collection[str]) -> dict[str, TalkLine]:
    query = f"SELECT {_COLUMNS} FROM talk_lines WHERE id = ANY($1::text[])"
    return {row[0]: TalkLine(*row) for row in await connection.fetch(query, list(ids))} if ids else {}


async def find(connection: Connection, line: str) -> TalkLine | None:
    return (await find_all(connection, [line])).get(line)


async def told_to(connection: Connection, ids: Collection[str], by: int) -> list[TalkLine]:
    query = f"""
        SELECT {_COLUMNS} FROM talk_lines WHERE recipient = ANY($1::text[]) AND code <> '' AND kept_at <= $2
        ORDER BY kept_at DESC LIMIT {_MOST_RECALLED}
    """
    return [TalkLine(*row) for row in await connection.fetch(query, list(ids), by)]


async def blocked_by(connection: Connection, person: str) -> set[str]:
    query = f"SELECT {_present('b.blocked')} FROM blocks b WHERE b.person = ANY($1::text[])"
    return {row[0] for row in await connection.fetch(query, await ids_of(connection, person))}


async def blocked_names(connection: Connection, person: str) -> list[tuple[str, str]]:
    query = "SELECT person, min(name) FROM accounts WHERE person = ANY($1::text[]) GROUP BY 1 ORDER BY 2, 1"
    return [(row[0], row[1]) for row in await connection.fetch(query, list(await blocked_by(connection, person)))]


async def blockers(connection: Connection, platform: str, lines: Collection[str]) -> dict[str, list[str]]:
    """Return, for each of these lines, the platform's accounts that have blocked its speaker."""
    query = f"""
        SELECT t.id, array_agg(DISTINCT a.account) FROM talk_lines t
        JOIN blocks b ON b.community = t.community AND {_present("b.person")} <> {_present("t.speaker")}
            AND (b.blocked = '{EVERYONE}' OR {_present("b.blocked")} = {_present("t.speaker")})
        JOIN accounts a ON a.person = {_present("b.person")} AND a.platform = $1
        WHERE t.id = ANY($2::text[]) GROUP BY t.id
    """
    return {row[0]: row[1] for row in await connection.fetch(query, platform, list(lines))} if lines else {}


async def block(connection: Connection, community: str, person: str, blocked: str) -> None:
    if not await hold_people(connection, [person, blocked]):
        query = "INSERT INTO blocks VALUES ($1, $2, $3) ON CONFLICT DO NOTHING"
        await connection.execute(query, person, blocked, community)


async def unblock(connection: Connection, person: str, blocked: str) -> None:
    query = f"DELETE FROM blocks b WHERE b.person = ANY($1::text[]) AND $2 IN ('{EVERYONE}', {_present('b.blocked')})"
    await connection.execute(query, await ids_of(connection, person), blocked)


async def erase(connection: Connection, community: str, ids: Collection[str]) -> None:
    """Erase a forgotten person's lines and blocks, and whatever they were told."""
    await connection.execute(
        """
        WITH gone AS (
            DELETE FROM talk_lines WHERE community = $1 AND $2::text[] && ARRAY[speaker, recipient] RETURNING id
        ), unblocked AS (DELETE FROM blocks WHERE community = $1 AND $2::text[] && ARRAY[person, blocked])
        DELETE FROM texts WHERE id IN (TABLE gone)
        """,
        community,
        list(ids),
    )


async def purge(connection: Connection, kept_for: int) -> None:
    """Delete old lines, with their words and the names that were kept only for them."""
    await connection.execute(
        """
        WITH gone AS (
            DELETE FROM talk_lines WHERE kept_at < now() - $1::bigint * interval '1 microsecond' RETURNING *
        ), unnamed AS (DELETE FROM names WHERE id IN (SELECT name_id FROM gone WHERE code = ''))
        DELETE FROM texts WHERE id IN (SELECT id FROM gone)
        """,
        kept_for,
    )
