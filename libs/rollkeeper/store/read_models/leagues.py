"""Loading a league, and what the log knows of it."""

from collections.abc import Iterable, Sequence

from rollkeeper.audit.hashchain import code_of
from rollkeeper.community.league_state import League, fold_events
from rollkeeper.engine.events import Event, decode
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog import words
from rollkeeper.store.eventlog.checkpoints import PROJECTOR
from rollkeeper.store.eventlog.streams import StreamCache
from rollkeeper.store.eventlog.tables import load_tables
from rollkeeper.store.read_models import views
from rollkeeper.streams import league_stream
from rollkeeper.v1.league_pb2 import PointsAdjusted, PointsClaimed
from rollkeeper.v1.table_pb2 import Ended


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
        ) SELECT community FROM known WHERE (SELECT true FROM events WHERE stream = $1 || community AND version = 1)
    """
    return [row[0] for row in await connection.fetch(query, league_stream(""))]


async def season_labels(connection: Connection, league: League) -> dict[str, str]:
    return await words.labels_by_id(connection, league.season_name_ids)


async def words_left_by(connection: Connection, community: str, ids: Sequence[str]) -> list[str]:
    """Return the ids of the imported names that these people claimed, and of the reasons that they gave for points.

    It reads only the events that cite them, since a league may be large and its state has only its latest actions.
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


async def unprojected_results(connection: Connection, community: str) -> list[views.Result]:
    """Return the rows that the projector has yet to add to `results`."""
    query = """
        SELECT stream, data FROM checkpoints c, LATERAL (
            SELECT stream, data FROM events
            WHERE log = c.log AND partition = c.partition AND position > c.position AND type = $2 OFFSET 0
        ) AS e WHERE c.reader = $1 AND c.log = 'resolver'
        AND coalesce((SELECT community FROM views.games WHERE code = split_part(stream, ':', 2)), $3) = $3
    """
    rows = await connection.fetch(query, PROJECTOR, Ended.DESCRIPTOR.full_name, community)
    endings, changes = {code_of(stream): decode(data).body for stream, data in rows}, views.Changes()
    for code, loaded in (await load_tables(connection, endings, "snapshots")).items():
        if isinstance(ended := endings[code], Ended) and not ended.aborted:
            changes.add_results(loaded.game, loaded.table)
    return [each for each in changes.results if each.community == community]
