"""The web chat over plain HTTP: who is shown what, what is kept, and its limits."""

import asyncio
import contextlib
import json
import secrets

import aiohttp

from rollkeeper.messages import spans
from rollkeeper.store.directory import transcripts
from rollkeeper.store.directory.transcripts import MOST_LINES_KEPT
from rollkeeper.v1.gateway_pb2 import Reply
from rollkeeper.v1.message_pb2 import Message
from tests.support.harness import until


async def people(console, *names, granted="player"):
    community = f"club-{secrets.token_hex(4)}"
    return community, *[await console.visitor(await console.link(community, name, granted)) for name in names]


async def say(visitor, line, room=1, **form):
    return json.loads((await visitor.post(f"/play/{room}/say", line=line, **form)).text)


async def do(visitor, line, room=1):
    reply = await say(visitor, line, room)
    assert reply["accepted"], reply
    return reply


async def against_bots(visitor, game):
    """Does what the page does."""
    hosted = json.loads((await visitor.post("/play/1/new", game=game, **{"with": "bots"})).text)
    for line in hosted["then"]:
        assert (await say(visitor, line, hosted["go_to"].removeprefix("/play/") or 1, game=hosted["game"]))["accepted"]
    return hosted


async def seen(visitor, room=1):
    """All that the page and its stream give."""
    return (await visitor.get(f"/play/{room}")).text + (await visitor.get(f"/play/{room}/live")).text


async def sees(visitor, words, room=1):
    async def look():
        with contextlib.suppress(aiohttp.ClientError):
            return words in (await visitor.get(f"/play/{room}")).text

    await until(look)


async def test_nobody_is_given_anothers_order_prompt_or_team_talk(console):
    _, ana, bo, cy, dee, watcher = await people(console, "Ana", "Bo", "Cy", "Dee", "Eve")
    _, other_ana = await people(console, "Ana", granted="operator")
    code = (await do(ana, "host ctf"))["game"]
    for player in (ana, bo, cy, dee):
        await do(player, "join")
    await do(ana, "start")
    await do(ana, "team qzplan")
    await do(ana, "defend")
    await sees(ana, 'class="said private"')
    told = """
        SELECT FROM texts JOIN feed_messages ON adapter = 'web' AND position(id::bytea IN messages) > 0 WHERE code = $1
        AND body = 'qzplan'
    """
    await until(lambda: console.stack.sql(told, code))

    assert '<span class="order">defend' in await seen(ana)
    others = [await seen(each) for each in (bo, cy, dee)]
    assert sorted("qzplan" in page for page in others) == [False, False, True]
    assert not any('<span class="order">' in page or "You sent: </span><bdi>defend</bdi>" in page for page in others)
    watched = await seen(watcher)
    assert code in watched
    assert not any(secret in watched for secret in ("qzplan", "Only you see this", 'id="choices"'))
    elsewhere = await seen(other_ana)
    assert not any(secret in elsewhere for secret in (code, "qzplan"))
    assert not (await say(other_ana, "abort", game=code))["accepted"]


async def test_a_second_game_goes_to_a_free_room_and_its_board_stays_in_its_community(console):
    _, ana, bo = await people(console, "Ana", "Bo")
    _, stranger = await people(console, "Cy")
    first, second = [await against_bots(each, "scrolls") for each in (ana, bo)]
    assert (first["go_to"], second["go_to"]) == ("", "/play/2")
    assert 'data-path="/play/2"' in (await bo.get("/play")).text
    assert (await bo.get(f"/play/boards/{first['game']}")).text.startswith("<svg")
    assert (await stranger.get(f"/play/boards/{first['game']}")).status == 404
    assert "Only this game&#39;s host" in (await say(bo, "abort", game=first["game"]))["html"]


async def test_only_staff_are_made_a_character_to_play_a_scheme_against_bots(console):
    community, ana = await people(console, "Ana")
    staff = await console.visitor(await console.link(community, "Mod", "staff"))
    assert (await ana.post("/play/1/new", game="scheme", **{"with": "bots"})).status == 422
    assert json.loads((await staff.post("/play/1/new", game="scheme", **{"with": "bots"})).text)["accepted"]
    await sees(staff, "The Museum Job")


