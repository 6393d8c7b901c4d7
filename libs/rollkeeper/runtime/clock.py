"""A clock that follows another machine's time, whatever is done to this machine's."""

import time
from collections.abc import Awaitable, Callable
from typing import Final

from rollkeeper.durations import SECOND

# Unlike Linux's monotonic clock, this one runs while the machine sleeps.
_SINCE_BOOT: Final = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)
_CHECKED_EVERY: Final = 10 * SECOND


def _since_boot() -> int:
    return time.clock_gettime_ns(_SINCE_BOOT) // 1000


def time_asleep() -> int:
    """Return how long this machine has been suspended in all, in microseconds."""
    return _since_boot() - time.monotonic_ns() // 1000


class Clock:
    """A clock that starts at this machine's time of day, and is then corrected only by `set`."""

    def __init__(self) -> None:
        self._offset = self._booted_at = time.time_ns() // 1000 - _since_boot()
        self._set_at: int | None = None

    def now(self) -> int:
        return _since_boot() + self._offset

    @property
    def is_due(self) -> bool:
        """Whether to set it again. A step in this machine's time of day may be one in the other's too."""
        now = _since_boot()
        has_stepped = abs(time.time_ns() // 1000 - now - self._booted_at) > SECOND // 4
        return self._set_at is None or now > self._set_at + _CHECKED_EVERY or has_stepped

    async def set(self, ask: Callable[[], Awaitable[int]]) -> None:
        """Correct the clock by asking the other machine, only as far as the round trip proves it wrong."""
        before = _since_boot()
        theirs = await ask()
        self._set_at = after = _since_boot()
        self._offset = min(max(self._offset, theirs - after), theirs - before)
        self._booted_at = time.time_ns() // 1000 - after
