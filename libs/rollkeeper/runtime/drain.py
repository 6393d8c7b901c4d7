"""Graceful shutdown: work in progress is finished before the process stops."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Final

from rollkeeper.runtime.logs import log

# Longer than a command waits for its answer, and shorter than the ten seconds that Docker and `up` allow.
DRAIN_SECONDS: Final = 8


class Drain:
    """The shutdown state of every task that is started after it is made."""

    def __init__(self) -> None:
        self.begun = asyncio.Event()
        self.in_hand = 0
        self.emptied = asyncio.Event()
        _current.set(self)

    async def finished(self) -> None:
        """Wait until shutdown has begun, and the work in progress is done or out of time."""
        await self.begun.wait()
        if self.in_hand:
            log.info("draining")
            try:
                await asyncio.wait_for(self.emptied.wait(), DRAIN_SECONDS)
            except TimeoutError:
                log.warning("stopping with work unfinished")


_current: Final[ContextVar[Drain]] = ContextVar("drain")


def is_draining() -> bool:
    drain = _current.get(None)
    return drain is not None and drain.begun.is_set()


@asynccontextmanager
async def uninterrupted() -> AsyncIterator[None]:
    """Delay shutdown until this block ends. Once shutdown has begun, the block is never entered."""
    drain = _current.get(None) or Drain()
    if drain.begun.is_set():
        await asyncio.Future()
    drain.in_hand += 1
    try:
        yield
    finally:
        drain.in_hand -= 1
        if drain.begun.is_set() and not drain.in_hand:
            drain.emptied.set()


async def stop_begun() -> None:
    await (_current.get(None) or Drain()).begun.wait()


async def before_stopping(*steps: Callable[[], Awaitable[object]]) -> None:
    """Run the steps in order when shutdown begins. Never returns, so that it can race a service's work."""
    async with uninterrupted():
        await stop_begun()
        for step in steps:
            await step()
    await asyncio.Future()
