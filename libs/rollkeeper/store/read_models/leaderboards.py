"""Reading leaderboards from the stored totals."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Final

from rollkeeper.community.league_state import ROWS_SHOWN, League, Season, Tally
from rollkeeper.community.seasons.categories import EVERYTHING, Category
from rollkeeper.community.seasons.leaderboard import LeaderboardPage, LeaderboardRow
from rollkeeper.runtime.turns import paced
from rollkeeper.store.database import Connection
from rollkeeper.store.read_models import leagues, totals
from rollkeeper.store.read_models.results import priced, rules_of

ALL_ROWS: Final = range(2**31)
_NEVER: Final = 2**57
_EPOCH: Final = datetime.fromtimestamp(0, UTC)

# Each query's arguments are a community, a season, a board, two indexes and a person, and then its source's own.
_STORED: Final = """
    SELECT holder, points, wins, games, score FROM views.totals
    WHERE community = $1 COLLATE "C" AND season = $2 AND board = $3 COLLATE "C" AND score IS NOT NULL
"""
# The stored totals, with results that are no part of them.
_WITH_MORE: Final = f"""
    WITH gains AS (
        SELECT person AS holder, sum(points) AS points, count(*) FILTER (WHERE won) AS wins,
            count(*) FILTER (WHERE seat > 0) AS games
        FROM ({priced("({}) AS more", first_argument=10)}) AS scored WHERE ended_at >= $7 AND ended_at < $8 GROUP BY 1
    )
    SELECT holder, sum(points)::bigint AS points, sum(wins)::bigint AS wins, sum(games)::bigint AS games,
        sum(points)::bigint AS score
    FROM ({_STORED} UNION ALL SELECT present, points, wins, games, 0 FROM ({totals.HELD}) AS held) AS parts
    GROUP BY 1 HAVING (sum(points), sum(wins), sum(games)) <> (0, 0, 0)
"""
# A theme has no totals, since its title can be erased.
_THEMED: Final = """
    SELECT found.* FROM unnest($9::text[]) AS id,
        LATERAL (SELECT * FROM views.results WHERE code = id OFFSET 0) AS found
    WHERE seat > 0 AND game IS DISTINCT FROM $3
"""
# The projector may reach these at any moment, and they must not count twice.
_UNPROJECTED: Final = """
    SELECT * FROM json_populate_recordset(NULL::views.results, $9) AS late
    WHERE (SELECT counted FROM views.results WHERE code = late.code LIMIT 1) IS NOT TRUE
"""
# The rows from index $4 to before $5, and then that of the person $6. Names part those who are otherwise equal, so
# they are looked up for just the ties that reach into the page.
_PAGE: Final = """
    WITH board AS {how} ({source}), own AS ({own}), sizes AS (
        SELECT count(*) AS size, count(*) FILTER (WHERE score > (SELECT score FROM own)) + 1 AS rank FROM board
    ), near AS (
        SELECT *, rank() OVER (ORDER BY score DESC) AS rank, rank() OVER ties - 1 AS first, count(*) OVER ties AS last
        FROM (
            SELECT * FROM board ORDER BY score DESC, points DESC, wins DESC FETCH FIRST ($5::bigint) ROWS WITH TIES
        ) AS best WINDOW ties AS (ORDER BY score DESC, points DESC, wins DESC)
    ), named AS (
        SELECT *, (SELECT name FROM accounts WHERE person = holder ORDER BY adapter = '', platform LIMIT 1) AS called
        FROM (
            SELECT * FROM near WHERE last > $4::bigint
            UNION ALL SELECT own.*, rank, NULL, NULL FROM own, sizes
        ) AS wanted OFFSET 0
    ), listed AS (
        SELECT *, first - 1 + row_number() OVER (
            PARTITION BY first ORDER BY lower(name) COLLATE "C", holder COLLATE "C"
        ) AS index
        FROM (SELECT *, coalesce(called, (SELECT label FROM names WHERE id = holder)) AS name FROM named OFFSET 0) AS n
    )
    SELECT size, index, listed.rank, holder, name, called IS NULL, points, wins, games FROM sizes
    LEFT JOIN listed ON name IS NOT NULL AND (index IS NULL OR index >= $4 AND index < $5)
    ORDER BY index
"""
_FROM_STORED: Final = _PAGE.format(
    how="NOT MATERIALIZED",
    source=_STORED,
    own="""
        SELECT * FROM (
            SELECT holder, points, wins, games, score FROM views.totals WHERE (holder, season, board) = ($6, $2, $3)
            LIMIT 1
        ) AS found WHERE score IS NOT NULL
    """,
)


async def excerpt(
    connection: Connection,
    states: leagues.LeagueStates,
    league: League,
    seasons: Sequence[Season],
    category: Category = EVERYTHING,
    rows: range = range(0),
    person: str = "",
) -> LeaderboardPage:
    """Return the rows at these indexes, and one person's. `seasons` are one of the league's, or all of them."""
    more = (_THEMED, category.codes) if category.codes else None
    return await _read(connection, states, league, seasons, category, more, rows, person)


async def leaders(connection: Connection, states: leagues.LeagueStates, league: League) -> list[LeaderboardRow]:
    """Return this season's first rank. Games that the projector has not reached are scored from the log."""
    if league.actions_taken > (await states.of(connection, league.community)).actions_taken:
        # The writer splits a batch that fails, and commits the first part before it decides the second.
        raise LookupError("the totals lack what this batch has already done to the league")
    late = [
        row._asdict() | {"ended_at": (_EPOCH + timedelta(microseconds=row.ended_at)).isoformat()}
        for row in await leagues.unprojected_results(connection, league.community)
    ]
    more, wanted = (_UNPROJECTED, json.dumps(late)) if late else None, ROWS_SHOWN
    while True:
        page = await _read(connection, states, league, [league.season], EVERYTHING, more, range(wanted), "")
        if page.size <= wanted or any(row.rank > 1 for row in page.rows):
            return [row for row in page.rows if row.rank == 1]
        wanted *= 10


async def _read(
    connection: Connection,
    states: leagues.LeagueStates,
    league: League,
    seasons: Sequence[Season],
    category: Category,
    more: tuple[str, object] | None,
    rows: range,
    person: str,
) -> LeaderboardPage:
    """`more` is a query for results to add to the stored totals, with its argument."""
    season = seasons[0].number if len(seasons) == 1 else totals.ALL_SEASONS
    query, arguments = _FROM_STORED, [league.community, season, _board_of(category), rows.start, rows.stop, person]
    if more:
        source = _WITH_MORE.format(more[0])
        query = _PAGE.format(how="MATERIALIZED", source=source, own="SELECT * FROM board WHERE holder = $6")
        arguments += [seasons[0].started_at, seasons[-1].ended_at or _NEVER, more[1], *rules_of(league)]
    found = await totals.read(connection, states, league.community, lambda: connection.fetch(query, *arguments))
    shown, own = [], None
    async for _, index, rank, holder, name, unclaimed, points, wins, games in paced(found):
        if holder:
            # Voiding a game can take away a win that an import had already overwritten.
            row = LeaderboardRow(rank, holder, name, Tally(points, max(wins, 0), max(games, 0)), unclaimed)
            if index is None:
                own = row
            else:
                shown.append(row)
    return LeaderboardPage(shown, found[0][0], own)


def _board_of(category: Category) -> str | None:
    if category == EVERYTHING:
        return totals.WHOLE_BOARD
    return totals.HOSTS_BOARD if category.hosts else category.game or None
