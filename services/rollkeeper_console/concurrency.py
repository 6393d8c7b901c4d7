"""Taking turns at costly work that anyone can ask for."""

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Final

from rollkeeper.runtime.turns import Turns
from rollkeeper_console.problems import Problem

MOST_IN_LINE: Final = 16


class ConcurrencyLimit:
    """Turns, with a limit on each community's line. Each request in it holds one of the console's connections."""

    def __init__(self, at_a_time: int) -> None:
        self._turns = Turns(at_a_time)
        self._in_line: Counter[str] = Counter()

    @asynccontextmanager
    async def turn(self, community: str) -> AsyncIterator[None]:
        if self._in_line[community] >= MOST_IN_LINE:
            raise Problem(503, "Too many people are asking for this", "Try again in a minute.")
        self._in_line[community] += 1
        try:
            async with self._turns.turn(community):
                yield
        finally:
            self._in_line -= Counter([community])
