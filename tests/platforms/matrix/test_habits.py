import asyncio
import signal
import time

import pytest

from rollkeeper_adapters.kit import Config, Disconnected, Notes, Piece, Post, SetupError, SlowDown, To, Undeliverable
from rollkeeper_adapters.matrix import Matrix, private
from tests.platforms.driver import PATIENCE, order_through_silence, saw, sees
from tests.support.harness import until

pytestmark = [pytest.mark.platforms, pytest.mark.timeout(900)]

ENCRYPTION = [{"type": "m.room.encryption", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}]


@pytest.fixture
async def venue(venues):
    """Not started yet. The homeserver's admin has lifted the bot's limit, and the settings say so."""
    venue = await venues("matrix", start=False, settings={"messages_per_second": 50, "burst": 50})
    await venue.place.bot.lift_rate_limit()
    return venue


@pytest.fixture
async def place(worlds):
    async with (await worlds("matrix")).place() as place:
        yield place


def platform(place, rooms=None, **values):
    values = {each.name: each.default for each in Matrix.settings} | place.settings | place.secrets | values
    return Matrix(Config(name="matrix", community="club", rooms=rooms or values["rooms"], values=values), Notes())


def post(kind, address, words):
    return Post(to=To(kind, address), key=words.encode().hex().zfill(24), pieces=[Piece("text", words)])


def room_of(user, words):
    return next(event["room_id"] for event in user.events.values() if words in event["content"]["body"])


async def test_emotes_and_pills_work_but_edits_quotations_and_notices_run_nothing(venue):
    await venue.start()
    ana, bo = await venue.users("Ana", "Bo")
    room = venue.place.room
    await venue.host(ana, "ctf")
    await bo.say("/me in")
    await venue.when(lambda view: view.seat, bo)
    first = await ana.type(room, ".addbot")
    again = {"msgtype": "m.text", "body": ".addbot"}
    await ana.send(room, again | {"m.new_content": again, "m.relates_to": {"rel_type": "m.replace", "event_id": first}})
    await ana.send(room, again | {"msgtype": "m.notice"})
    reply = {"msgtype": "m.text", "m.relates_to": {"m.in_reply_to": {"event_id": first}}}
    await ana.send(room, reply | {"body": f"> <{ana.account}> .addbot\n> .addbot\n\n.pl"})
    await sees(ana, "2 players: ", "room")

    pill = f'.modkill <a href="https://matrix.to/#/{bo.account}">Robert</a>'
    await ana.send(room, {"msgtype": "m.text", "body": ".modkill Robert", "formatted_body": pill})
    await venue.when(lambda view: not view.seat, bo)


async def test_a_command_is_heard_under_a_long_backlog(venue):
    await venue.start()
    (ana,) = await venue.users("Ana")
    await ana.lift_rate_limit()
    await venue.bot.stop(signal.SIGKILL)
    await ana.say(".host ctf")
    await ana.say(".addbot 2")
    for number in range(260):
        await ana.say(f"talk {number}")
    await ana.say(".pl")
    await venue.start()
    await sees(ana, "2 players: ", "room")


async def test_an_encrypted_chat_is_explained_and_an_unencrypted_one_is_opened(venue):
    await venue.start()
    (ana,) = await venue.users("Ana")
    encrypted = await ana.start_chat(initial_state=ENCRYPTION)
    await sees(ana, "because it is encrypted", "private")
    await until(lambda: ana.latest("private") != encrypted, PATIENCE)
    await ana.whisper("rules G-1")
    await sees(ana, "fair die", "private")
    assert room_of(ana, "fair die") == ana.invitations[0]

    await ana.make_room(name="Club", invite=[venue.place.bot.account], initial_state=ENCRYPTION)
    await sees(ana, "make a room with end-to-end encryption switched off")


async def test_a_chat_is_not_private_once_someone_else_is_invited(venue):
    await venue.start()
    ana, bo = await venue.users("Ana", "Bo")
    await ana.whisper("rules G-1")
    await sees(ana, "fair die", "private")
    shared, bo.answer = ana.latest("private"), None
    assert not ana.invitations

    await ana.call("POST", "rooms", shared, "invite", body={"user_id": bo.account})
    await ana.type(shared, "defend")
    await sees(ana, "Others can read this chat now")
    await venue.host(ana, "ctf")
    await venue.join(ana)
    await until(lambda: [event for event in ana.events.values() if event["room_id"] in ana.invitations], PATIENCE)
    assert [event["room_id"] for event in ana.events.values()].count(shared) == 2


