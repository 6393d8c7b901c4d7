"""A running stack, and people who play on it through the public client."""

import asyncio
import inspect
import json
import os
import secrets
import signal
import sys
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from pathlib import Path
from unittest import mock

from rollkeeper.client import Client
from rollkeeper.messages import plain
from rollkeeper.runtime.settings import Settings
from rollkeeper.store.database import open_database
from rollkeeper.store.directory import adapters
from rollkeeper.store.eventlog.log import REMOVING, read_unread_of_types
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_local.home import Home
from rollkeeper_local.install import ensure_servers
from rollkeeper_local.running import supervised
from rollkeeper_local.stack import start_stack

OUTSIDE_GAMES = {"PYTHONPATH": str(Path(__file__).with_name("outside"))}
ROLLKEEPER = [sys.executable, "-m", "rollkeeper_cli"]


def clean_environment(**extra):
    """Without the developer's own settings, which could point at a real installation."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("ROLLKEEPER_", "OTEL_")) or "CACHE" in k}
    return kept | extra


async def until(look, timeout=60):
    async with asyncio.timeout(timeout):
        while True:
            found = look()
            if found := await found if inspect.isawaitable(found) else found:
                return found
            await asyncio.sleep(0.02)


async def command(*arguments, env, stdin=b""):
    """Runs `rollkeeper`, and gives its exit status and all that it printed."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *ROLLKEEPER, *map(str, arguments), env=env, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.STDOUT
    )
    output, _ = await process.communicate(stdin)
    assert b"Traceback" not in output, output.decode()
    return process.returncode, output.decode()


def said(reply):
    return plain(reply.message.spans, 0)


class Stack:
    def __init__(self, home, supervisor, settings, database):
        self.home, self.supervisor, self.settings, self.database = home, supervisor, settings, database
        self.env = clean_environment(ROLLKEEPER_HOME=str(home.path), **OUTSIDE_GAMES)

    async def sql(self, query, *arguments):
        return await self.database.run_with_retry(lambda connection: connection.fetch(query, *arguments))

    async def tables_holding(self, trace):
        """As text, or inside any bytes. Tests share the database, so use a trace that no other test does."""
        found = set()
        every = "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname IN ('public', 'views')"
        for (table,) in await self.sql(every):
            query = f"SELECT FROM {table} t WHERE strpos(t::text, $1) > 0 OR strpos(t::text, $2) > 0"
            found |= {table} if await self.sql(query, trace, trace.encode().hex()) else set()
        return found

    async def dump(self):
        """What pg_dump writes, in lower case."""
        program = await ensure_servers() / "bin" / "pg_dump"
        process = await asyncio.create_subprocess_exec(
            program, self.settings.database_url, stdout=asyncio.subprocess.PIPE
        )
        output, _ = await process.communicate()
        assert process.returncode == 0
        return output.decode().lower()

    async def token(self, *, communities=("club",), watermarks=False, platform="test"):
        adapter = adapters.Adapter(f"test-{secrets.token_hex(4)}", platform, list(communities), watermarks)
        token = adapters.new_token()
        await self.database.run(lambda connection: adapters.grant(connection, adapter, token))
        return token

    @asynccontextmanager
    async def room(self, community="club", **token_options):
        token = await self.token(communities=[community], **token_options)
        async with Client(self.settings.gateway, token) as client:
            room = Room(client, community)
            listening = asyncio.create_task(room.listen())
            try:
                yield room
            finally:
                listening.cancel()
                await asyncio.gather(listening, return_exceptions=True)

    async def removals_done(self):
        """Waits until the lobby has taken everyone who is banned or forgotten out of their games."""

        async def is_done():
            return not await self.database.run(lambda c: read_unread_of_types(c, "removals", "lobby", REMOVING, 1))

        await until(is_done)

    def kill(self, service):
        os.kill(self.supervisor.pid(service), signal.SIGKILL)

    @asynccontextmanager
    async def held_up(self, locking):
        """Holds a lock. Gives a way to ask whether anything is waiting for it."""
        async with self.database.connection() as holder, holder.transaction():
            await holder.execute(locking)
            waiting = "SELECT FROM pg_stat_activity WHERE $1 = ANY(pg_blocking_pids(pid))"
            yield lambda: self.sql(waiting, holder.get_server_pid())

    @contextmanager
    def frozen(self, service):
        pid = self.supervisor.pid(service)
        os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)

    def logged(self, service):
        """Its whole lines so far, with those from before the log was rotated."""
        text = "".join(file.read_text() for file in sorted(self.home.logs.glob(f"{service}.log*"), reverse=True))
        return [json.loads(line) for line in text.split("\n")[:-1]]


