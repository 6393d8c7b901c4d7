"""Reading the adapter's feed into its outbox."""

import asyncio
import contextlib
from collections.abc import Awaitable
from dataclasses import replace
from typing import Final

from rollkeeper.client import Client
from rollkeeper.v1.gateway_pb2 import Delivery
from rollkeeper.v1.message_pb2 import PRIORITY_PROMPT
from rollkeeper_adapters.kit.drafts import Letter
from rollkeeper_adapters.kit.feed_cursor import FeedCursor, letter_id
from rollkeeper_adapters.kit.link import Link
from rollkeeper_adapters.kit.message_sender import MessageSender
from rollkeeper_adapters.kit.notes import Notes
from rollkeeper_adapters.kit.posts import To
from rollkeeper_adapters.kit.teams import TeamRelay

# With the feed's batch on top, the cursor still fits a note, at 14 digits a position.
MOST_WAITING: Final = 3000


class Feed:
    def __init__(
        self, client: Client, link: Link, feed_cursor: FeedCursor, sender: MessageSender, teams: TeamRelay, notes: Notes
    ) -> None:
        self._notes = notes
        self._client = client
        self._link = link
        self._feed_cursor = feed_cursor
        self._sender = sender
        self._teams = teams
        self._waiting = 0
        self._finished_one = asyncio.Event()

    async def run(self) -> None:
        async with contextlib.aclosing(self._client.feed()) as feed:
            async for batch in feed:
                # What a place can take, and who is in it, is known only once connected.
                await self._link.up.wait()
                if batch.notes_erased:
                    await self._notes.drop_erased()
                for delivery in batch.deliveries:
                    if self._feed_cursor.take(delivery.position):
                        self._waiting += 1
                        self._sender.start(self._finish(delivery.position, self._send(delivery)))
                self._feed_cursor.read_through(batch.through)
                while self._waiting >= MOST_WAITING:
                    # Prompts may be among what is left unread.
                    self._link.interrupted = True
                    self._finished_one.clear()
                    await self._finished_one.wait()

    def _send(self, delivery: Delivery) -> Awaitable[str]:
        to = To("room", delivery.room) if delivery.room else To("account", delivery.account)
        letter = Letter(id=letter_id(delivery.position), to=to, message=delivery.message, game=delivery.game)
        self._teams.notice(delivery)
        if delivery.message.priority == PRIORITY_PROMPT:
            self._link.prompted_at[delivery.account] = self._client.now()
        if delivery.team.talk:
            return self._teams.pass_on(delivery, replace(letter, is_talk=True))
        return self._sender.send(letter, name=delivery.name, room=delivery.home)

    async def _finish(self, position: int, sending: Awaitable[str]) -> None:
        self._feed_cursor.finish(position, await sending)
        self._waiting -= 1
        self._finished_one.set()
