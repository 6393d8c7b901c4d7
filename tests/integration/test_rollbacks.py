"""However the database is turned back, no link that was shown is used again."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from yarl import URL

from rollkeeper.audit.bundle import read_bundle
from rollkeeper.audit.verify import verify
from rollkeeper.engine.events import decode
from rollkeeper.runtime.service import _STARTED_AGAIN
from rollkeeper.store.database import open_database
from rollkeeper.store.eventlog import feeds
from rollkeeper.store.eventlog.writer import Writer
from rollkeeper.store.operations.epochs import Epoch, EpochEnded
from rollkeeper.v1.table_pb2 import Close, Start, TableCommand
from rollkeeper_drill.cluster.proxy import FaultProxy
from rollkeeper_local.home import Home
from rollkeeper_local.install import ensure_servers
from rollkeeper_local.setup import set_up
from rollkeeper_resolver.games import Games
from tests.support.harness import running_stack, until
from tests.support.standby import Standby, primary
from tests.support.writing import command, opening

FOUR = ("Ana", "Bo", "Cy", "Dee")
# What a machine sees when it is resumed from a snapshot of its memory: the same server, and a later time.
A_MINUTE_UNSEEN = "UPDATE epoch SET seen_at = seen_at - interval '1 min'"


def sql(database, query):
    return database.run(lambda connection: connection.fetch(query))


@asynccontextmanager
async def resolver(url):
    """A database and a writer, as a resolver that has just started has them."""
    async with open_database(url) as database:
        await database.run((epoch := Epoch()).confirm)
        database.epoch, database.check_connection = epoch.id, epoch.confirm
        yield database, Writer(database, "resolver", Games(b"k" * 32, epoch.id), 100)


async def start_a_game(url, players=FOUR, **options):
    async with resolver(url) as (database, writer):
        joins = [command(database, name, join_words="") for name in players]
        await writer.handle([opening(**options), *joins, command(database, "Host", table=TableCommand(start=Start()))])


async def play_a_round(url):
    """Gives its link, and how many times the game's dice have been given up."""
    async with resolver(url) as (database, writer):
        orders = [command(database, name, order_words=f"attack {FOUR[n - 1]}") for n, name in enumerate(FOUR)]
        assert [outcome.reply.code for outcome in await writer.handle(orders)] == [""] * 4
        ((rolled,),) = await sql(database, "SELECT data FROM events WHERE type LIKE '%DiceRolled'")
        chains = await sql(database, "SELECT data FROM events WHERE type LIKE '%Committed'")
        return decode(rolled).body.link, sum(decode(data).body.after_restore for (data,) in chains)


async def test_a_resolver_that_restarts_by_itself_keeps_the_dice(database):
    await start_a_game(database.url)
    assert (await play_a_round(database.url))[1] == 0


async def test_dice_that_were_renewed_too_late_for_any_luck_soon_give_way_to_some_that_have_it(database):
    await start_a_game(database.url, [f"Player {n}" for n in range(16)], idle_limit=0)
    await sql(database, A_MINUTE_UNSEEN)
    async with resolver(database.url) as (own, writer):
        # One attack a round, so that the game lasts. The first is typed before the fresh dice are committed.
        for number in range(2):
            attack = command(own, f"Player {number * 2}", order_words=f"attack #{number * 2 + 2}", message_id="m")
            await writer.handle([attack, command(own, "Host", table=TableCommand(close=Close()))])
    salts = await sql(database, "SELECT data FROM events WHERE type LIKE '%SaltFixed' ORDER BY version")
    assert [len(decode(data).body.luck) for (data,) in salts] == [16, 0, 1]


async def test_a_dump_that_is_loaded_on_the_same_running_server_gets_fresh_dice(database, servers, tmp_path):
    await start_a_game(database.url)
    programs, dump, loaded = await ensure_servers() / "bin", tmp_path / "dump", await servers.new_database()
    for argv in (["pg_dump", "-Fc", "-f", dump, database.url], ["pg_restore", "-e", "-d", loaded, dump]):
        assert await (await asyncio.create_subprocess_exec(programs / argv[0], *argv[1:])).wait() == 0
    seen, _ = await play_a_round(database.url)

    link, renewals = await play_a_round(loaded)
    assert (link != seen, renewals) == (True, 1)


