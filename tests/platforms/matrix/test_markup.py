import pytest

from rollkeeper.messages import isolate
from rollkeeper_adapters.kit import Piece
from rollkeeper_adapters.matrix import markup
from rollkeeper_adapters.matrix.rooms import MatrixRoom
from tests.platforms.matrix.display import shown

HOSTILE = [
    "@room",
    "@ana:example.org #games:example.org",
    "<b>x</b> &amp; `y` **z**",
    '</code></pre><a href="https://matrix.to/#/@ana:example.org">Ana</a>',
    "!ban Ana",
    "/leave",
    ">> 1 + 1",
]


@pytest.mark.parametrize("kind", ["text", "name", "quote", "code", "command", "block"])
@pytest.mark.parametrize("words", HOSTILE)
def test_words_stay_words(kind, words):
    content = markup.notice([Piece(kind, words)])
    seen = shown(content)
    assert (seen.text, seen.live) == (words, [])
    assert seen.styled == ([] if kind in ("text", "quote") else [words])
    assert content["body"].replace(markup.WORD_JOINER, "") == words


def test_a_name_cannot_break_a_line_or_steer_the_display():
    assert markup.notice([Piece("name", "A\r\nB\x00C\u202eD")])["body"] == "A B C D"


def test_a_message_has_a_styled_and_a_plain_form():
    content = markup.notice(
        [Piece("name", "Bo"), Piece("text", ":\n"), Piece("block", "a  b\nc"), Piece("text", "\n"), Piece("code", "@x")]
    )
    assert content["formatted_body"] == "<b>Bo</b>:<pre><code>a  b\nc</code></pre><code>@x</code>"
    assert content["body"] == "Bo:\na  b\nc\n@x"


def test_size_counts_both_forms_in_bytes():
    grown = markup.size([Piece("quote", "é<")]) - markup.size([Piece("quote", "")])
    assert grown == len("é<é&lt;".encode())


REPLY = {"m.in_reply_to": {"event_id": "$1"}}


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ({"msgtype": "m.emote", "body": "in"}, "/me in"),
        ({"msgtype": "m.notice", "body": ".join"}, ""),
        ({"msgtype": "m.image", "body": ".join"}, ""),
        ({"body": ".roll", "m.relates_to": {"rel_type": "m.replace", "event_id": "$1"}}, ""),
        ({"body": "> <@a:b> .roll\n> .start\n\nnice", "m.relates_to": REPLY}, "nice"),
        ({"body": ".join", "m.relates_to": REPLY}, ".join"),
        ({"body": "attack [Bo B](https://matrix.to/#/@bo:b.org)"}, "attack Bo B"),
        ({"body": 7}, ""),
        ({"body": ".pl", "m.relates_to": "m.in_reply_to"}, ".pl"),
    ],
)
def test_what_counts_as_typed(content, text):
    assert markup.typed({"msgtype": "m.text"} | content) == text


def test_mentions_come_from_pills_and_ids_but_not_from_a_quoted_message():
    marked = (
        '<mx-reply><a href="https://matrix.to/#/@old:b.org">sub</a></mx-reply>'
        '.sub <a href="https://matrix.to/#/%40bo%3Ab.org?via=b.org">B &amp; o</a> @cy:b.org:8448.'
    )
    found = markup.mentions({"formatted_body": marked}, ".sub B & o @cy:b.org:8448.")
    assert {(m.text, m.account) for m in found} == {("B & o", "@bo:b.org"), ("@cy:b.org:8448", "@cy:b.org:8448")}


@pytest.mark.parametrize("marked", ["<![x y]>", "&#" + "9" * 5000 + "; x", None], ids=["section", "number", "null"])
def test_broken_html_costs_only_its_pills(marked):
    assert [m.account for m in markup.mentions({"formatted_body": marked}, "attack @bo:b.org")] == ["@bo:b.org"]


@pytest.mark.parametrize(("version", "level"), [("11", 10), ("12", 100)])
def test_a_creator_outranks_everyone_from_room_version_12(version, level):
    state = {"m.room.create": {"room_version": version}, "m.room.power_levels": {"users_default": 10}}
    room = MatrixRoom({"type": kind, "state_key": "", "sender": "@a:b", "content": state[kind]} for kind in state)
    assert (room.level("@a:b"), room.level("@c:b")) == (level, 10)


def test_a_right_to_left_name_stays_isolated():
    name = isolate("דנה")
    assert markup.notice([Piece("name", name)])["body"] == name


def test_a_declined_invitation_stays_declined_when_a_sync_gives_it_again():
    """Synapse does so before a post that was made while the player was declining."""
    member = {"type": "m.room.member", "state_key": "@ana:example.org", "origin_server_ts": 1}
    invited = member | {"event_id": "$1", "content": {"membership": "invite"}}
    left = member | {"event_id": "$2", "content": {"membership": "leave"}, "unsigned": {"replaces_state": "$1"}}
    for events in [invited, left, invited], [left, invited]:
        assert MatrixRoom(events).having("leave") == {"@ana:example.org"}
