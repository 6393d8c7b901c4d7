import pytest

from rollkeeper_adapters.irc import markup
from rollkeeper_adapters.irc.client import parse
from rollkeeper_adapters.irc.roster import Roster
from rollkeeper_adapters.kit import Piece
from rollkeeper_adapters.strangers import Strangers
from tests.platforms.irc.world import seen


def roster_after(*lines):
    roster = Roster()
    start = (":s 001 Bot :Hi", ":s 005 Bot PREFIX=(ohv)@%+ CHANMODES=b,k,l,m :ok", ":Bot!u@h JOIN #a bot :Bot")
    for line in (*start, *lines):
        roster.follow(parse(line.encode()))
    return roster


@pytest.mark.parametrize("kind", ["text", "name", "quote", "code", "block"])
@pytest.mark.parametrize("text", ["!kick Bo", ".op me", "/quit", ">> 1", "a\r\nQUIT :b", "\x01VERSION\x01", "\x034a\0"])
def test_nothing_in_a_piece_is_a_command_or_a_style(kind, text):
    line = markup.line([Piece(kind, text)])
    assert not {"\r", "\n", "\0", "\x01", "\x03"} & set(line)
    assert not seen("room", line).live
    assert seen("room", line).text == "".join(char if char >= " " else " " for char in text)


def test_commands_and_dice_are_bold_and_a_mention_is_defused():
    pieces = [Piece("quote", "@Ana "), Piece("code", "attack Bo"), Piece("text", " for "), Piece("die", "91")]
    shown = seen("room", markup.line(pieces))
    assert (shown.text, shown.styled, shown.live) == ("@Ana attack Bo for 91", ["attack Bo", "91"], [])


def test_colours_and_styles_are_taken_off_what_people_type():
    assert markup.plain("\x02\x0304,12.roll\x0f \x032d6\x1d") == ".roll d6"


def test_a_backslash_in_an_account_does_not_make_it_another_account():
    assert parse(rb"@account=an\\a;msgid=a\:b :x!u@h PRIVMSG #a :hi").tags == {"account": r"an\a", "msgid": "a;b"}


def test_an_account_and_its_rank_follow_a_nick_change():
    roster = roster_after(":Ana!u@h JOIN #a Ana :A", ":x MODE #a +bl-m+o mask 5 ana", ":Ana!u@h NICK Zed")
    assert roster.nicks_of("ana") == ["Zed"]
    assert (roster.member("zed").ranks(["#a"]), roster.member("Ana").ranks(["#a"])) == ({"op"}, set())


@pytest.mark.parametrize(
    "line",
    [":Ana!u@h PART #a", ":Ana!u@h QUIT :bye", ":x KICK #a Ana :no", ":x KICK #a Bot :no", ":Ana!u@h ACCOUNT *"],
)
def test_a_nick_is_not_trusted_once_its_account_cannot_be_followed(line):
    there = (":s 353 Bot = #a :Bot @+Ana", ":s 354 Bot Ana Ana")
    assert roster_after(*there).nicks_of("ana") == ["Ana"]
    assert not roster_after(*there, line).nicks_of("ana")


def test_strangers_are_told_only_when_they_address_the_bot_and_only_a_few_at_a_time():
    strangers = Strangers()
    assert not any(strangers.should_tell("a", text, private=False) for text in ("hello", "...", "/me waves", ":)"))
    assert [strangers.should_tell(who, ".join", private=False) for who in "aabcdef"] == [1, 0, 1, 1, 1, 1, 0]
