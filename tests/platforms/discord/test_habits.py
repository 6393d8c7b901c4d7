"""What Discord does that other platforms do not."""

import pytest

from rollkeeper.v1.gateway_pb2 import STAGE_ABORTED
from rollkeeper_adapters.discord import Discord
from rollkeeper_adapters.kit import Config, Notes
from tests.platforms.discord import state
from tests.platforms.driver import PATIENCE, order_through_silence, saw, sees
from tests.support.harness import command, until

pytestmark = [pytest.mark.platforms, pytest.mark.timeout(900)]


async def test_slash_commands_and_buttons_are_answered_to_their_user_alone(venues):
    venue = await venues("discord")
    discord, (ana, bo) = venue.place.discord, await venue.users("Ana", "Bo")
    await ana.slash("/rules G-1")
    await sees(ana, "fair die", "private")
    assert not bo.seen
    assert not discord.direct(ana.profile).messages

    await ana.slash("/host ctf")
    await sees(bo, "is hosting", "room")
    (venue.code,) = await until(venue.games, PATIENCE)
    await ana.slash("/join")
    await bo.press("join")
    await sees(bo, "You have joined", "private")
    await ana.slash("/addbot 2")
    await venue.when(lambda view: len(view.seats) == 4)
    await ana.slash("/start")
    await sees(ana, "round 1.", "private")

    await ana.slash("/order capture")
    await sees(ana, "Your order: capture", "private")
    assert not saw(ana, "everyone could read it")
    assert not saw(bo, "Your order")
    assert all(each.ephemeral for each in discord.interactions.values() if each.acknowledged)


async def test_a_mention_names_a_player_and_bots_and_outsiders_are_not_heard(venues):
    venue = await venues("discord")
    discord, (ana, bo, robot, outsider) = venue.place.discord, await venue.users("Ana", "Bo", "Robot", "Out")
    robot.profile.bot = True
    del venue.place.guild.members[outsider.account]
    await outsider.whisper("rules G-1")
    await venue.host(ana, "ctf")
    await robot.say(".join")
    await bo.say(f"<@{discord.bot.id}> join")
    await venue.when(lambda view: view.seat, bo)
    await ana.slash(f"/modkill <@{bo.account}>")
    await venue.when(lambda view: not view.seats)
    assert not outsider.seen


async def test_each_team_gets_a_private_thread_which_is_archived_after_the_game(venues):
    venue = await venues("discord")
    ana, *_ = users = await venue.users("Ana", "Bo", "Cy", "Dee")
    await venue.begin("ctf", *users)
    for user in users:
        await sees(user, "your team's channel", "team")
    mate, threads = await venue.teammate(ana, users), {thread for user in users for thread in user.threads()}
    assert [set(thread.members) for thread in ana.threads()] == [{ana.profile, mate.profile}]
    assert [(each.type, each.invitable) for each in threads] == [(state.PRIVATE_THREAD, False)] * 2

    await ana.say(".abort")
    await venue.when(lambda view: view.stage == STAGE_ABORTED)
    await until(lambda: all(each.archived for each in threads), PATIENCE)


async def test_a_thread_that_members_could_invite_to_is_not_used(venues):
    venue = await venues("discord")
    venue.place.discord.creator_sets_invitable = False
    ana, *_ = users = await venue.users("Ana", "Bo", "Cy", "Dee")
    await venue.begin("ctf", *users)
    await venue.bot.logs("relaying a team's talk", times=2)
    await ana.whisper("team hello")
    await sees(await venue.teammate(ana, users), "hello", "private")
    assert [each.archived for each in ana.threads()] == [True]


async def test_a_player_who_cannot_be_added_to_a_thread_is_logged_and_sent_the_talk(venues):
    venue = await venues("discord")
    ana, *_, dee = users = await venue.users("Ana", "Bo", "Cy", "Dee")
    await venue.host(ana, "ctf")
    await venue.join(*users)
    del venue.place.guild.members[dee.account]
    await ana.say(".start")
    await venue.bot.logs("a player was not added to their team's thread")
    await (await venue.teammate(dee, users)).whisper("team hello")
    await sees(dee, "hello", "private")


async def test_a_team_gets_no_thread_that_an_opponent_could_read(venues):
    venue = await venues("discord", start=False)
    ana, *_ = users = await venue.users("Ana", "Bo", "Cy", "Dee")
    venue.place.guild.members[ana.account] = [venue.place.guild.role("Helpers", state.MANAGE_THREADS)]
    await venue.start()
    await venue.begin("ctf", *users)
    await sees(ana, "your team's channel", "team")
    await venue.bot.logs("relaying a team's talk")
    mate = await venue.teammate(ana, users)
    speaker, listener = (each for each in users if each not in (ana, mate))
    await speaker.whisper("team hello")
    assert (await sees(listener, "hello")).where == "private"
    assert [each.members for each in venue.place.discord.channels.values() if each.parent] == [ana.threads()[0].members]


