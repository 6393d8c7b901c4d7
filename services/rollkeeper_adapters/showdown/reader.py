"""Turning chat lines into what the kit hears. Only a registered name is an account."""

import asyncio
import contextlib
import hashlib
import html
import re
import time
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import replace
from urllib.parse import unquote

from cachetools import LRUCache, TTLCache

from rollkeeper.durations import SECOND
from rollkeeper.v1.gateway_pb2 import Mention
from rollkeeper_adapters.kit import Ears, Heard, Piece, SlowDown, Undeliverable
from rollkeeper_adapters.kit.platform import retry_after_slow_down
from rollkeeper_adapters.showdown import markup
from rollkeeper_adapters.showdown.markup import to_id
from rollkeeper_adapters.showdown.protocol import ServerEvent, id_of
from rollkeeper_adapters.showdown.session import ShowdownSession
from rollkeeper_adapters.strangers import Strangers

_ROLES = {"+": "voice", "%": "driver", "@": "mod", "★": "host", "#": "owner", "&": "admin", "~": "admin"}
_STAFF = set("%@★#&~")
_NO_ACCOUNT = "anyone could take your name, so to play you must register it: open the gear menu and choose Register."


class ChatReader:
    def __init__(self, listed: Mapping[str, str], staff: Iterable[str]) -> None:
        # The rooms as the settings spell them, by their ids.
        self._listed = listed
        self._staff = set(map(to_id, staff))
        self._registered: LRUCache[str, bool] = LRUCache(50_000)
        self._unregistered: TTLCache[str, bool] = TTLCache(10_000, ttl=30)
        self._repeats: LRUCache[ServerEvent, int] = LRUCache(1000)
        self._strangers = Strangers()
        # Each event, with when it may have been sent and what it says to the referee.
        self._waiting: asyncio.Queue[tuple[float, ServerEvent, Heard | None]] = asyncio.Queue()

    def receive(self, session: ShowdownSession, event: ServerEvent) -> None:
        self._waiting.put_nowait((time.monotonic() - session.pulse.age() / SECOND, event, self._read(session, event)))

    def _read(self, session: ShowdownSession, event: ServerEvent) -> Heard | None:
        if event.kind in ("j", "n"):
            self._unregistered.pop(id_of(event.fields[0]), None)
        account = id_of(event.speaker)
        if account in ("", session.me) or event.speaker.startswith("*"):
            return None
        text, private = event.text, event.kind == "pm"
        pressed, room = "", "" if private else event.room
        if private and text.startswith("/botmsg "):
            data, _, claimed = text.removeprefix("/botmsg ").partition(" ")
            pressed, room = unquote(data), claimed if account in session.rooms.get(claimed, ()) else ""
        # Whatever else starts with one slash is the server's own, such as a box or a challenge.
        if text.startswith("/") and not (pressed or text.lower().startswith(("/me ", "//"))):
            return None
        ranks = {session.rooms.rank(listed, account) for listed in self._listed}
        named = {word: to_id(word) for word in re.findall(r"(?<!\S)@\w+", text)}
        present = {word: user for word, user in named.items() if any(user in each for each in session.rooms.values())}
        return Heard(
            id=self._mint(event),
            minted=True,
            account=account,
            name=event.speaker[1:],
            text="" if pressed else re.sub("^//", "/", text),
            pressed=pressed,
            room=self._listed.get(room, room),
            private=private,
            mentions=[Mention(text=word, account=user, name=word[1:]) for word, user in present.items()],
            staff=self.is_staff(session, account),
            roles=sorted(_ROLES[rank] for rank in ranks & _ROLES.keys()),
        )

    def is_staff(self, session: ShowdownSession, account: str) -> bool:
        return account in self._staff or any(session.rooms.rank(room, account) in _STAFF for room in self._listed)

    async def pass_on(self, session: ShowdownSession, ears: Ears) -> None:
        """Pass lines to the kit in order, so one waits while the server is asked about a newcomer before it."""
        while True:
            sent, event, heard = await self._waiting.get()
            # No deadline must pass while a line that came in time is waiting here, or on a dead connection.
            at = ears.now() - round((time.monotonic() - sent) * SECOND)
            ears.caught_up(at)
            if not heard:
                continue
            if event.speaker[0] in _ROLES:  # Only registered names hold ranks.
                self._registered[heard.account] = True
            # Asking uses up the bot's rate, so nobody is looked up for small talk.
            matters = heard.private or event.room.startswith("groupchat-") or not heard.text[:1].isalnum()
            if matters and heard.account not in self._registered and heard.account not in self._unregistered:
                await self._look_up(session, heard.account)
            if self._registered.get(heard.account):
                ears.hear(replace(heard, at=at))
            elif heard.account in self._unregistered:
                await self._tell_stranger(session, event, heard)

    def _mint(self, event: ServerEvent) -> str:
        if event.kind != "c:":
            return uuid.uuid4().hex
        # The time is in whole seconds, in which the same words can be said twice.
        self._repeats[event] = self._repeats.get(event, 0) + 1
        return hashlib.sha256(repr((*event, self._repeats[event])).encode()).hexdigest()[:32]

    async def _look_up(self, session: ShowdownSession, account: str) -> None:
        with contextlib.suppress(Undeliverable):
            answer = await retry_after_slow_down(lambda: session.whois(account))
            # After a change of name, the answer is about the new one.
            shown = re.search(r"</small>(.*?)</strong>", answer)
            if shown and to_id(html.unescape(shown[1])) == account:
                (self._unregistered if "<br />(Unregistered)" in answer else self._registered)[account] = True

    async def _tell_stranger(self, session: ShowdownSession, event: ServerEvent, heard: Heard) -> None:
        """Tell someone to register, in the room, since an unregistered name cannot be sent private messages."""
        if self._strangers.should_tell(heard.account, heard.text, private=heard.private):
            text = markup.line([Piece("name", heard.name), Piece("text", f", {_NO_ACCOUNT}")])
            room, to = ("", heard.account) if heard.private else (event.room, "")
            with contextlib.suppress(SlowDown, Undeliverable):
                await session.say(room, to and f"/pm {to}, ", text, to=to, refused="cannot_speak")
