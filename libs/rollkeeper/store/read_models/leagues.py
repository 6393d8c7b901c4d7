"""Loading a league, and its leaderboards."""

from collections.abc import Iterable, Sequence
from typing import Final

from rollkeeper.community.league.scores import Standing, ahead_of
from rollkeeper.community.league.state import League, Season, Tally, fold_events
from rollkeeper.engine.events import Event, decode
from rollkeeper.runtime.turns import paced
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog import words
from rollkeeper.store.eventlog.streams import StreamCache
from rollkeeper.store.read_models import results
from rollkeeper.streams import league_stream
from rollkeeper.v1.league_pb2 import PointsAdjusted, PointsClaimed

_NEVER: Final = 2**57


class LeagueStates(StreamCache[League]):
    def _blank(self, stream: str) -> League:
        return League(stream.removeprefix(league_stream("")))

    def _fold(self, state: League, events: Iterable[Event]) -> League:
        return fold_events(state, events)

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


async def words_left_by(connection: Connection, community: str, ids: Sequence[str]) -> list[str]:
    """The ids of the imported names that were handed to these people, and of the reasons that they gave for points.

    From the few events that cite them, since a league may be large, and its state keeps only its latest actions.
    """
    query = """
        SELECT data FROM events WHERE stream = $1 AND type = ANY($2::text[])
        AND EXISTS (SELECT FROM unnest($3::bytea[]) AS id WHERE position(id IN data) > 0)
    """
    types = [event.DESCRIPTOR.full_name for event in (PointsAdjusted, PointsClaimed)]
    left = []
    for (data,) in await connection.fetch(query, league_stream(community), types, [each.encode() for each in ids]):
        match body := decode(data).body:
            case PointsAdjusted() if body.by in ids:
                left.append(body.why.id)
            case PointsClaimed():
                left += [name_id for name_id, person in body.claims.items() if person in ids]
    return left


def span_of(seasons: Sequence[Season]) -> tuple[int, int]:
    return seasons[0].started_at, seasons[-1].ended_at or _NEVER


def scope_of(league: League, seasons: Sequence[Season], game: str = "") -> results.Scope:
    """All that counts in these seasons. Staff's and imported points belong to no game."""
    extras = [] if game else [season.extras for season in seasons]
    holders = [league.imported.get(holder) or holder for each in extras for holder in each]
    return results.Scope(*span_of(seasons), game, holders, [tally for each in extras for tally in each.values()])


async def totals(connection: Connection, league: League, seasons: Sequence[Season]) -> dict[str, Tally]:
    return await results.totals(connection, league, scope_of(league, seasons))


async def leaderboard(
    connection: Connection, league: League, seasons: Sequence[Season], *, leaders_only: bool = False
) -> list[Standing]:
    """Counts a whole leaderboard, or its first rank, afresh."""
    table, names = await results.named_ranking(connection, league, scope_of(league, seasons), leaders_only=leaders_only)
    rows = paced(enumerate(names))
    return [table.standing(n, name, ahead_of(table.points[n], table.points)) async for n, name in rows]
