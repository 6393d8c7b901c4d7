import html
import re
import secrets

import aio_pika
import pytest

from rollkeeper.bus.topology import DELIVERY_LIMIT, Topology
from rollkeeper.client import Client, Unauthorized
from rollkeeper.store.directory import adapters
from rollkeeper.store.operations import rebuilds
from rollkeeper.store.operations.installation import require_installation
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.bus_pb2 import Command, CommandBatch, Sender
from rollkeeper_projector import rebuild
from tests.support.harness import said, until

LETTERS = "/operator/dead-letters"


@pytest.fixture
async def operator(console):
    return await console.visitor(await console.link("elsewhere", "Olga", "operator"))


def words_of(page):
    return " ".join(html.unescape(re.sub("(?m)<[^>]*>|^data:", " ", page.text)).split())


async def sees(visitor, path, text):
    async def look():
        shown = words_of(await visitor.get(path))
        return text in shown and shown

    return await until(look)


async def test_a_quarantined_game_is_listed_until_the_operator_aborts_it(operator, room):
    await room.start("bad-rules", "Ana", "Bo", "Cy", "Dee")
    for _ in range(3):
        await room.say("Host", "close")
    await sees(operator, "/operator/games", f"Abort {room.code}")
    assert re.search(f"{room.code} [^.]* Quarantined", words_of(await operator.get("/operator/games/live")))
    assert re.search(r"[1-9]\d* Broken games", words_of(await operator.get("/operator")))

    assert (await operator.post(f"/operator/games/{room.code}/abort")).status == 303
    await room.hears("aborts")
    assert room.code not in (await operator.get("/operator/games")).text
    await room.start("hunger-games", "Ana", "Bo")
    await room.play_out()
    too_late = await operator.post(f"/operator/games/{room.code}/abort")
    assert (too_late.status, "is over" in too_late.text) == (409, True)
    assert (await operator.post("/operator/games/nothing/abort")).status == 404


async def test_an_overdue_game_names_the_adapter_that_it_waits_for(stack, operator):
    async with stack.room(watermarks=True) as room:
        await room.start("hunger-games", "Ana", "Bo", "Cy")
        await stack.sql("UPDATE deadlines SET due_at = now() - interval '6 s' WHERE code = $1", room.code)
        name = (await room.client.hello()).adapter
        await sees(operator, "/operator/games", f"It waits up to 10 minutes for {name}.")
        await room.do("Host", "abort")


async def dead_lettered(stack, body):
    """By way of a queue that is named like the resolver's, and dead-letters what is rejected."""
    topology = Topology.of(stack.settings, (await stack.database.run(require_installation)).id)
    async with await aio_pika.connect(topology.url) as connection:
        channel = await connection.channel()
        onward = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": topology.dead_letters}
        queue = await channel.declare_queue(f"{secrets.token_hex(4)}.resolver.0", exclusive=True, arguments=onward)
        await channel.default_exchange.publish(aio_pika.Message(body), queue.name)
        await (await until(lambda: queue.get(fail=False))).reject()
        dead = await channel.get_queue(topology.dead_letters)

        async def has_arrived():
            return (await channel.declare_queue(dead.name, passive=True)).declaration_result.message_count

        await until(has_arrived)


async def test_a_dead_letter_outlasts_any_number_of_looks_shows_no_order_and_counts_once_retried(stack, operator, room):
    await room.start("hunger-games", "Ana", "Zelphine", "Cy")
    ((person,),) = await stack.sql("SELECT person FROM accounts WHERE account = $1", room.account("Ana"))
    order = Command(stream=f"game:{room.code}", id="lost", sender=Sender(person=person), sent_at_us=room.client.now())
    order.line = order.order_words = "attack Zelphine"
    await dead_lettered(stack, CommandBatch(commands=[order]).SerializeToString())

    for _ in range(DELIVERY_LIMIT + 2):
        shown = await sees(operator, LETTERS, "1 command, for the resolver")
    assert "Zelphine" not in shown
    assert not re.search(r"for the resolver \w+ · \d{2,} bytes", shown)
    letter = re.search(r"1 command, for the resolver (\w+)", shown)[1]
    assert (await operator.post(f"{LETTERS}/retry", letter=letter)).status == 303

    async def has_counted():
        return "Your order: attack Zelphine" in said(await room.do("Ana", "orders"))

    await until(has_counted)
    assert (await operator.post(f"{LETTERS}/retry", letter=letter)).headers["Location"].endswith("=already")


async def test_an_unreadable_letter_can_only_be_discarded(stack, operator):
    await dead_lettered(stack, b"\xff\xfe\xfd")
    letter = re.search(r"(\w+) · 3 bytes", await sees(operator, LETTERS, "· 3 bytes"))[1]
    assert (await operator.post(f"{LETTERS}/retry", letter=letter)).headers["Location"].endswith("=already")
    assert (await operator.post(f"{LETTERS}/discard", letter=letter)).status == 303
    assert letter not in (await operator.get(LETTERS)).text


