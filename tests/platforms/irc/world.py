"""A real InspIRCd with Anope for each place. The bot connects through a tap, which can watch it and cut it off."""

import asyncio
import contextlib
import itertools
import math
import re
import secrets
import tempfile
import time
from pathlib import Path

from tests.platforms.irc import servers
from tests.platforms.world import Place, Seen, User, World
from tests.support.harness import until

BOT, ROOM = "Referee", "#games"
STYLED = re.compile(r"([\x02\x11\x16\x1d-\x1f])(.*?)(?:\1|\x0f|$)|[\x03\x04]([^\x03\x04\x0f]*)")


def split(text):
    """A line's sender, and its command and parameters."""
    source, middle, trailing = re.fullmatch(r"(?:@\S+ )?(?::(\S+) )?(.*?)(?: :(.*))?", text, re.DOTALL).groups()
    return (source or "").partition("!")[0], middle.split() + ([] if trailing is None else [trailing])


def seen(where, text):
    bare = re.sub(r"\x03\d{0,2}(,\d\d?)?|[\x00-\x1f]", "", text)
    live = re.findall(r"\x01[^\x01]*|\x07", text) + re.findall(r"^ *[!./]\w+|^>> |@\w\w+", bare)
    styled = [(match[2] or match[3] or "").replace("\u200b", "") for match in STYLED.finditer(text)]
    return Seen(where, bare.replace("\u200b", ""), live=live, styled=styled)


class Person(User):
    def __init__(self, nick):
        self.nick, self.account, self.team = nick, "", ""
        self.seen, self.lines = [], []
        self.accepts_invitations = True

    async def connect(self, port):
        reader, self._writer = await asyncio.open_connection("127.0.0.1", port)
        self._reading = asyncio.create_task(self._read(reader))
        self.write(f"CAP REQ :echo-message\r\nNICK {self.nick}\r\nUSER u{secrets.token_hex(3)} 0 * :Test")
        await self.do("CAP END", "001")

    async def register(self, password):
        await self.do(f"PRIVMSG NickServ :REGISTER {password}", "900")
        self.account = self.nick.lower()

    def write(self, line):
        self._writer.write(f"{line}\r\n".encode())

    async def do(self, line, answer=None):
        """Waits for a numeric, or else for the server to repeat the command."""
        start, nick = len(self.lines), self.nick
        self.write(line)
        wanted = (lambda who, words: words[0] == answer) if answer else (lambda who, words: (who, words[0]) == mine)
        mine = (nick, line.split()[0])
        return await until(lambda: next((words for who, words in self.lines[start:] if wanted(who, words)), None))

    async def say(self, text):
        await self._tell(ROOM, text)

    async def whisper(self, text):
        await self._tell(BOT, text)

    async def say_to_team(self, text):
        await self._tell(await until(lambda: self.team), text)

    async def rename(self, name):
        await self.do(f"NICK {nick_for(name)}")

    async def close_private(self):
        await self.do(f"MODE {self.nick} +g")

    async def close(self):
        self._reading.cancel()
        self._writer.close()

    async def _tell(self, target, text):
        for line in filter(None, re.split(r"[\r\n]+", text.replace("\0", ""))):
            await self.do(f"PRIVMSG {target} :" + re.sub(r"^/me (.*)", "\x01ACTION \\1\x01", line))

    async def _read(self, reader):
        while data := await reader.readline():
            who, words = split(data.decode(errors="replace").rstrip("\r\n"))
            self.lines.append((who, words))
            match words:
                case ["PING", token]:
                    self.write(f"PONG :{token}")
                case ["NICK", nick] if who == self.nick:
                    self.nick = nick
                case ["INVITE", _, channel] if self.accepts_invitations:
                    self.write(f"JOIN {channel}")
                case ["JOIN", channel] if who == self.nick and channel != ROOM:
                    self.team = channel
                case ["PRIVMSG" | "NOTICE", target, text] if who.startswith(BOT):
                    self.seen.append(seen("room" if target == ROOM else "team" if "#" in target else "private", text))


def nick_for(name):
    return re.sub(r"[^\w\[\]\\`^{|}-]", "", name, flags=re.ASCII).lstrip("0123456789-")[:30]


