"""Each release's database opens whole, and its games go on, however long ago it was saved."""

import asyncio
import shutil
import time
from contextlib import aclosing, asynccontextmanager
from functools import partial

import aiohttp
import asyncpg
import pytest

from rollkeeper.audit.bundle import read_bundle
from rollkeeper.audit.verify import verify
from rollkeeper.client import Client
from rollkeeper.community.league_state import Tally
from rollkeeper.community.seasons.categories import HOSTS
from rollkeeper.durations import SECOND
from rollkeeper.engine.registry import games
from rollkeeper.store.database import open_database
from rollkeeper.store.directory import adapters
from rollkeeper.store.eventlog.log import REMOVING, read_unread_of_types
from rollkeeper.store.operations.installation import migrate
from rollkeeper.store.operations.retention import purge
from rollkeeper.store.read_models import leaderboards, leagues
from rollkeeper.v1.gateway_pb2 import STAGE_FINISHED
from rollkeeper_projector.rebuild import rebuild
from tests.compatibility.club import COMMUNITY, STAFF, Club
from tests.compatibility.releases import every_release, facts_of, unzipped
from tests.packaging.install.debian import debians_servers
from tests.packaging.install.support import output_of
from tests.support.harness import ROLLKEEPER, clean_environment, running_stack, said, until
from tests.support.relay import Relay

pytestmark = every_release


async def left_in_place(release, url, home):
    """As an upgrade finds it: with that release's schema, read models and snapshots."""
    connection = await asyncpg.connect(url)
    await connection.execute(unzipped(release / "database.sql.gz").decode())
    await connection.close()
    shutil.copytree(release / "keys", home / "secrets")


async def restored(release, url, home):
    env = clean_environment(ROLLKEEPER_HOME=str(home), ROLLKEEPER_DATABASE_URL=url)
    await output_of(*ROLLKEEPER, "restore", release / "backup.zip", env=env)


