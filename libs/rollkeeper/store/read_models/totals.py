"""Keeping each holder's totals on each leaderboard, by adding whatever has happened since they were last counted.

Whoever reads them catches up first, so they are never stale. The projector does too, so that little is left to do.
"""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import replace
from typing import Final, TypeVar

from rollkeeper.community.league_state import League, Tally
from rollkeeper.engine.events import Event, decode
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import imported_names
from rollkeeper.store.eventlog.log import read_streams
from rollkeeper.store.read_models.leagues import LeagueStates, communities_with_leagues
from rollkeeper.store.read_models.results import priced, rules_of
from rollkeeper.store.read_models.views import LIVE
from rollkeeper.streams import league_stream, office_stream
from rollkeeper.v1 import league_pb2 as pb
from rollkeeper.v1.office_pb2 import PeopleLinked, PersonForgotten

T = TypeVar("T")

# A board is one of these two, or a game's id.
WHOLE_BOARD: Final = ""
HOSTS_BOARD: Final = " hosts"
# In place of a season's number.
ALL_SEASONS: Final = 0
_RESULTS_AT_A_TIME: Final = 100_000
_LOCK: Final = "hashtext('totals')"

# The next two are about `gains`: rows of a holder, points, wins and games.
# Gives them to whoever has each holder's points now. Those who have been forgotten are left out.
HELD: Final = """
    SELECT * FROM (
        SELECT *, coalesce(
            (SELECT person FROM accounts WHERE person = holder LIMIT 1),
            (SELECT person FROM links WHERE merged = holder),
            (SELECT CASE n.person WHEN '' THEN n.id ELSE (
                SELECT person FROM accounts
                WHERE person = coalesce((SELECT person FROM links WHERE merged = n.person), n.person) LIMIT 1
            ) END FROM names n WHERE id = holder)
        ) AS present FROM gains OFFSET 0
    ) AS found WHERE present IS NOT NULL
"""
# Here they have a community, a season and a list of boards too.
_ADD: Final = f"""
    INSERT INTO views.totals AS t (holder, season, board, community, points, wins, games)
    SELECT present, period, board, community, sum(points), sum(wins),
        sum(CASE board WHEN '{HOSTS_BOARD}' THEN hosted ELSE games END)
    FROM ({HELD}) AS held, LATERAL (VALUES (season), ({ALL_SEASONS})) AS periods (period), unnest(boards) AS board
    GROUP BY 1, 2, 3, 4 ON CONFLICT (holder, season, board)
    DO UPDATE SET points = t.points + excluded.points, wins = t.wins + excluded.wins, games = t.games + excluded.games
"""
# Counts results, or with a sign of -1 takes them out again. A host's row is a game only on the hosts' board.
_MARK: Final = f"""
    WITH marked AS (
        UPDATE views.results SET counted = $6 > 0 WHERE ctid = ANY(ARRAY(SELECT ctid FROM views.results WHERE {{}}))
        RETURNING *
    ), gains AS (
        SELECT person AS holder, community, width_bucket(ended_at, $5::timestamptz[]) AS season,
            ARRAY['{WHOLE_BOARD}', CASE seat WHEN 0 THEN '{HOSTS_BOARD}' ELSE game END] AS boards,
            $6 * points AS points, $6 * won::integer AS wins, $6 * (seat > 0)::integer AS games, $6 AS hosted
        FROM ({priced("marked")}) AS scored
    ), added AS ({_ADD}) SELECT count(*) FROM marked
"""
_UNCOUNTED: Final = 'NOT counted AND community COLLATE "C" = '
_LAST_VERSION: Final = "coalesce((SELECT version FROM events WHERE stream = {} ORDER BY version DESC LIMIT 1), 0)"
# Of the two streams that totals depend on: the versions that are counted, and the latest.
_VERSIONS: Final = f"""
    SELECT coalesce(league, 0) AS league, coalesce(office, 0) AS office,
        {_LAST_VERSION.format(f"'{league_stream('')}' || asked")} AS last_league,
        {_LAST_VERSION.format(f"'{office_stream('')}' || asked")} AS last_office
    FROM (VALUES ($1::text)) AS wanted (asked) LEFT JOIN views.totals_counted ON community = asked
"""
_IS_BEHIND: Final = f"SELECT (league, office) <> (last_league, last_office) FROM ({_VERSIONS}) AS versions"


