import asyncio
import re
from contextlib import aclosing

import pytest

from rollkeeper.audit.bundle import read_bundle
from rollkeeper.audit.verify import verify
from rollkeeper.store.directory import logins
from rollkeeper.v1.gateway_pb2 import STATUS_IGNORED, Mention, Note, PointsRecord
from tests.support.board_games import army, imported, scramble, with_sure_winnings
from tests.support.campaign import staff, with_characters
from tests.support.harness import said, until

_WAITING_TO_ENROL = "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%INTO accounts%'"


@pytest.fixture
async def far(stack, forum):
    """A room of the same community, on another platform."""
    async with stack.room(forum.community, platform="other") as room:
        yield room


async def ask_to_link(one, who, other, other_who):
    """Gives the line that confirms it."""
    offer = re.search(r"link \w{8}", said(await one.do(who, "link")))[0]
    return re.search(r"link confirm \w{8}", said(await other.do(other_who, offer)))[0]


async def ready_to_link_across_a_game(forum, far):
    """Ana has a seat from one platform, and could join from the other. Gives the line that links her accounts."""
    await forum.open("classic", "Ana")
    await forum.do("Host", "share")
    await far.do("Host", f"share {forum.code}")
    return await ask_to_link(forum, "Ana", far, "Ana")


async def has_seats(room, count):
    return len((await room.view()).seats) == count


async def test_a_link_needs_both_accounts_and_two_platforms(forum, far):
    offered = await forum.do("Ana", ".link", private=False)
    offer = re.search(r"link \w{8}", said(offered))[0]
    assert offered.private
    for room, who, line, code in (
        (forum, "Ana", offer, "already_linked"),
        (forum, "Bo", offer, "same_platform"),
        (far, "Eve", "link BCDFGHJK", "no_offer"),
        (forum, "Ana", "link confirm", "no_offer"),
    ):
        assert (await room.say(who, line)).code == code

    # Eve has seen the code, but Ana never sees her PIN, and Eve's own word counts for nothing.
    eves = re.search(r"link confirm \w{8}", said(await far.do("Eve", offer)))[0]
    assert (await far.say("Eve", eves)).code == "no_offer"
    assert (await forum.say("Ana", "link confirm")).code == "wrong_pin"
    assert "Eve on other asks to be linked with you" in await forum.heard("Ana")
    await forum.do("Ana", re.search(r"link confirm \w{8}", said(await far.do("Anna", offer.lower())))[0])
    assert (await forum.say("Ana", eves)).code == "no_offer"
    assert await far.heard("Anna") == "Your accounts are now one person."


async def test_linked_accounts_share_points_coins_characters_files_and_one_seat(forum, far):
    await with_sure_winnings(forum)
    for room in (forum, far):
        await scramble(room)
        await room.do("Host", "modkill Bo")
        await room.hears("has paid you 160 coins", "Ana")
    await with_characters(far, "Blaze", owner="Ana")
    await imported(far, "army", army("Moths"), "Ana")
    rolling = far.request("Ana", "roll", id="once", sent_at_us=far.client.now())
    rolled = await far.client.send(rolling)

    confirmation = await ready_to_link_across_a_game(forum, far)
    await far.do("Ana", "join")
    assert (await forum.say("Ana", confirmation)).code == "already_seated"
    await forum.do("Ana", "leave")
    await forum.do("Ana", confirmation)

    for room in (forum, far):
        assert (await room.say("Ana", "join")).code == "already_seated"
        assert "You have 320 coins." in said(await room.do("Ana", "wallet"))
        assert "8 points, 2 wins in 2 games" in said(await room.do("Ana", "stats"))
    await forum.do("Ana", "character edit Blaze; faction Villains")
    assert ("Moths", forum.account("Ana")) in [(f.name, f.owner) for f in await forum.client.data_files(far.community)]
    assert await far.client.send(rolling) == rolled
    assert (await far.say("Ana", "proof 2", room="", game=rolled.game)).code == "unknown_roll"


async def test_a_seat_that_the_projector_has_not_reached_stops_a_link(stack, forum, far):
    confirmation = await ready_to_link_across_a_game(forum, far)
    with stack.frozen("projector"):
        joining = asyncio.create_task(far.do("Ana", "join"))
        await until(lambda: has_seats(forum, 2))
        assert (await forum.say("Ana", confirmation)).code == "already_seated"
    await joining


async def test_a_seat_taken_while_a_link_is_being_committed_stops_it(stack, forum, far):
    confirmation = await ready_to_link_across_a_game(forum, far)
    async with stack.held_up("SELECT FROM heads WHERE log = 'lobby' FOR UPDATE") as is_waiting:
        confirming = asyncio.create_task(forum.say("Ana", confirmation))
        await until(is_waiting)
        await far.do("Ana", "join")
    assert (await confirming).code == "already_seated"


