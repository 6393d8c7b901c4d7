"""IRC, on a network with accounts."""

import asyncio
import contextlib
import re
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from functools import partial

from cachetools import LRUCache

from rollkeeper.v1.gateway_pb2 import Mention
from rollkeeper_adapters.irc import checks, markup
from rollkeeper_adapters.irc.client import IrcMessage
from rollkeeper_adapters.irc.roster import account_of, lower
from rollkeeper_adapters.irc.session import BURST, IrcSession, quietly
from rollkeeper_adapters.irc.teams import SecretChannels
from rollkeeper_adapters.kit import (
    PRIVATE_MESSAGES_CLOSED,
    Config,
    Disconnected,
    Ears,
    Finding,
    Heard,
    Limits,
    Notes,
    Piece,
    Platform,
    Post,
    Rate,
    Setting,
    To,
    Undeliverable,
)
from rollkeeper_adapters.kit.platform import MOVED_FROM, positive_number
from rollkeeper_adapters.strangers import Strangers

# The server puts the bot's nick, user and host before a line, and may change any of them.
_FRAME = len(f":{'n' * 32}!{'u' * 11}@{'h' * 64} PRIVMSG  :\r\n")
_STAFF = {"op", "admin", "owner"}
_INVITED = "irc/room/"
_UPKEEP_SECONDS = 30
_NO_ACCOUNT = "To play, you need an account: /msg NickServ HELP REGISTER. If you have one: /msg NickServ HELP IDENTIFY"


