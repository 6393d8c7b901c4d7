"""The terminal's chat, with a person at the keyboard."""

import asyncio
import os
import pty
import secrets
from contextlib import suppress

from tests.support.harness import ROLLKEEPER, until


async def test_a_line_typed_behind_one_that_is_being_sent_again_keeps_its_time(stack):
    keyboard, terminal = pty.openpty()
    os.set_blocking(keyboard, False)
    arguments = ("chat", "--as", secrets.token_hex(4), "--room", room := secrets.token_hex(4))
    env = stack.env | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    process = await asyncio.create_subprocess_exec(
        *ROLLKEEPER, *arguments, env=env, stdin=terminal, stdout=terminal, stderr=terminal
    )
    screen = bytearray()

    def shows(text):
        with suppress(BlockingIOError):
            screen.extend(os.read(keyboard, 2**16))
        return text in screen

    try:
        await until(lambda: shows(b">"))
        with stack.frozen("gateway"):
            os.write(keyboard, b"games\rhost ctf\r")
            await until(lambda: shows(b"Your line is kept"))
            thawed_at = stack.database.now()
        await until(lambda: shows(b"is hosting"))
        os.write(keyboard, b"\x04")
        assert await process.wait() == 0
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        os.close(keyboard)
        os.close(terminal)
    query = "SELECT opened_at FROM views.games g JOIN rooms r ON r.id = g.room WHERE address = $1"
    assert (await stack.sql(query, room))[0][0] < thawed_at
