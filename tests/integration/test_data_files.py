import asyncio

import aiohttp
import asyncpg
import pytest

from rollkeeper.audit.bundle import read_bundle
from rollkeeper.audit.replay import replay
from rollkeeper.audit.verify import verify
from rollkeeper.client import ClientError, NotFound, Unauthorized
from rollkeeper.community.data_files import kinds
from rollkeeper.engine.events import decode
from rollkeeper.placeholders import PLACEHOLDER
from rollkeeper.store.operations.installation import migrate
from rollkeeper.v1.gateway_pb2 import DataFileRecord
from tests.compatibility.releases import RELEASES, unzipped
from tests.support.board_games import ATTIC, army, board_text, imported, one_hat, scramble, with_sure_winnings
from tests.support.harness import clean_environment, command, said
from tests.unit.games.warband_files import support as manual

TERRAIN = kinds()["terrain"].file.built_in_content()
WITH_A_MILL = TERRAIN + b'\n[[terrain]]\nname = "mill"\nwidth = 4\ndepth = 4\n'
MILLPOND = b"layout,terrain,x,y\nmillpond,mill,0,0\n"


async def changed(room):
    records = await room.client.data_files(room.community)
    return [(each.kind, each.name, each.owner) for each in records if each.origin != DataFileRecord.ORIGIN_BUILT_IN]


async def forget(room, who):
    for line in ("forget me", "forget me confirm"):
        await room.do(who, line)


async def events_of(stack, room):
    return len(await stack.sql("SELECT FROM events WHERE stream = $1", f"community:{room.community}"))


async def test_a_replaced_catalogue_reaches_a_new_game_and_not_one_that_is_open(forum):
    await with_sure_winnings(forum)
    for hat, next_hat in (("Fez", "Mitre"), ("Mitre", "Turban")):
        await forum.start("scrolls phase_time=10m", "Ana", "Bo")
        await imported(forum, "catalogue", one_hat(next_hat))
        await forum.do("Host", "close")
        assert (hat in (board := await board_text(forum)), next_hat in board) == (True, False)
        await forum.do("Host", "abort")
    assert verify(read_bundle(await forum.client.export(forum.code))).rules_unchecked == ""


async def test_a_word_option_offers_what_the_communitys_file_has(forum):
    assert (await forum.say("Host", "host scrolls location=attic")).code == "bad_option"
    await imported(forum, "locations", ATTIC)
    assert "`location=Attic` (or `random`)" in said(
        await forum.do("Mod", "defaults scrolls location=attic", staff=True)
    )
    await forum.open("scrolls")
    await forum.hears("with location=Attic")

    assert await forum.client.remove_data_file(forum.community, "locations") == []
    assert "`location=random` (or `Courtyard`" in said(await forum.do("Ana", "defaults scrolls"))


async def test_a_bad_file_or_a_repeat_changes_nothing(stack, forum):
    await imported(forum, "catalogue", one_hat())
    await imported(forum, "army", army("Moths"), "Ana")
    before = await events_of(stack, forum)
    await imported(forum, "catalogue", one_hat())
    await imported(forum, "army", army("Moths"), "Ana")
    for kind, content, says in [
        ("catalogue", one_hat(value="lots"), "row 2, column C (value)"),
        ("catalogue", b"", "It is empty"),
        ("catalogue", b"#" * 2**23, "larger than 256 KiB"),
        ("army", army("Moths", points=90), "WB-1"),
        ("army", army("Moths") + b"\n" * 2**15, "larger than 32 KiB"),
    ]:
        assert says in "".join((await forum.client.import_data_file(forum.community, kind, content)).faults)
    with pytest.raises(NotFound, match=r"Try: .*catalogue"):
        await imported(forum, "catalog", one_hat())
    with pytest.raises(ClientError, match="give no owner"):
        await imported(forum, "catalogue", one_hat(), "Ana")
    assert await events_of(stack, forum) == before


