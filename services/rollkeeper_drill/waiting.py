"""Waiting on conditions, for as long as they take."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Final, TypeVar

T = TypeVar("T")

_POLL_SECONDS: Final = 0.05


async def until(look: Callable[[], T]) -> T:
    while True:
        if found := look():
            return found
        await asyncio.sleep(_POLL_SECONDS)


async def while_moving(work: Awaitable[object], progress: Callable[[], object], patience: float) -> bool:
    """Run the work until `progress` stands still for `patience` seconds. Return whether it finished."""
    task = asyncio.ensure_future(work)
    try:
        reached, still_for = progress(), 0
        while still_for < patience:
            if (await asyncio.wait([task], timeout=1))[0]:
                task.result()
                return True
            still_for = still_for + 1 if progress() == reached else 0
            reached = progress()
        return False
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
