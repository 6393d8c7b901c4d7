"""Which disputes each of the staff has been shown in chat, so that their ruling closes no other."""

from collections.abc import Collection, Iterable

from rollkeeper.community.league.disputes import Case
from rollkeeper.store.database import Connection


async def note(connection: Connection, person: str, cases: Iterable[Case]) -> None:
    query = "INSERT INTO dispute_readings VALUES ($1, $2, $3) ON CONFLICT (person, code) DO UPDATE SET disputes = $3"
    await connection.executemany(query, [(person, case.code, len(case.disputes)) for case in cases])


async def latest(connection: Connection, ids: Collection[str], code: str) -> int | None:
    """Gives the number of disputes that the game then had, or None if this person has never listed them."""
    query = "SELECT max(disputes) FROM dispute_readings WHERE person = ANY($1::text[]) AND code = $2"
    seen: int | None = await connection.fetchval(query, list(ids), code)
    return seen