@pytest.mark.parametrize("joiner", ["offerer", "asker"])
async def test_a_join_on_its_way_while_its_account_is_linked_gives_no_second_seat(stack, forum, far, joiner):
    seated, joining = (far, forum) if joiner == "offerer" else (forum, far)
    await forum.open("classic")
    await forum.do("Host", "share")
    await far.do("Host", f"share {forum.code}")
    await seated.do("Ana", "join")
    confirmation = await ask_to_link(forum, "Ana", far, "Ana")
    async with stack.held_up("SELECT FROM heads WHERE log = 'resolver' FOR UPDATE") as is_waiting:
        second = asyncio.create_task(joining.say("Ana", "join"))
        await until(is_waiting)
        await forum.do("Ana", confirmation)
    assert (await second).code == "already_seated"
    assert await has_seats(forum, 1)


async def test_words_on_their_way_while_their_sender_is_forgotten_are_not_kept(stack, forum):
    await forum.open("classic")
    await forum.do("Zorkmid", "forget me")
    async with stack.held_up("SELECT FROM heads WHERE log = 'resolver' FOR UPDATE") as is_waiting:
        joining = asyncio.create_task(forum.do("Zorkmid", "join rezgrix"))
        await until(is_waiting)
        await forum.do("Zorkmid", "forget me confirm")
        await stack.removals_done()
    await joining
    assert [seat.player.name for seat in (await forum.view()).seats] == ["(forgotten)"]
    assert found_in(await stack.dump(), ["Zorkmid", "rezgrix"]) == []


async def test_an_account_that_speaks_while_it_is_being_erased_is_not_enrolled_again(stack, forum):
    await forum.do("Grueling", "forget me")
    early = forum.request("Grueling", "wallet", name="Gruesome", id="early", sent_at_us=forum.client.now())
    async with stack.held_up("LOCK forgotten IN SHARE MODE") as is_waiting:
        confirming = asyncio.create_task(forum.do("Grueling", "forget me confirm"))
        await until(is_waiting)
        asking = asyncio.create_task(forum.client.send(early))
        await until(lambda: stack.sql(_WAITING_TO_ENROL))
    await confirming
    assert (await asking).status == STATUS_IGNORED
    assert found_in(await stack.dump(), ["Grueling", "Gruesome"]) == []


def found_in(dump, traces):
    """As text or inside any bytes, as it was typed or as names are compared."""
    spellings = {trace: (trace.lower(), trace.encode().hex(), trace.lower().encode().hex()) for trace in traces}
    return [trace for trace in traces if any(each in dump for each in spellings[trace])]


async def use_the_rest(stack, forum, me):
    """Every other feature that stores a name or words. Gives the games, and the traces."""
    await forum.client.import_points(forum.community, [PointsRecord(name="Oldspell", points=50)])
    await staff(forum, f"points claim {me} as Oldspell")
    await forum.do(me, "season new Spring", staff=True)
    await forum.do(me, "points Bo +1 girgol", staff=True)
    await forum.do(me, "mute Bo 1s aimfiz", staff=True)
    await staff(forum, f"points {me} +1 meefing")
    await forum.do(me, "defaults schemes spoils=gaspar | golmac", staff=True)

    await forum.start("warband step_time=10m", me, "Bo")
    await forum.do(me, "army gnusto")
    await forum.do("Host", "abort")
    warband = forum.code
    await forum.start("hunger-games", "Bo", "Cy", "Dee")
    await forum.do("Host", "abort")
    await forum.do(me, f"void {forum.code} ozmoo", staff=True)

    await forum.start("hunger-games round_time=10m", "Bo", "Cy", "Dee")
    await forum.do("Host", f"sub Cy @{me}", mentions=[Mention(text=f"@{me}", account=forum.account(me), name=me)])
    await forum.do("Host", f"subhost {me}")
    await forum.do(me, "abort")

    async with stack.database.connection() as connection:
        person = await connection.fetchval("SELECT person FROM accounts WHERE account = $1", forum.account(me))
        link = await logins.invite(connection, "", logins.Invitation(forum.community, person=person))
        secret = link.rpartition("/")[2]
        assert await logins.open_session(connection, secret, await logins.find_invitation(connection, secret), "")
    return [warband, forum.code], ["Oldspell", "girgol", "aimfiz", "meefing", "gaspar", "ozmoo"]


