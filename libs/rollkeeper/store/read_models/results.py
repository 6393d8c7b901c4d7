"""Counting games' results and dice, from the read models. PostgreSQL does the scoring, adding and sorting."""

from bisect import bisect_left
from collections.abc import Sequence
from operator import neg
from typing import Any, Final, NamedTuple

from rollkeeper.community.league_state import League, Tally
from rollkeeper.community.seasons.leaderboard import DiceStats, LeaderboardRow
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


class ResultFilter(NamedTuple):
    """What to add up: the games that ended in a span of time, and any other points."""

    since: int = 0
    until: int = 0
    # Empty for every game.
    game: str = ""
    # Each of the extra tallies belongs to the holder at the same index.
    holders: Sequence[str] = ()
    extras: Sequence[Tally] = ()
    # The codes of games to leave out, beside the void ones.
    without: Sequence[str] = ()


class Ranking(NamedTuple):
    """Holders and their tallies as columns, with the most points first."""

    holders: Sequence[str]
    points: Sequence[int]
    wins: Sequence[int]
    games: Sequence[int]

    def tally(self, index: int) -> Tally:
        return Tally(self.points[index], self.wins[index], self.games[index])

    def standing(self, index: int, name: str, ahead: int) -> LeaderboardRow:
        # Voiding a game can take away a win that an import had already overwritten.
        tally = Tally(self.points[index], max(self.wins[index], 0), max(self.games[index], 0))
        return LeaderboardRow(ahead + 1, self.holders[index], name, tally)


def ahead_of(points: int, descending: Sequence[int]) -> int:
    """Count those with more points, so equal points share a rank."""
    return bisect_left(descending, -points, key=neg)


async def totals(connection: Connection, league: League, scope: ResultFilter) -> dict[str, Tally]:
    """Return each holder's tally, under the id that they have now."""
    holders, *numbers = await _columns(connection, league, scope, f"SELECT {_ARRAYS} FROM ({_TOTALS}) AS totals")
    return dict(zip(holders, map(Tally, *numbers), strict=True))


async def ranking(connection: Connection, league: League, scope: ResultFilter) -> Ranking:
    """Return the holders in order, without their names."""
    return Ranking(*await _columns(connection, league, scope, f"SELECT {_ARRAYS} FROM ({_LISTED} {_ORDER}) AS listed"))


async def named_ranking(
    connection: Connection, league: League, scope: ResultFilter, *, leaders_only: bool = False
) -> tuple[Ranking, list[str]]:
    """Return the holders in order, and their names."""
    rows = f"SELECT * FROM ({_LEADING if leaders_only else _LISTED}) AS chosen {_ORDER}"
    *ranked, names = await _columns(connection, league, scope, f"SELECT {_ARRAYS}, array_agg(name) FROM ({rows}) AS t")
    return Ranking(*ranked), names


async def last_ended(connection: Connection, community: str) -> int:
    """Return the time of the community's latest result, or 0."""
    return await connection.fetchval("SELECT max(ended_at) FROM views.results WHERE community = $1", community) or 0


async def count_between(connection: Connection, community: str, since: int, through: int) -> int:
    query = "SELECT count(*) FROM views.results WHERE community = $1 AND ended_at BETWEEN $2 AND $3"
    return int(await connection.fetchval(query, community, since, through))


async def by_game(connection: Connection, league: League, people: Sequence[str]) -> dict[str, Tally]:
    query = f"SELECT game, {_SUMS} FROM ({_SCORED}) AS scored WHERE person = ANY($5::text[]) GROUP BY 1"
    return {game: Tally(*tally) for game, *tally in await connection.fetch(query, *_rules(league), list(people))}


async def dice_of(connection: Connection, people: Sequence[str]) -> DiceStats:
    query = """
        SELECT count(*), count(*) FILTER (WHERE sides = 100), coalesce(sum(face) FILTER (WHERE sides = 100), 0)
        FROM views.rolls WHERE person = ANY($1::text[]) AND person <> ''
    """
    (row,) = await connection.fetch(query, list(people))
    return DiceStats(*row)


async def rollers_of(connection: Connection, code: str, numbers: Sequence[int]) -> set[str]:
    query = "SELECT person FROM views.rolls WHERE code = $1 AND number = ANY($2::bigint[])"
    return {row[0] for row in await connection.fetch(query, code, list(numbers))}


async def _columns(connection: Connection, league: League, scope: ResultFilter, query: str) -> list[list[Any]]:
    """Run a query that gives one row of arrays, which costs far less to decode than a row for each holder."""
    span = (league.community, scope.since, scope.until, scope.game)
    extras = ([tally[column] for tally in scope.extras] for column in range(len(Tally._fields)))
    async with connection.transaction():
        await connection.execute(_PLANNED_FOR_SIZE)
        (row,) = await connection.fetch(query, *_rules(league, scope.without), *span, scope.holders, *extras)
    return [column or [] for column in row]


def _rules(league: League, without: Sequence[str] = ()) -> list[Sequence[object]]:
    """Return the first four arguments of `_SCORED`."""
    return [*zip(*league.scorings, strict=True), [*league.voided, *without]]