async def test_the_manuals_examples_are_imported_in_its_order_and_no_built_in_file_objects(forum):
    await imported(forum, "terrain", manual.TERRAIN.encode())
    assert '`layout` takes `none`, not "crossroads"' in said(await forum.say("Host", "host warband layout=crossroads"))
    await imported(forum, "layouts", manual.LAYOUTS.encode())
    await imported(forum, "squads", manual.ARMY_CSV.encode())
    await imported(forum, "army", manual.ARMY_TOML.encode(), "Ana")
    await forum.start("warband layout=millpond step_time=10m", "Ana", "Bo")
    for who in ("Ana", "Bo"):
        await forum.do(who, "army lamplighters")
    await forum.hears("the layout millpond, with 5 features")
    await forum.do("Host", "abort")

    for kind in ("layouts", "terrain"):
        assert await forum.client.remove_data_file(forum.community, kind) == []
    await forum.open("warband layout=crossroads")


async def test_a_file_cannot_lose_what_another_depends_on(forum):
    client, community = forum.client, forum.community
    await imported(forum, "terrain", WITH_A_MILL)
    await imported(forum, "layouts", MILLPOND)
    assert (await client.remove_data_file(community, "terrain"))[0].startswith(
        'the imported layouts file: The layout "millpond"'
    )
    for kind in ("layouts", "terrain"):
        assert await client.remove_data_file(community, kind) == []
    assert await changed(forum) == []


async def test_of_two_racing_changes_that_do_not_fit_together_one_is_refused(forum):
    await imported(forum, "terrain", WITH_A_MILL)
    layouts, terrain = await asyncio.gather(
        forum.client.import_data_file(forum.community, "layouts", MILLPOND),
        forum.client.remove_data_file(forum.community, "terrain"),
    )
    assert bool(layouts.faults) != bool(terrain)


async def test_own_armies_are_played_with_none_of_their_names_in_any_event(stack, forum):
    await imported(forum, "squads", army("Town Guard").replace(b"Quuxling", b"Guard").replace(b"Zorchgun", b"Musket"))
    await imported(forum, "army", army("Plugh Raiders"), "Ana")
    await imported(forum, "army", army("Frobozz Levy"))
    await forum.start("warband step_time=10m", "Ana", "Bo", "Cy", "Dee")
    anothers = forum.request("Bo", "army plugh raiders")
    refused = await forum.client.send(anothers)
    assert "Try Frobozz Levy or Town Guard." in said(refused)
    assert said(await forum.client.send(anothers)) == said(refused)
    for who, name in {"Ana": "plugh", "Bo": "Frobozz Levy", "Cy": "town", "Dee": "frobozz"}.items():
        await forum.do(who, f"army {name}")

    heard, board = await forum.heard(), await board_text(forum)
    assert all(name in heard and name in board for name in ("Plugh Raiders", "Frobozz Levy", "Town Guard"))
    await forum.do("Host", "abort")
    assert verify(read_bundle(await forum.client.export(forum.code))).rules_unchecked == ""
    for name in ("Plugh", "Frobozz", "Quuxling", "Zorchgun"):
        assert await stack.tables_holding(name) == {"public.names"}