async def test_an_undeliverable_message_is_sent_again_once(operator, room):
    await room.open("classic", "Ana")
    await room.heard()
    first, last, adapter = room.deliveries[0], room.deliveries[-1], (await room.client.hello()).adapter
    await room.client.ack(last.position, undeliverable={first.position: "forbidden"})
    await sees(operator, LETTERS, f"1 message on {adapter} forbidden")

    for done in ("redelivered", "already"):
        answer = await operator.post(f"{LETTERS}/redeliver", adapter=adapter, reason="forbidden")
        assert answer.headers["Location"] == f"{LETTERS}?done={done}"
    await room.do("Bo", "join")
    await room.heard()
    assert [each.position for each in room.deliveries if each.message == first.message] == [1, last.position + 1]


async def test_a_projector_runs_the_rebuild_that_the_page_asks_for(stack, operator, room):
    await room.start("hunger-games", "Ana", "Bo", "Cy")
    await room.heard()
    await stack.sql("DELETE FROM views.games WHERE code = $1", room.code)
    await stack.sql("DELETE FROM rebuilds")
    with stack.frozen("projector"):
        assert [(await operator.post("/operator/rebuilds")).status for _ in range(2)] == [303, 303]
        await sees(operator, "/operator/rebuilds/live", "Waiting From the console")
    shown = await sees(operator, "/operator/rebuilds", "Done From the console")
    assert re.search(r"From the console. ([1-9][\d,]*) of \1 events", shown)
    assert (await room.view()).stage == pb.STAGE_PLAYING


async def test_a_rebuild_from_the_command_line_is_recorded_however_it_ends(database):
    async def states():
        return [(each.from_console, each.state) for each in await database.run(lambda c: rebuilds.latest(c, 9))]

    async with database.connection() as connection:
        await rebuild.rebuild(connection)
        await rebuilds.lock(connection)
        await rebuilds.start(connection, only_if_asked=False)
        assert await states() == [(False, "running"), (False, "done")]
        assert not await database.run(rebuilds.ask)
        await rebuilds.unlock(connection)
        assert (await states())[0] == (False, "interrupted")

        await connection.execute("ALTER TABLE checkpoints RENAME TO mislaid")
        with pytest.raises(Exception, match="checkpoints"):
            await rebuild.rebuild(connection)
    assert [state for _, state in await states()] == ["failed", "interrupted", "done"]


async def test_a_token_is_shown_once_and_works_until_it_is_revoked(stack, operator):
    made = await operator.post("/operator/tokens", adapter=" Relay ", communities="Club, league", watermarks="on")
    spare = await operator.post("/operator/tokens/rotate", adapter="relay")
    token, kept = (re.search(r"rk_[\w-]{43}", page.text)[0] for page in (made, spare))
    assert token not in (await operator.get("/operator/tokens")).text

    assert (await operator.post("/operator/tokens/revoke", token=adapters.mark_of(token))).status == 303
    with pytest.raises(Unauthorized):
        await Client(stack.settings.gateway, token).hello()
    async with Client(stack.settings.gateway, kept) as client:
        assert list((await client.hello()).communities) == ["club", "league"]
    own = re.search(r"(\w{10}) [^.]{0,30} This console's", words_of(await operator.get("/operator/tokens")))[1]
    assert (await operator.post("/operator/tokens/revoke", token=own)).status == 409


async def test_a_bad_adapter_is_refused_with_the_cause_and_what_was_typed(operator):
    for form, cause in [
        ({"adapter": "<b>x</b>", "communities": "club"}, "The name must be 1 to 64"),
        ({"adapter": "x", "communities": " , "}, "Name 1 to 100 communities"),
        ({"adapter": "x", "communities": "club, é"}, "A community must be"),
        ({"adapter": "x", "platform": "bots", "communities": "club"}, "kept for the built-in bots"),
        ({"adapter": "terminal", "communities": "club"}, "exists. Add a token to it instead"),
    ]:
        page = await operator.post("/operator/tokens", **form)
        assert (page.status, cause in page.text, "rk_" in page.text) == (422, True, False)
        assert f'value="{html.escape(form["adapter"])}"' in page.text


async def test_a_dispute_is_listed_as_text_until_it_is_ruled_on(operator, forum):
    await forum.start("hunger-games", "Ana", "Bo")
    await forum.play_out()
    await forum.heard()
    await forum.do("Ana", f"dispute {forum.code}-1 <i>rigged</i>")
    await sees(operator, "/operator/disputes", f"Ana , in {forum.community} : <i>rigged</i>")
    await forum.do("Mod", f"uphold {forum.code}", staff=True)
    assert forum.code not in (await operator.get("/operator/disputes")).text
