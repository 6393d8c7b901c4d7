import base64
import random
import re
import struct
from urllib.parse import unquote

import pytest

from rollkeeper.pictures.canvas import to_png
from rollkeeper_adapters.kit import Key, Piece
from rollkeeper_adapters.showdown import markup, pictures
from rollkeeper_adapters.showdown.protocol import Rooms, events
from tests.platforms.showdown.people import Page

NASTY = ["/ban Bo", "!dt x", ">> 1+1", " /ban", "**a** __b__ ~~c~~ ``d``", "[[e <f.com>]] <<lobby>>", "spoiler: g"]


@pytest.mark.parametrize("text", NASTY)
def test_a_users_words_hold_no_command_and_no_markup(text):
    line = markup.line([Piece("quote", text)])
    assert not re.search(r"^\s*[/!>]|([*_~`\[<])\1|spoiler:|\w\.com", line)
    assert line.replace("\u200b", "") == text.strip()


def test_markup_is_not_made_where_pieces_meet():
    pieces = [Piece("name", "a*"), Piece("die", "5"), Piece("name", "*spoiler"), Piece("text", ":\r\n")]
    assert markup.line([*pieces, Piece("code", "`x`")]).replace("\u200b", "#") == "a*#**5**#*spoiler#:  ``#`x`#``"


def test_a_box_keeps_text_and_labels_plain_and_gives_a_buttons_data_back():
    text, data = '<a href="x">@Ana</a> click here', 'K1:2:attack "A, B"\n/ban'
    box = markup.box([Piece("name", text), Piece("block", "a  b\n<c>")], [Key(text, data)], room="games", bot="ref")
    page = Page("room", box)
    assert (page.seen.text, page.seen.buttons, page.seen.live) == (f"{text}a  b\n<c>\n", [text], [])
    assert unquote(page.commands[text].removeprefix("/msgroom games, /botmsg ref, ")) == data
    assert "click here" not in box


def test_what_was_cut_for_a_box_can_still_go_as_lines():
    words = [f"w{number}😀" for number in range(600)]
    lines = list(map(markup.line, markup.lines([Piece("text", "First\n" + " ".join(words))])))
    assert lines[0] == "First"
    assert max(len(line.encode("utf-16-le")) for line in lines) <= 2000
    assert " ".join(lines[1:]).split() == words


def test_a_large_picture_is_shrunk_to_fit_a_frame():
    dice = random.Random(1)
    dots = (
        f'<circle cx="{dice.randrange(600)}" cy="{dice.randrange(600)}" r="9" fill="#{dice.randrange(2**24):06x}"/>'
        for _ in range(300)
    )
    large = to_png(f'<svg xmlns="http://www.w3.org/2000/svg" width="600" height="600">{"".join(dots)}</svg>')
    image = pictures.image(large)
    assert len(base64.b64encode(large)) > 100 * 1024 > len(image)
    assert 300 <= struct.unpack_from(">I", Page("room", image).seen.picture, 16)[0] <= 600


def test_old_lines_are_left_out_and_ranks_follow_a_rename():
    rooms = Rooms()
    frames = (">a\n|init|chat\n|users|2,%Ana@!away, Bo\n|j| Old\n|c:|1|%Ana|.host ctf", ">a\n|N|+Cy|ana\n|c:|2| Bo|x|y")
    found = [event for frame in frames for event in events(frame)]
    for event in found:
        rooms.follow(event)
    assert [(event.speaker, event.text) for event in found if event.speaker] == [(" Bo", "x|y")]
    assert rooms == {"a": {"bo": " ", "cy": "+"}}