async def test_a_members_name_in_scrolls_files_is_played_with_and_then_forgotten_in_mid_game(stack, forum):
    await forum.do("Xyzzy", "top")
    await imported(forum, "locations", ATTIC.replace(b"Attic", b"Xyzzy's Attic"))
    await imported(forum, "catalogue", one_hat("Hat of Xyzzy"))
    await imported(forum, "clothing", b"name,price,shape,colour,notes\nXyzzy Boa,100,scarf,blue,knitted by Xyzzy\n")
    assert "Xyzzy's Attic" in said(await forum.do("Mod", "defaults scrolls location=xyzzysattic", staff=True))
    await scramble(forum, "xyzzysattic")
    await forum.do("Host", "modkill Bo")
    await forum.hears("has paid you 160 coins", "Ana")
    assert "The Xyzzy Boa is yours" in said(await forum.do("Ana", "buy xyzzy"))
    await forum.do("Ana", "wear xyzzy boa")

    async def use_the_hat(name):
        assert f"use Hat of {name}" in said(await forum.do("Ana", f"use Hat of {name}"))
        choice = next(each for each in (await forum.view("Bo")).choices if each.button.line == f"use Hat of {name}")
        await forum.do("Bo", None, order=choice.order, game=forum.code)
        board = await board_text(forum)
        assert all(words in board for words in (f"{name}'s Attic", f"Hat of {name}", f"{name} Boa")), board

    await scramble(forum, "xyzzysattic")
    await use_the_hat("Xyzzy")
    assert "The scramble is on at: Xyzzy's Attic" in await forum.heard()
    assert await stack.tables_holding("Xyzzy") - {"public.accounts"} == {"public.names"}
    await forum.do("Host", "abort")
    bundle = read_bundle(await forum.client.export(forum.code))
    assert "Xyzzy's Attic" in str(list(replay(bundle, verify(bundle))))

    await scramble(forum, "xyzzysattic")
    await forum.do("Ana", "hold")
    await forget(forum, "Xyzzy")
    await use_the_hat("(forgotten)")
    assert await stack.tables_holding("Xyzzy") == set()


async def test_a_members_name_in_warbands_files_is_played_with_and_then_forgotten(stack, forum):
    await forum.do("Foo Thud", "top")
    mill = WITH_A_MILL.replace(b'"mill"', b'"Foo Thud mill"') + b"# Foo Thud's own\n"
    for _ in range(2):
        await imported(forum, "terrain", mill)
        await imported(forum, "layouts", MILLPOND.replace(b",mill,", b",foo thud mill,"))
        await imported(forum, "squads", army("Foo Thud's Guard"))
        await imported(forum, "army", army("Levy of Foo Thud"))
    assert await events_of(stack, forum) == 4
    await forum.start("warband step_time=10m", "Ana", "Bo")
    assert "Try Levy of Foo Thud or Foo Thud's Guard." in said(await forum.say("Ana", "army nobody"))
    await forum.do("Ana", "army foo thud's")
    await forum.do("Bo", "army levy of foo thud")
    placer = next(seat.player.name for seat in (await forum.view()).seats if seat.awaited)
    await forum.do(placer, "place foo thud mill at 24,24")
    await forum.do("Host", "close")
    heard = await forum.heard()
    assert all(name in heard for name in ("Foo Thud's Guard", "Levy of Foo Thud", "places the Foo Thud mill")), heard
    await forum.do("Host", "abort")

    await forget(forum, "Foo Thud")
    assert await stack.tables_holding("Foo Thud") == set()
    assert ("army", "Levy of (forgotten)", "") in await changed(forum)
    assert verify(read_bundle(await forum.client.export(forum.code))).rules_unchecked == ""
    await forum.open("warband layout=millpond step_time=10m", "Ana")
    for who, line in [("Host", "addbot"), ("Host", "start"), ("Ana", "army guard")]:
        await forum.do(who, line)
    await forum.hears("the layout millpond, with 1 feature")
    await forum.do("Host", "abort")


async def test_the_consoles_pages_show_a_members_name_in_a_files_and_no_placeholder(stack, forum):
    await forum.do("Wibble", "public on", staff=True)
    await imported(forum, "locations", ATTIC.replace(b"Attic", b"Wibble Attic"))
    await imported(forum, "catalogue", one_hat("Wibble Hat"))
    await scramble(forum, "wibbleattic")
    await forum.hears("Wibble Attic")
    for path in ("", "/board.svg"):
        async with aiohttp.request("GET", f"{stack.settings.console_url}/games/{forum.code}{path}") as page:
            text = await page.text()
        assert (page.status, "Wibble Attic" in text, PLACEHOLDER.search(text)) == (200, True, None)


async def test_a_member_named_like_something_built_in_takes_none_of_it_with_them(forum):
    await forum.do("Woods", "top")
    await imported(forum, "terrain", WITH_A_MILL)
    await forget(forum, "Woods")
    await forum.start("warband layout=crossroads step_time=10m", "Ana", "Bo")
    await forum.do("Host", "close")
    assert ("woods" in (board := await board_text(forum)), "forgotten" in board) == (True, False)


