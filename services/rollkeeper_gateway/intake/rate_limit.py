"""How fast one account may send."""

import time
from typing import Final

from cachetools import TTLCache

from rollkeeper.chat.intake import BOTS
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.v1.gateway_pb2 import Request

BURST_SECONDS: Final = 3
# A long post takes longer to read, so it counts as several commands.
CHARACTERS_PER_COMMAND: Final = 1000


class RateLimit:
    """A token bucket for each account, so that one person's flood delays nobody else."""

    def __init__(self, per_second: int) -> None:
        self._per_second = per_second
        # When each bucket will be full again. One that is absent is full.
        self._full_at: TTLCache[tuple[str, str, str], float] = TTLCache(100_000, BURST_SECONDS + 1)

    def allows(self, adapter: Adapter, request: Request) -> bool:
        key, now = (adapter.name, request.community, request.account), time.monotonic()
        cost = min((1 + len(request.line) // CHARACTERS_PER_COMMAND) / self._per_second, BURST_SECONDS)
        full_at = max(self._full_at.get(key, now), now) + cost
        if full_at > now + BURST_SECONDS:
            # A bot's account plays in every game at once.
            return adapter.platform == BOTS
        self._full_at[key] = full_at
        return True
