"""An adapter's progress through its feed. Posts go out of order, so a position alone would repeat some."""

import asyncio
from collections.abc import Sequence
from typing import Final

import msgspec

from rollkeeper.client import Client
from rollkeeper_adapters.connection import run_with_retry
from rollkeeper_adapters.kit.notes import Notes

ALONE: Final = ""
_NOTE: Final = "kit/bookmark"


class _Progress(msgspec.Struct):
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
        self._progress = msgspec.json.decode(notes.get(_NOTE) or "{}", type=_Progress)
        self._unseen = set(self._progress.waiting)
        self._parked: dict[int, str] = {}
        self._acknowledged = 0
        self._changed = asyncio.Event()
        self._saving = asyncio.Lock()

    def take(self, position: int) -> bool:
        """Mark a message as waiting. Return False if it was sent before a restart."""
        self._unseen.discard(position)
        if position > self._progress.through:
            self._progress.waiting.add(position)
        return position in self._progress.waiting

    def read_through(self, position: int) -> None:
        # Whatever has not come again is too old to be kept, or is for someone who has been forgotten.
        for gone in [each for each in self._unseen if each <= position]:
            self._unseen.remove(gone)
            self.finish(gone)
        self._progress.through = max(self._progress.through, position)
        self._changed.set()

    def finish(self, position: int, undeliverable: str = "") -> None:
        self._progress.waiting.discard(position)
        self._progress.begun.pop(letter_id(position), None)
        self._progress.reached.pop(letter_id(position), None)
        if undeliverable:
            self._parked[position] = undeliverable
        self._changed.set()

    def begun(self, letter: str) -> str | None:
        """Return the key of the post that a letter was merged into, or ALONE, if the platform may have it already."""
        return self._progress.begun.get(letter)

    async def begin(self, letters: Sequence[str], key: str) -> None:
        """Store a post's key before it is sent, so that after a crash the same letters go under the same key."""
        if from_feed := [each for each in letters if each.isdecimal()]:
            # A straggler had better be repeated than be dropped as a repeat.
            others = {letter: each for letter, each in self._progress.begun.items() if each == ALONE or each != key}
            self._progress.begun = others | dict.fromkeys(from_feed, key)
            await self.save()

    def reached(self, letter: str) -> str:
        return self._progress.reached.get(letter, "")

    def reach(self, letter: str, key: str) -> None:
        if letter.isdecimal():
            self._progress.reached[letter] = key
            self._changed.set()

    async def keep_saved(self) -> None:
        while True:
            await self._changed.wait()
            await self.save()

    async def save(self) -> None:
        async with self._saving:
            self._changed.clear()
            cursor = min(self._progress.waiting, default=self._progress.through + 1) - 1
            parked, self._parked = self._parked, {}
            await self._notes.put(_NOTE, msgspec.json.encode(self._progress).decode())
            if parked or cursor > self._acknowledged:
                await run_with_retry(lambda: self._client.ack(cursor, undeliverable=parked))
                self._acknowledged = cursor