@pytest.mark.parametrize("load", [left_in_place, pytest.param(restored, marks=pytest.mark.slow)])
async def test_it_opens_and_every_game_is_played_to_its_end(release, load, servers, tmp_path):
    await open_and_go_on(release, load, servers, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("load", [left_in_place, restored])
async def test_it_does_so_ten_years_on_and_with_the_oldest_servers(release, load, tmp_path):
    async with debians_servers(tmp_path / "servers", years_ahead=10) as servers:
        now, version = await open_and_go_on(release, load, servers, tmp_path)
    assert (now / SECOND - time.time() > 9 * 365 * 86_400, version) == (True, 15)


async def test_the_bans_that_a_release_carried_out_are_not_read_again(release, servers, tmp_path):
    await left_in_place(release, url := await servers.new_database(), tmp_path)
    connection = await asyncpg.connect(url)
    assert await connection.fetch("SELECT FROM events WHERE type = ANY($1)", REMOVING)
    await migrate(connection)
    assert await connection.fetch("SELECT FROM checkpoints WHERE reader = 'removals'")
    assert await read_unread_of_types(connection, "removals", "lobby", REMOVING, 1) == []
    await connection.close()


async def test_the_seasons_that_a_release_scored_stay_as_they_were(release, servers, tmp_path):
    await left_in_place(release, url := await servers.new_database(), tmp_path)
    stored = facts_of(release)["records"]
    async with open_database(url) as database, database.connection() as connection:
        await migrate(connection)
        league = await (states := leagues.LeagueStates()).of(connection, COMMUNITY)
        read = partial(leaderboards.excerpt, connection, states, league, rows=leaderboards.ALL_ROWS)
        spans = {"points": league.seasons, "first season": league.seasons[:1], "second season": league.seasons[1:2]}

        async def hosts_after_checking():
            for name, seasons in spans.items():
                table = (await read(seasons)).rows
                expected = [(r["rank"], r["name"], *(int(r.get(n, 0)) for n in Tally._fields)) for r in stored[name]]
                assert [(row.rank, row.name, *row.tally) for row in table] == expected
            return (await read(league.seasons, HOSTS.category)).rows

        hosts = await hosts_after_checking()
        # The first release had no table of hosts, and one game that counts towards it.
        assert [row.tally.games for row in hosts] == [
            int(each["games"]) for each in stored.get("hosts", [{"games": 1}])
        ]
        await rebuild(connection)
        assert await hosts_after_checking() == hosts
        assert await connection.fetch("SELECT FROM views.results WHERE place = 2")


async def test_the_backup_restores_every_event_and_name_that_the_database_has(release, servers, tmp_path):
    found = []
    for load in (left_in_place, restored):
        await load(release, url := await servers.new_database(), tmp_path / load.__name__)
        connection = await asyncpg.connect(url)
        found.append({row[0] for row in await connection.fetch(_EVENTS_AND_NAMES)})
        await connection.close()
    # The restore gives each game fresh dice, which are further events.
    assert set() < found[0] < found[1]


_EVENTS_AND_NAMES = "SELECT head FROM events UNION SELECT convert_to(id || label, 'utf8') FROM names"


async def open_and_go_on(release, load, servers, folder):
    facts, url = facts_of(release), await servers.new_database()
    await load(release, url, folder / "home")
    async with (
        its_beacon(facts, url) as settings,
        running_stack(servers, folder / "home", url, ROLLKEEPER_RATE_LIMIT="1000", **settings) as stack,
        Client(stack.settings.gateway, facts["token"]) as client,
        Client(stack.settings.gateway, facts["linked account's token"]) as far,
    ):
        club = Club(client)
        await stack.database.run(purge)
        assert_holds(await club.records(), facts["records"])
        assert await club.answers_lacking(facts["questions"]) == []
        assert "Beret" in said(await Club(far).do("Ana", "wallet"))
        await finished_games_are_as_they_were(release, client, stack.settings.console_url)

        await next_steps_are_taken(club, facts)
        await asyncio.gather(*(go_on(club, game, **stored) for game, stored in facts["in play"].items()))
        await rooms_are_told_of_the_ends(client, {stored["code"] for stored in facts["in play"].values()})

        if code := facts.get("by hand"):
            await played_out(club, code)
        if waiting := facts.get("waiting"):
            await the_wait_ends(club, waiting["code"], waiting["round"])
        if revoked := facts.get("revoked token"):
            assert await stack.database.run(lambda connection: adapters.is_revoked(connection, revoked))

        await a_new_ban_empties_a_seat(club)

        before = await club.records()
        await stack.database.run(rebuild)
        assert await club.records() == before
        return client.now(), await stack.database.run(_major_version)


@asynccontextmanager
async def its_beacon(facts, url):
    """Gives the settings for a relay of the release's beacon, if it had one, that keeps the database's time."""
    if "waiting" not in facts:
        yield {}
        return
    connection = await asyncpg.connect(url)
    ahead = (await connection.fetchval("SELECT now()")).timestamp() - time.time()
    await connection.close()
    with Relay(clock_ahead=int(ahead * SECOND)) as relay:
        yield {"ROLLKEEPER_BEACON": facts["waiting"]["beacon"], "ROLLKEEPER_BEACON_RELAYS": relay.url}


async def _major_version(connection):
    return connection.get_server_version().major


def assert_holds(today, stored):
    """A later release may add fields to a record, and built-in files to their list."""
    for name, records in stored.items():
        assert records
        for record in records:
            assert any(record.items() <= each.items() for each in today[name]), (name, record, today[name])


async def finished_games_are_as_they_were(release, client, console):
    for name, code in facts_of(release)["finished"].items():
        stored, exported = (
            read_bundle(unzipped(release / f"bundles/{name}.json.gz")),
            read_bundle(await client.export(code)),
        )
        assert [each.head for each in exported.events] == [each.head for each in stored.events]
        assert (exported.names, exported.texts, exported.signer) == (stored.names, stored.texts, stored.signer)
        assert (await client.game(code)).stage == STAGE_FINISHED
    async with aiohttp.request("GET", f"{console}/games/{facts_of(release)['finished']['classic']}") as page:
        assert (page.status, "Zoë" in await page.text()) == (200, True)


async def next_steps_are_taken(club, facts):
    async def none_is_overdue():
        views = [await club.client.game(stored["code"]) for stored in facts["in play"].values()]
        return all(view.due_at_us > club.client.now() for view in views)

    # An order would be late until its phase has reopened.
    await until(none_is_overdue)
    assert await club.answers_lacking(facts.get("next steps", [])) == []


async def go_on(club, game, code, head, rolls):
    assert await club.play(code) > 0
    assert (await club.client.game(code)).stage == STAGE_FINISHED
    report = verify(read_bundle(await club.client.export(code)), head=head)
    # A theme can end without another roll.
    assert report.rolls >= rolls if games()[game].schema else report.rolls > rolls
    assert report.rules_unchecked == ""


async def played_out(club, code):
    await club.play(code)
    report = verify(read_bundle(await club.client.export(code)))
    assert (report.over, report.rules_unchecked) == (True, "")
    return report


async def the_wait_ends(club, code, announced):
    report = await played_out(club, code)
    assert report.beacon.waits[0].round == announced
    assert len(report.beacon.signed) == report.rolls > 0


async def a_new_ban_empties_a_seat(club):
    code = (await club.do("Bo", "host classic", "annex")).game
    await club.do("Newcomer", "join", "annex")
    await club.do(STAFF, "ban Newcomer 1h cheating")

    async def is_empty():
        return not (await club.client.game(code)).seats

    await until(is_empty)


async def rooms_are_told_of_the_ends(client, codes):
    async with asyncio.timeout(90), aclosing(client.feed()) as feed:
        while codes:
            codes -= {delivery.game for delivery in (await anext(feed)).deliveries if delivery.game_over}
