"""Pokémon Showdown."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Sequence

from cachetools import LRUCache

from rollkeeper.runtime.service import race
from rollkeeper_adapters.kit import (
    PRIVATE_MESSAGES_CLOSED,
    Config,
    Disconnected,
    Ears,
    Finding,
    Limits,
    Notes,
    Piece,
    Platform,
    Post,
    Rate,
    Setting,
    SlowDown,
    To,
    Undeliverable,
)
from rollkeeper_adapters.kit.platform import MOVED_FROM
from rollkeeper_adapters.showdown import checks, markup, pictures, refusals
from rollkeeper_adapters.showdown.markup import LONGEST_LINE, room_id
from rollkeeper_adapters.showdown.protocol import ServerEvent, id_of
from rollkeeper_adapters.showdown.reader import ChatReader
from rollkeeper_adapters.showdown.session import GAP_SECONDS, Refused, ShowdownSession
from rollkeeper_adapters.showdown.teams import GroupChats

LARGEST_BOX = 8000
_INVITED = "showdown/room/"
_REJOIN_SECONDS = 30
_MUTED, _MUTED_SECONDS = "!", 5


class Showdown(Platform):
    title = "Pokémon Showdown"
    settings = (
        Setting("name", "The bot's registered name"),
        Setting("password", "Its password", secret=True),
        Setting("server", "The server's address", default="wss://sim3.psim.us/showdown/websocket", asked=True),
        Setting("login_server", "The login server's address", default="https://play.pokemonshowdown.com/api/login"),
        MOVED_FROM,
    )
    server_setting = "server"
    rooms_question = "Rooms, such as survivor"
    opening_private = "Type /unblockpms, and stay online under the name that you joined with."
    teams: GroupChats

    def __init__(self, config: Config, notes: Notes) -> None:
        super().__init__(config, notes)
        self.teams = GroupChats(notes, lambda: self.session)
        self._listed = {room_id(room): room for room in config.rooms}
        self._reader = ChatReader(self._listed, config.staff)
        self._session: ShowdownSession | None = None
        # By a post's key, so that one which had to wait goes on where it stopped.
        self._lines_sent: LRUCache[str, int] = LRUCache(1000)
        self._invitations: asyncio.Queue[str] = asyncio.Queue()

    @property
    def session(self) -> ShowdownSession:
        if not self._session:
            raise Disconnected("not connected")
        return self._session

    async def listen(self, ears: Ears) -> None:
        async with ShowdownSession(self.config, self._receive).opened() as session:
            await self._enter_rooms(session)
            await self.teams.rejoin(session)
            self._session = session
            try:
                ears.connected()
                hearing = self._reader.pass_on(session, ears)
                await race(session.ended.wait(), hearing, self._stay_in_rooms(session), session.keep_pulse())
            finally:
                self._session = None
        raise session.silenced or Disconnected("the connection ended")

    def limits(self, to: To) -> Limits:
        rates = [Rate("account", 1 / (self._session.gap if self._session else GAP_SECONDS))]
        if self._box_room(to):
            return Limits(size=LARGEST_BOX, rates=rates, buttons=25, button_bytes=200, picture_bytes=2**21)
        return Limits(size=LONGEST_LINE, rates=rates, line_breaks=False)

    def size(self, pieces: Sequence[Piece], to: To) -> int:
        return markup.length(markup.box(pieces) if self._box_room(to) else markup.line(pieces))

    async def send(self, post: Post) -> None:
        session, (kind, address) = self.session, post.to
        image = await asyncio.to_thread(pictures.image, post.picture) if post.picture else ""
        if kind == "account":
            await session.require_reachable(address)
        elif (room := room_id(address)) not in session.rooms or (kind == "team" and not self.teams.is_private(room)):
            raise Undeliverable("not_in_room")
        elif session.rooms.rank(room, session.me) == _MUTED:
            # A mute ends by itself, within an hour.
            raise SlowDown(_MUTED_SECONDS)
        home = self._box_room(post.to)
        # A plain line is easier on a busy room, and highlights the players whom it names.
        wants_box = image if post.picture else post.buttons or len(markup.lines(post.pieces)) > 1
        if home and wants_box and await self._send_box(session, post, home, image):
            return
        if post.picture:
            raise Undeliverable("no_pictures")
        await self._send_lines(session, post)

    async def _send_box(self, session: ShowdownSession, post: Post, home: str, image: str) -> bool:
        """Send an HTML box, and return whether it passed. A room's settings can forbid one even in private."""
        to = post.to.address if post.to.kind == "account" else ""
        # The client shows only the last box of a name.
        in_room = f"/adduhtml board{post.game}, " if image else "/addhtmlbox "
        box = markup.box(post.pieces, post.buttons, room=home, bot=session.me, in_room=not to) + image
        try:
            await session.say(home, f"/pminfobox {to}, " if to else in_room, box, to=to, refused="refused")
        except Refused:
            return False
        return True

    async def _send_lines(self, session: ShowdownSession, post: Post) -> None:
        to, room = (post.to.address, "") if post.to.kind == "account" else ("", room_id(post.to.address))
        for number, line in list(enumerate(markup.lines(post.pieces), 1))[self._lines_sent.get(post.key, 0) :]:
            await self._send_line(session, line, room, to)
            self._lines_sent[post.key] = number
        self._lines_sent.pop(post.key, None)

    async def _send_line(self, session: ShowdownSession, pieces: Sequence[Piece], room: str, to: str) -> None:
        objections: list[str] = []
        while True:
            line = refusals.line_avoiding(objections, pieces)
            try:
                return await session.say(room, to and f"/pm {to}, ", line, to=to, refused="cannot_speak")
            except Refused as refusal:
                if to and refusals.blames_recipient(refusal.words):
                    raise Undeliverable(PRIVATE_MESSAGES_CLOSED) from None
                objections.append(refusal.words)
                if refusals.line_avoiding(objections, pieces) != line:
                    continue
                await session.require_voice()
                if seconds := refusals.slow_chat_seconds(refusal.words):
                    raise SlowDown(seconds) from None
                raise

    def check(self) -> AsyncIterator[Finding]:
        return checks.findings(self.config)

    def _box_room(self, to: To) -> str:
        """Return a room whose bot rank lets a box be sent to this place, or ""."""
        if not (session := self._session) or to.kind == "team":
            return ""
        ranked = (room for room in session.rooms if session.rooms.rank(room, session.me) in "*#")
        if to.kind == "room":
            return next((room for room in ranked if room == room_id(to.address)), "")
        return next((room for room in ranked if to.address in session.rooms[room]), "")

    def _receive(self, session: ShowdownSession, event: ServerEvent) -> None:
        invites = event.kind == "pm" and event.text.startswith("/invite ")
        if invites and self._reader.is_staff(session, id_of(event.speaker)):
            self._invitations.put_nowait(room_id(event.text.removeprefix("/invite ")))
        self._reader.receive(session, event)

    async def _enter_rooms(self, session: ShowdownSession) -> None:
        for room in (*self._listed, *self.notes.under(_INVITED)):
            try:
                if room not in session.rooms:
                    await session.join(room)
            except SlowDown:
                return
            except Undeliverable:
                if self.notes.get(_INVITED + room):
                    await self.notes.put(_INVITED + room, "")

    async def _stay_in_rooms(self, session: ShowdownSession) -> None:
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_REJOIN_SECONDS):
                    room = await self._invitations.get()
                await self.notes.put(_INVITED + room, "invited")
            await self._enter_rooms(session)