@pytest.mark.parametrize("when", ["at once", "after the last post"])
async def test_whoever_declines_is_not_invited_again_until_they_start_a_chat(venue, when):
    await venue.start()
    (ana,) = await venue.users("Ana")
    await venue.host(ana, "ctf")
    ana.answer = "leave" if when == "at once" else None
    await venue.join(ana)
    (room,) = await until(lambda: ana.invitations, PATIENCE)
    await ana.say(".orders")
    if not ana.answer:
        await until(lambda: venue.place.wire.posted.count(room) == 2, PATIENCE)
        await ana.call("POST", "rooms", room, "leave")
    await sees(ana, "my private messages do not reach you", "room", timeout=40)

    refused = len(venue.bot.logged("undeliverable"))
    await ana.say(".login")
    await venue.bot.logs("undeliverable", times=refused + 1)
    await ana.whisper("rules G-1")
    await sees(ana, "fair die", "private")
    assert ana.invitations == [room]


async def test_a_deadline_waits_while_the_connection_is_silently_dead(venue):
    await venue.start()
    (ana,) = await venue.users("Ana")
    await venue.host(ana, "ctf early=false round_time=12s")
    await venue.join(ana)
    await ana.say(".addbot 3")
    await venue.when(lambda view: len(view.seats) == 4)
    await ana.say(".start")
    await sees(ana, "round 1.", "private")
    await order_through_silence(venue, ana, venue.place.wire.reachable)


async def test_a_game_goes_on_when_its_room_is_upgraded(venue):
    await venue.start()
    place, ana, mo = venue.place, await venue.place.user("Ana"), await venue.place.user("Mo", staff=True)
    await venue.host(ana, "ctf")
    upgrade = await place.world.admin.call("POST", "rooms", place.room, "upgrade", body={"new_version": "12"})
    place.room = upgrade["replacement_room"]
    for user in (ana, mo):
        user.rooms[place.room] = "room"
        await user.call("POST", "join", place.room)
    await venue.post("News for the old room.")
    await sees(ana, "News for the old room.", "room", timeout=40)
    assert room_of(ana, "News for the old room.") == place.room
    await mo.say(".addbot")
    await sees(ana, "1 player.", "room")

    await venue.bot.stop()
    await venue.start()
    await mo.say(".addbot")
    await sees(ana, "2 players.", "room")


async def test_a_room_that_only_claims_to_have_become_ours_changes_nothing(venue):
    await venue.start()
    place, (ana,) = venue.place, await venue.users("Ana")
    await venue.host(ana, "ctf")
    room = await ana.make_room(name="Mine", invite=[place.bot.account])

    async def has_joined():
        return place.bot.account in (await ana.call("GET", "rooms", room, "joined_members"))["joined"]

    await until(has_joined, PATIENCE)
    await ana.call("PUT", "rooms", room, "state", "m.room.tombstone", body={"replacement_room": place.room, "body": ""})
    await ana.say(".addbot")
    await sees(ana, "1 player.", "room")


async def test_posts_wait_and_no_player_is_blamed_while_the_bots_account_is_suspended(place):
    ana, matrix = await place.user("Ana"), platform(place)
    posts = [post("room", place.room, "public"), post("account", ana.account, "secret")]
    try:
        await matrix._server.sign_in()
        await place.bot.suspend(True)
        for each in posts:
            with pytest.raises(Disconnected, match="M_USER_SUSPENDED"):
                await matrix.send(each)
        await place.bot.suspend(False)
        for each in posts:
            await matrix.send(each)
    finally:
        await matrix._server.close()
    await sees(ana, "public", "room")
    await sees(ana, "secret", "private")

    await place.bot.lock()
    (fault,) = await faults(platform(place))
    assert "M_USER_LOCKED" in fault
    assert "homeserver's admin" in fault


