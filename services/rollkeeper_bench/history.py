"""The measures of what history costs: a long game, a long log, and folding the log again."""

import asyncio
import time
from collections.abc import Sequence
from functools import partial
from math import ceil
from statistics import mean
from typing import Final, NamedTuple

from rollkeeper.store.eventlog import checkpoints
from rollkeeper_bench.copies import LOG_ONLY, Copier, Original, read_original
from rollkeeper_bench.load import until_projected
from rollkeeper_bench.meters import cpu_seconds
from rollkeeper_bench.players import PLAYERS, BenchAdapter
from rollkeeper_local.throwaway import Throwaway
from rollkeeper_projector.rebuild import rebuild

# One round would be too few of the CPU clock's ticks.
_ROUNDS_AT_EACH_END: Final = 3


class RoundCosts(NamedTuple):
    first_rounds_cpu_us: float
    last_rounds_cpu_us: float


class Rebuilt(NamedTuple):
    events: int
    events_per_s: float


async def cost_by_round(stack: Throwaway, adapter: BenchAdapter, *, games: int, rounds: int) -> RoundCosts:
    """Measure an order's CPU in the first and last rounds. Everyone defends, so only their history differs."""
    rooms = [adapter.room() for _ in range(games)]
    codes = await asyncio.gather(*(room.open(f"max_rounds={rounds}") for room in rooms))
    used = []
    for number in range(rounds + 1):
        await until_projected(stack.database)
        used.append(sum(cpu_seconds(stack).values()))
        for player in range(PLAYERS if number < rounds else 0):
            await asyncio.gather(*(room.defend(code, player) for room, code in zip(rooms, codes, strict=True)))
    span = min(_ROUNDS_AT_EACH_END, rounds)
    orders = games * PLAYERS * span
    return RoundCosts(1e6 * (used[span] - used[0]) / orders, 1e6 * (used[-1] - used[-1 - span]) / orders)


async def finished_games(stack: Throwaway, adapter: BenchAdapter, games: int) -> list[Original]:
    codes = await asyncio.gather(*(adapter.room().play_one() for _ in range(games)))
    await until_projected(stack.database)
    return [await stack.database.run(partial(read_original, code=code)) for code in codes]


async def lengthen_log(stack: Throwaway, copier: Copier, originals: Sequence[Original], events: int) -> None:
    """Copy games until the log has at least so many events."""
    each = mean(original.events for original in originals)
    while (short := events - await _events_in_log(stack)) > 0:
        await copier.copy(originals, ceil(short / each), LOG_ONLY)
    await copier.settle()


async def time_a_rebuild(stack: Throwaway) -> Rebuilt:
    began = time.monotonic()
    events = await stack.database.run(rebuild)
    return Rebuilt(events, events / (time.monotonic() - began))


async def _events_in_log(stack: Throwaway) -> int:
    return sum(position for log, _, position in await stack.database.run(checkpoints.ends) if log == "resolver")
