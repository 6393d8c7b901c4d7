"""The lines that the player types, or that are piped in."""

import asyncio
import io
import sys
import threading
from collections.abc import AsyncGenerator, Iterator
from typing import Final

from prompt_toolkit import PromptSession
from prompt_toolkit.patch_stdout import patch_stdout

from rollkeeper.files.text import encoding_of

# Enough of a longer line is kept for the gateway to refuse it.
_CHARACTERS_KEPT: Final = 64 * 1024


async def typed_lines(name: str) -> AsyncGenerator[str]:
    """Yield lines from a prompt. Messages are printed above it, and leave a half-typed line alone."""
    session: PromptSession[str] = PromptSession(f"{name}> ")
    with patch_stdout(raw=True):
        while True:
            try:
                yield await session.prompt_async(handle_sigint=False)
            except (EOFError, KeyboardInterrupt):
                return


async def piped_lines() -> AsyncGenerator[str]:
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str | None] = asyncio.Queue()
    wanted = threading.Semaphore()

    def read() -> None:
        for line in _read_lines(sys.stdin.fileno()):
            loop.call_soon_threadsafe(lines.put_nowait, line)
            wanted.acquire()
        loop.call_soon_threadsafe(lines.put_nowait, None)

    # A thread, because a file cannot be polled. A daemon, because a read cannot be cancelled.
    threading.Thread(target=read, daemon=True).start()
    while (line := await lines.get()) is not None:
        yield line
        wanted.release()


def _read_lines(descriptor: int) -> Iterator[str]:
    # Not sys.stdin, whose lock a blocked thread would still hold when Python exits.
    with io.BufferedReader(io.FileIO(descriptor, closefd=False), _CHARACTERS_KEPT) as pipe:
        # By what has come so far, since the rest may wait for an answer.
        encoding, _ = encoding_of(pipe.peek())
        if encoding != "utf-8":
            print(f"The lines are read as {encoding}. If that is wrong, save them as UTF-8.", file=sys.stderr)
        with io.TextIOWrapper(pipe, "utf-8-sig" if encoding == "utf-8" else encoding, errors="replace") as text:
            while line := text.readline(_CHARACTERS_KEPT):
                rest = line
                while rest and not rest.endswith("\n"):
                    rest = text.readline(_CHARACTERS_KEPT)
                yield line.removesuffix("\n")
