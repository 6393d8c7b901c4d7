from contextlib import aclosing

import pytest

from rollkeeper.audit.bundle import read_bundle
from rollkeeper.audit.verify import verify
from rollkeeper.dice.proof import fault_in
from rollkeeper.engine.events import pack
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.classic_pb2 import ClassicAttack
from tests.support.harness import first_move, said, until

FOUR = ("Ana", "Bo", "Cy", "Dee")


async def with_ana_and_bo_allied(room):
    await room.start("classic", *FOUR)
    for who, order in zip(FOUR, ("ally Bo", "teaming with ana", "solo", "solo"), strict=True):
        await room.do(who, order)


@pytest.mark.parametrize("game", ["classic", "hunger-games"])
async def test_a_game_runs_to_a_winner_and_its_bundle_matches_what_the_room_was_told(room, game):
    await room.start(game, *FOUR)
    view = await room.play_out()

    (winner,) = [seat.player.name for seat in view.seats if seat.won]
    heard = await room.heard()
    assert f"{winner} wins" in heard
    bundle = read_bundle(await room.client.export(room.code))
    report = verify(bundle)
    assert (report.over, report.rules_unchecked) == (True, "")
    for posted in (report.commitments[0], bundle.signer[:16], bundle.events[-1].head[:16]):
        assert posted in heard
    for number in range(1, report.rolls + 1):
        assert fault_in(await room.client.proof(room.code, number)) is None


async def test_a_feed_is_gapless_and_a_room_is_free_the_moment_its_game_ends(room):
    await room.start("hunger-games", "Ana", "Bo", "Cy")
    assert (await room.say("Ana", "host classic")).code == "room_busy"
    await room.play_out()
    assert (await room.do("Ana", "host classic")).game != room.code
    await room.heard()
    assert [each.position for each in room.deliveries] == list(range(1, len(room.deliveries) + 1))


@pytest.mark.rules("G-5", "G-12", "CL-4", "CL-5", "CL-6")
async def test_allies_share_targets_and_talk_while_a_betrayal_reaches_nobody(room):
    await with_ana_and_bo_allied(room)
    outsiders = (None, "Cy", "Dee", "Host")
    before = [await room.heard(who) for who in outsiders]

    await room.do("Ana", "attack Cy; betray")
    await room.do("Ana", "team get <b>Cy</b>")

    assert (await room.heard("Bo")).endswith("Ana orders: attack Cy.\nAna to the team: get <b>Cy</b>")
    assert [(await room.heard(who)).count("\n") for who in outsiders] == [text.count("\n") for text in before]
    assert "Your order: attack Cy; betray." in said(await room.do("Ana", "orders"))
    assert "Ana attacks Cy" in said(await room.do("Bo", "orders"))
    assert not (await room.view("Bo")).orders
    for who in ("Cy", "Host", "Bo"):
        assert "attacks Cy" not in said(await room.do(who, "status"))
    assert b"ClassicBetray" not in await room.client.export(room.code)


async def test_talk_in_a_room_is_ignored_and_commands_there_take_the_prefix(room, stack):
    assert (await room.say("Ana", "host classic", private=False)).status == pb.STATUS_IGNORED
    assert (await room.say("Ana", "... hm", private=False)).status == pb.STATUS_IGNORED
    assert not await stack.sql("SELECT FROM accounts WHERE account = $1", room.account("Ana"))

    await room.do("Ana", ".HOST Classic", private=False)
    await room.do("Bo", "/me in", private=False)
    assert "Say `.join`" in said(await room.do("Cy", ".status", private=False))
    assert "Say `join`" in said(await room.do("Cy", "status"))


async def test_an_order_typed_in_the_room_counts_and_is_answered_in_private_with_a_warning(room):
    await room.start("hunger-games", *FOUR)
    reply = await room.do("Ana", ".attack Bo", private=False)
    assert reply.private
    assert "everyone could read it" in said(reply)