async def catch_up(connection: Connection, states: LeagueStates, community: str, schema: str = LIVE) -> None:
    """Count every result that has been projected, and all that the league, links and forgettings have changed."""
    query = f"SELECT ({_IS_BEHIND}) OR EXISTS (SELECT FROM views.results WHERE {_UNCOUNTED} $1)"
    if not await connection.fetchval(_in(schema, query), community):
        return
    # Whatever a crash loses is counted again, so the commit need not wait for the disk, unless it is the caller's too.
    may_be_lost = not connection.is_in_transaction()
    async with connection.transaction():
        await connection.execute(
            f"""
            SELECT pg_advisory_xact_lock_shared({_LOCK}), pg_advisory_xact_lock({_LOCK}, hashtext($1)),
                CASE WHEN $2 THEN set_config('synchronous_commit', 'off', true) END,
                set_config('work_mem', '32MB', true)
            """,
            # A shadow has one counter, which in a restore would hold every community's lock to the end.
            community if schema == LIVE else schema,
            may_be_lost,
        )
        ((counted, office, _, last_office),) = await connection.fetch(_in(schema, _VERSIONS), community)
        league, version, _ = await states.load(connection, stream := league_stream(community))
        if counted < version:
            (entries,) = (await read_streams(connection, {stream: counted + 1}, {stream: version})).values()
            await _count_events(connection, schema, league, [decode(entry.data) for entry in entries])
        if office < last_office:
            await _move(connection, schema, await _people_changed(connection, community, office))
        which = f"{_UNCOUNTED} $7 LIMIT {_RESULTS_AT_A_TIME}"
        while await _mark(connection, schema, league, 1, which, community) == _RESULTS_AT_A_TIME:
            pass
        if (counted, office) != (version, last_office):
            query = """
                INSERT INTO views.totals_counted VALUES ($1, $2, $3)
                ON CONFLICT (community) DO UPDATE SET league = $2, office = $3
            """
            await connection.execute(_in(schema, query), community, version, last_office)
    if counted < version:
        # Outside a transaction, it saves any snapshot that is due.
        await states.of(connection, community)


async def catch_up_all(
    connection: Connection, states: LeagueStates, schema: str = LIVE, *, results_only: bool = False
) -> None:
    query = 'SELECT DISTINCT community COLLATE "C" FROM views.results WHERE NOT counted ORDER BY 1'
    communities = [row[0] for row in await connection.fetch(_in(schema, query))]
    for community in communities + ([] if results_only else await communities_with_leagues(connection)):
        await catch_up(connection, states, community, schema)


async def read(connection: Connection, states: LeagueStates, community: str, work: Callable[[], Awaitable[T]]) -> T:
    """Catch up, and then read the totals. It starts over if a rebuild has meanwhile swapped in its own."""
    which = "SELECT to_regclass('views.totals')::oid"
    while True:
        table = await connection.fetchval(which)
        await catch_up(connection, states, community)
        found = await work()
        if await connection.fetchval(which) == table:
            return found


async def read_consistently(
    connection: Connection, states: LeagueStates, community: str, work: Callable[[], Awaitable[T]]
) -> T:
    """Read at one instant, at which the totals agree with the claims and the links, however many queries it takes."""

    async def unless_behind() -> list[T]:
        async with connection.transaction(isolation="repeatable_read"):
            return [] if await connection.fetchval(_IS_BEHIND, community) else [await work()]

    while not (found := await read(connection, states, community, unless_behind)):
        pass
    return found[0]


async def hold_still(connection: Connection) -> None:
    """Wait for every count that is under way, and let none begin until this transaction ends."""
    await connection.execute(f"SELECT pg_advisory_xact_lock({_LOCK})")


async def of_holders(connection: Connection, season: int, holders: Collection[str]) -> dict[str, Tally]:
    query = f"""
        SELECT found.* FROM unnest($2::text[]) AS id, LATERAL (
            SELECT holder, points, wins, games FROM views.totals
            WHERE (holder, season, board) = (id, $1, '{WHOLE_BOARD}') LIMIT 1
        ) AS found
    """
    return {holder: Tally(*tally) for holder, *tally in await connection.fetch(query, season, list(holders))}


