"""The ways in which Showdown and its login server turn a bot away."""

import re

import pytest

from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.message_pb2 import Player, Span
from rollkeeper_adapters.kit import Config, Notes, SetupError
from rollkeeper_adapters.showdown import Showdown
from tests.platforms.driver import PATIENCE, saw, sees
from tests.platforms.showdown.people import BOT, ROOM
from tests.platforms.showdown.servers import RENTED
from tests.support.harness import until

pytestmark = [pytest.mark.platforms, pytest.mark.timeout(900)]


async def faults(place, **settings):
    """What `doctor` would find, as one text."""
    values = place.settings | place.secrets | settings
    config = Config(name="showdown", community="club", rooms=values["rooms"], values=values)
    return " ".join([f"{each.fact} {each.cure}" async for each in Showdown(config, Notes()).check() if each.cure])


async def test_a_bot_that_is_locked_for_its_address_blames_nobody_and_holds_the_game_until_the_cure(venues):
    venue = await venues("showdown", rank=False)
    place = venue.place
    ana, *_ = users = await venue.users("Ana", "Bo", "Cy", "Dee")
    await venue.host(ana, "ctf idle_limit=1 round_time=10s")
    await venue.join(*users)
    # The lock takes the account while the adapter is connected, as it does when the server's look-up is slow.
    place.bots_address = RENTED
    assert re.search(r"locked due to your proxy.*/roombot Referee", await faults(place))
    await ana.say(".start")
    await venue.bot.logs("disconnected", times=2)
    assert all("/roombot Referee" in each["cause"] for each in venue.bot.logged("disconnected"))
    assert len(venue.bot.logged("connected")) == 1
    due_at = (await venue.when(lambda view: view.stage == pb.STAGE_PLAYING)).due_at_us
    await until(lambda: venue.client.now() > due_at + 1_000_000)
    assert (await venue.view()).round == 1
    assert not venue.bot.logged("undeliverable")

    await venue.bot.stop()
    at_home = await place.connect(BOT)
    await place.owner.do(f"{ROOM}|/roombot {BOT}", r".*promoted to Room Bot")
    await at_home.do("|/logout", r"\|updateuser\|.Guest")
    await venue.start()
    await sees(ana, "starts with", "room")
    view = await venue.when(lambda view: view.round > 1 or view.due_at_us != due_at)
    assert not any(seat.modkilled for seat in view.seats)
    assert not saw(ana, "do not reach you")


async def test_the_login_servers_reason_is_shown_and_only_a_passing_one_is_tried_again(venues):
    venue = await venues("showdown", start=False)
    with pytest.raises(SetupError, match="Refree is not a registered name"):
        await faults(venue.place, name="Refree")

    venue.place.logins.refusal = ";;The login server is busy. Please try again later."
    bot = await venue.launch()
    await bot.logs("disconnected")
    assert "is busy" in bot.logged("disconnected")[0]["cause"]
    venue.place.logins.refusal = ";;Your username is no longer available."
    assert await until(lambda: bot.process.returncode)
    assert "no longer available" in bot.log.read_text()


async def test_a_board_replaces_the_last_and_the_bot_rejoins_a_room_that_is_full_of_them(venues):
    venue = await venues("showdown")
    (ana,) = await venue.users("Ana")
    await venue.host(ana, "scrolls")
    await venue.join(ana)
    for line in (".addbot", ".start", ".board", ".board"):
        await ana.say(line)
    await until(lambda: len([each for each in ana.seen if each.picture and each.where == "room"]) > 1, PATIENCE)
    boards = [row for row in ana.rows if row.startswith("|c:|") and "<img" in row]
    assert all(f"|/uhtml board{venue.code.lower()}," in row for row in boards)

    for _ in range(100):
        await venue.place.owner.do(f"{ROOM}|/addhtmlbox {'x' * 100_000}", r"\|c:\|\d+\|#Owner")
    await venue.place.cut_bot_off()
    await until(lambda: len(venue.bot.logged("connected")) > 1 or len(venue.bot.logged("disconnected")) > 2)
    assert len(venue.bot.logged("connected")) == 2


@pytest.mark.parametrize("language", ["english", "spanish"])
async def test_slow_chat_delays_the_results_and_loses_none(venues, language):
    venue = await venues("showdown", rank=False, room={"slowchat": 3, "language": language})
    owner = venue.place.owner
    await venue.host(owner, "ctf")
    for number in range(2):
        await venue.post(f"Result {number}.")
        await until(lambda n=number: saw(owner, f"Result {n}.") or venue.bot.logged("undeliverable"), PATIENCE)
    assert [len(saw(owner, f"Result {number}.")) for number in range(2)] == [1, 1]


async def test_what_a_rooms_filters_refuse_is_reworded_and_a_mute_is_waited_out(venues):
    filters = dict.fromkeys(("filterCaps", "filterStretching", "filterLinks"), True)
    venue = await venues("showdown", rank=False, room=filters | {"banwords": ["turnip"]})
    owner = venue.place.owner
    await venue.host(owner, "ctf")
    results = [
        ("THE LOUDEST OF ALL PLAYERS rolls 1,1,1,1,1,1,1,1,1,2", "the loudest of all players rolls 1,(9 times) 2"),
        (["See ", Span(link="https://dice.example.org/rolls/1")], "See (a link, which I need bot rank to send)"),
        ([Span(player=Player(name="Turnip")), " wins."], "T… wins."),
    ]
    for words, shown in results:
        await venue.post(words)
        await until(lambda shown=shown: saw(owner, shown) or venue.bot.logged("undeliverable"), PATIENCE)
        assert saw(owner, shown)

    await owner.do(f"{ROOM}|/mute {BOT}", r".*was muted")
    await venue.post("After the mute.")
    await until(lambda: venue.bot.logged("rate-limited") or venue.bot.logged("undeliverable"), PATIENCE)
    assert not venue.bot.logged("undeliverable")
    await owner.do(f"{ROOM}|/unmute {BOT}", r".*was unmuted")
    await sees(owner, "After the mute.")


async def test_where_links_are_restricted_a_message_comes_without_its_link_and_nobody_is_blamed(venues):
    venue = await venues("showdown", rank=False, config={"restrictLinks": True})
    (ana,) = await venue.users("Ana")
    await ana.say(".login")
    await until(lambda: saw(ana, "need bot rank") or saw(ana, "do not reach you"), PATIENCE)
    assert saw(ana, "(a link, which I need bot rank to send)", "private")
    assert re.search("Cannot send links.*/roombot", await faults(venue.place))


async def test_a_private_box_that_the_rooms_modchat_forbids_comes_as_lines(venues):
    venue = await venues("showdown")
    ana, *_ = users = await venue.users("Ana", "Bo", "Cy", "Dee")
    await venue.host(ana, "ctf")
    await venue.join(*users)
    await venue.place.owner.do(f"{ROOM}|/modchat #", r".*Moderated chat was set")
    await ana.whisper("start")
    assert not (await sees(ana, "round 1.", "private", timeout=60)).buttons


async def test_a_server_that_forbids_the_bot_private_messages_is_named(worlds):
    async with (await worlds("showdown")).place(config={"pmmodchat": "+"}) as place:
        assert "must be of rank Voice or higher to PM" in await faults(place)
