import asyncio
import re
from xml.etree import ElementTree

import pytest

from rollkeeper.client import NotFound
from tests.support.board_games import board_text, scramble
from tests.support.harness import command, said

PNG = b"\x89PNG\r\n\x1a\n"


async def test_a_board_comes_in_three_formats_and_follows_the_game(room):
    await room.start("scrolls phase_time=10m", "Ana", "Bo")
    svg, png, before = await asyncio.gather(*(room.client.board(room.code, each) for each in ("svg", "png", "text")))
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert png.startswith(PNG)

    await room.do("Ana", "start B2")
    reply = await room.do("Onlooker", ".board", private=False)
    assert (reply.message.board, reply.private) == (room.code, False)
    assert said(reply) == await board_text(room) != before.decode()
    assert "Ana" in said(reply)


async def test_a_secret_order_leaves_no_mark_on_the_board_even_for_its_sender(room):
    await scramble(room, "courtyard")
    while (await room.view()).phase_name != "movement":
        await room.do("Host", "close")
    before = await board_text(room)
    await room.do("Ana", "move A2")
    assert said(await room.do("Ana", "board")) == before


async def test_a_board_that_there_is_not_is_refused_with_the_reason(room, forum):
    for game, code, says in (
        ("classic", "no_board", "Classic has no board"),
        ("scrolls", "not_started", "not started"),
    ):
        await room.open(game)
        assert (await room.say("Ana", "board")).code == code
        with pytest.raises(NotFound, match=says):
            await room.client.board(room.code, "png")
        await room.do("Host", "abort")

    await scramble(room, "courtyard")
    assert (await forum.say("Ana", f"board {room.code}")).code == "no_game"
    with pytest.raises(NotFound, match="There is no game"):
        await forum.client.board(room.code, "text")


async def test_the_terminal_prints_the_board_as_it_is_and_the_command_saves_it(stack, tmp_path):
    lines = b"host scrolls phase_time=10m\njoin\naddbot\nstart\nabort\nboard"
    _, screen = await command("chat", "--as", "Ana", "--room", "boards", env=stack.env, stdin=lines)
    code, picture = re.search(r"hosting Scramble for Scrolls \((\w+)\)", screen)[1], tmp_path / "board.PNG"
    (_, text), saved = await asyncio.gather(
        command("board", code, env=stack.env), command("board", code, "-o", picture, env=stack.env)
    )
    assert screen.endswith(f"\n{text}")
    # Once with the room's prompt, and once as it was asked for.
    assert len(re.findall("^ +A +B +C ", screen, re.MULTILINE)) == 2
    assert (saved[0], picture.read_bytes()[:8]) == (0, PNG)
