"""One connection: signing in, and sending one command at a time until the server shows that it ran."""

import asyncio
import contextlib
import json
import re
import secrets
import time
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any, Self

import aiohttp

from rollkeeper_adapters.kit import PRIVATE_MESSAGES_CLOSED, Config, Disconnected, SetupError, SlowDown, Undeliverable
from rollkeeper_adapters.pulse import Pulse
from rollkeeper_adapters.showdown.markup import to_id
from rollkeeper_adapters.showdown.protocol import Rooms, ServerEvent, events, id_of

GAP_SECONDS, TRUSTED_GAP_SECONDS = 0.6, 0.1
ECHO_SECONDS = 5
PATIENCE_SECONDS = 30
MOST_TRIES = 3
# Joining a room sends its last 100 lines at once, each of up to 102,400 characters of three bytes.
LARGEST_FRAME = 32 * 2**20
_LONGEST_REASON = 200


class Refused(Undeliverable):
    def __init__(self, reason: str, words: str) -> None:
        super().__init__(reason)
        # The server's own. They may quote a post, so they are not for the log.
        self.words = words


class Silenced(Disconnected):
    """The server lets the bot message nobody, so no game can be played until that is mended."""

    def __init__(self, name: str, words: str) -> None:
        self.fact = f"The server does not let {name} speak: {words.strip()}"
        self.cure = "Ask the server's staff to lift that."
        if "proxy" in words:
            # A locked name cannot be promoted, and a rank brings trust only to a name that nobody was holding.
            self.cure = (
                f"It locks the addresses of hosting firms, unless the name is trusted. Stop the adapter, sign in as "
                f"{name} from home, have the owner of a public room type /roombot {name}, type /logout, and start it."
            )
        super().__init__(f"{self.fact} {self.cure}")