class Irc(Platform):
    title = "IRC"
    settings = (
        Setting("server", "The network's address, such as irc.example.org"),
        Setting("account", "The bot's NickServ account"),
        Setting("password", "That account's password", secret=True),
        Setting("nick", "The bot's nick, if it is not the account's name", default=""),
        Setting("port", "The server's port", default="6697"),
        Setting("tls", "Whether that port has TLS", default="yes"),
        Setting("certificate", "The network's certificate file, if it signs its own", default=""),
        Setting("lines_per_second", "How fast the network lets the bot send", default="1"),
        MOVED_FROM,
    )
    server_setting = "server"
    rooms_question = "Channels, such as #games"
    opening_private = "Sign in to NickServ, and let me message you: /mode YOURNICK -g, or /accept me by my nick."
    teams: SecretChannels

    def __init__(self, config: Config, notes: Notes) -> None:
        super().__init__(config, notes)
        self.teams = SecretChannels(notes, lambda: self.session, self.find)
        self._nick = config["nick"] or config["account"]
        self._session: IrcSession | None = None
        self._last_nicks: LRUCache[str, str] = LRUCache(10_000)
        self._strangers = Strangers()
        self._chores: asyncio.Queue[Callable[[], Awaitable[object]]] = asyncio.Queue()

    @property
    def session(self) -> IrcSession:
        if not self._session:
            raise Disconnected("not connected")
        return self._session

    async def listen(self, ears: Ears) -> None:
        async with IrcSession(self.config, self._nick, partial(self._receive, ears)).opened() as session:
            await self._enter_rooms(session)
            await self.teams.rejoin(session)
            self._session = session
            tasks = [asyncio.create_task(each) for each in (self._keep_up(session), quietly(session.keep_pulse()))]
            for task in tasks:
                task.add_done_callback(lambda _: session.ended.set())
            try:
                ears.connected()
                ears.caught_up(ears.now())
                await session.ended.wait()
            finally:
                self._session = None
                for task in tasks:
                    task.cancel()
        raise Disconnected("the connection ended")

    def limits(self, to: To) -> Limits:
        rate = Rate("connection", positive_number(self.config, "lines_per_second", 100), BURST)
        return Limits(size=512 - _FRAME - max(32, len(to.address.encode())), rates=[rate], line_breaks=False)

    def size(self, pieces: Sequence[Piece], to: To) -> int:
        return len(markup.line(pieces).encode(errors="replace"))

    async def send(self, post: Post) -> None:
        session, text, (kind, address) = self.session, markup.line(post.pieces), post.to
        if kind == "account":
            async with session.turn(1 if session.roster.nicks_of(address) else 2):
                if not (nick := await self.find(address)):
                    raise Undeliverable(PRIVATE_MESSAGES_CLOSED)
                await session.say(nick, text, PRIVATE_MESSAGES_CLOSED)
            return
        async with session.turn():
            if not session.roster.is_in(address) or (kind == "team" and not self.teams.is_private(address)):
                raise Undeliverable("not_in_room")
            await session.say(address, text, "cannot_speak")

    def check(self) -> AsyncIterator[Finding]:
        return checks.findings(self.config, self._nick)

    async def find(self, account: str) -> str:
        """Return the nick that is signed in to the account at this moment, or "". Call it during a turn."""
        last = self._last_nicks.get(account, account)
        if nicks := self.session.roster.nicks_of(account):
            return last if last in nicks else nicks[0]
        # Outside the bot's channels a nick changes hands unannounced.
        return next((nick for nick, holder in (await self.session.who(last)).items() if holder == account), "")

    async def _enter_rooms(self, session: IrcSession) -> None:
        for room in (*self.config.rooms, *self.notes.under(_INVITED)):
            if not session.roster.is_in(room) and " " not in room:
                await session.join(room)

    async def _keep_up(self, session: IrcSession) -> None:
        """Run queued jobs. Between them, notice a dead connection, and recover lost rooms and the bot's nick."""
        while not session.ended.is_set():
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_UPKEEP_SECONDS):
                    chore = await self._chores.get()
                await quietly(chore())
                continue
            await quietly(self._recover(session))

    async def _recover(self, session: IrcSession) -> None:
        async with session.turn():
            await session.ask("PING", "alive", until=lambda line: line.command == "PONG")
        if not session.roster.is_me(self._nick):
            await session.do("NICK", self._nick)
        await self._enter_rooms(session)

    def _receive(self, ears: Ears, session: IrcSession, line: IrcMessage) -> None:
        roster = session.roster
        match line.command, line.params:
            case "PRIVMSG", [target, text] if "!" in line.source and not roster.is_me(line.nick):
                # A channel with history replays it, with its old times, to whoever joins.
                fresh = roster.is_in(target) and line.tags.get("time", "~") >= roster.joined[roster.fold(target)]
                if (fresh or roster.is_me(target)) and not {"batch", "bot", "draft/bot"} & line.tags.keys():
                    self._hear(ears, session, line, markup.plain(text))
            case "INVITE", [_, channel] if self._is_staff(session, line) or self._listed(session, channel):
                self._chores.put_nowait(partial(self._accept, session, channel))
            case "KICK", [channel, nick, *_] if roster.is_me(nick) and self.notes.get(_INVITED + lower(channel)):
                self._chores.put_nowait(partial(self.notes.put, _INVITED + lower(channel), ""))
        if self._session:
            ears.caught_up(ears.now() - session.pulse.age())

    async def _accept(self, session: IrcSession, channel: str) -> None:
        joined = not session.roster.is_in(channel) and (await session.join(channel)).command == "JOIN"
        if joined and not self._listed(session, channel):
            await self.notes.put(_INVITED + lower(channel), "invited")

    def _hear(self, ears: Ears, session: IrcSession, line: IrcMessage, text: str) -> None:
        if action := re.fullmatch(r"\x01ACTION (.*?)\x01?", text):
            text = f"/me {action[1]}"
        account, private = account_of(line.tags.get("account", "")), session.roster.is_me(line.params[0])
        if text.startswith("\x01") or account == session.account:
            return
        if not account:
            if self._strangers.should_tell(line.source.partition("!")[2], text, private=private):
                self._chores.put_nowait(partial(self._tell_stranger, session, line.nick))
            return
        self._last_nicks[account] = line.nick
        named = {word: session.roster.member(word[1:]) for word in re.findall(r"(?<!\S)@[^\s,.:;!?]+", text)[:20]}
        heard = Heard(
            id=line.tags.get("msgid") or uuid.uuid4().hex,
            minted=not line.tags.get("msgid"),
            account=account,
            name=line.nick,
            text=text,
            room="" if private else self._listed(session, line.params[0]) or lower(line.params[0]),
            private=private,
            at=ears.now() - session.pulse.age(),
            mentions=[Mention(text=word, account=m.account, name=m.nick) for word, m in named.items() if m.account],
            staff=self._is_staff(session, line),
            roles=sorted(self._ranks(session, line)),
        )
        ears.hear(heard)

    async def _tell_stranger(self, session: IrcSession, nick: str) -> None:
        async with session.turn():
            await session.say(nick, _NO_ACCOUNT, PRIVATE_MESSAGES_CLOSED, "NOTICE")

    def _listed(self, session: IrcSession, channel: str) -> str:
        """Return the channel as the settings spell it, or "" if they lack it."""
        fold = session.roster.fold
        return next((room for room in self.config.rooms if fold(room) == fold(channel)), "")

    def _ranks(self, session: IrcSession, line: IrcMessage) -> set[str]:
        return session.roster.member(line.nick).ranks(map(session.roster.fold, self.config.rooms))

    def _is_staff(self, session: IrcSession, line: IrcMessage) -> bool:
        named = account_of(line.tags.get("account", "")) in map(lower, self.config.staff)
        return named or bool(self._ranks(session, line) & _STAFF)
