import asyncio

import pytest

from rollkeeper.audit.bundle import read_bundle
from rollkeeper.audit.verify import verify
from rollkeeper.durations import DAY
from rollkeeper.v1 import gateway_pb2 as pb
from tests.support.harness import said

FOUR = ("Ana", "Bo", "Cy", "Dee")


async def version(stack, room):
    return (await stack.sql("SELECT max(version) FROM events WHERE stream = $1", f"game:{room.code}"))[0][0]


@pytest.mark.parametrize("line", ["attack Bo", "attack d", "attack Nobody", "team hello", "leave"])
async def test_a_repeat_gets_the_first_answer_and_changes_nothing_even_after_the_game(room, stack, line):
    await room.start("hunger-games", "Ana", "Bo", "Dan", "Dee")
    request = room.request("Ana", line, room="")
    first = await room.client.send(request)
    await room.do("Host", "abort")
    before = await version(stack, room)

    assert await room.client.send(request) == first
    assert await version(stack, room) == before


async def test_copies_of_one_request_on_two_connections_count_once(stack):
    async with stack.room() as room, stack.room() as replica:
        await room.open("classic")
        request = room.request("Host", "addbot", id="same", sent_at_us=room.client.now())
        replies = await asyncio.gather(room.client.send(request), replica.client.send(request))
        assert [reply.status for reply in replies] == [pb.STATUS_ACCEPTED] * 2
        assert len((await room.view()).seats) == 1


@pytest.mark.rules("G-6")
async def test_a_delayed_order_does_not_replace_a_later_one(room):
    await room.start("hunger-games", *FOUR)
    delayed = room.request("Ana", "attack Bo", sent_at_us=room.client.now())
    await room.do("Ana", "attack Cy")
    reply = await room.client.send(delayed)
    assert reply.code == "superseded"
    assert said(reply).endswith("Your order is still: attack Cy.")


@pytest.mark.rules("G-8")
async def test_a_delayed_line_counts_for_neither_the_next_phase_nor_the_next_game(room):
    await room.start("hunger-games", *FOUR)
    order, join = (room.request("Ana", line, sent_at_us=room.client.now()) for line in ("attack Bo", "join"))
    await room.do("Host", "close")
    assert (await room.client.send(order)).code == "late"
    await room.do("Host", "abort")
    await room.open("classic")
    assert (await room.client.send(join)).code == "late"


async def test_a_command_older_than_its_receipt_could_be_is_refused(room):
    assert (await room.say("Ana", "host classic", sent_at_us=room.client.now() - 8 * DAY)).code == "too_old"


async def test_only_one_of_many_racing_hosts_gets_the_room(room):
    replies = await asyncio.gather(*(room.say(f"Host {n}", "host classic") for n in range(10)))
    assert sorted(reply.code for reply in replies) == ["", *["room_busy"] * 9]


async def test_orders_that_arrive_together_share_a_commit(room, stack):
    players = [f"Player {n}" for n in range(40)]
    await room.start("hunger-games", *players)
    await asyncio.gather(*(room.do(name, "attack #1") for name in players[1:]))
    query = "SELECT xmin::text FROM events WHERE stream = $1 ORDER BY version DESC LIMIT 39"
    assert len({row[0] for row in await stack.sql(query, f"game:{room.code}")}) < 10


async def test_names_chat_ids_and_words_are_only_in_the_erasable_tables(room, stack):
    await room.open("classic", "Bo", "Cy")
    await room.do("Vornelle", "join quixotic socks", message_id="message-8841", id="update-5512")
    await room.do("Host", "start")
    for who, line in [("Vornelle", "ally Bo"), ("Bo", "ally Vorne"), ("Cy", "solo"), ("Vornelle", "team marzipan")]:
        await room.do(who, line)
    assert (await room.say("Vornelle", "attack Grumbold")).code == "unknown_name"
    await room.play_out()
    await room.heard()

    assert await stack.tables_holding("Vorne") == {"public.accounts", "public.names"}
    assert await stack.tables_holding(room.address) == {"public.accounts", "public.rooms"}
    for words in ("quixotic", "message-8841", "marzipan"):
        assert await stack.tables_holding(words) == {"public.texts"}
    for never_kept in ("Grumbold", "update-5512"):
        assert await stack.tables_holding(never_kept) == set()
    assert b"marzipan" not in await room.client.export(room.code)

    for table in ("names", "texts"):
        await stack.sql(f"DELETE FROM {table} WHERE code = $1", room.code)
    # As a forgetting does, this adds to the office's stream, and so ends the gateway's cache of names.
    await room.do("Host", "role Vornelle host", staff=True)
    erased = await room.client.export(room.code)
    assert b"Vorne" not in erased
    assert verify(read_bundle(erased)).rules_unchecked == ""
    assert "(forgotten)" in said(await room.do("Bo", "pl"))
