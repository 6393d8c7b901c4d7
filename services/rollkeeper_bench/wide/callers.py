"""Taking a step through the interface that users call. Each gives the answer as text, or raises `Failed`."""

import asyncio
import re
import shlex
import sys
from collections import defaultdict
from collections.abc import Mapping
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Final
from urllib.parse import parse_qsl

import aiohttp

from rollkeeper.client import Client, ClientError
from rollkeeper.messages import plain
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_bench.players import COMMUNITY
from rollkeeper_bench.wide.rpcs import RPCS, Api
from rollkeeper_bench.wide.script import Step

ROLLKEEPER: Final = (sys.executable, "-P", "-m", "rollkeeper_cli")
STAFF: Final = "Mod"
_ANSWER_SECONDS: Final = 120
_CSRF: Final = re.compile(r'name="csrf" value="(\w+)"')
# How a stream, a form and the play page say that they did nothing, though their status is a good one.
_IN_VAIN: Final = re.compile(r'^event: (gone|away)|done=already|"accepted":false', re.MULTILINE)


class Failed(Exception):
    """A step was refused, or its answer lacks what its work would have given."""


class Callers(AsyncExitStack):
    def __init__(self, api: Api, terminal: Client, console_url: str, folder: Path, env: Mapping[str, str]) -> None:
        super().__init__()
        self._api, self._terminal, self._console_url, self._folder, self._env = api, terminal, console_url, folder, env
        self._browsers: dict[str, aiohttp.ClientSession] = defaultdict(self._new_browser)
        self._csrf: dict[str, str] = {}

    async def take(self, step: Step) -> str:
        call = {"chat": self._chat, "command": self._command, "page": self._page, "rpc": self._rpc}[step.kind]
        answer = await call(step)
        if not (found := re.search(step.wanted, answer)):
            raise Failed(f"its answer lacks {step.wanted!r}: {answer}")
        self._api.values.update(found.groupdict())
        return answer

    async def _chat(self, step: Step) -> str:
        values = self._api.values
        request = pb.Request(
            community=COMMUNITY,
            account=values.get(f"account of {step.who}", step.who),
            name=step.who,
            staff=step.who in (STAFF, "Judge"),
            room=step.room,
            line=step.text,
            private=not step.text.startswith("."),
        )
        client = self._terminal if step.who.startswith("Far") else self._api.client
        reply = await client.send(request, timeout=_ANSWER_SECONDS)
        answer = plain(reply.message.spans, client.now())
        if reply.status != pb.STATUS_ACCEPTED:
            raise Failed(answer)
        if reply.game:
            values["code"] = reply.game
        return answer

    async def _command(self, step: Step) -> str:
        process = await asyncio.create_subprocess_shell(
            f'rollkeeper() {{ {shlex.join(ROLLKEEPER)} "$@"; }}; {step.text}',
            cwd=self._folder,
            env=self._env,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        answer = (await process.communicate())[0].decode(errors="replace")
        if process.returncode:
            raise Failed(answer)
        return answer

    async def _page(self, step: Step) -> str:
        """Of a stream, read the first event. A redirect is not followed, and its address begins the answer."""
        method, path, fields = f"{step.text} ".split(" ", 2)
        form = {"csrf": self._csrf.get(step.who, ""), **dict(parse_qsl(fields.strip()))} if method == "POST" else None
        async with self._browsers[step.who].request(method, path, data=form, allow_redirects=False) as response:
            is_stream = response.content_type == "text/event-stream"
            body = await (response.content.readuntil(b"\r\n\r\n") if is_stream else response.read())
        answer = response.headers.get("location", "") + body.decode(errors="replace")
        if response.status >= 400 or _IN_VAIN.search(answer):
            raise Failed(f"{response.status} {' '.join(re.sub('<[^>]*>', ' ', answer).split())}")
        if csrf := _CSRF.search(answer):
            self._csrf[step.who] = csrf[1]
        return answer

    async def _rpc(self, step: Step) -> str:
        try:
            answer = await RPCS[step.text](self._api)
        except ClientError as error:
            raise Failed(str(error)) from None
        # Only the start of a long list, because showing it all would take longer than the call.
        return f"{len(answer)}: {answer[:1]!r}" if isinstance(answer, list | bytes) else str(answer)

    def _new_browser(self) -> aiohttp.ClientSession:
        # By default it keeps no cookie from an IP address, and reads no event of over 128 KB.
        session = aiohttp.ClientSession(
            self._console_url, cookie_jar=aiohttp.CookieJar(unsafe=True), read_bufsize=2**22
        )
        self.push_async_callback(session.close)
        return session
