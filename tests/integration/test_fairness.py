"""One community's costly requests leave the services free for another."""

import asyncio
import tempfile
from pathlib import Path

from rollkeeper.store.database import open_database
from rollkeeper.store.directory import accounts
from rollkeeper.store.eventlog import streams, words
from rollkeeper.store.read_models import communities, leagues
from rollkeeper.streams import community_stream
from rollkeeper.v1 import gateway_pb2 as pb
from tests.support.campaign import staff, with_characters
from tests.support.harness import until


async def test_questions_that_are_held_up_take_one_connection_and_another_community_plays_on(stack, forum, room):
    await room.do("Bo", "roll 1d6")

    def blocked():
        """Only readers, since the projector waits too if another test's game ends just now."""
        waiting = "SELECT FROM pg_locks WHERE relation = 'views.totals'::regclass AND mode = $1 AND NOT granted"
        return stack.sql(waiting, "AccessShareLock")

    await forum.do("Bo", "top")
    async with stack.held_up("LOCK views.totals"):
        tops = [asyncio.create_task(forum.do(f"P{n}", "top")) for n in range(20)]
        await until(blocked)
        await room.do("Bo", "roll 1d6")
        await room.do("Bo", "season")
        assert (len(await blocked()), any(each.done() for each in tops)) == (1, False)
    await asyncio.gather(*tops)


async def test_exports_that_are_held_up_leave_the_gateways_connections_free(stack, forum, room):
    await forum.start("hunger-games", "Ana", "Bo")
    await forum.play_out()
    await forum.heard()
    async with stack.held_up("LOCK names") as blocked:
        exports = [asyncio.create_task(forum.client.export(forum.code)) for _ in range(12)]
        await until(blocked)
        for _ in range(20):
            await room.client.hello()
        assert not any(each.done() for each in exports)
    assert len(set(await asyncio.gather(*exports))) == 1


async def test_bots_play_on_while_another_communitys_think_and_a_crash_then_loses_no_prompt(stack, forum, room):
    async def finished(where):
        return (await where.view()).stage == pb.STAGE_FINISHED

    await forum.open("slow-bots")
    hold = Path(tempfile.gettempdir(), f"rollkeeper-hold-{forum.code}")
    await asyncio.to_thread(hold.touch)
    try:
        for line in ("addbot 4", "start"):
            await forum.do("Host", line)
        await until(hold.read_text)
        await room.open("hunger-games")
        for line in ("addbot 3", "start"):
            await room.do("Host", line)
        await until(lambda: finished(room))
        assert [seat.awaited for seat in (await forum.view()).seats] == [True] * 4
        stack.kill("bots")
    finally:
        await asyncio.to_thread(hold.unlink)
    await until(lambda: finished(forum))
    assert "missed" not in await forum.heard()


async def test_a_communitys_settings_load_without_its_characters(stack, forum, monkeypatch):
    await with_characters(forum, "Ana", "Bo")
    await staff(forum, "defaults ctf round_time=5m")
    await with_characters(forum, "Cy")
    decoded, decode = [], streams.decode
    monkeypatch.setattr(streams, "decode", lambda data: decoded.append(data) or decode(data))
    settings, stream = communities.CommunitySettings(), community_stream(forum.community)
    async with stack.database.connection() as connection:
        for _ in range(2):
            state = (await settings.load(connection, stream)).state
        assert len(decoded) == 2
        whole = (await communities.Communities().load(connection, stream)).state
    assert (state.defaults["ctf"], state.characters) == (whole.defaults["ctf"], {})


async def test_looking_up_accounts_reads_only_those_that_are_asked_for(database):
    """On a database of its own, since the plan follows the statistics that other tests leave."""
    enrol = "INSERT INTO accounts SELECT $1, 'test', n, md5($1 || n), n, n FROM generate_series(1, 2000) AS n"
    read = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'accounts'"
    await database.run(lambda connection: connection.execute(enrol, "club"))
    async with (
        open_database(database.url, for_lookups=True) as for_lookups,
        for_lookups.connection() as connection,
        connection.transaction(),
    ):
        found = await accounts.find_accounts(connection, "club", "test", ["7", "1999", "nobody"])
        assert ({each.id for each in found}, await connection.fetchval(read)) == ({"7", "1999"}, 2)


async def test_what_a_person_left_in_a_league_is_found_without_reading_the_rest(stack, forum, monkeypatch):
    await forum.do("Ana", "top")
    await forum.client.import_points(forum.community, [pb.PointsRecord(name=name, points=1) for name in ("Ana", "Bo")])
    for giver, why in [("Ana", "by Ana"), ("Mod", "by Mod"), ("Mod", "again")]:
        await forum.do(giver, f"points {giver} +1 {why}", staff=True)
    decoded, decode = [], leagues.decode
    monkeypatch.setattr(leagues, "decode", lambda data: decoded.append(data) or decode(data))
    async with stack.database.connection() as connection:
        (ana,) = await accounts.find_accounts(connection, forum.community, "test", [forum.account("Ana")])
        left = await leagues.words_left_by(connection, forum.community, [ana.person])
        found = await words.labels_by_id(connection, left) | await words.texts_by_id(connection, left)
    assert (sorted(found.values()), len(decoded)) == (["Ana", "by Ana"], 2)
