"""Token buckets, for every rate limit."""

from collections.abc import Hashable

from cachetools import FIFOCache


class TokenBuckets:
    """A token bucket for each key, stored as the time when it will be full again.

    Tokens are measured by the time that they take to refill, in the caller's own unit and clock.
    """

    def __init__(self) -> None:
        # Storing a key again makes it the newest.
        self._full_at: FIFOCache[Hashable, float] = FIFOCache(100_000)

    def wait(self, key: Hashable, now: float, cost: float, capacity: float) -> float:
        """Return the time until the bucket holds `cost`, or 0 if it does now."""
        return max(0, self._full_at.get(key, 0) - now - (capacity - cost))

    def spend(self, key: Hashable, now: float, cost: float) -> None:
        self._full_at[key] = max(self._full_at.get(key, 0), now) + cost