async def test_a_users_words_stay_text_and_the_referees_links_are_links(console):
    _, ana, bo = await people(console, "<i>Ana</i>", "Bo")
    await do(ana, 'host manual "><script>x</script>')
    await do(ana, "join")
    assert "<u>" not in (await say(ana, "<u>what"))["html"]
    await sees(bo, "&lt;script&gt;x")
    for page in (await seen(ana), await seen(bo)):
        assert "&lt;i&gt;Ana" in page
        assert not any(tag in page for tag in ("<i>", "<u>", "<script>x"))

    code = (await do(bo, "roll", room=2))["game"]
    await sees(bo, f'<a class="die" href="/rolls/{code}-1"', room=2)
    assert f'<a href="{console.url}/rolls/{code}-1' in (await do(bo, f"proof {code}-1"))["html"]


async def test_a_lines_id_is_the_browsers_and_is_its_luck(console):
    _, ana = await people(console, "Ana")
    own = secrets.token_hex(16)
    code = (await say(ana, "roll", id=own))["game"]
    await sees(ana, f'href="/rolls/{code}-1"')
    assert own in (await do(ana, f"proof {code}-1"))["html"]
    assert f'data-message-id="{own}"' in await seen(ana)
    assert (await ana.post("/play/1/say", line="roll", id="7")).status == 422


async def test_an_answer_that_holds_a_credential_is_not_kept(console, stack):
    community, _ = await people(console, "Ana")
    async with stack.database.connection() as connection:
        line = await transcripts.add_line(connection, community, f"{community}/name:ana", 1, "qzasked")
        await transcripts.add_reply(connection, line, Reply(message=Message(spans=spans("qzkey"), secret=True)))
    assert await stack.tables_holding("qzasked") == {"public.web_lines"}
    assert not await stack.tables_holding("qzkey")


async def test_forgetting_leaves_no_trace_even_in_what_others_typed(console, stack):
    _, leaver, bo = await people(console, "qzleaver", "Bo")
    await do(bo, "host classic")
    await do(leaver, "join qzwords")
    await do(bo, "pl")
    await say(bo, "attack qzleaver")
    await sees(bo, "qzleaver")
    assert "public.web_lines" in await stack.tables_holding("qzleaver")

    await do(leaver, "forget me")
    assert (await do(leaver, "forget me confirm"))["forgotten"]
    assert (await leaver.get("/play")).status == 403
    await sees(bo, "(forgotten)")
    assert "qzleaver" not in await seen(bo)
    assert await stack.tables_holding("qzleaver") == await stack.tables_holding("qzwords") == set()


async def test_lines_rooms_and_floods_have_limits(console, stack):
    community, ana, bo = await people(console, "Ana", "Bo")
    for line in (" \n", "x" * 4001):
        refused = await ana.post("/play/1/say", line=line)
        assert (refused.status, "1 to 4,000 characters" in refused.text) == (422, True)
    for form in ({"phase": "-1"}, {"phase": "9" * 10}, {"game": "?:"}):
        assert (await ana.post("/play/1/say", line="pl", **form)).status == 422
    assert (await ana.post("/play/1/new", game="chess")).status == 422
    for room in ("0", "51", "x"):
        assert (await ana.get(f"/play/{room}")).status == 404

    flood = asyncio.gather(*(say(ana, "games") for _ in range(MOST_LINES_KEPT + 20)))
    await do(bo, "games")
    assert any("sending too fast" in reply["html"] for reply in await flood)
    await say(ana, "games")
    assert len(await stack.sql("SELECT FROM web_lines WHERE community = $1", community)) == MOST_LINES_KEPT + 1


async def test_a_crash_of_the_console_loses_neither_the_game_nor_its_messages(console, stack):
    _, ana = await people(console, "Ana")
    await against_bots(ana, "classic")
    await sees(ana, 'class="said private"')
    before = stack.supervisor.pid("console")
    stack.kill("console")

    async def is_back():
        with contextlib.suppress(aiohttp.ClientError):
            return (await ana.get("/play")).status == 200 and stack.supervisor.pid("console") != before

    await until(is_back)
    page = await seen(ana)
    assert all(words in page for words in ("host classic", 'class="said private"', 'data-line="solo"'))
    await do(ana, "solo")
    await sees(ana, "Round 1")
