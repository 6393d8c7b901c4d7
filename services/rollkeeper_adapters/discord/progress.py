"""How far the adapter has heard: for deadlines by the referee's time, and for the next start by a message's id."""

import asyncio
from typing import Final

from rollkeeper_adapters.kit import Ears, Notes

_CURSOR: Final = "cursor"


class Progress:
    def __init__(self, ears: Ears, notes: Notes) -> None:
        self._ears = ears
        self._notes = notes
        # Since when something may be unheard, by its cause or by the id of the event that is waiting.
        self._gaps: dict[str | int, int] = {}
        self._last_frame = 0
        self._moved = asyncio.Event()
        # The last message that was taken up. 0 on the very first start.
        self.newest = int(notes.get(_CURSOR) or 0)

    def note_frame(self, age: int) -> None:
        self._last_frame = self._ears.now() - age
        self._report()

    def hold(self, cause: str | int, since: int | None = None) -> None:
        self._gaps.setdefault(cause, self._last_frame if since is None else since)
        self._report()

    def release(self, cause: str | int) -> None:
        self._gaps.pop(cause, None)
        self._report()
        self._moved.set()

    def reach(self, message: int) -> None:
        self.newest = max(self.newest, message)
        self._moved.set()

    async def keep_cursor(self) -> None:
        while await self._moved.wait():
            self._moved.clear()
            through = min([self.newest, *(each - 1 for each in self._gaps if isinstance(each, int))])
            await self._ears.settled()
            if through > int(self._notes.get(_CURSOR) or 0):
                await self._notes.put(_CURSOR, str(through))

    def _report(self) -> None:
        self._ears.caught_up(min([self._last_frame, *self._gaps.values()]))
