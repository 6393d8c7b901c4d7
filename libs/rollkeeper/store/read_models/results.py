"""Counting games' results and dice, from the read models. PostgreSQL does the scoring, adding and sorting."""

from collections.abc import Sequence
from typing import Any, Final, NamedTuple

from rollkeeper.community.league.scores import Dice, Ranking
from rollkeeper.community.league.state import League, Tally
from rollkeeper.store.database import Connection

_SCORED: Final = """
    SELECT person, game, community, ended_at, won::integer AS wins, 1 AS games,
           ($3::integer[])[scoring] + ($2::integer[])[scoring] * won::integer AS points
    FROM (SELECT *, width_bucket(ended_at, $1::timestamptz[]) AS scoring FROM views.results) AS result
    WHERE ranked AND code NOT IN (SELECT unnest($4::text[]))
"""
_SUMS: Final = "sum(points)::bigint AS points, sum(wins)::bigint AS wins, sum(games)::bigint AS games"
_TOTALS: Final = f"""
    SELECT coalesce(links.person, holder) AS holder, {_SUMS} FROM (
        SELECT person AS holder, points, wins, games FROM ({_SCORED}) AS scored
        WHERE community = $5 AND ended_at >= $6 AND ended_at < $7 AND $8 IN ('', game)
        UNION ALL SELECT * FROM unnest($9::text[], $10::bigint[], $11::bigint[], $12::bigint[])
    ) AS part LEFT JOIN links ON merged = holder GROUP BY 1
"""
# Whoever has no name has been forgotten, and takes no place. Names are looked up after sorting, so a query for the
# leaders stops early, and OFFSET keeps each from being looked up twice.
_LISTED: Final = f"""
    SELECT * FROM (
        SELECT *, coalesce(
            (SELECT name FROM accounts WHERE person = holder ORDER BY adapter = '', platform LIMIT 1),
            (SELECT label FROM names WHERE id = holder)
        ) AS name
        FROM (SELECT * FROM ({_TOTALS}) AS totals WHERE (points, wins, games) <> (0, 0, 0) ORDER BY points DESC) AS best
        ORDER BY points DESC OFFSET 0
    ) AS named WHERE name IS NOT NULL
"""
_LEADING: Final = f"{_LISTED} ORDER BY points DESC FETCH FIRST ROW WITH TIES"
_ORDER: Final = 'ORDER BY points DESC, wins DESC, lower(name) COLLATE "C", holder COLLATE "C"'
_ARRAYS: Final = "array_agg(holder), array_agg(points), array_agg(wins), array_agg(games)"
# A service's connections are set for lookups by key, and these queries may read a whole league.
_PLANNED_FOR_SIZE: Final = """
    SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL enable_bitmapscan = on; SET LOCAL work_mem = '32MB'
"""


class Scope(NamedTuple):
    """What to add up: the games that ended in a span of time, and any other points."""

    since: int = 0
    until: int = 0
    # Empty for every game.
    game: str = ""
    # Each of the extra tallies belongs to the holder at the same index.
    holders: Sequence[str] = ()
    extras: Sequence[Tally] = ()


async def totals(connection: Connection, league: League, scope: Scope) -> dict[str, Tally]:
    """Each holder's tally, under the id that they have now."""
    holders, *numbers = await _columns(connection, league, scope, f"SELECT {_ARRAYS} FROM ({_TOTALS}) AS totals")
    return dict(zip(holders, map(Tally, *numbers), strict=True))


async def ranking(connection: Connection, league: League, scope: Scope) -> Ranking:
    """The holders in order, without their names."""
    return Ranking(*await _columns(connection, league, scope, f"SELECT {_ARRAYS} FROM ({_LISTED} {_ORDER}) AS listed"))


async def named_ranking(
    connection: Connection, league: League, scope: Scope, *, leaders_only: bool = False
) -> tuple[Ranking, list[str]]:
    """The holders in order, and their names."""
    rows = f"SELECT * FROM ({_LEADING if leaders_only else _LISTED}) AS chosen {_ORDER}"
    *ranked, names = await _columns(connection, league, scope, f"SELECT {_ARRAYS}, array_agg(name) FROM ({rows}) AS t")
    return Ranking(*ranked), names


async def last_ended(connection: Connection, community: str) -> int:
    """When the community's latest result came about, or 0."""
    return await connection.fetchval("SELECT max(ended_at) FROM views.results WHERE community = $1", community) or 0


async def count_between(connection: Connection, community: str, since: int, through: int) -> int:
    query = "SELECT count(*) FROM views.results WHERE community = $1 AND ended_at BETWEEN $2 AND $3"
    return int(await connection.fetchval(query, community, since, through))


async def by_game(connection: Connection, league: League, people: Sequence[str]) -> dict[str, Tally]:
    query = f"SELECT game, {_SUMS} FROM ({_SCORED}) AS scored WHERE person = ANY($5::text[]) GROUP BY 1"
    return {game: Tally(*tally) for game, *tally in await connection.fetch(query, *_rules(league), list(people))}


async def dice_of(connection: Connection, people: Sequence[str]) -> Dice:
    query = """
        SELECT count(*), count(*) FILTER (WHERE sides = 100), coalesce(sum(face) FILTER (WHERE sides = 100), 0)
        FROM views.rolls WHERE person = ANY($1::text[]) AND person <> ''
    """
    (row,) = await connection.fetch(query, list(people))
    return Dice(*row)


async def rollers_of(connection: Connection, code: str, numbers: Sequence[int]) -> set[str]:
    query = "SELECT person FROM views.rolls WHERE code = $1 AND number = ANY($2::bigint[])"
    return {row[0] for row in await connection.fetch(query, code, list(numbers))}


async def _columns(connection: Connection, league: League, scope: Scope, query: str) -> list[list[Any]]:
    """Runs a query that gives one row of arrays, which costs far less to decode than a row for each holder."""
    span = (league.community, scope.since, scope.until, scope.game)
    extras = ([tally[column] for tally in scope.extras] for column in range(len(Tally._fields)))
    async with connection.transaction():
        await connection.execute(_PLANNED_FOR_SIZE)
        (row,) = await connection.fetch(query, *_rules(league), *span, scope.holders, *extras)
    return [column or [] for column in row]


def _rules(league: League) -> list[Sequence[object]]:
    """The first four arguments of `_SCORED`."""
    return [*zip(*league.scorings, strict=True), league.voided]