async def test_a_standby_that_is_promoted_from_behind_gets_fresh_dice(tmp_path):
    standby = Standby(Home(tmp_path / "standby"))
    async with primary(tmp_path / "primary") as url:
        async with open_database(url) as database:
            await database.run(lambda connection: set_up(connection, tmp_path))
        await start_a_game(url)
        await standby.copy(url)
        seen, _ = await play_a_round(url)

    async with standby.running() as url:
        async with open_database(url) as database:
            await sql(database, "SELECT pg_promote()")
        link, renewals = await play_a_round(url)
    assert (link != seen, renewals) == (True, 1)


@pytest.mark.parametrize(
    "change", [A_MINUTE_UNSEEN, "UPDATE epoch SET seen_at = now() + interval '1 min'", "UPDATE epoch SET id = 'other'"]
)
async def test_a_writer_commits_nothing_once_its_epoch_has_ended(database, change):
    await start_a_game(database.url)
    async with resolver(database.url) as (own, writer):
        await writer.handle([command(own, "Ana", order_words="attack Bo")])
        before = len(await sql(database, "SELECT FROM events"))
        await sql(database, change)
        with pytest.raises(EpochEnded):
            await own.run(lambda c: writer._until_committed(c, [command(own, "Bo", order_words="attack Ana")]))
    assert len(await sql(database, "SELECT FROM events")) == before


async def test_a_service_that_finds_its_own_look_undone_ends_the_epoch_whatever_the_clock_says(database):
    epoch = Epoch()
    await database.run(epoch.confirm)
    await database.run(epoch.confirm)
    await sql(database, "UPDATE epoch SET looks = looks - 1")
    with pytest.raises(EpochEnded):
        await database.run(epoch.confirm)


async def test_a_service_that_has_started_again_waits_for_its_database(database, monkeypatch):
    monkeypatch.setenv(_STARTED_AGAIN, "1")
    async with FaultProxy(("127.0.0.1", URL(database.url).port)).listening() as proxy:
        with proxy.severed():
            relayed = open_database(str(URL(database.url).with_port(*proxy.ports)))
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(relayed.__aenter__(), 1)


async def test_a_feed_skips_the_positions_that_a_lost_epoch_may_have_used(database):
    async def post(adapter, version):
        message = feeds.Outgoing(adapter, "BCDFG", version, "club", adapter, True, b"")
        await database.run(lambda connection: feeds.post(connection, [message]))
        return await database.run(lambda connection: feeds.end_of(connection, adapter))

    await database.run(Epoch().confirm)
    assert [await post("irc", 1), await post("irc", 2)] == [1, 2]
    await sql(database, "CREATE TABLE copy AS TABLE epoch")
    used = 2
    # The same copy is put back twice, so the epoch that is lost the second time had itself skipped ahead.
    for version in (3, 5):
        await sql(database, "DELETE FROM epoch")
        await sql(database, "INSERT INTO epoch TABLE copy")
        await sql(database, "UPDATE feeds SET position = 2")
        await sql(database, A_MINUTE_UNSEEN)
        await database.run(Epoch().confirm)
        first, second = await post("irc", version), await post("irc", version + 1)
        assert used < first == second - 1
        used = second
    assert await post("new", 1) == first


async def test_after_a_gap_the_services_start_again_and_each_room_is_told_before_its_next_roll(servers, tmp_path):
    async with running_stack(servers, tmp_path) as stack, stack.room() as room, stack.room() as lounge:
        await room.start("hunger-games", *FOUR)
        await room.do("Ana", "attack Bo")
        await lounge.do("Ana", "roll", private=False, addressed=True)
        await stack.sql(A_MINUTE_UNSEEN)
        for service in ("gateway", "lobby", "resolver", "timer", "projector", "console"):
            await until(lambda s=service: [line["event"] for line in stack.logged(s)].count("ready") == 2)
        await room.do("Ana", "status")
        assert "fresh dice" not in await room.heard()

        await room.play_out()
        assert (await room.heard()).count("fresh dice") == 1
        report = verify(read_bundle(await room.client.export(room.code)))
        assert (len(report.restores), report.rules_unchecked) == (1, "")

        await lounge.do("Ana", "roll", private=False, addressed=True)
        since = (await lounge.heard()).partition("fresh dice")[2]
        assert "asked for before the commitment was posted" in since
