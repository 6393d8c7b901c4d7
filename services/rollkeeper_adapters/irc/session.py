"""One connection: signing in, and asking the server one thing at a time within its flood limit."""

import asyncio
import contextlib
import secrets
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Self

from rollkeeper.runtime.logs import log
from rollkeeper_adapters.irc.client import IrcClient, IrcMessage, parse
from rollkeeper_adapters.irc.roster import Roster, account_of
from rollkeeper_adapters.kit import Config, Disconnected, SetupError, SlowDown, Undeliverable
from rollkeeper_adapters.kit.platform import positive_number
from rollkeeper_adapters.pulse import QUIET_SECONDS, Pulse

BURST = 4
PATIENCE_SECONDS = 15
# How many lines InspIRCd counts each of these as.
_WEIGHTS = {"JOIN": 2, "INVITE": 4, "NICK": 5, "PART": 5}
_TOO_MANY_TARGETS = "707"
_TOO_FAST = ("263", "439", _TOO_MANY_TARGETS)


class Untrusted(Disconnected):
    """The server's certificate did not pass."""


class IrcSession:
    def __init__(
        self, config: Config, nick: str, listener: Callable[["IrcSession", IrcMessage], None] | None = None
    ) -> None:
        self.config = config
        self.roster = Roster()
        self.account = ""
        # The bot's nick!user@host, once it has joined a channel.
        self.mask = ""
        self.ended = asyncio.Event()
        self._nick = nick
        self._listener = listener
        self._client = IrcClient(nick, config["account"], config["password"])
        self._gap = 1 / positive_number(config, "lines_per_second", 100)
        self._rested_at = self._stalled_until = 0.0
        self._turn = asyncio.Lock()
        # Slower than the rate, so that whoever has the turn still gets to send.
        self.pulse = Pulse(max(QUIET_SECONDS, 1.5 * self._gap))
        self._answers: asyncio.Queue[IrcMessage | None] | None = None

    @contextlib.asynccontextmanager
    async def opened(self) -> AsyncIterator[Self]:
        try:
            await self._sign_in()
            reading = asyncio.create_task(self._read())
            try:
                yield self
            finally:
                reading.cancel()
                await asyncio.wait([reading])
            if not reading.cancelled():
                reading.result()
        finally:
            if self._client.connection:
                await self._client.connection.disconnect()

    @contextlib.asynccontextmanager
    async def turn(self, lines: int = 1) -> AsyncIterator[None]:
        """Wait until this many lines can be sent at once, and hold the turn. Look a nick up only after that wait."""
        async with self._turn:
            # A ping may be sent meanwhile.
            while (wait := self._rested_at + (lines - BURST) * self._gap - time.monotonic()) > 0:  # noqa: ASYNC110
                await asyncio.sleep(wait)
            yield

    async def keep_pulse(self) -> None:
        """Keep pinging, out of turn, since a turn can take longer than an outage."""
        await self.pulse.keep(lambda: self._write("PING", "pulse"))

    def voice_cure(self, room: str) -> str:
        return f"As an op, give it a voice: /msg ChanServ FLAGS {room} {self.account} +V"

    async def ask(self, *words: str, until: Callable[[IrcMessage], bool]) -> list[IrcMessage]:
        """Send a command during a turn, and return the lines up to its answer, a refusal, or a PONG after silence."""
        answers: asyncio.Queue[IrcMessage | None] = asyncio.Queue()
        self._answers = answers
        came: list[IrcMessage] = []
        fence = secrets.token_hex(4)
        try:
            for asked in (words, ("PING", fence)):
                await self._write(*asked)
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(PATIENCE_SECONDS + max(0, self._stalled_until - time.monotonic())):
                        while line := await answers.get():
                            came.append(line)
                            if until(line) or self._refuses(line, words) or fence in line.params:
                                return came
        finally:
            self._answers = None
        self.ended.set()
        raise Disconnected("the server does not answer")

    async def do(self, *words: str) -> IrcMessage:
        """Send a command that the server echoes when it is done, and return the echo or the refusal."""
        async with self.turn():
            return (await self.ask(*words, until=lambda line: self.echoes(line, words[0])))[-1]

    def echoes(self, line: IrcMessage, command: str) -> bool:
        return line.command == command and (command == "NICK" or self.roster.is_me(line.nick))

    async def say(self, target: str, text: str, refused: str, command: str = "PRIVMSG") -> None:
        """Send a message, during a turn."""
        answer = (await self.ask(command, target, text, until=lambda line: self.echoes(line, command)))[-1]
        if answer.command == _TOO_MANY_TARGETS:
            log.warning("the network limits how many people the bot writes to", cure=self.voice_cure("CHANNEL"))
        if answer.command in _TOO_FAST:
            raise SlowDown(10)
        if answer.command != command:
            raise Undeliverable(refused)

    async def join(self, channel: str) -> IrcMessage:
        """Join a channel, and return the server's answer, which is a JOIN if it worked."""
        async with self.turn(3):
            answer = (await self.ask("JOIN", channel, until=lambda line: self.echoes(line, "JOIN")))[-1]
            if answer.command == "JOIN":
                self.mask = answer.source
                await self.who(channel)
            return answer

    async def who(self, mask: str) -> dict[str, str]:
        """Return the accounts by nick for a mask, during a turn."""
        came = await self.ask("WHO", mask, "%na", until=lambda line: line.command == "315")
        # InspIRCd charges for each person listed, and answers nothing until that is paid. Others do not.
        self._stalled_until = time.monotonic() + len(came) / 5
        self._rested_at += min(len(came) / 5, 10) * self._gap
        return {line.param(1): account_of(line.param(2)) for line in came if line.command == "354"}

    def _refuses(self, line: IrcMessage, words: tuple[str, ...]) -> bool:
        is_error = line.command in ("FAIL", "263", "716", "707") or line.command[0] in "459"
        # An error names the command or its target, and never one of a message's words.
        subjects = words[:2] if words[0] in ("PRIVMSG", "NOTICE") else words
        return is_error and not {*map(self.roster.fold, subjects)}.isdisjoint(map(self.roster.fold, line.params[:-1]))

    async def _write(self, *words: str) -> None:
        if self.ended.is_set():
            raise Disconnected("the connection ended")
        self._rested_at = max(self._rested_at, time.monotonic()) + self._gap * _WEIGHTS.get(words[0], 1)
        await self._client.rawmsg(*words)

    async def _next(self) -> IrcMessage:
        data = await self._client.connection.recv()
        if not data.endswith(b"\n"):
            raise Disconnected("the server closed the connection")
        line = parse(data) if data.strip() else IrcMessage("", (), "", {})
        if line.command == "PING":
            await self._write("PONG", *line.params)
        self.pulse.beat()
        self.roster.follow(line)
        return line

    async def _read(self) -> None:
        try:
            with contextlib.suppress(OSError, Disconnected):
                while True:
                    line = await self._next()
                    if self._answers and line.command:
                        self._answers.put_nowait(line)
                    if self._listener:
                        self._listener(self, line)
        finally:
            self.ended.set()
            if self._answers:
                self._answers.put_nowait(None)

    async def _sign_in(self) -> None:
        config = self.config
        trust, port = trusted(config), int(positive_number(config, "port", 65_535))
        try:
            async with asyncio.timeout(4 * PATIENCE_SECONDS):
                await self._client.connect(config["server"], port, trust=trust)
                while (line := await self._next()).command not in ("376", "422"):
                    await self._register(line)
        except ssl.SSLCertVerificationError as error:
            raise Untrusted(f"its certificate is not trusted ({error.verify_message.rstrip('.')})") from None
        except ssl.SSLError as error:
            raise Disconnected(f"TLS failed ({error.reason})") from None
        except OSError as error:
            raise Disconnected(error.strerror or "the server does not answer") from None
        self._check_network()
        # Signing in took as many lines as a burst.
        self._rested_at = time.monotonic() + (BURST - 1) * self._gap

    async def _register(self, line: IrcMessage) -> None:
        match line.command:
            case "433" | "437":
                await self._client.rawmsg("NICK", f"{self._nick[:12]}{secrets.randbelow(1000)}")
            case "432":
                raise SetupError(
                    f"The server does not allow the bot's nick. Set `nick` in [adapters.{self.config.name}]."
                )
            case "900":
                self.account = account_of(line.param(2))
            case "902" | "904" | "905":
                raise SetupError(
                    f"The network refused the account and password. Set `account` to the bot's NickServ account, "
                    f"and {self.config.variable('password')} to its password."
                )
            case "ERROR":
                raise Disconnected("the server refused the connection")
            case _:
                await self._client.negotiate(line)

    def _check_network(self) -> None:
        lacks = self._client.lacks() + ([] if "WHOX" in self.roster.supports else ["WHOX"])
        if lacks == ["sasl"]:  # Servers withdraw it while their services are away.
            raise Disconnected("the network has no accounts just now: its services (NickServ) are not linked")
        if lacks:
            cause = "has no accounts" if "account-tag" in lacks else "cannot keep the bot told about accounts"
            raise SetupError(
                f"This network {cause} (it lacks {', '.join(lacks)}), so anyone could take a player's nick and seat. "
                "Use a network with NickServ and IRCv3, or ask its operators to add them."
            )
        if not self.account:
            raise Disconnected("the server ended the sign-in early")


async def quietly(step: Awaitable[object]) -> None:
    """Await a step that is not worth a second try, ignoring the platform's failures."""
    with contextlib.suppress(Disconnected, SlowDown, Undeliverable):
        await step


def trusted(config: Config) -> ssl.SSLContext | None:
    """Return the TLS context with the certificates to accept, or None if TLS is off."""
    if config["tls"].lower() in ("no", "false"):
        return None
    if config["tls"].lower() not in ("yes", "true"):
        raise SetupError('`tls` is neither yes nor no. Set it to "yes", unless the server has no TLS.')
    file = config["certificate"]
    try:
        return ssl.create_default_context(cafile=Path(file).expanduser() if file else None)
    except OSError:
        raise SetupError(
            f"No certificate can be read from {file}. Set `certificate` to the full path of the network's PEM file."
        ) from None