def _in(schema: str, query: str) -> str:
    """Point a query about the live read models at this schema, which may be a rebuild's shadow."""
    return query.replace(f"{LIVE}.", f"{schema}.")


async def _count_events(connection: Connection, schema: str, league: League, events: Sequence[Event]) -> None:
    """Count the league's latest events. It has folded them already."""
    bodies = [event.body for event in events]
    seasons = len(league.seasons) - sum(isinstance(body, pb.SeasonStarted) for body in bodies)
    scorings = len(league.scorings) - sum(isinstance(body, pb.ScoringSet) for body in bodies)
    voided = {body.ruling.code for body in bodies if isinstance(body, pb.GameVoided)}
    cases = {code: case for code, case in league.cases.items() if code not in voided}
    before = replace(league, seasons=league.seasons[:seasons], scorings=league.scorings[:scorings], cases=cases)
    # A game may have ended, and been counted, while a new season or scoring was being committed.
    if changes := [event.at for event in events if isinstance(event.body, pb.SeasonStarted | pb.ScoringSet)]:
        since = "counted AND community = $7 AND ended_at >= $8"
        await _mark(connection, schema, before, -1, since, league.community, changes[0])
    if voided:
        await _mark(connection, schema, before, -1, "counted AND code = ANY($7::text[])", list(voided))

    # Staff's and imported points, which belong to no game.
    given: list[tuple[str, int, int, int, int]] = []
    claimed: list[str] = []
    for body in bodies:
        match body:
            case pb.SeasonStarted():
                seasons += 1
            case pb.PointsAdjusted():
                given.append((body.person, seasons, body.points, 0, 0))
            case pb.PointsImported():
                await imported_names.add_missing_keys(connection, body.names[:])
                changed = [(each.holder, body.season, each.points, each.wins, each.games) for each in body.changes]
                await _give(connection, schema, league.community, changed)
            # What an import matched itself was never under the name.
            case pb.PointsClaimed() if body.by:
                claimed += body.claims
    await _give(connection, schema, league.community, given)
    await _move(connection, schema, claimed)


async def _mark(connection: Connection, schema: str, league: League, sign: int, which: str, *arguments: object) -> int:
    starts = [season.started_at for season in league.seasons]
    return int(await connection.fetchval(_in(schema, _MARK.format(which)), *rules_of(league), starts, sign, *arguments))


async def _give(
    connection: Connection, schema: str, community: str, rows: Sequence[tuple[str, int, int, int, int]]
) -> None:
    query = f"""
        WITH gains AS (
            SELECT *, $1::text AS community, ARRAY['{WHOLE_BOARD}'] AS boards, 0 AS hosted
            FROM unnest($2::text[], $3::integer[], $4::bigint[], $5::bigint[], $6::bigint[])
                AS given (holder, season, points, wins, games)
        ) {_ADD}
    """
    if rows:
        await connection.execute(_in(schema, query), community, *zip(*rows, strict=True))


async def _people_changed(connection: Connection, community: str, after: int) -> list[str]:
    """Return the ids that have been merged or forgotten since this version of the `office:` stream."""
    query = "SELECT data FROM events WHERE stream = $1 AND version > $2 AND type = ANY($3::text[])"
    types = [event.DESCRIPTOR.full_name for event in (PeopleLinked, PersonForgotten)]
    changed: list[str] = []
    for (data,) in await connection.fetch(query, office_stream(community), after, types):
        match body := decode(data).body:
            case PeopleLinked():
                changed.append(body.merged)
            case PersonForgotten():
                changed += body.people
    return changed


async def _move(connection: Connection, schema: str, holders: Sequence[str]) -> None:
    """Give the totals of holders who are claimed, merged or forgotten to whoever has them now, if anyone."""
    query = f"""
        WITH gone AS (DELETE FROM views.totals WHERE holder = ANY($1::text[]) RETURNING *), gains AS (
            SELECT holder, community, season, ARRAY[board] AS boards, points, wins, games, games AS hosted
            FROM gone WHERE season <> {ALL_SEASONS}
        ) {_ADD}
    """
    if holders:
        await connection.execute(_in(schema, query), holders)
