"""Batching without a timer: a batch is whatever queued up while the last one was being handled."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Batcher(Generic[T]):
    """Whoever calls `put` bounds the queue, by a limit on what they have in flight."""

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
        """At least one item, and more until their weight reaches the limit."""
        while not self._items:
            self._filled.clear()
            await self._filled.wait()
        batch: list[T] = []
        weight = 0
        while self._items and weight < self._limit:
            batch.append(self._items.popleft())
            weight += self._weight(batch[-1])
        return batch
