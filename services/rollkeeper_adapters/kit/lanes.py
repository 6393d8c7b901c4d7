"""Scheduling posts: the queues that are waiting, whose turn it is, and the platform's rates."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Final

from rollkeeper.runtime.token_buckets import TokenBuckets
from rollkeeper.v1.message_pb2 import PRIORITY_NOTICE, PRIORITY_PROMPT
from rollkeeper_adapters.kit.drafts import Letter, PostDraft
from rollkeeper_adapters.kit.posts import Rate, To

MOST_REPLIES_WAITING: Final = 8
MOST_TALK_WAITING: Final = 100


@dataclass(eq=False)
class Waiting:
    letter: Letter
    since: int
    goes_alone: bool = False
    # The reason if it is undeliverable, and otherwise empty.
    outcome: asyncio.Future[str] = field(default_factory=asyncio.Future)

    @property
    def priority(self) -> int:
        return self.letter.message.priority or PRIORITY_NOTICE


@dataclass(eq=False)
class Lane:
    """Letters that keep their order."""

    to: To
    queue: deque[Waiting] = field(default_factory=deque)
    # Those that have left the queue, and what remains of their posts.
    under_way: list[Waiting] = field(default_factory=list)
    drafts: deque[PostDraft] = field(default_factory=deque)
    failures: int = 0

    def __iter__(self) -> Iterator[Waiting]:
        yield from self.under_way
        yield from self.queue

    def urgency(self) -> tuple[int, int]:
        """Return a sort key. What is queued before a prompt is hurried too, but less than a prompt itself."""
        return max(each.priority for each in self), next(iter(self)).priority


class Lanes:
    def __init__(self) -> None:
        # The one that was served longest ago comes first.
        self._lanes: dict[Hashable, Lane] = {}

    def add(self, name: Hashable, waiting: Waiting) -> None:
        letter = waiting.letter
        lane = self._lanes.setdefault(name, Lane(letter.to))
        if key := letter.message.key:
            _drop(lane, lambda each: each.letter.message.key == key)
        lane.queue.append(waiting)
        if letter.is_talk and len(lane.queue) > MOST_TALK_WAITING:
            lane.queue.popleft().outcome.set_result("")
        if letter.asker:
            theirs = [
                each for other in self._lanes.values() for each in other.queue if each.letter.asker == letter.asker
            ]
            oldest = sorted(theirs, key=lambda each: each.since)[:-MOST_REPLIES_WAITING]
            for other in self._lanes.values() if oldest else ():
                _drop(other, oldest.__contains__)

    def in_turn(self, now: int) -> list[Lane]:
        """Return the lanes, the most urgent first, after dropping what has expired."""
        for name, lane in list(self._lanes.items()):
            _drop(lane, lambda each: 0 < each.letter.message.expires_at_us < now)
            if not (lane.queue or lane.under_way):
                del self._lanes[name]
        return sorted(self._lanes.values(), key=Lane.urgency, reverse=True)

    def served(self, lane: Lane) -> None:
        name = next(name for name, each in self._lanes.items() if each is lane)
        self._lanes[name] = self._lanes.pop(name)

    def has_late_prompt(self, now: int) -> bool:
        """Whether a player has lost half their time to answer."""
        prompts = (each for lane in self._lanes.values() for each in lane if each.priority == PRIORITY_PROMPT)
        return any(
            each.letter.to.kind == "account" and 0 < each.letter.message.expires_at_us < 2 * now - each.since
            for each in prompts
        )


def _drop(lane: Lane, is_useless: Callable[[Waiting], bool]) -> None:
    for each in [each for each in lane.queue if is_useless(each)]:
        lane.queue.remove(each)
        each.outcome.set_result("")


class Pacer:
    def __init__(self) -> None:
        self._buckets = TokenBuckets()
        # When each place may be tried again. None is every place.
        self._held_until: dict[To | None, float] = {}

    def wait(self, to: To, rates: Iterable[Rate]) -> float:
        """Return the seconds until a post may go."""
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