@asynccontextmanager
async def running_stack(servers, folder, database_url=None, **environment):
    """On a new database, unless it is given one. An empty URL is the home's own PostgreSQL."""
    database_url = await servers.new_database() if database_url is None else database_url
    home = Home(folder)
    async with supervised(home, print) as supervisor:
        # The default ports are left for the developer's own stack.
        settings = Settings(
            database_url=database_url,
            broker_url=servers.broker_url,
            listen=f"127.0.0.1:{home.port('gateway')}",
            console_listen=f"127.0.0.1:{home.port('console')}",
        )
        with mock.patch.dict(os.environ, clean_environment(**OUTSIDE_GAMES | environment), clear=True):
            settings = await start_stack(home, supervisor, settings)
        async with open_database(settings.database_url) as database:
            yield Stack(home, supervisor, settings, database)


def first_move(view):
    """Classic lists its flags first, and a player who only flags is still awaited."""
    return next(each.button.line for each in view.choices if each.button.line not in ("betray", "loyal"))


class Room:
    """One adapter with one room. Accounts are named after their people, and unique to the room."""

    def __init__(self, client, community):
        self.client, self.community = client, community
        self.address = f"room-{secrets.token_hex(4)}"
        self.code = ""
        self.deliveries = []
        self._through = 0

    def account(self, name):
        return f"{self.address}/{name}"

    def request(self, who, line=None, **fields):
        defaults = {"community": self.community, "account": self.account(who), "name": who, "room": self.address}
        return pb.Request(**defaults | {"line": line, "private": True} | fields)

    async def say(self, who, line, **fields):
        return await self.client.send(self.request(who, line, **fields), timeout=90)

    async def do(self, who, line, **fields):
        reply = await self.say(who, line, **fields)
        assert reply.status == pb.STATUS_ACCEPTED, f"{who}: {line}: {said(reply)}"
        return reply

    async def do_in_time(self, who, line, **fields):
        """Stamped before the deadline however slow the test is. With `watermarks`, the deadline waits for it."""
        due_at = (await self.view()).due_at_us
        return await self.do(who, line, sent_at_us=min(self.client.now(), due_at - 1), **fields)

    async def run_out_the_clock(self):
        """Lets the timer fire the deadline that is waiting for this room's watermark, and no later one."""
        due_at = (await self.view()).due_at_us

        async def has_fired():
            await self.client.report_watermark(min(self.client.now(), due_at))
            return (await self.view()).due_at_us != due_at

        await until(has_fired)

    async def open(self, game, *players):
        self.code = (await self.do("Host", f"host {game}")).game
        for player in players:
            await self.do(player, "join")

    async def start(self, game, *players):
        await self.open(game, *players)
        await self.do("Host", "start")

    async def view(self, who=None):
        return await self.client.game(self.code, self.account(who) if who else "")

    async def play_out(self):
        """Everyone who is awaited takes their first choice that answers the phase, until the game ends."""
        while (view := await self.view()).stage == pb.STAGE_PLAYING:
            name = next(seat.player.name for seat in view.seats if seat.awaited)
            await self.do(name, first_move(await self.view(name)))
        return view

    async def listen(self):
        async with aclosing(self.client.feed()) as feed:
            async for batch in feed:
                self.deliveries += batch.deliveries
                self._through = batch.through

    def heard_so_far(self, who=None):
        mine = (d for d in self.deliveries if (d.account == self.account(who) if who else d.room))
        return "\n".join(plain(d.message.spans, self.client.now()) for d in mine)

    async def heard(self, who=None):
        """All that a person, or the room, is told of what has happened by now."""
        end = await self.client.feed_end()
        await until(lambda: self._through >= end)
        return self.heard_so_far(who)

    async def hears(self, text, who=None):
        await until(lambda: text in self.heard_so_far(who))
