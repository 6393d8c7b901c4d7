"""How far through its feed an adapter is. Posts go out of order, so the cursor alone would repeat some."""

import asyncio
from collections.abc import Sequence
from typing import Final

import msgspec

from rollkeeper.client import Client
from rollkeeper_adapters.connection import run_with_retry
from rollkeeper_adapters.kit.notes import Notes

ALONE: Final = ""
_NOTE: Final = "kit/bookmark"


class _Place(msgspec.Struct):
    # All is done through this position, but for those that are waiting.
    through: int = 0
    waiting: set[int] = set()
    begun: dict[str, str] = {}
    # By a long letter's id, the key of the last of its posts that was sent.
    reached: dict[str, str] = {}


def letter_id(position: int) -> str:
    return str(position)


class FeedCursor:
    def __init__(self, client: Client, notes: Notes) -> None:
        self._client = client
        self._notes = notes
        self._place = msgspec.json.decode(notes.get(_NOTE) or "{}", type=_Place)
        self._unseen = set(self._place.waiting)
        self._parked: dict[int, str] = {}
        self._acknowledged = 0
        self._changed = asyncio.Event()
        self._saving = asyncio.Lock()

    def take(self, position: int) -> bool:
        """False if it was done before a restart."""
        self._unseen.discard(position)
        if position > self._place.through:
            self._place.waiting.add(position)
        return position in self._place.waiting

    def read_through(self, position: int) -> None:
        # Whatever has not come again is too old to be kept, or is for someone who has been forgotten.
        for gone in [each for each in self._unseen if each <= position]:
            self._unseen.remove(gone)
            self.finish(gone)
        self._place.through = max(self._place.through, position)
        self._changed.set()

    def finish(self, position: int, undeliverable: str = "") -> None:
        self._place.waiting.discard(position)
        self._place.begun.pop(letter_id(position), None)
        self._place.reached.pop(letter_id(position), None)
        if undeliverable:
            self._parked[position] = undeliverable
        self._changed.set()

    def begun(self, letter: str) -> str | None:
        """The key of the post that the letter was merged into, or ALONE, if the platform may have it already."""
        return self._place.begun.get(letter)

    async def begin(self, letters: Sequence[str], key: str) -> None:
        """Stored before the post is sent, so that after a crash the same letters go under the same key."""
        if from_feed := [each for each in letters if each.isdecimal()]:
            # A straggler had better be repeated than be dropped as a repeat.
            others = {letter: each for letter, each in self._place.begun.items() if each == ALONE or each != key}
            self._place.begun = others | dict.fromkeys(from_feed, key)
            await self.save()

    def reached(self, letter: str) -> str:
        return self._place.reached.get(letter, "")

    def reach(self, letter: str, key: str) -> None:
        if letter.isdecimal():
            self._place.reached[letter] = key
            self._changed.set()

    async def keep_saved(self) -> None:
        while True:
            await self._changed.wait()
            await self.save()

    async def save(self) -> None:
        async with self._saving:
            self._changed.clear()
            cursor = min(self._place.waiting, default=self._place.through + 1) - 1
            parked, self._parked = self._parked, {}
            await self._notes.put(_NOTE, msgspec.json.encode(self._place).decode())
            if parked or cursor > self._acknowledged:
                await run_with_retry(lambda: self._client.ack(cursor, undeliverable=parked))
                self._acknowledged = cursor
