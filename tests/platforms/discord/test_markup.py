import pytest

from rollkeeper.chat.vocabulary import VOCABULARY
from rollkeeper.commands.declaration import ChatCommand
from rollkeeper.messages import isolate
from rollkeeper_adapters.discord.commands import COMMANDS, as_slash_command, chosen, definition, line_of
from rollkeeper_adapters.discord.markup import buttons, length, one_line, render
from rollkeeper_adapters.kit import Key, Piece
from tests.platforms.discord.markdown import read
from tests.platforms.discord.rules import check_commands, check_message

MARKUP = [
    "@everyone",
    "@here",
    "<@123> <@&45> <#6> <t:7>",
    "**x** _y_ ~~z~~ ||w||",
    "`x` ``y``",
    "```x```",
    "\\*",
    "[a](http://127.0.0.1/)",
    "https://example.org",
    "discord.gg/abc",
    ":smile:",
    "# x",
    "-# x",
    ">>> x",
    "- x",
    "1. x",
    "!ban Bo",
    "/kick Bo",
]


@pytest.mark.parametrize("text", MARKUP)
def test_markup_in_any_piece_is_shown_as_it_was_typed(text):
    unescaped = read(text)
    assert unescaped.live or unescaped.text != text

    for kind in ("text", "name", "quote", "code", "command", "die", "block"):
        seen = read(render([Piece(kind, text)]))
        assert (seen.text, seen.live) == (text, []), kind
        assert seen.styled == ([] if kind in ("text", "quote") else [text]), kind


def test_pieces_do_not_join_into_markup():
    pieces = [Piece("text", "a @"), Piece("quote", "everyone "), Piece("name", "Bo\r\n# x\x01"), Piece("text", "\n> y")]
    seen = read(render(pieces))
    assert (seen.text, seen.live, seen.styled) == ("a @everyone Bo # x\n> y", [], ["Bo # x"])


def test_an_emoji_counts_twice():
    assert length("a🎲") == 3


def test_buttons_fit_discords_rows_and_labels():
    keys = [Key("🎲" * 80, "long"), Key("\r\n", "blank"), *(Key(str(n), str(n)) for n in range(23)), Key("0", "0")]
    rows = buttons(keys).to_components()
    check_message({"components": rows}, b"")
    assert [each["label"] for each in rows[0]["components"][:2]] == ["🎲" * 39 + "…", "…"]
    assert [len(row["components"]) for row in rows] == [5] * 5


def test_every_command_is_a_slash_command_that_discord_takes():
    check_commands([definition(word) for word in COMMANDS.values()])
    assert set(COMMANDS) == {"order", *VOCABULARY}


def test_with_too_many_commands_the_staffs_are_left_out():
    words = [
        ChatCommand("ban NAME", "ban", None, who="staff"),
        *(ChatCommand(f"w{number}", "a word", None) for number in range(99)),
    ]
    assert list(chosen(words)) == ["order", *(f"w{number}" for number in range(99))]


@pytest.mark.parametrize(
    ("line", "slash"),
    [("join", "/join"), ("host ctf", "/host ctf"), ("attack Bo", "/order attack Bo"), ("pl K7QF2", "/order pl K7QF2")],
)
def test_a_line_is_shown_as_the_slash_command_that_gives_it(line, slash):
    assert as_slash_command(line) == as_slash_command(f".{line}") == slash
    name, _, words = slash[1:].partition(" ")
    assert line_of({"name": name, "options": [{"value": words}] if words else []}) == line


def test_a_right_to_left_name_stays_isolated():
    name = isolate("דנה")
    assert render([Piece("name", name)]) == f"**{name}**"
    assert one_line(name, 80) == name