class ShowdownSession:
    def __init__(
        self, config: Config, listener: Callable[["ShowdownSession", ServerEvent], None] | None = None
    ) -> None:
        self.config = config
        self.me = to_id(config["name"])
        self.rooms = Rooms()
        self.trusted = False
        self.pulse = Pulse()
        self.ended = asyncio.Event()
        # Why it was ended from this side, if it was.
        self.silenced: Silenced | None = None
        self._listener = listener
        self._socket: aiohttp.ClientWebSocketResponse
        self._turn = asyncio.Lock()
        self._sent_at = 0.0
        self._watchers: set[asyncio.Queue[ServerEvent | None]] = set()

    @property
    def gap(self) -> float:
        return TRUSTED_GAP_SECONDS if self.trusted else GAP_SECONDS

    @contextlib.asynccontextmanager
    async def opened(self) -> AsyncIterator[Self]:
        for name, schemes in (("server", ("wss://", "ws://")), ("login_server", ("https://", "http://"))):
            if not self.config[name].startswith(schemes):
                raise SetupError(f"`{name}` is not an address. In the settings file, start it with {schemes[0]}")
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(PATIENCE_SECONDS)) as http:
            try:
                self._socket = await http.ws_connect(self.config["server"], heartbeat=20, max_msg_size=LARGEST_FRAME)
            except (aiohttp.ClientError, OSError) as error:
                raise Disconnected(f"the server cannot be reached ({type(error).__name__})") from None
            reading = asyncio.create_task(self._read())
            try:
                await self._sign_in(http)
                yield self
            finally:
                reading.cancel()
                await asyncio.wait([reading])
                if not reading.cancelled():
                    reading.result()

    async def ask(
        self, room: str, command: str, until: Callable[[ServerEvent], bool], refused: str = "refused"
    ) -> ServerEvent:
        """Send a command and return its answer. One at a time keeps the server's throttle queue short."""
        async with self._turn:
            for _ in range(MOST_TRIES):
                with self._watching() as watcher:
                    if answer := await self._try(watcher, room, command, until, refused):
                        return answer
        raise Refused(refused, "The server ignored it.")

    async def say(self, room: str, command: str, text: str, *, to: str = "", refused: str) -> None:
        """Send `text`, and return when the server has echoed it, in the room or in private."""
        own: list[ServerEvent] = []

        def is_echo(event: ServerEvent) -> bool:
            if id_of(event.speaker) == self.me and (event.kind == "pm" if to else event.room == room):
                own.append(event)
                return to_id(text) in to_id(event.text)
            # After a wait, a line that a word filter has changed will do.
            return bool(own) and event.kind == "queryresponse" and event.fields[0] == "roominfo"

        await self.ask(room, command + text, is_echo, refused)

    async def tell_self(self, text: str) -> None:
        """Send the bot a private message, which the server checks like any other, and nobody else sees."""
        await self.say("", f"/pm {self.me}, ", text, to=self.me, refused="refused")

    async def require_voice(self) -> None:
        """End the connection if the bot is locked, so that deadlines wait and its messages are kept."""
        try:
            await self.tell_self("Checking that I can speak.")
        except Refused as refusal:
            self.silenced = Silenced(self.config["name"], refusal.words)
            self.ended.set()
            raise self.silenced from None

    async def keep_pulse(self) -> None:
        await self.pulse.keep(lambda: self._write("", f"/cmd userdetails {self.me}"))

    async def join(self, room: str) -> None:
        answer = await self.ask(
            "", f"/join {room}", lambda e: e.room == room and e.kind in ("users", "noinit", "deinit")
        )
        if answer.kind != "users":
            raise Refused("not_in_room", answer.text or "That is an alias of another room.")

    async def whois(self, user: str) -> str:
        """Look a user up. Only this tells a registered name from one that anyone may take."""
        # The longer form is allowed of oneself, and says whether one is trusted.
        command = "/whoare" if user == self.me else "/whois"

        def is_answer(event: ServerEvent) -> bool:
            return id_of(event.speaker) == self.me and '<strong class="username">' in event.text

        return (await self.ask("", f"{command} {user}", is_answer)).text

    async def details(self, user: str) -> dict[str, Any]:
        """Fetch a user's details, by the one query that is not throttled."""
        with self._watching() as watcher:
            await self._write("", f"/cmd userdetails {user}")
            return _answer(await self._next(watcher, lambda event: _answer(event).get("id") == user))

    async def require_reachable(self, account: str) -> None:
        """Raise unless the account is online. The server would forward a message to its user's new name."""
        details = await self.details(account)
        if details.get("userid") != account or details.get("rooms") is False:
            raise Undeliverable(PRIVATE_MESSAGES_CLOSED)

    async def room_info(self, room: str) -> dict[str, Any]:
        return _answer(await self.ask("", f"/cmd roominfo {room}", lambda event: _answer(event).get("id") == room))

    async def _try(
        self,
        watcher: asyncio.Queue[ServerEvent | None],
        room: str,
        command: str,
        until: Callable[[ServerEvent], bool],
        refused: str,
    ) -> ServerEvent | None:
        def ends(event: ServerEvent) -> bool:
            if event.kind == "raw" and event.text.startswith('<strong class="message-throttle-notice">'):
                raise SlowDown(6 * self.gap, everywhere=True)
            mine = event.kind == "pm" and id_of(event.speaker) == self.me
            if (event.kind == "error" and event.room == room) or (mine and event.text.startswith("/error ")):
                raise Refused(refused, event.text.removeprefix("/error "))
            return until(event)

        await self._paced(room, command)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(ECHO_SECONDS):
                return await self._next(watcher, ends)
        # Commands run in order, so if this is answered first, the other was dropped and is safe to send again.
        fence = secrets.token_hex(8)
        await self._paced("", f"/cmd roominfo {fence}")
        answer = await self._next(watcher, lambda event: ends(event) or _answer(event).get("id") == fence)
        return answer if until(answer) else None

    async def _paced(self, room: str, command: str) -> None:
        await asyncio.sleep(self._sent_at + self.gap - time.monotonic())
        self._sent_at = time.monotonic()
        await self._write(room, command)

    async def _write(self, room: str, command: str) -> None:
        with contextlib.suppress(aiohttp.ClientError, OSError):
            if not self.ended.is_set():
                return await self._socket.send_str(f"{room}|{command}")
        raise Disconnected("the connection ended")

    @contextlib.contextmanager
    def _watching(self) -> Iterator[asyncio.Queue[ServerEvent | None]]:
        watcher: asyncio.Queue[ServerEvent | None] = asyncio.Queue()
        self._watchers.add(watcher)
        try:
            yield watcher
        finally:
            self._watchers.remove(watcher)

    async def _next(
        self, watcher: asyncio.Queue[ServerEvent | None], wanted: Callable[[ServerEvent], bool]
    ) -> ServerEvent:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                while event := await watcher.get():
                    if wanted(event):
                        return event
        self.ended.set()
        raise Disconnected("the server does not answer")

    async def _read(self) -> None:
        try:
            async for frame in self._socket:
                self.pulse.beat()
                for event in events(frame.data) if frame.type == aiohttp.WSMsgType.TEXT else ():
                    self.rooms.follow(event)
                    for watcher in self._watchers:
                        watcher.put_nowait(event)
                    if self._listener:
                        self._listener(self, event)
        finally:
            self.ended.set()
            for watcher in self._watchers:
                watcher.put_nowait(None)

    async def _sign_in(self, http: aiohttp.ClientSession) -> None:
        with self._watching() as watcher:
            challenge = await self._next(watcher, lambda event: event.kind == "challstr")
            await self._paced("", f"/trn {self.config['name']},0,{await assertion(http, self.config, challenge.text)}")
            answer = await self._next(
                watcher, lambda e: e.kind == "nametaken" or (e.kind == "updateuser" and id_of(e.fields[0]) == self.me)
            )
        if answer.kind == "nametaken":
            raise SetupError(f"The server refused the bot's name. Check `name` and `login_server`: {answer.text}")
        self.trusted = ">(trusted" in await self.whois(self.me)
        await self.require_voice()


