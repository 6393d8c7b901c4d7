"""Games' results, and their points. PostgreSQL looks each one's up in the formula's payouts."""

from collections.abc import Sequence
from functools import lru_cache

from rollkeeper.community.admin_state import AdminState
from rollkeeper.community.league_state import League, Scoring
from rollkeeper.community.seasons.categories import EVERYTHING, WHOLE, Category, Titled, category_meant
from rollkeeper.community.seasons.formula import MOST_PLAYERS, payout
from rollkeeper.engine.names.matching import fold
from rollkeeper.runtime.turns import paced
from rollkeeper.store.database import Connection


def priced(results: str, first_argument: int = 1) -> str:
    """Write the SQL for those of these results that count, with their points. It takes `rules_of` as arguments."""
    since, starts, pays, voided = (f"${first_argument + index}" for index in range(4))
    # `pays[rate]` is a Payout.
    return f"""
        SELECT *, CASE WHEN seat = 0 THEN pays[rate][5] WHEN place NOT BETWEEN 1 AND 3 THEN pays[rate][1]
            ELSE pays[rate][1] + pays[rate][1 + place] / CASE pays[rate][6] WHEN 1 THEN sharing ELSE 1 END END AS points
        FROM (
            SELECT *, {pays}::integer[] AS pays, ({starts}::integer[])[width_bucket(ended_at, {since}::timestamptz[])]
                + by_hand::integer * {MOST_PLAYERS} + least(greatest(players, 1), {MOST_PLAYERS}) AS rate
            FROM {results} WHERE ranked AND code NOT IN (SELECT unnest({voided}::text[]))
        ) AS result
    """


async def themes_played(connection: Connection, community: str, latest: int | None = None) -> dict[str, Titled]:
    """Group the finished games by hand, or the latest of them, by folded theme. The commonest spelling is its title."""
    query = """
        SELECT body, array_agg(code) FROM (
            SELECT code, (SELECT body FROM texts WHERE id = theme) FROM views.games
            WHERE community = $1 AND theme <> '' AND stage = 'finished' AND NOT live ORDER BY ended_at DESC LIMIT $2
        ) AS g WHERE body IS NOT NULL GROUP BY 1 ORDER BY count(*) DESC, max(body COLLATE "C")
    """
    themes: dict[str, Titled] = {}
    async for title, codes in paced(await connection.fetch(query, community, latest)):
        title, known = themes.get(fold(title), (title, EVERYTHING))
        themes[fold(title)] = Titled(title, Category(codes=(*known.codes, *codes)))
    return themes


async def category_in(connection: Connection, community: str, admin: AdminState, typed: str) -> Titled | None:
    """Find the leaderboard that words name. None at all name the whole one."""
    return category_meant(typed, await themes_played(connection, community), admin) if typed else WHOLE


async def rollers_of(connection: Connection, code: str, numbers: Sequence[int]) -> set[str]:
    query = "SELECT person FROM views.rolls WHERE code = $1 AND number = ANY($2::bigint[])"
    return {row[0] for row in await connection.fetch(query, code, list(numbers))}


def rules_of(league: League) -> list[Sequence[object]]:
    """Return when each scoring began, where its payouts begin, all the payouts, and the games that do not count."""
    formulas = [each._replace(since=0) for each in league.scorings]
    starts = {formula: index * 2 * MOST_PLAYERS for index, formula in enumerate(dict.fromkeys(formulas))}
    pays = [row for formula in starts for row in _payout_rows(formula)]
    return [[each.since for each in league.scorings], [starts[each] for each in formulas], pays, league.voided]


@lru_cache(maxsize=256)
def _payout_rows(formula: Scoring) -> list[list[int]]:
    """List the payouts of refereed games from one player up, and then those of games by hand."""
    sizes = range(1, MOST_PLAYERS + 1)
    return [list(map(int, payout(formula, size, by_hand=by_hand))) for by_hand in (False, True) for size in sizes]
