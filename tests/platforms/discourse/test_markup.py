import pytest

from rollkeeper.chat.grammar import commands_in
from rollkeeper.messages import isolate
from rollkeeper_adapters.discourse import commands
from rollkeeper_adapters.discourse.markup import render
from rollkeeper_adapters.kit import Piece
from tests.platforms.discourse.cooking import cook

MARKUP = [
    "@everyone",
    "#games",
    "**x** _y_ ~~z~~",
    "`x` ``y``",
    "``` x",
    "<img src=x> <!-- y",
    "&lt; \\*",
    "[b]x[/b] [spoiler]y[/spoiler]",
    '[quote="ana, post:1, topic:1"]',
    "[a](http://127.0.0.1/)",
    "![a](upload://x.png)",
    "https://example.org/onebox",
    "example.org",
    ":smile: :) ;-) 8-) ^_^",
    "[date=2030-01-01] [x]",
    "# x",
    ">> x",
    "- x",
    "1. x",
    "2) x",
    "---",
    "[rollkeeper]: #0",
    'it\'s "x" -- y...',
]


@pytest.mark.parametrize("text", MARKUP)
def test_markup_in_any_piece_is_shown_as_it_was_typed(text):
    unescaped = cook(text)
    assert unescaped.live or unescaped.text != text

    for kind in ("text", "name", "quote", "code", "command", "die", "block"):
        cooked = cook(render([Piece(kind, text)]))
        assert (cooked.text, cooked.live, cooked.links, cooked.images) == (text, [], [], [])
        assert [each.strip() for each in cooked.styled] == ([] if kind in ("text", "quote") else [text])


def test_pieces_do_not_join_into_markup():
    pieces = [Piece("quote", "@"), Piece("quote", "ana "), Piece("code", "a"), Piece("code", "b"), Piece("text", "\n")]
    cooked = cook(render([*pieces, Piece("name", "Bo\r\n# x\x01"), Piece("text", "\n\n    far\n===")]))
    assert (cooked.text, cooked.live, cooked.styled) == ("@ana ab\nBo # x\n    far\n===", [], ["a", "b", "Bo # x"])


def test_a_block_keeps_its_shape_whatever_it_holds():
    cooked = cook(render([Piece("text", "Board:"), Piece("block", "  a |\n```\n@b"), Piece("text", "*Done*")]))
    assert (cooked.text, cooked.styled, cooked.live) == ("Board:\n  a |\n```\n@b\n*Done*", ["  a |\n```\n@b\n"], [])


@pytest.mark.parametrize(
    ("title", "tags", "line"),
    [
        ("[SCHEME] The Mint Job", [], "host scheme The Mint Job"),
        ("The [megascheme] of *B_2* <b>", [], "host megascheme The of *B_2* <b>"),
        ("The Mint Job - [Scheme]", ["megascheme"], "host scheme The Mint Job"),
        ("The Mint Job", ["crime", "Scheme"], "host scheme The Mint Job"),
    ],
)
def test_a_tagged_topic_hosts_its_game(title, tags, line):
    post = commands.hosting(title, tags, "**Goal:** gold\n\nShe digs.")
    assert commands_in(post) == f"{line}; goal: gold; how: She digs."


def test_other_topics_host_nothing():
    assert not commands.hosting("A scheme for Saturday", ["event"], "Goal: fun")


@pytest.mark.parametrize(
    ("post", "private", "parts"),
    [
        (".join\n\nCount me in.", False, [".join", "\nCount me in."]),
        ("Count me in.\n!join\n.pl", False, ["!join", ".pl", "Count me in."]),
        (".status\nthank you", True, [".status"]),
        (".status\n**vote 1**", True, [".status", "**vote 1**"]),
        (".character new Blaze;\nfaction Heroes\nThanks!", True, [".character new Blaze;\nfaction Heroes"]),
    ],
)
def test_a_command_on_its_own_line_is_heard_by_itself(post, private, parts):
    assert commands.parts(post, private=private) == parts


@pytest.mark.parametrize(
    "post",
    [
        '[quote="bo, post:2, topic:1"]\n[quote]\nx\n[/quote]\n.leave\n[/quote]\nReally?',
        "> Bo wrote:\n.leave\n\nReally?",
        "<blockquote>\n.leave\n</blockquote>",
        "Type this:\n```\n.leave\n```",
        "Type this:\n\n    .leave",
        "<!--\n.leave\n-->",
        "team If I say\n.leave\nthen I am out",
        "...and so she comes. **OPPOSE**\n-Gale",
    ],
)
def test_a_quoted_command_is_not(post):
    assert commands.parts(post, private=True) == [post]


@pytest.mark.parametrize("opening", ["Great team effort, all.", "Team Rocket strikes again!"])
def test_talk_of_teams_hides_no_command_below_it(opening):
    assert ".status" in commands.parts(f"{opening}\n\n.status", private=False)


def test_a_right_to_left_name_stays_isolated():
    name = isolate("דנה")
    assert render([Piece("name", name)]) == f"<b>{name}</b>"