async def test_a_room_of_ones_own_makes_nobody_staff_and_its_past_is_not_run(venue):
    await venue.start()
    ana, mo = await venue.place.user("Ana"), await venue.place.user("Mo", staff=True)
    room = await ana.make_room(name="Mine", preset="public_chat")
    await mo.call("POST", "join", room)
    await mo.type(room, ".enable")
    await mo.type(room, ".host classic")
    await ana.call("POST", "rooms", room, "invite", body={"user_id": venue.place.bot.account})

    async def has_joined():
        return venue.place.bot.account in (await ana.call("GET", "rooms", room, "joined_members"))["joined"]

    await until(has_joined, PATIENCE)
    await ana.type(room, ".enable")
    await sees(ana, "Only staff")
    await mo.type(room, ".enable")
    await mo.type(room, ".host ctf")
    await sees(ana, "is hosting Capture the Flag")
    assert len(await venue.games()) == 1


async def test_an_unanswered_invitation_counts_as_closed_but_keeps_its_messages(place, monkeypatch):
    ana, matrix = await place.user("Ana"), platform(place)
    ana.answer = None
    try:
        await matrix._server.sign_in()
        with monkeypatch.context() as stepped:
            stepped.setattr(time, "time", lambda now=time.time: now() + 3600)
            await matrix.send(post("account", ana.account, "first"))
        monkeypatch.setattr(private, "SECONDS_TO_ACCEPT", 0)
        with pytest.raises(Undeliverable, match="private_messages_closed"):
            await matrix.send(post("account", ana.account, "second"))
    finally:
        await matrix._server.close()
    (room,) = await until(lambda: ana.invitations, PATIENCE)
    await ana.call("POST", "join", room)
    await sees(ana, "second")
    assert saw(ana, "first")


async def test_synapses_own_refusal_slows_everything_and_a_repeat_is_dropped(place):
    ana, matrix = await place.user("Ana"), platform(place, messages_per_second="100", burst="100")
    await place.bot.limit_rate(1, 3)

    async def flood():
        for number in range(60):
            for _ in range(2):
                await matrix.send(post("room", place.room, f"n{number}."))

    try:
        with pytest.raises(SlowDown) as refusal:
            await flood()
    finally:
        await matrix._server.close()
    assert refusal.value.everywhere
    assert 0 < refusal.value.seconds < 2
    await sees(ana, "n1.")
    assert len(saw(ana, "n0.")) == 1


async def faults(matrix):
    return [f"{finding.fact}. {finding.cure}" async for finding in matrix.check() if finding.cure]


async def test_check_finds_each_fault(place):
    assert await faults(platform(place)) == []
    assert await faults(platform(place, rooms=[place.room])) == []

    owner = place.world.admin
    outside = await owner.make_room()
    encrypted = await owner.make_room(preset="public_chat", initial_state=ENCRYPTION)
    upgraded = await owner.make_room(preset="public_chat")
    for room in (encrypted, upgraded):
        await place.bot.call("POST", "join", room)
    await owner.call("POST", "rooms", upgraded, "upgrade", body={"new_version": "12"})
    await place.set_levels(events_default=10)
    rooms = {
        "#nowhere:rollkeeper.test": "There is no room",
        "games": "There is no room",
        outside: f"/invite {place.bot.account}",
        encrypted: "is encrypted",
        upgraded: "has been upgraded",
        place.room: f"/op {place.bot.account} 10",
    }
    for words, fault in zip(rooms.values(), await faults(platform(place, rooms=list(rooms))), strict=True):
        assert words in fault

    (fault,) = await faults(platform(place, homeserver=f"{place.wire.address}/elsewhere"))
    assert "Set `homeserver`" in fault


async def test_a_wrong_token_or_rate_names_its_setting(place):
    matrix = platform(place, token="syt_wrong")
    (fault,) = await faults(matrix)
    assert "ROLLKEEPER_MATRIX_TOKEN" in fault
    with pytest.raises(SetupError, match="ROLLKEEPER_MATRIX_TOKEN"):
        await asyncio.wait_for(matrix.listen(None), PATIENCE)
    with pytest.raises(SetupError, match="`burst` in"):
        platform(place, burst="lots")
