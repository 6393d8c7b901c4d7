"""Messages of several lines: no command in one is lost, or told to others as words."""

import pytest

from rollkeeper.chat import grammar
from rollkeeper.engine.refusal import Refusal
from tests.support.tables import started, text

BREAKS = ["\n", "\r", "\r\n", "\n\n  ", "\v", "\f", "\x1e", "\x85", "\u2028", "\u2029"]


def refusal_of(typed, *prefix):
    with pytest.raises(Refusal) as refused:
        grammar.parse(typed, *prefix)
    return refused.value.code


@pytest.mark.parametrize("line_break", BREAKS, ids=ascii)
def test_an_order_below_team_talk_is_refused_with_the_cure(line_break):
    box = started("ctf")
    before = box.table
    assert text(box, box.say("Ana", f"team cover me{line_break}.capture").message) == (
        'Nothing was done, because a later line begins with "capture". '
        "Send each command as a message of its own, and keep its words on one line."
    )
    assert box.table == before


@pytest.mark.parametrize(
    "first",
    [
        *("team cover me", "K7QF2 team hi", ".join lucky", "/me in", "dispute 12 too high", "pick a, b", "roll"),
        *("host manual Chairs", "ban Bo 1d spam", "points Bo +5 art", "void K7QF2 a bug", "season new Spring"),
        *("npc rename Rex", "ally Bo", "Found: The Watch", "spoils A | B", "character new Blaze; faction Heroes"),
        "move all toward flag",
    ],
)
def test_no_command_takes_another_for_its_words(first):
    below = [
        ".capture",
        "capture",
        "Capture!",
        ". capture",
        ".captur",
        "K7QF2 attack Bo",
        "`.status`",
        "/me in",
        "/pl@bot",
    ]
    assert {refusal_of(f"{first}\nmore\n{line}") for line in below} == {"several_commands"}


def test_a_communitys_own_prefix_counts_on_every_line():
    assert grammar.parse("!team cover\nme", "!")[:2] == ("team", "cover me")
    assert refusal_of("!team cover me\n!capture", "!") == refusal_of("team hi\n.capture", "!") == "several_commands"


@pytest.mark.parametrize(
    "typed", ["team cover me\n**Action: Speed against Gale**", "status\n**OPPOSE**", "She comes. **OPPOSE**\n.status"]
)
def test_a_command_in_bold_neither_hides_another_nor_is_hidden(typed):
    assert refusal_of(typed) == "several_commands"


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("team cover me\nclose the gap\n... please", ("team", "cover me close the gap ... please")),
        ("/me in\ngood luck", ("join", "good luck")),
        ("dispute 12 my **OPPOSE** was lost", ("dispute", "12 my **OPPOSE** was lost")),
        (".host manual **Vote 1** night", ("host", "manual **Vote 1** night")),
        (".move 1 to 3,4\n.hold 2\n.done", ("move", "1 to 3,4; hold 2; done")),
        ("use at C4 and\nmove D5", ("use", "at C4 and move D5")),
        (".Action: take opening\n.Action: Speed against Bo", ("action", "take opening; Action: Speed against Bo")),
        ("Join me, she cries.\nLeave.\nAttack them!\n\n**SUPPORT**", ("support", "")),
        ("[quote]\n.leave\n[/quote]\n> .leave\n```\n.leave\n```\n\n    .leave\n\n**OPPOSE**", ("oppose", "")),
    ],
)
def test_lines_that_belong_together_are_read_together(typed, read):
    assert grammar.parse(typed)[:2] == read


@pytest.mark.parametrize(
    ("talk", "code"),
    [
        *((f"good luck{each}.join", "several_commands") for each in BREAKS),
        ("> who is in?\n.join", "several_commands"),
        ("me too\n/me in", "several_commands"),
        ("me too\n/join", "several_commands"),
        pytest.param("**OPPOSE** " + "word " * 7000, "too_long", id="an order in too long a post"),
        pytest.param("**Well** " + "word " * 7000, None, id="long talk"),
        *((talk, None) for talk in ("hi\njoin", "hi\n.NET is fine", "hi\n... ok\n. well", "Type:\n```\n.join\n```")),
    ],
)
def test_a_command_in_room_talk_is_answered(talk, code):
    assert getattr(grammar.unheard_command(talk, "."), "code", None) == code
