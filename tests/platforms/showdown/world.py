"""A real Showdown server for each place. The bot connects through a tap, which can watch it and cut it off."""

import asyncio
import contextlib
import re
import secrets
import tempfile
import time
from pathlib import Path

import aiohttp
from aiohttp import web

from tests.platforms.showdown import servers
from tests.platforms.showdown.people import BOT, ROOM, Person
from tests.platforms.showdown.servers import to_id
from tests.platforms.world import Place, World

NOTICE = (
    '|raw|<strong class="message-throttle-notice">Your message was not sent because you\'ve been typing too quickly.'
)
COMPLAINTS = re.compile(r"message-throttle-notice|too many lines|message is too long|is not allowed|Access denied")


class Room(Place):
    def __init__(self, stack, http, address, logins, format_line):
        self._stack, self._http, self._address = stack, http, address
        self.logins, self._format_line = logins, format_line
        self._names = set()
        # Whether each of the bot's connections is in the room.
        self._taps = {}
        self._throttled_until = 0
        # While it is clear, nothing reaches the bot, and neither end is told.
        self.reachable = asyncio.Event()
        self.reachable.set()
        # Where the bot's next connection comes from.
        self.bots_address = "127.0.0.1"
        # So many of the bot's next lines in the room are lost without a word.
        self.losses = 0
        self.breaches = []
        self.secrets = {"password": secrets.token_hex(8)}
        logins.passwords[to_id(BOT)] = self.secrets["password"]

    async def open(self):
        app = web.Application()
        app.add_routes([web.post("/api/login", self.logins.login), web.get("/showdown/websocket", self._tap)])
        runner = web.AppRunner(app, shutdown_timeout=1)
        await runner.setup()
        self._stack.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        host = f"127.0.0.1:{runner.addresses[0][1]}"
        self.settings = {"rooms": [ROOM], "name": BOT, "server": f"ws://{host}/showdown/websocket"}
        self.settings["login_server"] = f"http://{host}/api/login"
        self.owner = await self.user("Owner")

    async def user(self, name, *, staff=False, registered=True):
        name = re.sub(r"[,|]", "", name)
        while to_id(name) in self._names:  # A registered name is its owner's alone.
            name += "2"
        self._names.add(to_id(name))
        person = await self.connect(name, registered=registered)
        await person.do(f"|/join {ROOM}", r"\|users\|")
        if staff:
            await self.owner.do(f"{ROOM}|/roomdriver {person.account}", r".*promoted to Room Driver")
        return person

    async def connect(self, name, *, registered=True):
        person = Person(name, self.logins, self._format_line)
        await person.connect(self._http, self._address, registered=registered)
        self._stack.push_async_callback(person.close)
        return person

    async def bot_is_listening(self):
        return any(self._taps.values())

    async def cut_bot_off(self):
        for transport in self._taps:
            self._taps[transport] = False
            transport.abort()

    async def throttle_bot(self, seconds):
        """The server's own throttle cannot be tightened, so the tap answers as it does."""
        self._throttled_until = time.monotonic() + seconds

    async def _tap(self, request):
        bot, transport = web.WebSocketResponse(), request.transport
        await bot.prepare(request)
        self._taps[transport] = False
        async with (
            aiohttp.ClientSession(connector=aiohttp.TCPConnector(local_addr=(self.bots_address, 0))) as http,
            http.ws_connect(self._address, max_msg_size=0) as server,
        ):
            pumps = [asyncio.create_task(each) for each in (self._up(bot, server), self._down(server, bot, transport))]
            try:
                await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for pump in pumps:
                    pump.cancel()
                await asyncio.gather(*pumps, return_exceptions=True)
                del self._taps[transport]
        return bot

    async def _up(self, bot, server):
        async for frame in bot:
            if len(frame.data) > 100 * 1024 or "\n" in frame.data:
                self.breaches.append("A frame that is too large, or has several lines")
            if time.monotonic() < self._throttled_until and not frame.data.startswith("|/cmd userdetails"):
                await bot.send_str(NOTICE)
            elif self.losses and frame.data.startswith(f"{ROOM}|"):
                self.losses -= 1
            else:
                await server.send_str(frame.data)

    async def _down(self, server, bot, transport):
        async for frame in server:
            if frame.data.startswith(f">{ROOM}\n|init|"):
                self._taps[transport] = True
            elif "|c:|" not in frame.data and re.search(r"\|(raw|error|popup)\||\|/error ", frame.data):
                self.breaches += COMPLAINTS.findall(frame.data)
            await self.reachable.wait()
            await bot.send_str(frame.data)


class Showdown(World):
    """As it is for a bot with bot rank in a public room, which `place(rank=False)` takes away."""

    team_channels = buttons = pictures = throttles = True

    def __init__(self, modules, folder, format_line):
        self._modules, self._folder, self._format_line = modules, folder, format_line

    @contextlib.asynccontextmanager
    async def place(self, *, rank=True, room=None, config=None, global_ranks=None):
        """`room` has more settings for the room, and `config` for the server."""
        folder, logins = Path(tempfile.mkdtemp(prefix="showdown-", dir=self._folder)), servers.Logins()
        ranks = {"owner": "#"} | ({to_id(BOT): "*"} if rank else {})
        rooms = [{"title": "Games", "auth": ranks, **(room or {})}, {"title": "Closed", "auth": {}, "modjoin": "%"}]
        rooms += [{"title": title, "auth": {"ana": "#"}} for title in ("Side", "Other")]
        async with contextlib.AsyncExitStack() as stack:
            server = servers.server(self._modules, folder, logins, rooms, config or {}, global_ranks or {})
            address = await stack.enter_async_context(server)
            http = await stack.enter_async_context(aiohttp.ClientSession())
            place = Room(stack, http, address, logins, self._format_line)
            await place.open()
            yield place


@contextlib.asynccontextmanager
async def world(folder):
    folder.mkdir(parents=True, exist_ok=True)
    modules = await servers.install()
    async with servers.formatter(modules) as format_line:
        yield Showdown(modules, folder, format_line)
