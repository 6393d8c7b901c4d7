"""Probing a quiet socket, since one that has died unannounced looks the same, and loses orders."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Final

from rollkeeper.durations import SECOND
from rollkeeper_adapters.kit import Disconnected

# A deadline waits for the first frame after it, and a wait of five seconds counts as an outage.
QUIET_SECONDS: Final = 2
# For a probe's answer to come, and for what a stall held up to follow its first frame.
_TRAVEL_SECONDS: Final = 1


class Pulse:
    def __init__(self, quiet: float = QUIET_SECONDS) -> None:
        self._quiet = quiet
        self._heard = asyncio.Event()
        self._last_frame = self._last_fresh = self._stale_until = time.monotonic()

    def beat(self) -> None:
        """Record that a frame has arrived."""
        now = time.monotonic()
        if now > self._last_frame + self._quiet + _TRAVEL_SECONDS:
            self._stale_until = now + _TRAVEL_SECONDS
        if now >= self._stale_until:
            self._last_fresh = now
        self._last_frame = now
        self._heard.set()

    def age(self) -> int:
        """Return how many microseconds ago the last frame may have been sent. After a stall, that is when it began."""
        return round((time.monotonic() - self._last_fresh) * SECOND)

    async def keep(self, probe: Callable[[], Awaitable[object]], *, patience: float | None = None) -> None:
        """Call `probe`, which must make the server send something, after each quiet spell."""
        while True:
            self._heard.clear()
            if not await self._beats_within(self._quiet):
                await probe()
                if not await self._beats_within(patience):
                    raise Disconnected("the server has fallen silent")

    async def _beats_within(self, seconds: float | None) -> bool:
        try:
            async with asyncio.timeout(seconds):
                return await self._heard.wait()
        except TimeoutError:
            return False
