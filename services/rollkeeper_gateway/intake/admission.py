"""Letting requests in, or turning them away at once.

Turning away waits for nothing, so a flood never queues up in front of another community's requests.
"""

import asyncio
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Final, NamedTuple

from rollkeeper.bus.sender import DISK_FULL, OVERLOADED, UNAVAILABLE
from rollkeeper.durations import SECOND
from rollkeeper.runtime import metrics
from rollkeeper.runtime.logs import log
from rollkeeper.store.database import Database
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.v1.gateway_pb2 import Reply, Request
from rollkeeper_gateway.intake.capacity import Capacity
from rollkeeper_gateway.intake.dispatch import Dispatcher
from rollkeeper_gateway.intake.reading import TOO_FAST

_REPORT_SECONDS: Final = 10
# A request that arrives this long after it was sent has been in a queue, where others may still be.
_QUEUED: Final = SECOND // 2
_OUR_FAULT: Final = frozenset({UNAVAILABLE.code, OVERLOADED.code, DISK_FULL.code})

Answer = Callable[[Reply], None]


class _Waiter(NamedTuple):
    request: Request
    adapter: str
    # Whose share it takes. A token cannot use up that of a community which it does not serve.
    share: str
    arrived_at: int
    answer: Answer


class AdmissionControl:
    def __init__(self, database: Database, dispatcher: Dispatcher) -> None:
        self._database = database
        self._dispatcher = dispatcher
        self._capacity = Capacity()
        # By adapter, and oldest first: those who are being looked up, and then those who came meanwhile.
        self._waiting: dict[str, list[_Waiter]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._turned_away = 0
        self._last_turned_away: dict[str, float] = {}
        self._last_slowed: dict[str, float] = {}
        self._reported_at = float("-inf")

    def answered_through(self) -> int:
        """Return a time before which every request that arrived has been answered."""
        return min(
            [self._dispatcher.answered_through(), *(each[0].arrived_at for each in self._waiting.values() if each)]
        )

    def turned_away(self, seconds: float) -> list[str]:
        """List the adapters that were told to retry that recently, and so may be holding an order."""
        return _within(seconds, self._last_turned_away)

    def slowed(self, seconds: float) -> list[str]:
        """List the adapters told to slow down. One player can cause that, so deadlines wait only briefly for them."""
        return _within(seconds, self._last_slowed)

    def take(self, adapter: Adapter, requests: Iterable[Request], answer: Answer) -> None:
        """Admit or turn away each request, and call `answer` once for it."""
        now, let_in, flooding = self._database.now(), [], None
        for request in requests:
            if request.sent_at_us < now - _QUEUED:
                self._last_slowed[adapter.name] = time.monotonic()
            share = request.community if adapter.serves(request.community) else ""
            if self._capacity.take(share):
                let_in.append(_Waiter(request, adapter.name, share, now, answer))
            else:
                self._turned_away, flooding = self._turned_away + 1, share
                metrics.COMMANDS.add(1, "retry")
                answer(_addressed(OVERLOADED, request))
        if flooding is not None:
            self._last_turned_away[adapter.name] = time.monotonic()
            self._report(flooding)
        if adapter.name in self._waiting:
            self._waiting[adapter.name] += let_in
        elif let_in:
            self._waiting[adapter.name] = let_in
            task = asyncio.create_task(self._admit_in_turn(adapter, let_in))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _admit_in_turn(self, adapter: Adapter, waiting: list[_Waiter]) -> None:
        """Pass on one batch at a time, which keeps an adapter's requests in order."""
        while batch := waiting[:]:
            try:
                replies = await self._dispatcher.take(adapter, [waiter.request for waiter in batch])
            except Exception:
                log.exception("a call failed")
                for waiter in batch:
                    self._finish(waiter, _addressed(UNAVAILABLE, waiter.request))
            else:
                for waiter, reply in zip(batch, replies, strict=True):
                    reply.add_done_callback(partial(self._answered, waiter))
            del waiting[: len(batch)]
        del self._waiting[adapter.name]

    def _answered(self, waiter: _Waiter, reply: "asyncio.Future[Reply]") -> None:
        if reply.cancelled():
            return
        if error := reply.exception():
            log.error("a request failed", exc_info=error)
        self._finish(waiter, _addressed(UNAVAILABLE, waiter.request) if error else reply.result())

    def _finish(self, waiter: _Waiter, reply: Reply) -> None:
        self._capacity.give_back(waiter.share, (self._database.now() - waiter.arrived_at) / 1e6)
        if reply.code in _OUR_FAULT:
            self._last_turned_away[waiter.adapter] = time.monotonic()
        elif reply.code == TOO_FAST.code:
            self._last_slowed[waiter.adapter] = time.monotonic()
        waiter.answer(reply)

    def _report(self, community: str) -> None:
        if time.monotonic() > self._reported_at + _REPORT_SECONDS:
            log.warning(
                "overloaded", community=community[:64], turned_away=self._turned_away, limit=self._capacity.limit
            )
            self._turned_away, self._reported_at = 0, time.monotonic()


def _within(seconds: float, last_at: dict[str, float]) -> list[str]:
    return [adapter for adapter, at in last_at.items() if at > time.monotonic() - seconds]


def _addressed(reply: Reply, request: Request) -> Reply:
    addressed = Reply(id=request.id, community=request.community, account=request.account)
    addressed.MergeFrom(reply)
    return addressed