async def test_without_the_content_intent_slash_commands_are_shown_and_talk_is_relayed(venues):
    venue = await venues("discord", start=False)
    venue.place.discord.content_intent = False
    venue.place.discord.openings_refused = 1
    await venue.start()
    ana, *_ = users = await venue.users("Ana", "Bo", "Cy", "Dee")
    await ana.slash("/host ctf")
    await sees(ana, "/join", "room")
    (venue.code,) = await until(venue.games, PATIENCE)
    for user in users:
        await user.slash("/join")
    await venue.when(lambda view: len(view.seats) == 4)
    await ana.slash("/start")
    for user in users:
        await sees(user, "round 1.", "private")

    await ana.slash("/team hello")
    await sees(await venue.teammate(ana, users), "hello", "private")
    assert not ana.threads()


@pytest.mark.parametrize("resumable", [True, False])
async def test_what_is_said_while_the_connection_is_down_is_heard_once(venues, resumable):
    venue = await venues("discord")
    gateway, (ana,) = venue.place.discord.gateway, await venue.users("Ana")
    await venue.host(ana, "ctf")
    await ana.whisper("rules G-1")
    await sees(ana, "fair die", "private")
    gateway.accepting.clear()
    gateway.cut(resumable=resumable)
    await ana.say(".addbot")
    await ana.whisper("rules G-13")
    gateway.accepting.set()

    await sees(ana, "G-13", "private")
    await ana.say(".pl")
    await sees(ana, "1 player: ", "room")
    assert len(saw(ana, "fair die")) == 1


async def test_no_deadline_passes_while_the_connection_is_silent(venues):
    venue = await venues("discord")
    ana, *_ = users = await venue.users("Ana", "Bo", "Cy", "Dee")
    await venue.begin("ctf round_time=10s", *users)
    await order_through_silence(venue, ana, venue.place.discord.gateway.reachable)


async def test_a_wrong_token_stops_the_adapter_and_doctor_gives_the_cure(venues):
    venue = await venues("discord", start=False)
    venue.place.discord.token = "another"
    replica = await venue.launch()
    assert await replica.process.wait()
    status, output = await command("doctor", env=venue.env)
    assert status
    for words in (output, replica.log.read_text()):
        assert f"ROLLKEEPER_{venue.adapter.name}_TOKEN".upper().replace("-", "_") in words
        assert "Reset Token" in words
        assert venue.place.secrets["token"] not in words


async def faults(place, **settings):
    values = place.settings | place.secrets | settings
    config = Config(name="discord", community="club", rooms=values["rooms"], values=values)
    return [finding async for finding in Discord(config, Notes()).check() if finding.cure]


@pytest.mark.parametrize(
    ("settings", "cause", "cure"),
    [
        ({"server": "Dice Club"}, "must be a number", "Copy Server ID"),
        ({"server": "12"}, "not in the server 12", "oauth2/authorize"),
        ({"rooms": ["#games"]}, "#games is not the id", "Copy Channel ID"),
        ({"rooms": ["12"]}, "12 is not the id", "Copy Channel ID"),
    ],
)
async def test_the_check_names_a_wrong_setting_and_its_cure(worlds, settings, cause, cure):
    async with (await worlds("discord")).place() as place:
        (fault,) = await faults(place, **settings)
        assert (cause in fault.fact, cure in fault.cure, fault.optional) == (True, True, False)


@pytest.mark.parametrize(
    ("denied", "title", "optional"),
    [
        (state.VIEW_CHANNEL, "View Channel", False),
        (state.SEND_MESSAGES, "Send Messages", False),
        (state.READ_HISTORY, "Read Message History", True),
        (state.ATTACH_FILES, "Attach Files", True),
        (state.CREATE_PRIVATE_THREADS, "Create Private Threads", True),
        (state.SEND_IN_THREADS, "Send Messages in Threads", True),
    ],
)
async def test_the_check_names_a_missing_permission_and_its_cure(worlds, denied, title, optional):
    async with (await worlds("discord")).place() as place:
        place.room.denied = denied
        fault, *_ = await faults(place)
        assert (f"lacks {title}" in fault.fact, f"allow {title}." in fault.cure) == (True, True)
        assert fault.optional == optional


async def test_the_check_finds_what_is_amiss_in_the_portal_and_keeps_off_the_gateway(worlds):
    async with (await worlds("discord")).place() as place:
        discord = place.discord
        assert not await faults(place)
        discord.content_intent = discord.commands_scope = False
        discord.interactions_endpoint = "https://hook.example"
        intent, endpoint, scope = await faults(place)
        assert ("Message Content Intent" in intent.cure, "10,000 users" in intent.cure, intent.optional) == (True,) * 3
        assert ("Interactions Endpoint URL" in endpoint.cure, endpoint.optional) == (True, False)
        assert ("applications.commands" in scope.cure, scope.optional) == (True, False)
        assert not discord.gateway.identified
        assert not place.room.messages
    assert "does not answer" in (await faults(place))[0].fact
