"""Delivering the referee's reply to whoever asked."""

import asyncio
import base64
import hashlib
from dataclasses import replace
from typing import Final

import msgspec

from rollkeeper.messages import spans
from rollkeeper.runtime.logs import log
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, STATUS_REFUSED, Reply
from rollkeeper.v1.message_pb2 import Message
from rollkeeper_adapters.kit.drafts import Letter
from rollkeeper_adapters.kit.link import describe
from rollkeeper_adapters.kit.message_sender import MessageSender, name_span
from rollkeeper_adapters.kit.notes import Notes
from rollkeeper_adapters.kit.platform import Heard
from rollkeeper_adapters.kit.posts import To

# A longer answer goes in private, so that `rules warband` cannot fill a room.
MOST_POSTS_IN_A_ROOM: Final = 4
# A reply that has to wait longer than this is stored, so that a crash does not lose it.
_STORED_AFTER_SECONDS: Final = 0.25
_LARGEST_STORED: Final = 45_000
_NOTES: Final = "kit/reply/"


class _Stored(msgspec.Struct):
    to: To
    message: bytes
    game: str
    reply_to: str
    asker: str


class Replies:
    def __init__(self, sender: MessageSender, notes: Notes) -> None:
        self._sender = sender
        self._drafter = sender.outbox.drafter
        self._notes = notes

    def resume(self) -> None:
        """Send the replies that the last run left waiting."""
        for name, note in self._notes.under(_NOTES).items():
            to, message, game, reply_to, asker = msgspec.structs.astuple(msgspec.json.decode(note, type=_Stored))
            letter = Letter(
                id=name, to=to, message=Message.FromString(message), game=game, reply_to=reply_to, asker=asker
            )
            self._sender.start(self._forget_once_sent(letter, self._sender.send(letter)))

    def send(self, heard: Heard, reply: Reply, room: str) -> None:
        """Deliver a reply. `room` is where to tell them if private messages do not reach them."""
        if room and reply.game and reply.status == STATUS_ACCEPTED:
            self._sender.spoke_in[heard.account, reply.game] = room
        name = "r" + base64.b32encode(hashlib.sha256(f"{heard.account} {heard.id}".encode()).digest()[:10]).decode()
        private = Letter(
            id=name, to=To("account", heard.account), message=reply.message, game=reply.game, asker=heard.account
        )
        if heard.take_reply:
            heard.take_reply(reply)
        elif reply.forgotten:
            farewell = self._answer(heard, private, "", direct=False) if heard.answer else self._sender.send(private)
            self._sender.start(self._notes.forget_after(heard.account, farewell))
        elif heard.answer:
            self._sender.start(self._answer(heard, private, room, direct=reply.direct))
        elif not reply.message.spans:
            return
        elif reply.private or heard.private:
            self._post(private, heard, room)
        else:
            self._in_room(private, heard, refused=reply.status == STATUS_REFUSED)

    def _in_room(self, private: Letter, heard: Heard, *, refused: bool) -> None:
        public = replace(private, to=To("room", heard.room), reply_to=heard.reply_to)
        if len(self._drafter.words(public)) > MOST_POSTS_IN_A_ROOM:
            self._post(private, heard, heard.room)
            pointer = spans([name_span(heard.name), ": that is long, so I am sending it to you in private."])
            public = replace(public, id=f"{public.id}+", message=Message(spans=pointer))
        elif refused:
            public = replace(
                public, message=Message(spans=spans([name_span(heard.name), ": ", [*public.message.spans]]))
            )
        self._post(public, heard, heard.room)

    def _post(self, letter: Letter, heard: Heard, room: str) -> None:
        if not self._notes.get(_NOTES + letter.id):
            self._sender.start(self._keep_until_sent(letter, self._sender.send(letter, name=heard.name, room=room)))

    async def _keep_until_sent(self, letter: Letter, sending: asyncio.Task[str]) -> None:
        _, unsent = await asyncio.wait([sending], timeout=_STORED_AFTER_SECONDS)
        if unsent and not letter.message.secret and letter.message.ByteSize() <= _LARGEST_STORED:
            stored = _Stored(letter.to, letter.message.SerializeToString(), letter.game, letter.reply_to, letter.asker)
            await self._notes.put(_NOTES + letter.id, msgspec.json.encode(stored).decode(), accounts=[letter.asker])
            await self._forget_once_sent(letter, sending)

    async def _forget_once_sent(self, letter: Letter, sending: asyncio.Task[str]) -> None:
        await sending
        await self._notes.put(_NOTES + letter.id, "")

    async def _answer(self, heard: Heard, letter: Letter, room: str, *, direct: bool) -> None:
        assert heard.answer
        shown = letter if letter.message.spans else replace(letter, message=Message(spans=spans("Done.")))
        try:
            drafts = self._drafter.words(shown)
            for draft in await self._drafter.with_board(shown, drafts) if shown.message.board else drafts:
                await heard.answer(self._drafter.post(shown, draft))
        except Exception as error:
            log.warning("cannot answer an interaction", cause=describe(error))
            direct = bool(letter.message.spans)
        if direct:
            self._post(letter, heard, room)
