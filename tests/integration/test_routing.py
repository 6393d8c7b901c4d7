"""A line goes to the game that it was meant for, or to none."""

import pytest

from rollkeeper.v1 import gateway_pb2 as pb
from tests.support.campaign import scheme_by, staff, with_characters
from tests.support.harness import said


@pytest.fixture
async def fight(forum):
    """Blaze and Frost against Moth, in round 1."""
    await with_characters(forum, "Blaze", "Frost", "Moth")
    forum.code = (await forum.do("Blaze", "[FIGHT] Blaze, Frost vs Moth; stakes: pride")).game
    for name in ("Frost", "Moth"):
        await forum.do(name, "ACCEPT")
    return forum.code


async def test_what_is_meant_for_a_game_that_one_is_out_of_never_reaches_another(forum, fight):
    elsewhere = {"room": "elsewhere"}
    await forum.do("Host", "host hunger-games", **elsewhere)
    for name in ("Blaze", "Ana", "Bo", "Cy"):
        await forum.do(name, "join", **elsewhere)
    for line in ("start", "modkill Blaze"):
        await forum.do("Host", line, **elsewhere)

    for line in ("team my secret", "leave"):
        assert (await forum.say("Blaze", line, **elsewhere)).code == "out"
        assert (await forum.say("Blaze", line, room="")).code == "which_game"
    assert "my secret" not in await forum.heard("Frost")


@pytest.mark.parametrize("start", ["team ", "Team ", ".TEAM: ", "{code} team "])
async def test_team_talk_that_quotes_an_order_does_not_give_it(forum, fight, start):
    await forum.do("Blaze", start.format(code=fight) + "shall I **Action: Speed against Moth**")
    assert not (await forum.view("Blaze")).orders
    assert "shall I **Action: Speed against Moth**" in await forum.heard("Frost")


async def test_team_talk_with_an_order_on_a_later_line_is_refused_whole(forum, fight):
    assert (await forum.say("Blaze", "team so\nshall I **Action: Speed against Moth**")).code == "several_commands"
    assert not (await forum.view("Blaze")).orders
    assert "shall I" not in await forum.heard("Frost")


@pytest.mark.rules("SC-0")
@pytest.mark.parametrize("start", ["Hmmmm thinks Blaze.", "Team spirit carries her on.", "Close, very close."])
async def test_a_posts_first_word_is_no_code_or_command(forum, fight, start):
    await forum.do("Blaze", f"{start} **Action: Speed against Moth**", private=False)
    assert (await forum.view("Blaze")).orders


async def test_an_action_passes_over_a_game_that_has_not_started(forum, fight):
    await forum.do("Blaze", "[FIGHT] Blaze vs Moth; stakes: a rematch")
    assert (await forum.do("Blaze", "Action: Speed against Moth")).game == fight


async def test_staff_are_asked_which_of_a_rooms_games_they_mean(forum, fight):
    await forum.open("classic")
    assert (await forum.say("Mod", "abort", staff=True)).code == "which_game"
    await staff(forum, f"{fight} abort")
    assert (await staff(forum, "abort")).game == forum.code


@pytest.mark.rules("SC-4", "SC-9")
async def test_a_brief_picks_the_starters_character_only_by_calling_it_into_the_game(forum):
    await with_characters(forum, "Ash", "Frost", owner="Ana")
    await with_characters(forum, "Moth", "Vex")
    assert (await forum.say("Ana", "[SCHEME] Crash the gala; goal: b; how: c")).code == "which_character"
    assert (await forum.say("Ana", "[FIGHT] Ash vs Frost; stakes: pride")).rule == "SC-4"
    assert "your own characters" in said(await forum.say("Ana", "[FIGHT] Moth vs Vex; stakes: pride"))
    await scheme_by(forum, "Ana", "; as: Ash")

    fight = (await forum.do("Ana", "[FIGHT] Frost vs Moth; stakes: cash")).game
    assert [seat.player.name for seat in (await forum.client.game(fight)).seats] == ["Frost"]
    outsider = await forum.say("Vex", "ACCEPT")
    assert (outsider.status, said(outsider)[:35]) == (pb.STATUS_REFUSED, "Your character is not in this fight")


@pytest.mark.rules("G-5")
async def test_start_with_a_cell_is_a_players_open_order_even_from_the_host(room):
    await room.open("scrolls phase_time=10m", "Host", "Ana", "Bo")
    assert (await room.say("Host", "start now")).code == "surplus_argument"
    await room.do("Host", "start")
    assert "Careful" not in said(await room.do("Host", ".start A2", private=False))
    await room.do("Ana", "start B2", room="")
    assert (await room.say("Mod", "start C2", staff=True)).code == "not_seated"
    assert "Careful" in said(await room.say("Bo", ".move C2", private=False))
    assert [seat.awaited for seat in (await room.view()).seats] == [False, False, True]


async def test_start_with_a_surplus_argument_is_refused_as_such_in_any_other_game(room):
    await room.open("classic", "Ana", "Bo")
    for who in ("Host", "Ana"):
        assert said(await room.say(who, ".start C4", private=False)) == "`start` takes nothing after it. (G-13)"


async def test_a_verb_that_games_share_reaches_the_game_of_its_room_or_code_or_the_only_one_that_has_it(room):
    await room.start("scrolls phase_time=10m", "Ana", "Bo")
    warband = (await room.do("Host", "host warband step_time=10m", room="annex")).game
    for who, line in (("Ana", "join"), ("Bo", "join"), ("Host", "start")):
        await room.do(who, line, room="annex")

    async def reaches(line, **fields):
        reply = await room.say("Ana", line, **fields)
        return reply.game or reply.code

    for line in (".move B2", ".hold"):
        for private in (True, False):
            assert await reaches(line, private=private) == room.code
            assert await reaches(line, private=private, room="annex") == warband
        assert await reaches(line, room="") == "which_game"
    assert await reaches(f"{warband} move B2", room="") == warband
    for line, game in {"defend": room.code, "start B2": room.code, "pass": warband, "done": warband}.items():
        assert await reaches(line, room="") == game
