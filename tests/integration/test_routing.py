"""A line goes to the game that it was meant for, or to none."""

import pytest

from rollkeeper.v1 import gateway_pb2 as pb
from tests.integration.campaign import scheme_by, staff, with_characters
from tests.integration.harness import said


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


@pytest.mark.parametrize("start", ["team ", "Team ", ".TEAM: ", "team so\n", "{code} team "])
async def test_team_talk_that_quotes_an_order_does_not_give_it(forum, fight, start):
    await forum.do("Blaze", start.format(code=fight) + "shall I **Action: Speed against Moth**")
    assert not (await forum.view("Blaze")).orders
    assert "shall I **Action: Speed against Moth**" in await forum.heard("Frost")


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