async def test_upgrading_deletes_the_kept_copies_of_shared_files_and_no_other_text(servers):
    connection = await asyncpg.connect(await servers.new_database())
    await connection.execute(unzipped(RELEASES[0] / "database.sql.gz").decode())
    await connection.execute("RESET search_path")
    before = {row[0] for row in await connection.fetch("SELECT id FROM texts")}
    events = await connection.fetch("SELECT data FROM events WHERE type = 'rollkeeper.v1.FileReplaced'")
    await migrate(connection)
    gone = before - {row[0] for row in await connection.fetch("SELECT id FROM texts")}
    await connection.close()
    assert set() < gone == {decode(data).body.source.id for (data,) in events} - {""}


async def test_an_owner_has_twenty_armies_each_replaced_by_its_name_and_removed_by_it(forum):
    await asyncio.gather(*(imported(forum, "army", army(f"Band {n}"), "Ana") for n in range(20)))
    with pytest.raises(AssertionError, match="An owner can have 20"):
        await imported(forum, "army", army("One more"), "Ana")
    await imported(forum, "army", army("BAND 7", points=21), "Ana")
    await imported(forum, "army", army("Band 7"), "Bo")

    for owner in ("", "a stranger"):
        with pytest.raises(NotFound, match="There is no army"):
            await forum.client.remove_data_file(forum.community, "army", "band 7", owner=owner)
    await forum.client.remove_data_file(forum.community, "army", "band 7", owner=forum.account("Bo"))
    files = await changed(forum)
    assert (len(files), ("army", "BAND 7", forum.account("Ana")) in files) == (20, True)


async def test_another_community_can_neither_see_nor_use_nor_change_the_files(forum, room):
    await imported(forum, "army", army("Moths"))
    for call in (
        room.client.data_files(forum.community),
        room.client.import_data_file(forum.community, "catalogue", one_hat()),
        room.client.remove_data_file(forum.community, "army", "Moths"),
    ):
        with pytest.raises(Unauthorized):
            await call
    await room.start("warband step_time=10m", "Ana", "Bo")
    assert (await room.say("Ana", "army Moths")).code == "unknown_name"
    assert await changed(forum) == [("army", "Moths", "")]


async def test_the_command_imports_lists_and_removes_and_names_each_fault_by_file(stack, tmp_path):
    good, bad = tmp_path / "good.csv", tmp_path / "bad.csv"
    good.write_bytes(army("Moths"))
    bad.write_bytes(one_hat(value="lots"))
    added, refused, example = await asyncio.gather(
        command("data", "import", "army", good, "--owner", "Ana", env=stack.env),
        command("data", "import", "catalogue", bad, env=stack.env),
        command("data", "example", "terrain", env=clean_environment(ROLLKEEPER_HOME=str(tmp_path))),
    )
    assert added == (0, "Imported the army Moths, for Ana.\n")
    assert (refused[0], refused[1].startswith(f"{bad}, row 2, column C (value): ")) == (1, True)
    assert example == (0, TERRAIN.decode())
    assert "Moths, for ana" in (await command("data", "list", env=stack.env))[1]
    assert await command("data", "remove", "army", "moths", "--owner", "ANA", env=stack.env) == (
        0,
        "Removed the army moths.\n",
    )


async def test_the_command_says_that_the_shop_changes_at_once_and_a_games_file_later(stack, tmp_path):
    async def import_and_remove(kind):
        (path := tmp_path / kind).write_bytes(kinds()[kind].file.built_in_content())
        _, importing = await command("data", "import", kind, path, env=stack.env)
        _, removing = await command("data", "remove", kind, env=stack.env)
        return [words.partition(". ")[2] for words in (importing, removing)]

    clothing, locations = await asyncio.gather(*map(import_and_remove, ("clothing", "locations")))
    assert clothing == ["It is in use now.\n"] * 2
    assert locations == ["Games that are hosted from now on use it.\n"] * 2