def _answer(event: ServerEvent) -> dict[str, Any]:
    found = json.loads(event.text) if event.kind == "queryresponse" else None
    return found if isinstance(found, dict) else {}


async def assertion(http: aiohttp.ClientSession, config: Config, challenge: str) -> str:
    async def ask(form: dict[str, str]) -> str:
        form |= {"challstr": challenge}
        async with http.post(config["login_server"], data=form, allow_redirects=False) as response:
            response.raise_for_status()
            return (await response.text()).removeprefix("]")

    name = config["name"]
    try:
        # Any password passes for an unregistered name, so it is known by needing none.
        if re.search(rf",{to_id(name)},\d,", await ask({"act": "getassertion", "userid": to_id(name)})):
            raise SetupError(
                f"{name} is not a registered name. Correct `name`, or register it in Showdown's gear menu."
            )
        answer = json.loads(await ask({"name": name, "pass": config["password"]}))
        signed = str(answer.get("assertion") or "")
    except (aiohttp.ClientError, OSError, ValueError, AttributeError) as error:
        raise Disconnected(f"the login server gave no answer ({type(error).__name__})") from None
    if signed and not signed.startswith(";"):
        return signed
    reason = str(answer.get("actionerror") or signed.lstrip(";"))[:_LONGEST_REASON].rstrip(".")
    if answer.get("actionsuccess") is False or signed == ";" or "password" in reason.lower():
        raise SetupError(
            "The login server refused the name and password. "
            f"Set `name` to the bot's registered name, and {config.variable('password')} to its password."
        )
    if signed and not re.search(r"\b(later|again)\b", reason):
        raise SetupError(f"The login server refused {name}: {reason}. Check `name`, `server` and `login_server`.")
    raise Disconnected(f"the login server is refusing sign-ins for now ({reason or 'it gives no reason'})")
