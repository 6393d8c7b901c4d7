"""How fast one account may send."""

import time
from typing import Final

from rollkeeper.community.people import BOTS
from rollkeeper.runtime.token_buckets import TokenBuckets
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.v1.gateway_pb2 import Request

BURST_SECONDS: Final = 3
# A long post takes longer to read, so it counts as several commands.
CHARACTERS_PER_COMMAND: Final = 1000


class RateLimit:
    """A token bucket for each account, so that one person's flood delays nobody else."""

    def __init__(self, per_second: int) -> None:
        self._per_second = per_second
        self._buckets = TokenBuckets()

    def allows(self, adapter: Adapter, request: Request) -> bool:
        key, now = (adapter.name, request.community, request.account), time.monotonic()
        cost = min((1 + len(request.line) // CHARACTERS_PER_COMMAND) / self._per_second, BURST_SECONDS)
        if self._buckets.wait(key, now, cost, BURST_SECONDS):
            # A bot's account plays in every game at once.
            return adapter.platform == BOTS
        self._buckets.spend(key, now, cost)
        return True
