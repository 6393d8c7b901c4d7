"""Sending a letter, and telling a player in the room if they cannot be reached in private."""

import asyncio
from collections.abc import Coroutine
from typing import Any, Final

from cachetools import LRUCache, TTLCache

from rollkeeper.messages import Words, spans
from rollkeeper.v1.message_pb2 import PRIORITY_RESULT, Message, Player, Span
from rollkeeper_adapters.kit.drafts import Letter
from rollkeeper_adapters.kit.outbox import Outbox
from rollkeeper_adapters.kit.platform import PRIVATE_MESSAGES_CLOSED, Platform
from rollkeeper_adapters.kit.posts import To

TOLD_AGAIN_SECONDS: Final = 600


def name_span(name: str) -> Span:
    return Span(player=Player(name=name))


class MessageSender:
    def __init__(self, outbox: Outbox, tasks: asyncio.TaskGroup, platform: Platform) -> None:
        self.outbox = outbox
        self._tasks = tasks
        self._platform = platform
        self._told: TTLCache[tuple[str, str, str], bool] = TTLCache(10_000, TOLD_AGAIN_SECONDS)
        # By account and game. A shared game can be in several of this adapter's rooms.
        self.spoke_in: LRUCache[tuple[str, str], str] = LRUCache(10_000)
        self._last_private: LRUCache[str, tuple[str, str, str, str]] = LRUCache(10_000)

    def send(self, letter: Letter, *, name: str = "", room: str = "") -> asyncio.Task[str]:
        """Queue a letter at once. The task's result is the reason if it is undeliverable, or else ""."""
        if letter.to.kind == "account" and room:
            self._last_private[letter.to.address] = (letter.id, letter.game, name, room)
        return self._tasks.create_task(self._follow(letter, self.outbox.put(letter), name, room))

    def start(self, work: Coroutine[Any, Any, object]) -> None:
        self._tasks.create_task(work)

    def turned_away(self, account: str) -> None:
        if last := self._last_private.get(account):
            self.start(self._tell_in_room(account, *last))

    async def _follow(self, letter: Letter, outcome: asyncio.Future[str], name: str, room: str) -> str:
        if (reason := await outcome) == PRIVATE_MESSAGES_CLOSED:
            await self._tell_in_room(letter.to.address, letter.id, letter.game, name, room)
        return reason

    async def _tell_in_room(self, account: str, letter_id: str, game: str, name: str, room: str) -> None:
        room = self.spoke_in.get((account, game), room)
        if room and (occasion := (account, room, game)) not in self._told:
            self._told[occasion] = True
            cure = self._platform.opening_private
            words: Words = [name_span(name or "A player"), f", my private messages do not reach you. {cure}"]
            message = Message(spans=spans(words), priority=PRIORITY_RESULT)
            await self.outbox.put(Letter(id=f"{letter_id} closed", to=To("room", room), message=message))