@pytest.mark.rules("G-13")
async def test_a_seat_stays_with_its_account_and_a_namesake_gets_another_label(room):
    await room.open("hunger-games", "Ana", "Bo")
    await room.do("Impostor", "join", name="ANA")
    await room.do("Host", "start")

    assert said(await room.do("Bo", "pl")).endswith("#1 Ana, #2 Bo, #3 ANA (2).")
    assert (await room.say("Stranger", "attack Bo", name="Ana")).code == "not_seated"
    await room.do("Ana", "attack Bo", name="Renamed")
    mention = pb.Mention(text="<@77>", account=room.account("Impostor"))
    assert said(await room.do("Bo", "attack <@77>", mentions=[mention])) == "Your order: attack ANA (2)."


async def test_a_private_order_goes_to_the_one_game_where_it_makes_sense_or_asks_for_the_code(stack):
    async with stack.room() as first, stack.room() as second:
        ana = {"account": first.account("Ana")}
        await first.start("classic", "Ana", "Bo", "Cy")
        await second.open("hunger-games", "Bo", "Cy")
        await second.do("Ana", "join", **ana)
        await second.do("Host", "start")

        assert (await first.do("Ana", "solo", room="")).game == first.code
        unclear = await first.say("Ana", "attack Bo", room="")
        assert unclear.code == "which_game"
        assert first.code in said(unclear)
        assert (await first.do("Ana", f"{second.code.lower()} attack Bo", room="")).game == second.code


@pytest.mark.rules("G-8")
async def test_a_button_and_a_typed_order_count_only_in_their_own_phase(room):
    await room.start("hunger-games idle_limit=0", *FOUR)
    await room.hears("Send me", "Ana")
    button = next(each for each in room.deliveries if each.account == room.account("Ana")).message.buttons[0]
    pressed = {"game": button.game, "phase": button.phase, "room": ""}
    typed = room.request("Bo", order=pack(ClassicAttack(seat=3)), **pressed)
    assert said(await room.client.send(typed)) == "Your order: attack Cy."

    await room.do("Host", "close")
    assert (await room.say("Ana", button.line, **pressed)).code == "late"


@pytest.mark.rules("G-12")
async def test_the_host_runs_the_table_and_everyone_sees_it(room):
    await room.start("hunger-games idle_limit=0", "Ana", "Gui Shark", "Cy", "Dee", "Eli")
    await room.do("Late Comer", "status")
    assert (await room.say("Ana", "pause")).code == "not_host"
    for line in ("pause", "extend 1m", "resume", "sub gui shark late comer", "modkill eli", "close"):
        await room.do("Host", line)

    assert (await room.say("Gui Shark", "attack Ana")).code == "not_seated"
    await room.do("Late Comer", "attack Ana", room="")
    await room.do("Dee", "leave")
    await room.do("Host", "abort")
    heard = await room.heard()
    for told in ("pauses", "extends", "resumes", "Late Comer takes over from Gui Shark", "modkills Eli", "aborts"):
        assert told in heard
    assert "Send me `attack NAME`" in await room.heard("Late Comer")
    assert verify(read_bundle(await room.client.export(room.code))).rules_unchecked == ""


async def test_bots_play_their_own_seats_beside_a_person(room):
    await room.open("classic", "Ana")
    await room.do("Host", "addbot 3")
    await room.do("Host", "start")

    async def ana_has_played_it_out():
        view = await room.view("Ana")
        if view.seats[0].awaited:
            await room.do("Ana", first_move(view))
        return view.stage == pb.STAGE_FINISHED

    await until(ana_has_played_it_out)
    assert "missed" not in await room.heard()


async def test_a_reader_resumes_from_its_cursor_and_an_undeliverable_message_is_parked(room, stack):
    await room.open("classic", "Ana", "Bo")
    end = await room.client.feed_end()
    async with aclosing(room.client.feed("other")) as first:
        await anext(first)
    await room.client.ack(end - 1, "other", undeliverable={1: "room_closed"})

    feed = room.client.feed("other")
    await anext(feed)
    assert [each.position for each in (await anext(feed)).deliveries] == [end]
    await feed.aclose()
    query = "SELECT position, size, parked FROM feed_messages WHERE adapter = $1 AND parked > ''"
    parked = await stack.sql(query, (await room.client.hello()).adapter)
    assert [tuple(row) for row in parked] == [(1, 1, "room_closed")]