class Channel(Place):
    def __init__(self, stack, folder, people_port, bot_port, tls_port):
        self._stack, self._people_port, self._bot_port = stack, people_port, bot_port
        self._over_tls = {"port": str(tls_port), "tls": "yes", "certificate": str(folder / "certificate.pem")}
        self._numbers = itertools.count(1)
        # Whether each of the bot's connections has been told who is in the room.
        self._taps = {}
        self._throttled_until = 0
        # While it is clear, nothing reaches the bot, and neither end is told.
        self.reachable = asyncio.Event()
        self.reachable.set()
        # As Solanum does, the tap lets a bot with no voice write to only so many nicks.
        self.most_targets = math.inf
        self._targets, self._is_voiced = set(), False
        self.breaches = []
        self.secrets = {"password": secrets.token_hex(8)}

    async def open(self, accounts, tls, lines_per_second):
        tap = await asyncio.start_server(self._tap, "127.0.0.1", 0)
        self._stack.callback(tap.close)
        self._stack.push_async_callback(self.cut_bot_off)
        port = str(tap.sockets[0].getsockname()[1])
        self.settings = {"rooms": [ROOM], "server": "127.0.0.1", "port": port, "tls": "no", "account": BOT}
        self.settings |= self._over_tls if tls else {}
        self.settings |= {"lines_per_second": str(lines_per_second)} if lines_per_second != 1 else {}
        if accounts:
            bot = await self.guest(BOT, joins=False)
            await bot.register(self.secrets["password"])
            await bot.do("QUIT", "ERROR")
            self.founder = await self.guest("Founder")
            # Whoever joins is sent the channel's last lines.
            await self.founder.do(f"MODE {ROOM} +H 50:1h")

    async def guest(self, nick, *, joins=True):
        """Someone with no account."""
        person = Person(nick)
        await person.connect(self._people_port)
        self._stack.push_async_callback(person.close)
        if joins:
            await self._enter(person)
        return person

    async def user(self, name, *, staff=False):
        person = await self.guest(f"Account{next(self._numbers)}", joins=False)
        await person.register(secrets.token_hex(8))
        await person.rename(name)
        await self._enter(person)
        if staff:
            await self.founder.do(f"MODE {ROOM} +o {person.nick}")
        return person

    async def bot_is_listening(self):
        return any(self._taps.values())

    async def cut_bot_off(self):
        for writer in list(self._taps):
            self._taps[writer] = False
            writer.transport.abort()

    async def throttle_bot(self, seconds):
        """InspIRCd would delay or disconnect, so the tap refuses as servers with a limit on targets do."""
        self._throttled_until = time.monotonic() + seconds

    def _refusal(self, target):
        """The numeric, if the tap refuses a message to it."""
        if time.monotonic() < self._throttled_until:
            return 439
        if target.startswith("#") or self._is_voiced:
            return None
        if len(self._targets | {target}) > self.most_targets:
            return 707
        self._targets.add(target)
        return None

    async def _enter(self, person):
        await person.do(f"JOIN {ROOM}")
        await person.do("PING replayed", "PONG")
        person.seen.clear()

    async def _tap(self, from_bot, to_bot):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self._bot_port)
        self._taps[to_bot] = False
        said = []

        def sent(data, words):
            if len(data) > 512:
                self.breaches.append(f"A line of {len(data)} bytes")
            if words[0] == "PRIVMSG":
                said.append(words[-1])

        def received(data, words, who):
            if words[0] == "315" and words[2] == ROOM:
                self._taps[to_bot] = True
            self._is_voiced |= words == ["MODE", ROOM, "+v", BOT]
            if words[0] == "ERROR":
                self.breaches.append(words[-1])
            if words[0] == "PRIVMSG" and who.startswith(BOT) and b"batch=" not in data and words[-1] not in said:
                self.breaches.append("A line was cut short")

        async def pump(reader, writer):
            with contextlib.closing(writer), contextlib.suppress(OSError):
                while data := await reader.readline():
                    who, words = split(data.decode(errors="replace").rstrip("\r\n"))
                    await self.reachable.wait()
                    if reader is from_bot and words[0] == "PRIVMSG" and (numeric := self._refusal(words[1])):
                        to_bot.write(f":irc.test {numeric} {BOT} {words[1]} :Too fast\r\n".encode())
                        continue
                    sent(data, words) if reader is from_bot else received(data, words, who)
                    writer.write(data)

        try:
            await asyncio.gather(pump(from_bot, to_server), pump(from_server, to_bot))
        finally:
            del self._taps[to_bot]


class Irc(World):
    team_channels = throttles = True

    def __init__(self, root, folder):
        self._root, self._folder = root, folder

    @contextlib.asynccontextmanager
    async def place(self, *, accounts=True, tls=False, lines_per_second=20):
        """With `tls`, the bot goes straight to the server, past the tap. The server's rate is the bot's."""
        folder = Path(tempfile.mkdtemp(prefix="irc-", dir=self._folder))
        async with contextlib.AsyncExitStack() as stack:
            network = servers.network(self._root, folder, accounts=accounts, lines_per_second=lines_per_second)
            ports = await stack.enter_async_context(network)
            place = Channel(stack, folder, *ports)
            await place.open(accounts, tls, lines_per_second)
            yield place


@contextlib.asynccontextmanager
async def world(folder):
    folder.mkdir(parents=True, exist_ok=True)
    yield Irc(await servers.install(), folder)
