"""Loading a league, and its leaderboards."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Final

from rollkeeper.engine.events import Event
from rollkeeper.league import scores
from rollkeeper.league.scores import Standing
from rollkeeper.league.state import League, Season, Tally, evolve
from rollkeeper.store import directory, holders, results, words
from rollkeeper.store.database import Connection
from rollkeeper.store.log import league_stream
from rollkeeper.store.results import Count
from rollkeeper.store.streams import StreamCache

_NEVER: Final = 2**57


class LeagueStates(StreamCache[League]):
    def _blank(self, stream: str) -> League:
        return League(stream.removeprefix(league_stream("")))

    async def _fold(self, connection: Connection, stream: str, state: League, events: Iterable[Event]) -> League:
        return reduce(evolve, events, state)

    async def of(self, connection: Connection, community: str) -> League:
        return (await self.load(connection, league_stream(community))).state


async def communities_with_leagues(connection: Connection) -> list[str]:
    # It skips through an index from one community to the next, where DISTINCT would read every account.
    query = """
        WITH RECURSIVE known (community) AS (
            SELECT min(community) FROM accounts
            UNION ALL
            SELECT (SELECT min(community) FROM accounts WHERE community > known.community)
            FROM known WHERE community IS NOT NULL
        ) SELECT community FROM known WHERE EXISTS (SELECT FROM events WHERE stream = $1 || community AND version = 1)
    """
    return [row[0] for row in await connection.fetch(query, league_stream(""))]


async def season_labels(connection: Connection, league: League) -> dict[str, str]:
    return await words.labels_by_id(connection, [season.name_id for season in league.seasons])


async def totals(
    connection: Connection, league: League, seasons: Sequence[Season], game: str = "", count: Count = results.count
) -> dict[str, Tally]:
    """Staff's and imported points belong to no game, so they are left out if one is given."""
    played = await count(connection, league, results.Scope(seasons[0].started_at, seasons[-1].ended_at or _NEVER, game))
    tallies = played if game else scores.with_extras(league, seasons, played)
    return scores.merged(tallies, await holders.links_of(connection, tallies))


async def leaderboard(
    connection: Connection, league: League, seasons: Sequence[Season], game: str = "", count: Count = results.count
) -> list[Standing]:
    tallies = await totals(connection, league, seasons, game, count)
    names = await directory.names_of(connection, tallies) | await words.labels_by_id(connection, league.unclaimed)
    return scores.ranked(tallies, names)
