"""Sharing a process fairly: communities take turns at costly work, and long loops let other work run."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from itertools import islice
from typing import Final, TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")

# A few milliseconds of work, for rows and events.
SLICE: Final = 200


class Turns:
    """A concurrency limit with round-robin between communities.

    A community has one turn at a time, in the order asked, so it takes one place however much it asks for.
    """

    def __init__(self, at_a_time: int) -> None:
        self._places = asyncio.Semaphore(at_a_time)
        self._lines: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def turn(self, community: str) -> AsyncIterator[None]:
        async with self._lines.setdefault(community, asyncio.Lock()), self._places:
            yield


async def slices(items: Iterable[T]) -> AsyncIterator[list[T]]:
    """Yield the items a few at a time, and let the event loop run in between."""
    rest = iter(items)
    while some := list(islice(rest, SLICE)):
        yield some
        if len(some) == SLICE:
            await asyncio.sleep(0)


async def paced(items: Iterable[T]) -> AsyncIterator[T]:
    """Yield each item, and let the event loop run now and then."""
    async for some in slices(items):
        for item in some:
            yield item
