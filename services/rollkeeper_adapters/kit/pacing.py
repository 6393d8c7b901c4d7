"""Keeping within a platform's rates."""

import time
from collections.abc import Iterable

from rollkeeper.runtime.token_buckets import TokenBuckets
from rollkeeper_adapters.kit.posts import Rate, To


class Pacer:
    def __init__(self) -> None:
        self._buckets = TokenBuckets()
        # When each place may be tried again. None is every place.
        self._held_until: dict[To | None, float] = {}

    def wait(self, to: To, rates: Iterable[Rate]) -> float:
        """The seconds until a post may go."""
        now = time.monotonic()
        waits = (self._buckets.wait(name, now, 1 / per_second, burst / per_second) for name, per_second, burst in rates)
        return max(self._held_until.get(to, 0) - now, self._held_until.get(None, 0) - now, *waits)

    def spend(self, rates: Iterable[Rate]) -> None:
        for rate in rates:
            self._buckets.spend(rate.name, time.monotonic(), 1 / rate.per_second)

    def hold(self, to: To | None, seconds: float) -> None:
        now = time.monotonic()
        self._held_until = {place: at for place, at in self._held_until.items() if at > now}
        self._held_until[to] = max(self._held_until.get(to, 0), now + seconds)