async def test_forgetting_leaves_no_name_id_or_word_and_every_game_still_verifies(stack, forum, far):
    me, elsewhere = "Xyzzia", "Xyzzelle"
    await forum.do(me, await ask_to_link(forum, me, far, elsewhere))
    await with_characters(far, "Dimwitling", sheet="faction Frotzers; powers Speed 1", owner=elsewhere)
    await with_characters(forum, "Yominger", sheet="faction Lasters; powers Speed 1", owner=me)
    await with_characters(forum, "Blaze", sheet="faction Lasters; powers Speed 1", owner="Bo")
    await imported(forum, "army", army("Gnusto Raiders").replace(b"Quuxling", b"Gnustling"), me)
    earlier_games, earlier_traces = await use_the_rest(stack, forum, me)
    scheme = (await far.do(elsewhere, "[SCHEME] Rezrov plot; goal: blorb; how: nitfol; as: Dimwitling")).game
    await forum.do(me, "spoils yonk | bozbar", staff=True, game=scheme)
    left = (await staff(forum, "[EVENT] A riot")).game
    await forum.do(me, f"{left} SUPPORT as Yominger")
    await forum.do("Bo", f"{left} OPPOSE")
    await forum.do("Zed", "characters")
    for line in ("start", "sub Yominger Zed"):
        await staff(forum, f"{left} {line}")
    by_hand = (await far.do(elsewhere, "host manual Cleesh night")).game
    await forum.open("ctf round_time=10m", "Bo", "Cy", "Dee", "Eli", "Fay")
    await forum.do(me, "join kulcad", message_id="filfre-1")
    await forum.do("Host", "start")
    await forum.do(me, "team vaxum")
    dice = (await forum.do(me, "pick zifmia, guncho")).game
    await far.do(elsewhere, "roll")
    await forum.do(me, f"dispute {forum.code}-1 krebf")
    await forum.do(me, "queue join")
    await staff(forum, f"points {me} +5")
    await staff(forum, f"hostban {me} 1d exexing")
    for room, who in ((forum, me), (far, elsewhere), (forum, "Bo")):
        await room.client.write_note(Note(key=f"direct/{who}", value="7", accounts=[room.account(who)]))
        async with aclosing(room.client.feed(f"main\n{room.account(who)}")) as feed:
            await anext(feed)
    traces = [me, elsewhere, "Dimwitling", "Frotzers", "Yominger", "Gnusto", "Rezrov", "blorb", "nitfol", "Cleesh"]
    traces += ["kulcad", "filfre", "vaxum", "zifmia", "krebf", "exexing", "bozbar", "Gnustling", *earlier_traces]
    assert found_in(await stack.dump(), traces) == traces

    assert (await forum.say(me, "forget me confirm")).code == "not_asked"
    asking = forum.request(me, "forget me", id="ask", sent_at_us=forum.client.now())
    await forum.client.send(asking)
    assert not any(seat.modkilled for seat in (await forum.view()).seats)
    confirming = forum.request(me, "forget me confirm", id="confirm", sent_at_us=forum.client.now())
    farewell = await forum.client.send(confirming)
    assert farewell.forgotten
    assert await forum.client.send(confirming) == farewell
    assert (await forum.client.send(asking)).status == STATUS_IGNORED

    await stack.removals_done()
    assert (await forum.view()).seats[5].npc
    await forum.heard()
    assert {trace: await stack.tables_holding(trace) for trace in found_in(await stack.dump(), traces)} == {}
    assert [note.key for note in await forum.client.notes()] == ["direct/Bo"]
    await forum.client.ack(1, f"main\n{forum.account(me)}")
    adapters = [(await room.client.hello()).adapter for room in (forum, far)]
    assert len(await stack.sql("SELECT FROM feed_cursors WHERE adapter = ANY($1::text[])", adapters)) == 1
    assert "forgotten" not in said(await forum.do("Bo", "characters"))
    assert "Lasters" in said(await forum.do("Bo", "character Blaze"))
    assert "gave (forgotten) a hostban of 1d: (forgotten)" in said(await staff(forum, "modlog"))
    await forum.do("Host", "abort")
    for code in (forum.code, scheme, by_hand, dice, *earlier_games):
        verify(read_bundle(await forum.client.export(code)))

    # Each account comes back as a newcomer, under the hostban, and no longer linked to the other.
    for room, who in ((forum, me), (far, elsewhere)):
        assert (await room.say(who, "host classic")).code == "hostbanned"
        assert "5 points" not in said(await room.do(who, "stats"))
    await staff(forum, f"unhostban {me}")
    assert (await forum.say(me, "host classic")).code != "hostbanned"
    assert (await far.say(elsewhere, "host classic")).code == "hostbanned"
    await with_characters(forum, "Dimwitling", sheet="faction Frotzers; powers Speed 1", owner="Cy")
    assert "Frotzers" in said(await forum.do("Cy", "character Dimwitling"))
