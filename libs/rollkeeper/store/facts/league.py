"""The facts and effects of seasons, disputes and wallets."""

from collections.abc import Collection, Mapping, Sequence

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.community import disputes, wallets
from rollkeeper.community.league_state import LEAGUE, LINKS, DisputeCase, League, Season
from rollkeeper.community.seasons import calendar, categories, importing, leaderboard, points, stats
from rollkeeper.community.seasons.categories import Category
from rollkeeper.engine.events import decode
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import accounts, holders, imported_names
from rollkeeper.store.eventlog import words
from rollkeeper.store.eventlog.log import Fenced, read_paid
from rollkeeper.store.facts.bindings import Binding, Caches, loads, performs
from rollkeeper.store.read_models import careers, leaderboards, leagues, queries, results, totals
from rollkeeper.store.read_models.wallets import Wallets
from rollkeeper.v1.league_pb2 import StagedImport
from rollkeeper.v1.table_pb2 import Paid


def bindings(caches: Caches) -> list[Binding]:
    states = caches[leagues.LeagueStates]

    async def wallets_of(connection: Connection, person: str) -> Mapping[str, wallets.Wallet]:
        return (await caches[Wallets].linked(connection, [person]))[person]

    async def page(
        connection: Connection, league: League, seasons: Sequence[Season], category: Category, rows: range, person: str
    ) -> leaderboard.LeaderboardPage:
        return await leaderboards.excerpt(connection, states, league, seasons, category, rows, person)

    async def unclaimed(connection: Connection, league: League, name: str) -> dict[str, str]:
        await totals.catch_up(connection, states, league.community)
        return await imported_names.unclaimed(connection, league.community, name)

    async def claimable(connection: Connection, league: League) -> dict[str, str]:
        await totals.catch_up(connection, states, league.community)
        return await imported_names.claimable(connection, league.community)

    return [
        loads(LEAGUE, states.of),
        loads(LINKS, holders.links_of),
        loads(leaderboard.PAGE, page),
        loads(categories.THEMES_PLAYED, results.themes_played),
        loads(stats.CAREER, careers.career_of),
        loads(stats.DICE_STATS, careers.dice_of),
        loads(stats.UNCLAIMED, unclaimed),
        loads(calendar.LEADERS, lambda connection, league: leaderboards.leaders(connection, states, league)),
        loads(points.CLAIMABLE, claimable),
        performs(points.HAND_OVER, _hand_over),
        loads(importing.STAGED, _staged),
        performs(importing.UNSTAGE, _unstage),
        loads(disputes.LISTINGS, queries.find_games),
        loads(disputes.ROLLERS, results.rollers_of),
        loads(disputes.SHARES, _shares),
        loads(disputes.STAFF, accounts.staff_of),
        loads(disputes.MARK_SEEN, _mark_seen),
        loads(disputes.SEEN, _seen),
        loads(wallets.WALLETS, wallets_of),
        performs(wallets.DECIDE_AGAIN, _decide_again),
    ]


async def _hand_over(connection: Connection, claims: Mapping[str, str]) -> None:
    # Someone may have been forgotten while the claim was on its way.
    forgotten = await words.hold_people(connection, set(claims.values()))
    await connection.execute(
        "DELETE FROM names WHERE id = ANY($1::text[])", [each for each in claims if claims[each] in forgotten]
    )
    query = "UPDATE names n SET person = c.person FROM unnest($1::text[], $2::text[]) c (id, person) WHERE n.id = c.id"
    await connection.execute(query, list(claims), list(claims.values()))


async def _staged(connection: Connection, import_id: str) -> StagedImport | None:
    events = await connection.fetchval("SELECT events FROM staged_imports WHERE id = $1", import_id)
    return StagedImport.FromString(events) if events else None


async def _unstage(connection: Connection, import_id: str) -> None:
    if not await connection.fetchval("DELETE FROM staged_imports WHERE id = $1 RETURNING true", import_id):
        raise Fenced("an import expired while it was being applied")


async def _shares(connection: Connection, code: str) -> list[Paid.Share]:
    payouts = (decode(data).body for data in await read_paid(connection, game_stream(code)))
    return [share for paid in payouts if isinstance(paid, Paid) for share in paid.shares if not share.person.bot]


async def _mark_seen(connection: Connection, person: str, cases: Sequence[DisputeCase]) -> None:
    query = "INSERT INTO dispute_readings VALUES ($1, $2, $3) ON CONFLICT (person, code) DO UPDATE SET disputes = $3"
    await connection.executemany(query, [(person, case.code, len(case.disputes)) for case in cases])


async def _seen(connection: Connection, ids: Collection[str], code: str) -> int | None:
    query = "SELECT max(disputes) FROM dispute_readings WHERE person = ANY($1::text[]) AND code = $2"
    seen: int | None = await connection.fetchval(query, list(ids), code)
    return seen


async def _decide_again(_: Connection, reason: str) -> None:
    raise Fenced(reason)
