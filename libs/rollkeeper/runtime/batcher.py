"""Batching without a timer: a batch is whatever queued up while the last one was being handled."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from itertools import filterfalse
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Batcher(Generic[T]):
    """An unbounded queue that is read in batches. Callers of `put` must limit what they have in flight."""

    def __init__(self, limit: int, weight: Callable[[T], int] = lambda _: 1) -> None:
        self._limit = limit
        self._weight = weight
        self._items: deque[T] = deque()
        self._filled = asyncio.Event()

    def __len__(self) -> int:
        return len(self._items)

    def put(self, item: T) -> None:
        self._items.append(item)
        self._filled.set()

    async def take(self) -> list[T]:
        """Wait for an item, and return it with more until their weight reaches the limit."""
        while not self._items:
            self._filled.clear()
            await self._filled.wait()
        batch: list[T] = []
        weight = 0
        while self._items and weight < self._limit:
            batch.append(self._items.popleft())
            weight += self._weight(batch[-1])
        return batch


class BatchLoader(Generic[T, R]):
    """Combines concurrent lookups into one at a time. Every caller gets the whole batch's result."""

    def __init__(self, look_up: Callable[[Sequence[T]], Awaitable[R]]) -> None:
        self._look_up = look_up
        self._asked: dict[asyncio.Future[R], T] = {}
        self._worker: asyncio.Task[None] | None = None

    def ask(self, item: T) -> "asyncio.Future[R]":
        answer: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        self._asked[answer] = item
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return answer

    async def _work(self) -> None:
        while asked := self._asked:
            self._asked = {}
            try:
                found = await self._look_up(list(asked.values()))
            except Exception as error:
                for answer in filterfalse(asyncio.Future.done, asked):
                    answer.set_exception(error)
            else:
                for answer in filterfalse(asyncio.Future.done, asked):
                    answer.set_result(found)
